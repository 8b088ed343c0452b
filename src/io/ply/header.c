/* The text at the start of a PLY file, which declares its elements and their properties. */
#include "io/ply/file.h"

enum { MAX_DECLARATIONS = 1 << 16 }; /* elements, and properties of each */

static rs_ply_type type_named(rs_text word) {
    static const char *const names[][2] = {
        [RS_PLY_INT8] = {"char", "int8"},        [RS_PLY_UINT8] = {"uchar", "uint8"},
        [RS_PLY_INT16] = {"short", "int16"},     [RS_PLY_UINT16] = {"ushort", "uint16"},
        [RS_PLY_INT32] = {"int", "int32"},       [RS_PLY_UINT32] = {"uint", "uint32"},
        [RS_PLY_INT64] = {"long", "int64"},      [RS_PLY_UINT64] = {"ulong", "uint64"},
        [RS_PLY_FLOAT32] = {"float", "float32"}, [RS_PLY_FLOAT64] = {"double", "float64"}};
    for (size_t i = RS_PLY_INT8; i < RS_COUNT_OF(names); i++)
        if (rs_text_is_any_case(word, names[i][0]) || rs_text_is_any_case(word, names[i][1]))
            return (rs_ply_type)i;
    return RS_PLY_NO_TYPE;
}

static rs_ply_role splat_role_named(rs_text word) {
    static const char *const names[RS_PLY_HARMONICS - RS_PLY_OPACITY] = {
        "opacity",     "packed_position", "packed_rotation", "packed_scale", "packed_color",
        "min_x",       "min_y",           "min_z",           "max_x",        "max_y",
        "max_z",       "min_scale_x",     "min_scale_y",     "min_scale_z",  "max_scale_x",
        "max_scale_y", "max_scale_z",     "min_r",           "min_g",        "min_b",
        "max_r",       "max_g",           "max_b",           "scale_0",      "scale_1",
        "scale_2",     "rot_0",           "rot_1",           "rot_2",        "rot_3"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++)
        if (rs_text_is_any_case(word, names[i])) return (rs_ply_role)(RS_PLY_OPACITY + i);
    if (!rs_text_starts_any_case(word, "f_rest_")) return RS_PLY_UNUSED;
    word.at += strlen("f_rest_");
    int64_t number;
    const bool is_known = rs_text_integer(&word, &number) && !rs_text_size(word) && number >= 0 &&
                          number < RS_PLY_CORNERS - RS_PLY_HARMONICS;
    return is_known ? (rs_ply_role)(RS_PLY_HARMONICS + number) : RS_PLY_UNUSED;
}

static rs_ply_role role_named(rs_text word, bool is_list) {
    enum { SPELLINGS = 4 };
    static const char *const names[RS_PLY_ROLES][SPELLINGS] = {
        [RS_PLY_X] = {"x"},
        [RS_PLY_Y] = {"y"},
        [RS_PLY_Z] = {"z"},
        [RS_PLY_NX] = {"nx", "normal_x"},
        [RS_PLY_NY] = {"ny", "normal_y"},
        [RS_PLY_NZ] = {"nz", "normal_z"},
        [RS_PLY_RED] = {"red", "r", "diffuse_red"},
        [RS_PLY_GREEN] = {"green", "g", "diffuse_green"},
        [RS_PLY_BLUE] = {"blue", "b", "diffuse_blue"},
        [RS_PLY_SPLAT_RED] = {"f_dc_0"},
        [RS_PLY_SPLAT_GREEN] = {"f_dc_1"},
        [RS_PLY_SPLAT_BLUE] = {"f_dc_2"},
        [RS_PLY_PACKED_COLOR] = {"rgb", "rgba"},
        [RS_PLY_U] = {"u", "s", "texture_u", "texture_s"},
        [RS_PLY_V] = {"v", "t", "texture_v", "texture_t"},
        [RS_PLY_TEXTURE] = {"texnumber"},
        [RS_PLY_FROM] = {"vertex1"},
        [RS_PLY_TO] = {"vertex2"},
        [RS_PLY_CORNERS] = {"vertex_indices", "vertex_index"},
        [RS_PLY_CORNER_UVS] = {"texcoord", "texcoords"}};
    const size_t end = is_list ? RS_PLY_ROLES : RS_PLY_OPACITY;
    for (size_t role = is_list ? RS_PLY_CORNERS : 0; role < end; role++)
        for (size_t i = 0; i < SPELLINGS && names[role][i]; i++)
            if (rs_text_is_any_case(word, names[role][i])) return (rs_ply_role)role;
    return is_list ? RS_PLY_UNUSED : splat_role_named(word);
}

static bool parse_format(rs_ply_file *file, rs_text line) {
    const rs_text word = rs_text_word(&line);
    const bool big = rs_text_is_any_case(word, "binary_big_endian");
    file->binary = big || rs_text_is_any_case(word, "binary_little_endian");
    file->swapped = big != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    return file->binary || rs_text_is_any_case(word, "ascii") ||
           rs_fail(file->reader->err, RS_ERR_FORMAT,
                   "the format is \"%.*s\"; it must be ascii, binary_little_endian or "
                   "binary_big_endian",
                   RS_TEXT_QUOTE(word));
}

static bool parse_element(rs_ply_file *file, rs_text line) {
    rs_error *err = file->reader->err;
    const rs_text name = rs_text_word(&line), written = rs_text_word(&line);
    rs_text digits = written;
    int64_t count;
    if (!rs_text_integer(&digits, &count) || rs_text_size(digits) || count < 0)
        return rs_fail(err, RS_ERR_FORMAT,
                       "element \"%.*s\" has the count \"%.*s\"; it must be a whole number, 0 or "
                       "more",
                       RS_TEXT_QUOTE(name), RS_TEXT_QUOTE(written));
    if (file->elements.count == MAX_DECLARATIONS)
        return rs_fail(err, RS_ERR_LIMIT, "there are more than %d elements", MAX_DECLARATIONS);
    const rs_ply_element element = {.name = name, .count = (size_t)count};
    return RS_LIST_PUSH(&file->elements, element, err);
}

static bool parse_type(rs_text word, rs_ply_type *type, rs_error *err) {
    *type = type_named(word);
    return *type || rs_fail(err, RS_ERR_FORMAT,
                            "\"%.*s\" is not a PLY type, such as uchar, int, float or double",
                            RS_TEXT_QUOTE(word));
}

static bool parse_property(rs_ply_file *file, rs_text line) {
    rs_error *err = file->reader->err;
    if (!file->elements.count)
        return rs_fail(err, RS_ERR_FORMAT,
                       "a property comes before any element; a line of the header is missing");
    rs_ply_element *element = &file->elements.items[file->elements.count - 1];
    if (element->properties.count == MAX_DECLARATIONS)
        return rs_fail(err, RS_ERR_LIMIT, "an element has more than %d properties",
                       MAX_DECLARATIONS);
    rs_ply_property property = {0};
    rs_text word = rs_text_word(&line);
    if (rs_text_is_any_case(word, "list")) {
        if (!parse_type(rs_text_word(&line), &property.length_type, err)) return false;
        word = rs_text_word(&line);
    }
    if (!parse_type(word, &property.type, err)) return false;
    property.name = rs_text_word(&line);
    const rs_ply_role role = role_named(property.name, property.length_type);
    if (role && !element->by_role[role]) {
        property.role = role;
        element->by_role[role] = (uint32_t)element->properties.count + 1;
    }
    return RS_LIST_PUSH(&element->properties, property, err);
}

/* In the words of Brush, Postshot and nerfstudio. */
static void parse_splat_comment(rs_ply_file *file, rs_text line) {
    const rs_text key = rs_text_word(&line), value = rs_text_word(&line);
    if (rs_text_is_any_case(key, "SplatRenderMode:"))
        file->training = rs_text_is_any_case(value, "mip")    ? RS_PLY_ANTIALIASED
                         : rs_text_is_any_case(value, "2dgs") ? RS_PLY_FLAT
                                                              : RS_PLY_CLASSIC;
    if (rs_text_is_any_case(key, "antialiased"))
        file->training = rs_text_is(value, "1") ? RS_PLY_ANTIALIASED : RS_PLY_CLASSIC;
    if (rs_text_is_any_case(key, "Vertical") && rs_text_is_any_case(value, "Axis:"))
        file->z_up = rs_text_is_any_case(rs_text_word(&line), "z");
}

static bool parse_comment(rs_ply_file *file, rs_text line) {
    parse_splat_comment(file, line);
    if (!rs_text_is_any_case(rs_text_word(&line), "TextureFile") || !rs_text_skip_blanks(&line))
        return true;
    while ((unsigned char)line.end[-1] <= ' ') line.end--;
    if (rs_text_size(line) > 2 && *line.at == '"' && line.end[-1] == '"')
        line = (rs_text){line.at + 1, line.end - 1};
    return RS_LIST_PUSH(&file->texture_names, line, file->reader->err);
}

/* Other lines are taken for comments: Blender once wrote its credit with no keyword. */
static bool parse_line(rs_ply_file *file, rs_text keyword, rs_text line) {
    if (rs_text_is_any_case(keyword, "format")) return parse_format(file, line);
    if (rs_text_is_any_case(keyword, "element")) return parse_element(file, line);
    if (rs_text_is_any_case(keyword, "property")) return parse_property(file, line);
    if (rs_text_is_any_case(keyword, "comment")) return parse_comment(file, line);
    double number;
    return !rs_text_number(&keyword, &number) ||
           rs_fail(file->reader->err, RS_ERR_FORMAT,
                   "numbers start within the header; \"end_header\" is missing");
}

static bool parse_lines(rs_ply_file *file) {
    rs_error *err = file->reader->err;
    rs_text rest = file->whole;
    const rs_text magic = rs_text_word(&rest);
    if (!rs_text_is_any_case(magic, "ply"))
        return rs_fail(err, RS_ERR_FORMAT,
                       "line 1: the file starts with \"%.*s\", not \"ply\"; it is of another kind",
                       RS_TEXT_QUOTE(magic));
    const char *first_end = rs_text_line(&rest).end;
    const bool lone_returns = rest.at == first_end + 1 && *first_end == '\r';
    bool has_format = false;
    for (;;) {
        rs_text line = rs_text_line(&rest);
        const rs_text keyword = rs_text_word(&line);
        if (rs_text_is_any_case(keyword, "end_header")) {
            /* Binary data may start with what looks like the LF of a CR LF. */
            file->body = (rs_text){rest.at - (lone_returns && rest.at == line.end + 2), rest.end};
            return has_format ||
                   rs_fail(err, RS_ERR_FORMAT, "the header has no \"format\" line; it is damaged");
        }
        has_format = has_format || rs_text_is_any_case(keyword, "format");
        const bool ok = rest.at < rest.end
                            ? parse_line(file, keyword, line)
                            : rs_fail(err, RS_ERR_FORMAT,
                                      "the file ends before \"end_header\"; it may have been cut "
                                      "off (truncated)");
        if (!ok) return rs_fail_in(err, "line %zu", rs_text_line_number(file->whole, keyword.at));
    }
}

/* With every list empty, and in text a digit and a blank for each value. */
static size_t least_record_size(const rs_ply_file *file, const rs_ply_element *element) {
    size_t size = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        const rs_ply_property *property = &element->properties.items[i];
        const rs_ply_type first = property->length_type ? property->length_type : property->type;
        size += file->binary ? rs_ply_size_of(first) : 2;
    }
    return size;
}

static bool check_promises(const rs_ply_file *file) {
    size_t room = rs_text_size(file->body) + !file->binary; /* the last line needs no end */
    for (size_t i = 0; i < file->elements.count; i++) {
        rs_ply_element *element = &file->elements.items[i];
        const size_t size = least_record_size(file, element);
        if (size == 0) element->count = 0; /* PCL declares faces with no properties */
        if (size && element->count > room / size)
            return rs_fail(file->reader->err, RS_ERR_FORMAT,
                           "line %zu: the header promises %zu of element \"%.*s\", but the file's "
                           "%zu bytes hold at most %zu; it may have been cut off (truncated)",
                           rs_text_line_number(file->whole, element->name.at), element->count,
                           RS_TEXT_QUOTE(element->name), file->reader->bytes.size, room / size);
        room -= element->count * size;
    }
    return true;
}

bool rs_ply_read_header(rs_ply_file *file) {
    return rs_text_open(file->reader->bytes, &file->whole, file->reader->err) &&
           parse_lines(file) && check_promises(file);
}

const rs_ply_element *rs_ply_find_element(const rs_ply_file *file, const char *name) {
    for (size_t i = 0; i < file->elements.count; i++) {
        const rs_ply_element *element = &file->elements.items[i];
        if (element->count && rs_text_is_any_case(element->name, name)) return element;
    }
    return NULL;
}
