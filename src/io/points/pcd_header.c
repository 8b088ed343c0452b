#include "io/points/pcd_header.h"

#include <inttypes.h>

#include "io/points/table.h"

enum { MAX_POINT_WIDTH = 1 << 24 };

typedef enum key { FIELDS, SIZE, TYPE, COUNT, WIDTH, HEIGHT, POINTS, DATA, KEYS } key;

static const char *const KEY_NAMES[KEYS] = {"FIELDS", "SIZE",   "TYPE",   "COUNT",
                                            "WIDTH",  "HEIGHT", "POINTS", "DATA"};

typedef struct parser {
    rs_pcd_header *header;
    rs_text values[KEYS]; /* the rest of each key's line; zero if there is none */
    rs_error *err;
} parser;

static bool refuse(const parser *p, key which, rs_text word, const char *expected) {
    return rs_fail(p->err, RS_ERR_FORMAT, "line %zu: %s has \"%.*s\" in place of %s",
                   rs_text_line_number(p->header->whole, word.at), KEY_NAMES[which],
                   RS_TEXT_QUOTE(word), expected);
}

/* Other lines, such as VERSION, VIEWPOINT and comments, change nothing. */
static bool find_keys(parser *p) {
    rs_text rest = p->header->whole;
    while (rest.at < rest.end && !p->values[DATA].at) {
        rs_text line = rs_text_line(&rest);
        const rs_text word = rs_text_word(&line);
        const char *comment = memchr(line.at, '#', rs_text_size(line));
        if (comment) line.end = comment;
        if (rs_text_is_any_case(word, "COLUMNS")) p->values[FIELDS] = line;
        for (int i = 0; i < KEYS; i++)
            if (rs_text_is_any_case(word, KEY_NAMES[i])) p->values[i] = line;
    }
    p->header->body = rest;
    return (p->values[FIELDS].at && p->values[DATA].at) ||
           rs_fail(p->err, RS_ERR_FORMAT,
                   "the header has no %s line; the file has been cut off (truncated), or is not a "
                   "point cloud in PCD format",
                   KEY_NAMES[p->values[FIELDS].at ? DATA : FIELDS]);
}

static bool read_encoding(parser *p) {
    static const char *const names[] = {[RS_PCD_ASCII] = "ascii",
                                        [RS_PCD_BINARY] = "binary",
                                        [RS_PCD_COMPRESSED] = "binary_compressed"};
    const rs_text word = rs_text_word(&p->values[DATA]);
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        if (!rs_text_is_any_case(word, names[i])) continue;
        p->header->encoding = (rs_pcd_encoding)i;
        return true;
    }
    return refuse(p, DATA, word, "ascii, binary or binary_compressed");
}

/* Without a line for the key, `value` stays as it is. */
static bool take_count(parser *p, key which, uint64_t *value) {
    if (!p->values[which].at) return true;
    const rs_text word = rs_text_word(&p->values[which]);
    return rs_table_count(word, value) || refuse(p, which, word, "a whole number");
}

static bool read_point_count(parser *p) {
    uint64_t width = 0, height = 1, *points = &p->header->points;
    if (!take_count(p, WIDTH, &width) || !take_count(p, HEIGHT, &height)) return false;
    if (__builtin_mul_overflow(width, height, points)) *points = UINT64_MAX;
    return take_count(p, POINTS, points);
}

static bool take_type(parser *p, rs_point_field *field) {
    uint64_t size = sizeof(float);
    if (!take_count(p, SIZE, &size)) return false;
    field->size = size;
    field->type = 'F';
    if (p->values[TYPE].at) {
        const rs_text word = rs_text_word(&p->values[TYPE]);
        if (rs_text_is_any_case(word, "I") || rs_text_is_any_case(word, "U"))
            field->type = rs_text_is_any_case(word, "I") ? 'I' : 'U';
        else if (!rs_text_is_any_case(word, "F"))
            return refuse(p, TYPE, word, "F, I or U");
    }
    return size == 4 || size == 8 || (field->type != 'F' && (size == 1 || size == 2)) ||
           rs_fail(p->err, RS_ERR_FORMAT, "there is no TYPE %c of SIZE %" PRIu64, field->type,
                   size);
}

static bool read_field(parser *p, rs_text name) {
    rs_pcd_header *header = p->header;
    rs_point_field field = {.role = rs_point_role_named(name), .place = header->width};
    uint64_t count = 1;
    if (!take_type(p, &field) || !take_count(p, COUNT, &count)) return false;
    /* Padding is stored in plain binary only. */
    if (rs_text_is(name, "_") && header->encoding != RS_PCD_BINARY) return true;
    header->width += header->encoding == RS_PCD_ASCII ? count : count * field.size;
    if (header->width > MAX_POINT_WIDTH)
        return rs_fail(p->err, RS_ERR_LIMIT, "a point has more than %d values or bytes, the limit",
                       MAX_POINT_WIDTH);
    if (field.role == RS_POINT_UNUSED || count == 0 ||
        rs_layout_find(&header->layout, field.role) ||
        (field.role == RS_POINT_PACKED_COLOR && field.size != sizeof(uint32_t)))
        return true;
    header->field_bytes[field.role] = count * field.size;
    rs_layout_add(&header->layout, field);
    return true;
}

static bool read_fields(parser *p) {
    for (rs_text names = p->values[FIELDS]; rs_text_skip_blanks(&names);) {
        const rs_text name = rs_text_word(&names);
        if (!read_field(p, name)) return rs_fail_in(p->err, "field \"%.*s\"", RS_TEXT_QUOTE(name));
    }
    for (int i = SIZE; i <= COUNT; i++)
        if (rs_text_skip_blanks(&p->values[i]))
            return refuse(p, (key)i, p->values[i], "its end, after a value for each of FIELDS");
    return rs_layout_has_three(&p->header->layout, RS_POINT_X) ||
           rs_fail(p->err, RS_ERR_FORMAT, "line %zu: FIELDS lacks one of x, y and z",
                   rs_text_line_number(p->header->whole, p->values[FIELDS].at));
}

bool rs_pcd_read_header(rs_bytes file, rs_pcd_header *header, rs_error *err) {
    *header = (rs_pcd_header){0};
    parser p = {.header = header, .err = err};
    return rs_text_open(file, &header->whole, err) && find_keys(&p) && read_encoding(&p) &&
           read_point_count(&p) && read_fields(&p);
}
