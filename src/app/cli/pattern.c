#include "app/cli/pattern.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "app/util/text.h"

/* The text after the field `name`, if `text` starts with it, or else NULL. */
static const char *skip_field(const char *text, const char *name, int *digits) {
    const size_t length = strlen(name);
    if (*text != '{' || strncmp(text + 1, name, length) != 0) return NULL;
    text += 1 + length;
    *digits = 0;
    if (*text == ':') {
        for (text++; isdigit((unsigned char)*text) && *digits < PATH_MAX; text++)
            *digits = 10 * *digits + (*text - '0');
        if (*text == 'd') text++; /* as in Python */
    }
    return *text == '}' ? text + 1 : NULL;
}

size_t pattern_find(const char *pattern, const char *name) {
    int digits;
    size_t at = 0;
    while (pattern[at] && !skip_field(pattern + at, name, &digits)) at++;
    return at;
}

bool pattern_has(const char *pattern, const char *name) {
    return pattern[pattern_find(pattern, name)] != '\0';
}

/* Takes a field or a character from `text`, and returns what snprintf does. */
static int fill_next(const char **text, const pattern_field *fields, size_t count, char *out,
                     size_t room) {
    for (const pattern_field *field = fields; field < fields + count; field++) {
        int digits;
        const char *rest = skip_field(*text, field->name, &digits);
        if (!rest) continue;
        *text = rest;
        if (field->text) return snprintf(out, room, "%s", field->text);
        return snprintf(out, room, "%0*u", digits, field->number);
    }
    return snprintf(out, room, "%c", *(*text)++);
}

bool pattern_fill(const char *pattern, const pattern_field *fields, size_t count,
                  char path[PATH_MAX]) {
    size_t length = 0;
    path[0] = '\0';
    for (const char *text = pattern; *text && length < PATH_MAX;)
        length += (size_t)fill_next(&text, fields, count, path + length, PATH_MAX - length);
    return length < PATH_MAX || fail("the name is too long: %s", pattern);
}
