/* Jansson drops the characters that it has no memory for and goes on, and overruns its buffer if a
 * closing quote was among them. So it is fed in pieces, and starved once an allocation has failed.
 */
#include "io/json.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "io/reader.h"
#include "io/text.h"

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

json_t *rs_json_parse(rs_bytes text, size_t flags, json_error_t *problem, rs_error *err) {
    *err = (rs_error){0};
    errno = 0;
    json_t *root = json_load_callback(feed, &text, flags, problem);
    if (!root && errno == ENOMEM) /* Jansson is then silent, or blames the syntax */
        rs_error_set(err, RS_ERR_MEMORY, "out of memory while parsing the JSON");
    return root;
}

/* The two slips of those who type JSON by hand. `stop` is just past the token that was refused. */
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
    json_error_t error;
    json_t *json = rs_json_parse(rs_skip_byte_order_mark(file),
                                 JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error, err);
    if (!json && err->status != RS_ERR_MEMORY)
        rs_error_set(err, RS_ERR_FORMAT, "line %d, column %d: invalid JSON: %s%s", error.line,
                     error.column, error.text,
                     syntax_hint(text.at, text.at + (error.position > 0 ? error.position : 0)));
    return json;
}
