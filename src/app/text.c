#include "app/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local void (*thread_listener)(void *user, const char *message);
static _Thread_local void *listener_user;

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
    for (char *c = message; *c; c++)
        if (iscntrl((unsigned char)*c)) *c = '?';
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
    for (; *name; name++) putchar(iscntrl((unsigned char)*name) ? '?' : *name);
}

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
