/* JSON text to Jansson's values. */
#ifndef RS_IO_COMMON_JSON_H
#define RS_IO_COMMON_JSON_H

#include <jansson.h>

#include "base/file.h"

/* json_loadb, made safe against a lack of memory: that is then `err`, and `problem` is void. Other
 * failures are left to the caller to describe, with `err` cleared. An escaped NUL or lone
 * surrogate reads as U+FFFD. */
json_t *rs_json_parse(rs_bytes text, size_t flags, json_error_t *problem, rs_error *err);

/* The same, with each byte that is not part of UTF-8 taken for Latin-1. */
json_t *rs_json_parse_latin1(rs_bytes text, size_t flags, rs_error *err);

/* Either, for a file that a person may have typed, with every failure described. */
json_t *rs_json_parse_typed(rs_bytes file, rs_error *err);

#endif
