#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Messages quote names from files, which must not break the line or steer a terminal. */
static void replace_control_characters(char *text) {
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f') *text = '?';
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
