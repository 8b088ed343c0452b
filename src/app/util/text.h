/* Messages and names for the terminal. Names come from files, so they may hold any bytes. */
#ifndef RASTRUM_APP_UTIL_TEXT_H
#define RASTRUM_APP_UTIL_TEXT_H

#include <jansson.h>

#include "rastrum.h"

/* Writes "rastrum: MESSAGE" to standard error, as one line. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

/* Until it is called with NULL, what this thread says goes to `listener` instead. */
void say_to(void (*listener)(void *user, const char *message), void *user);

/* say, as an expression that is false, for `return fail(...)`. */
#define fail(...) (say(__VA_ARGS__), false)

/* Describes a failure as the library does, for the caller to report. */
__attribute__((format(printf, 3, 4))) void describe_failure(rs_error *err, rs_status status,
                                                            const char *format, ...);
#define fail_with(...) (describe_failure(__VA_ARGS__), false)

/* The character that starts `text`, and its bytes. A byte that is not UTF-8 counts as Latin-1. */
uint32_t next_character(const char *text, size_t *size);

/* Control characters are those that can steer a terminal: C0, C1, the line and paragraph
 * separators, and bidirectional overrides and isolates. Each is replaced by '?'. */
bool is_control(uint32_t code);
bool has_controls(const char *text);
void replace_controls(char *text);
void print_name(const char *name);

/* json_dumps, with every control character in a string escaped. */
char *dump_json(const json_t *value, size_t flags);

/* A JSON string, with U+FFFD for each byte that is not UTF-8. NULL if memory is exhausted. */
json_t *name_to_json(const char *name);

/* The same repair, and no control characters. The caller frees it. */
char *printable_copy(const char *name);

#endif
