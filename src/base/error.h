/* Failures, described where they happen. */
#ifndef RS_BASE_ERROR_H
#define RS_BASE_ERROR_H

#include "rastrum.h"

#define RS_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

RS_PRINTF(3) void rs_error_set(rs_error *err, rs_status status, const char *format, ...);

/* Puts a place before the message: "bad index" becomes "model.obj: bad index". */
RS_PRINTF(2) void rs_error_prefix(rs_error *err, const char *format, ...);

/* The same as expressions that are false, for `return rs_fail(...)`. `err` may be NULL. */
#define rs_fail(...) (rs_error_set(__VA_ARGS__), false)
#define rs_fail_in(...) (rs_error_prefix(__VA_ARGS__), false)

/* Whether a caller's pointer is there; if not, the error names the argument. */
#define rs_given(pointer, err) ((pointer) || rs_fail(err, RS_ERR_ARGUMENT, #pointer " is NULL"))

#endif
