/* The file's outer layer: GLB's chunks, and JSON text. */
#include <string.h>

#include "io/common/json.h"
#include "io/gltf/gltf.h"

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF's numbers are read as they lie");

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Gives the bytes after the header, as far as the length that it states. */
static bool read_header(rs_bytes file, rs_bytes *chunks, rs_error *err) {
    if (file.size < HEADER_SIZE)
        return rs_fail(err, RS_ERR_FORMAT, "the file is truncated: it ends within the GLB header");
    const uint32_t version = word_at(file.data + 4), length = word_at(file.data + 8);
    if (version != 2)
        return rs_fail(err, RS_ERR_FORMAT,
                       "this is binary glTF %u.0, and only 2.0 is supported; export it again as "
                       "glTF 2.0",
                       version);
    if (length > file.size)
        return rs_fail(err, RS_ERR_FORMAT,
                       "the file is truncated: it has %zu of the %u bytes that its header states; "
                       "download or copy it again",
                       file.size, length);
    *chunks = (rs_bytes){file.data + HEADER_SIZE, length > HEADER_SIZE ? length - HEADER_SIZE : 0};
    return true;
}

/* Takes the next chunk off `rest`, if it has this type. */
static bool take_chunk(rs_bytes *rest, const char type[4], rs_bytes *chunk, rs_error *err) {
    if (rest->size < CHUNK_HEADER_SIZE || memcmp(rest->data + 4, type, 4) != 0) return true;
    const size_t length = word_at(rest->data), room = rest->size - CHUNK_HEADER_SIZE;
    if (length > room)
        return rs_fail(err, RS_ERR_FORMAT,
                       "the GLB is truncated or damaged: its %s chunk has %zu of %zu bytes", type,
                       room, length);
    *chunk = (rs_bytes){rest->data + CHUNK_HEADER_SIZE, length};
    *rest = (rs_bytes){chunk->data + length, room - length};
    return true;
}

static bool split_glb(rs_bytes file, rs_bytes *text, rs_bytes *binary, rs_error *err) {
    rs_bytes rest = {0};
    *text = (rs_bytes){0};
    if (!read_header(file, &rest, err) || !take_chunk(&rest, "JSON", text, err)) return false;
    if (!text->data)
        return rs_fail(err, RS_ERR_FORMAT, "the GLB is damaged: there is no JSON chunk at byte 12");
    return take_chunk(&rest, "BIN", binary, err);
}

static bool explain_syntax(rs_bytes text, const json_error_t *problem, rs_error *err) {
    const enum json_error_code code = json_error_code(problem);
    if (err->status == RS_ERR_MEMORY) return false;
    const char *cause = "not valid glTF JSON";
    if (code == json_error_premature_end_of_input ||
        (code != json_error_end_of_input_expected && (size_t)problem->position >= text.size))
        cause = "the JSON is truncated";
    return rs_fail(err, RS_ERR_FORMAT, "line %d, column %d: %s: %s", problem->line, problem->column,
                   cause, problem->text);
}

/* With this flag, a huge integer in "extras" does not stop the file. */
enum { JSON_FLAGS = JSON_DECODE_INT_AS_REAL };

/* Some exporters write names in the system's code page. */
static void parse_as_latin1(rs_gltf *gltf, rs_bytes text) {
    gltf->root = rs_json_parse_latin1(text, JSON_FLAGS, gltf->err);
    if (gltf->root) rs_warn(gltf->reader, "text that is not UTF-8 is read as Latin-1");
}

bool rs_gltf_parse(rs_gltf *gltf) {
    const rs_bytes file = gltf->reader->bytes;
    rs_bytes text = file;
    const bool is_glb = memcmp(file.data, "glTF", file.size < 4 ? file.size : 4) == 0;
    if (is_glb && !split_glb(file, &text, &gltf->binary_chunk, gltf->err)) return false;

    text = rs_skip_byte_order_mark(text);
    while (text.size && text.data[text.size - 1] == 0) text.size--; /* some pad with zeros */
    json_error_t problem = {0};
    gltf->root = rs_json_parse(text, JSON_FLAGS, &problem, gltf->err);
    if (!gltf->root && json_error_code(&problem) == json_error_invalid_utf8)
        parse_as_latin1(gltf, text);
    return gltf->root || explain_syntax(text, &problem, gltf->err);
}
