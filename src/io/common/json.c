/* Jansson drops the characters that it has no memory for and goes on, and overruns its buffer if a
 * closing quote was among them. So it is given its input in pieces, and none once an allocation has
 * failed. */
#include "io/common/json.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "io/common/text.h"
#include "io/files/unicode.h"

enum { ESCAPE_SIZE = 6 };

/* A piece ends before a quote. */
static size_t feed(void *piece, size_t room, void *context) {
    rs_bytes *rest = context;
    if (errno == ENOMEM || rest->size == 0) return 0;
    size_t size = rest->size < room ? rest->size : room;
    const uint8_t *quote = memchr(rest->data + 1, '"', size - 1);
    if (quote) size = (size_t)(quote - rest->data);
    memcpy(piece, rest->data, size);
    *rest = (rs_bytes){rest->data + size, rest->size - size};
    return size;
}

static json_t *parse(rs_bytes text, size_t flags, json_error_t *problem, rs_error *err) {
    *err = (rs_error){0};
    errno = 0;
    json_t *root = json_load_callback(feed, &text, flags, problem);
    if (!root && errno == ENOMEM) /* Jansson is then silent, or blames the syntax */
        rs_error_set(err, RS_ERR_MEMORY, "out of memory while parsing the JSON");
    return root;
}

/* The code of the \uXXXX escape at this place, or -1. */
static long escape_at(rs_bytes text, size_t at) {
    if (text.size - at < ESCAPE_SIZE || memcmp(text.data + at, "\\u", 2) != 0) return -1;
    char digits[5] = {0};
    memcpy(digits, text.data + at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

/* JSON may escape NUL, which would cut a name short, and half of a surrogate pair, which UTF-8
 * cannot hold. Each becomes U+FFFD in `copy`, and no line or column changes. */
static void replace_bad_escapes(rs_bytes text, uint8_t *copy) {
    static const uint8_t replacement[ESCAPE_SIZE] = {'\\', 'u', 'F', 'F', 'F', 'D'};
    memcpy(copy, text.data, text.size);
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '\\') continue;
        const long code = escape_at(text, at);
        const bool high = code >= 0xD800 && code < 0xDC00;
        const long next = high ? escape_at(text, at + ESCAPE_SIZE) : -1;
        if (next >= 0xDC00 && next < 0xE000)
            at += ESCAPE_SIZE;
        else if (code == 0 || (code >= 0xD800 && code < 0xE000))
            memcpy(copy + at, replacement, sizeof replacement);
        at++; /* what is escaped may be a backslash */
    }
}

json_t *rs_json_parse(rs_bytes text, size_t flags, json_error_t *problem, rs_error *err) {
    json_t *root = parse(text, flags, problem, err);
    if (root || err->status == RS_ERR_MEMORY || !memmem(text.data, text.size, "\\u", 2))
        return root;
    uint8_t *copy = rs_alloc(text.size, 1, err);
    if (!copy) return NULL;
    replace_bad_escapes(text, copy);
    root = parse((rs_bytes){copy, text.size}, flags, problem, err);
    free(copy);
    return root;
}

json_t *rs_json_parse_latin1(rs_bytes text, size_t flags, rs_error *err) {
    uint8_t *utf8 = rs_to_utf8(text, &text.size, err);
    json_t *root = utf8 ? rs_json_parse((rs_bytes){utf8, text.size}, flags, NULL, err) : NULL;
    free(utf8);
    return root;
}

/* Explains the two common mistakes in hand-written JSON. `stop` is just past the token that was
 * refused. */
static const char *syntax_hint(const char *start, const char *stop) {
    if (stop == start) return "";
    const char last = *--stop;
    if (last == '/' || last == '#') return "; JSON has no comments, so use a \"comment\" key";
    while (stop > start && isspace((unsigned char)stop[-1])) stop--;
    const bool after_comma = stop > start && stop[-1] == ',';
    return after_comma && (last == '}' || last == ']') ? "; remove the comma before it" : "";
}

json_t *rs_json_parse_typed(rs_bytes file, rs_error *err) {
    rs_text text;
    if (!rs_text_open(file, &text, err)) return NULL;
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL;
    const rs_bytes body = rs_skip_byte_order_mark(file);
    json_error_t error;
    json_t *json = rs_json_parse(body, flags, &error, err);
    if (!json && err->status != RS_ERR_MEMORY && json_error_code(&error) == json_error_invalid_utf8)
        json = rs_json_parse_latin1(body, flags, err);
    if (!json && err->status != RS_ERR_MEMORY)
        rs_error_set(err, RS_ERR_FORMAT, "line %d, column %d: invalid JSON: %s%s", error.line,
                     error.column, error.text,
                     syntax_hint(text.at, text.at + (error.position > 0 ? error.position : 0)));
    return json;
}
