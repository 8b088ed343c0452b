/* Jansson drops the characters that it has no memory for and goes on, and overruns its buffer if a
 * closing quote was among them. So it is fed in pieces, and starved once an allocation has failed.
 */
#include "io/json.h"

#include <errno.h>
#include <string.h>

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
