/* Geomview's OFF: a keyword, counts, then a line for each vertex and for each face. */
#include <stdlib.h>

#include "io/off/model.h"
#include "kernels/core/color.h"

enum { MAX_NUMBERS = 13, LINES_PER_REPORT = 1 << 16 };

typedef struct parser {
    rs_off_model *model;
    rs_error *err;
    rs_text rest, line; /* what follows the current line, and what is left of that line */
    bool has_uvs, has_colors, has_normals, homogeneous, has_dimension;
    bool color_before_normal;
    size_t dimension, vertex_count, face_count;
    bool has_color_index;
    RS_LIST(uint32_t) corners;
    rs_polygon polygon;
} parser;

/* ---- Lines ---------------------------------------------------------------------------------- */

/* Moves to the next line that holds more than a comment. */
static bool next_line(parser *p) {
    while (p->rest.at < p->rest.end) {
        p->line = rs_text_line(&p->rest);
        const char *comment = memchr(p->line.at, '#', rs_text_size(p->line));
        const bool in_number = comment && comment > p->line.at && comment[-1] == '.'; /* 1.#QNAN */
        if (comment && !in_number) p->line.end = comment;
        if (rs_text_skip_blanks(&p->line)) return true;
    }
    return false;
}

static bool next_record(parser *p, const char *noun, size_t index, size_t count) {
    if (!next_line(p))
        return rs_fail(p->err, RS_ERR_FORMAT,
                       "the file ends before %s %zu of %zu; it may have been cut off (truncated)",
                       noun, index + 1, count);
    if (index % LINES_PER_REPORT) return true;
    const rs_progress reading = rs_percent(p->model->reader->progress, RS_RAW_READ_PERCENT);
    return rs_progress_spend(rs_progress_part(reading,
                                              fmin(LINES_PER_REPORT, (double)(count - index)),
                                              (double)(p->vertex_count + p->face_count)),
                             p->err);
}

static bool expected(const parser *p, const char *what) {
    rs_text line = p->line;
    const rs_text word = rs_text_word(&line);
    if (word.at == word.end)
        return rs_fail(p->err, RS_ERR_FORMAT,
                       "expected %s, but the line ends; the file may have been cut off, or its "
                       "header may be wrong",
                       what);
    return rs_fail(p->err, RS_ERR_FORMAT,
                   "expected %s, but found \"%.*s\"; the file is damaged or is not OFF", what,
                   RS_TEXT_QUOTE(word));
}

/* NumPy writes an integer as it does any number. */
static bool read_count(parser *p, const char *what, size_t *count) {
    rs_text rest = p->line;
    double value;
    if (!rs_text_number(&rest, &value) || !(value >= 0 && value < 1e18) ||
        value != (double)(int64_t)value)
        return expected(p, what);
    *count = (size_t)value;
    p->line = rest;
    return true;
}

/* The numbers that are left on a line, each with its place. */
typedef struct numbers {
    double values[MAX_NUMBERS];
    const char *starts[MAX_NUMBERS + 1];
    size_t count;
} numbers;

static bool read_numbers(parser *p, size_t least, numbers *n) {
    for (n->count = 0; n->count < MAX_NUMBERS && rs_text_skip_blanks(&p->line); n->count++) {
        n->starts[n->count] = p->line.at;
        if (!rs_text_number(&p->line, &n->values[n->count])) return expected(p, "a number");
    }
    n->starts[n->count] = p->line.at;
    return n->count >= least || expected(p, "a number");
}

/* ---- Header --------------------------------------------------------------------------------- */

/* The keyword is optional. ModelNet runs it into the first count: "OFF490 518 0". */
static void read_keyword(parser *p) {
    for (rs_text word = p->line; word.at < word.end; word.at++) {
        if (rs_text_starts_any_case(word, "OFF")) {
            const size_t size = (size_t)(word.at - p->line.at);
            p->has_uvs = memchr(p->line.at, 'S', size);
            p->has_colors = memchr(p->line.at, 'C', size);
            p->has_normals = memchr(p->line.at, 'N', size);
            p->homogeneous = memchr(p->line.at, '4', size);
            p->has_dimension = memchr(p->line.at, 'n', size);
            p->line.at = word.at + strlen("OFF");
            return;
        }
        if (!*word.at || !strchr("STCN4n", *word.at)) return;
    }
}

static bool read_header_count(parser *p, const char *what, size_t *count) {
    if (!rs_text_skip_blanks(&p->line)) (void)next_line(p);
    return read_count(p, what, count);
}

static bool check_count(const parser *p, size_t count, const char *noun) {
    if (count > (rs_text_size(p->rest) + 1) / 2)
        return rs_fail(p->err, RS_ERR_FORMAT,
                       "the header promises %zu %s, but only %zu bytes follow; the file may have "
                       "been cut off (truncated)",
                       count, noun, rs_text_size(p->rest));
    return count <= RS_MAX_TRIANGLES ||
           rs_fail(p->err, RS_ERR_LIMIT, "there are %zu %s; the limit is %d", count, noun,
                   RS_MAX_TRIANGLES);
}

static bool read_header(parser *p) {
    (void)next_line(p);
    read_keyword(p);
    if (rs_text_skip_blanks(&p->line) && rs_text_starts_any_case(p->line, "BINARY"))
        return rs_fail(p->err, RS_ERR_FORMAT, "binary OFF is not read; save the file as text");
    if (p->has_dimension && !read_header_count(p, "the dimension", &p->dimension)) return false;
    if (p->dimension < 1 || p->dimension > 3)
        return rs_fail(p->err, RS_ERR_FORMAT, "vertices have %zu dimensions; 1 to 3 can be drawn",
                       p->dimension);
    return read_header_count(p, "the number of vertices", &p->vertex_count) &&
           read_header_count(p, "the number of faces", &p->face_count) &&
           check_count(p, p->vertex_count, "vertices") && check_count(p, p->face_count, "faces");
}

/* ---- Colours -------------------------------------------------------------------------------- */

static rs_off_color color_at(const numbers *n, size_t first) {
    const size_t size = (size_t)(n->starts[first + 3] - n->starts[first]);
    const bool decimals =
        memchr(n->starts[first], '.', size) || memchr(n->starts[first], ',', size);
    rs_off_color color = {.notation = decimals ? RS_OFF_DECIMALS : RS_OFF_INTEGERS};
    for (size_t i = 0; i < 3; i++) color.rgb[i] = (float)fmin(fmax(n->values[first + i], 0), 255);
    return color;
}

/* Integers should reach 255 and decimals 1, but writers use either notation for either range. */
static void convert_colors(rs_off_color *colors, size_t count) {
    float white[RS_OFF_NOTATIONS] = {1, 1, 1};
    for (size_t i = 0; i < count; i++)
        for (int j = 0; j < 3; j++)
            if (colors[i].rgb[j] >= 2) white[(int)colors[i].notation] = 255;
    const rs_material_desc plain = rs_default_material();
    for (size_t i = 0; i < count; i++) {
        const int notation = (int)colors[i].notation;
        for (int j = 0; j < 3; j++)
            colors[i].rgb[j] = notation == RS_OFF_NO_COLOR
                                   ? plain.base_color[j]
                                   : rs_srgb_decode(fminf(colors[i].rgb[j] / white[notation], 1));
        colors[i].notation = 1;
    }
}

/* ---- Vertices ------------------------------------------------------------------------------- */

/* The format puts the normal first, and MeshLab four bytes of colour, under a keyword that Open3D
 * uses for the format's order. A normal has no part above 1, and an alpha of 255 ends a colour. */
static bool starts_with_color(const double values[7]) {
    bool past_one = false;
    for (int i = 0; i < 4; i++) {
        if (values[i] < 0 || values[i] != floor(values[i])) return false;
        past_one |= values[i] > 1;
    }
    return past_one && values[6] != 255;
}

static void store_normal(const double written[3], float normal[3]) {
    const double length = rs_dlength(rs_dvec3_load(written));
    for (int i = 0; isnormal(length) && i < 3; i++) normal[i] = (float)(written[i] / length);
}

static bool read_vertex(parser *p, size_t index) {
    const rs_raw_mesh *raw = &p->model->vertices;
    const size_t position = p->dimension + p->homogeneous;
    const size_t normal = p->has_normals ? p->dimension : 0, uv = p->has_uvs ? 2 : 0;
    numbers n = {0};
    if (!read_numbers(p, position + normal + uv, &n)) return false;
    for (size_t i = 0; i < p->dimension; i++)
        raw->exact[3 * index + i] = n.values[i] / (p->homogeneous ? n.values[p->dimension] : 1);

    const size_t color = p->has_colors ? n.count - position - normal - uv : 0;
    if (index == 0 && normal == 3 && color == 4)
        p->color_before_normal = starts_with_color(n.values + position);
    if (normal == 3)
        store_normal(n.values + position + (p->color_before_normal ? color : 0),
                     raw->mesh.normals + 3 * index);
    if (p->has_colors)
        ((rs_off_color *)raw->mesh.colors)[index] =
            color >= 3 ? color_at(&n, position + (p->color_before_normal ? 0 : normal))
                       : (rs_off_color){.notation = RS_OFF_NO_COLOR};
    p->has_color_index |= color == 1;
    return true;
}

static bool read_vertices(parser *p) {
    rs_raw_mesh *raw = &p->model->vertices;
    const size_t count = p->vertex_count;
    raw->mesh.vertex_count = (uint32_t)count;
    raw->exact = rs_alloc(count, 3 * sizeof(double), p->err);
    if (!raw->exact || !rs_raw_allocate(p->has_normals, &raw->mesh.normals, count, 3, p->err) ||
        !rs_raw_allocate(p->has_colors, &raw->mesh.colors, count, 4, p->err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!next_record(p, "vertex", i, count) || !read_vertex(p, i)) return false;
    if (p->has_colors) convert_colors((rs_off_color *)raw->mesh.colors, count);
    return true;
}

/* ---- Faces ---------------------------------------------------------------------------------- */

static bool read_corners(parser *p) {
    size_t count = 0, vertex = 0;
    if (!read_count(p, "a face's number of corners", &count)) return false;
    if (count > RS_MAX_POLYGON_CORNERS)
        return rs_fail(p->err, RS_ERR_LIMIT, "a face has %zu corners; the limit is %d", count,
                       RS_MAX_POLYGON_CORNERS);
    for (p->corners.count = 0; p->corners.count < count;) {
        /* Some writers wrap a long face. */
        if (p->corners.count > 3 && !rs_text_skip_blanks(&p->line)) (void)next_line(p);
        if (!read_count(p, "a vertex index", &vertex)) return false;
        if (vertex >= p->vertex_count)
            return rs_fail(p->err, RS_ERR_FORMAT,
                           "index %zu is out of range: there are %zu vertices%s", vertex,
                           p->vertex_count,
                           vertex == p->vertex_count ? "; OFF counts from 0, not 1" : "");
        if (!RS_LIST_PUSH(&p->corners, (uint32_t)vertex, p->err)) return false;
    }
    return true;
}

static bool add_indices(parser *p, rs_off_primitives *to) {
    const uint32_t *corners = p->corners.items;
    const size_t count = p->corners.count;
    if (count <= 3)
        return RS_LIST_PUSH(&to->indices, corners[0], p->err) &&
               RS_LIST_PUSH(&to->indices, corners[count > 1], p->err) &&
               RS_LIST_PUSH(&to->indices, corners[count - 1], p->err);
    rs_polygon *polygon = &p->polygon;
    polygon->points.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!RS_LIST_PUSH(&polygon->points,
                          rs_dvec3_load(p->model->vertices.exact + 3 * (size_t)corners[i]), p->err))
            return false;
    if (!rs_raw_triangulate(polygon, p->err)) return false;
    for (size_t i = 0; i < polygon->triangles.count; i++)
        if (!RS_LIST_PUSH(&to->indices, corners[polygon->triangles.items[i]], p->err)) return false;
    return true;
}

static bool fill_colors(rs_off_primitives *to, rs_off_color color, rs_error *err) {
    while (to->colors.count < to->indices.count / 3)
        if (!RS_LIST_PUSH(&to->colors, color, err)) return false;
    return true;
}

static bool read_face(parser *p) {
    static const rs_off_color none = {.notation = RS_OFF_NO_COLOR};
    numbers n;
    if (!read_corners(p) || !read_numbers(p, 0, &n)) return false;
    const size_t corners = p->corners.count;
    if (corners == 0) return true;
    rs_off_primitives *to = &p->model->primitives[corners < 3 ? 3 - corners : RS_TRIANGLES];
    const bool colored = n.count >= 3;
    p->has_color_index |= n.count == 1;
    if ((colored && !fill_colors(to, none, p->err)) || !add_indices(p, to)) return false;
    if (to->indices.count / 3 > RS_MAX_TRIANGLES)
        return rs_fail(p->err, RS_ERR_LIMIT, "the limit is %d triangles", RS_MAX_TRIANGLES);
    return !(colored || to->colors.count) ||
           fill_colors(to, colored ? color_at(&n, 0) : none, p->err);
}

static bool read_faces(parser *p) {
    for (size_t i = 0; i < p->face_count; i++)
        if (!next_record(p, "face", i, p->face_count) || !read_face(p)) return false;
    for (int i = 0; i <= RS_POINTS; i++)
        convert_colors(p->model->primitives[i].colors.items, p->model->primitives[i].colors.count);
    /* A list of edges may follow, which repeats the faces' sides. */
    numbers n;
    if (!next_line(p) || !read_numbers(p, 3, &n)) return true;
    return rs_fail(p->err, RS_ERR_FORMAT,
                   "more follows the %zu vertices and %zu faces that the header counts; correct "
                   "the counts",
                   p->vertex_count, p->face_count);
}

bool rs_off_parse(rs_off_model *model) {
    const rs_reader *reader = model->reader;
    rs_text text;
    if (!rs_text_open(reader->bytes, &text, reader->err)) return false;
    rs_error err = {0};
    parser p = {
        .model = model, .err = &err, .rest = text, .line = {text.at, text.at}, .dimension = 3};
    const bool ok = read_header(&p) && read_vertices(&p) && read_faces(&p);
    free(p.corners.items);
    rs_polygon_free(&p.polygon);
    if (ok && p.has_color_index)
        rs_warn(reader, "colours that are indices into a colour map are drawn grey");
    if (ok) return true;
    *reader->err = err;
    return rs_fail_in(reader->err, "line %zu", rs_text_line_number(text, p.line.at));
}
