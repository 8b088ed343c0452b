#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

/* C0, C1, the line and paragraph separators, and bidirectional overrides and isolates. */
static bool is_control(int32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Messages quote names from files, which must not break the line or steer a terminal. A byte that
 * is not part of UTF-8 counts as Latin-1. */
static void replace_control_characters(char *text) {
    char *to = text;
    for (const char *end = strchr(text, '\0'); text < end;) {
        int32_t code;
        ptrdiff_t size = utf8proc_iterate((const uint8_t *)text, end - text, &code);
        if (size < 0) size = 1, code = (uint8_t)*text;
        if (is_control(code))
            *to++ = '?';
        else
            to = (char *)memmove(to, text, (size_t)size) + size;
        text += size;
    }
    *to = '\0';
}

void rs_error_set(rs_error *err, rs_status status, const char *format, ...) {
    if (!err) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    replace_control_characters(err->message);
    err->status = status;
}

void rs_error_prefix(rs_error *err, const char *format, ...) {
    if (!err) return;
    const rs_error cause = *err;
    char place[sizeof err->message / 2]; /* a long path must not push the cause out */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    rs_error_set(err, cause.status, "%s: %s", place, cause.message);
}
