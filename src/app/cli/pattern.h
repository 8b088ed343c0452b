/* Names for numbered files, such as "out/{frame:04}.png". {NAME} stands for a field's number, and
 * {NAME:04} pads it with zeros to so many digits. All other text, braces too, stays as it is. */
#ifndef RASTRUM_APP_CLI_PATTERN_H
#define RASTRUM_APP_CLI_PATTERN_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct pattern_field {
    const char *name;
    uint32_t number;
    const char *text; /* in place of the number, unless NULL */
} pattern_field;

size_t pattern_find(const char *pattern, const char *name); /* its place, or else the end */
bool pattern_has(const char *pattern, const char *name);

/* Reports a result that is too long for a path. */
bool pattern_fill(const char *pattern, const pattern_field *fields, size_t count,
                  char path[PATH_MAX]);

#endif
