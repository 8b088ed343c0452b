#include "app/util/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static _Thread_local void (*thread_listener)(void *user, const char *message);
static _Thread_local void *listener_user;

/* The bytes of the UTF-8 character that starts `text`, or 0 if there is none. */
static size_t decode(const char *text, int32_t *code) {
    const ptrdiff_t size =
        utf8proc_iterate((const uint8_t *)text, (ptrdiff_t)strnlen(text, 4), code);
    return size > 0 ? (size_t)size : 0;
}

uint32_t next_character(const char *text, size_t *size) {
    int32_t code;
    *size = decode(text, &code);
    if (*size) return (uint32_t)code;
    *size = 1;
    return (uint8_t)*text;
}

bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

bool has_controls(const char *text) {
    for (size_t size; *text; text += size)
        if (is_control(next_character(text, &size))) return true;
    return false;
}

void replace_controls(char *text) {
    char *to = text;
    for (size_t size; *text; text += size) {
        if (is_control(next_character(text, &size)))
            *to++ = '?';
        else
            to = (char *)memmove(to, text, size) + size;
    }
    *to = '\0';
}

void say_to(void (*listener)(void *user, const char *message), void *user) {
    thread_listener = listener;
    listener_user = user;
}

void say(const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    replace_controls(message);
    if (thread_listener)
        thread_listener(listener_user, message);
    else
        (void)fprintf(stderr, "rastrum: %s\n", message);
}

void describe_failure(rs_error *err, rs_status status, const char *format, ...) {
    err->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void print_name(const char *name) {
    for (size_t size; *name; name += size) {
        if (is_control(next_character(name, &size)))
            putchar('?');
        else
            printf("%.*s", (int)size, name);
    }
}

char *dump_json(const json_t *value, size_t flags) {
    char *text = json_dumps(value, flags);
    /* An escape is at most six times the character's size. */
    char *escaped = text ? calloc(strlen(text) + 1, 6) : NULL, *end = escaped;
    size_t size;
    for (const char *at = text; escaped && *at; at += size) {
        const uint32_t code = next_character(at, &size);
        if (code != '\n' && is_control(code))
            end += snprintf(end, sizeof "\\u0000", "\\u%04X", (unsigned)(uint16_t)code);
        else
            end = mempcpy(end, at, size);
    }
    free(text);
    return escaped;
}

json_t *name_to_json(const char *name) {
    json_t *string = json_string(name);
    if (string) return string;

    static const char replacement[] = "\xEF\xBF\xBD";
    char *repaired = calloc(strlen(name) + 1, sizeof replacement);
    if (!repaired) return NULL;
    for (char *end = repaired; *name;) {
        const size_t size = decode(name, &(int32_t){0});
        end = size ? mempcpy(end, name, size) : stpcpy(end, replacement);
        name += size ? size : 1;
    }
    string = json_string(repaired);
    free(repaired);
    return string;
}

char *printable_copy(const char *name) {
    json_t *repaired = name_to_json(name);
    char *copy = repaired ? strdup(json_string_value(repaired)) : NULL;
    json_decref(repaired);
    if (copy) replace_controls(copy);
    return copy;
}
