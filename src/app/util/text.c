#include "app/util/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local void (*thread_listener)(void *user, const char *message);
static _Thread_local void *listener_user;

/* The bytes of the UTF-8 character that starts `text`, or 0 if Jansson finds none there. */
static size_t character_size(const char *text) {
    for (size_t size = 1; size <= strnlen(text, 4); size++) {
        json_t *character = json_stringn(text, size);
        if (!character) continue;
        json_decref(character);
        return size;
    }
    return 0;
}

/* A byte that is not part of UTF-8 counts as Latin-1. */
static uint32_t next_character(const char *text, size_t *size) {
    const uint8_t *bytes = (const uint8_t *)text;
    *size = bytes[0] < 0x80 ? 1 : character_size(text);
    if (*size <= 1) {
        *size = 1;
        return bytes[0];
    }
    uint32_t code = bytes[0] & 0x7FU >> *size;
    for (size_t i = 1; i < *size; i++) code = code << 6 | (bytes[i] & 0x3FU);
    return code;
}

static bool is_control(uint32_t code) {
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
        const size_t size = character_size(name);
        end = size ? mempcpy(end, name, size) : stpcpy(end, replacement);
        name += size ? size : 1;
    }
    string = json_string(repaired);
    free(repaired);
    return string;
}
