/* Text STL: solids of facets, each a loop of vertices. Keywords match in any letter case. */
#include "base/parallel.h"
#include "io/stl/model.h"

enum {
    CHUNK_BYTES = RS_CHUNK_SIZE(1 << 20),
    CORNER_BYTES = 60,    /* about, with its share of the facet */
    WORDS_BEFORE_LOOP = 5 /* "normal", three numbers and "outer" */
};

typedef struct parser {
    const rs_stl_model *model;
    rs_stl_chunk *chunk;
    rs_text rest;
    rs_polygon polygon;
} parser;

static inline bool is_keyword(rs_text word, const char *keyword) {
    return rs_text_size(word) == strlen(keyword) &&
           (rs_text_is(word, keyword) || rs_text_is_any_case(word, keyword));
}

/* "endloop", or "end loop" as some write it. */
static inline bool takes_end(parser *p, rs_text word, const char *keyword) {
    if (is_keyword(word, keyword)) return true;
    rs_text rest = p->rest;
    if (!is_keyword(word, "end") || !is_keyword(rs_text_word(&rest), keyword + strlen("end")))
        return false;
    p->rest = rest;
    return true;
}

static bool unexpected(parser *p, rs_text word, const char *wanted) {
    rs_error *err = &p->chunk->error;
    p->chunk->error_at = word.at;
    if (!rs_text_skip_blanks(&(rs_text){word.end, p->model->text.end}))
        return rs_fail(err, RS_ERR_FORMAT,
                       "the file ends where %s should be; it may have been cut off (truncated)",
                       wanted);
    if (!rs_text_size(word)) word = rs_text_word(&(rs_text){word.end, p->model->text.end});
    return rs_fail(err, RS_ERR_FORMAT, "found \"%.*s\" where %s should be; the file is damaged",
                   RS_TEXT_QUOTE(word), wanted);
}

static bool parse_vertex(parser *p) {
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        if (!rs_text_number(&p->rest, &position[axis]))
            return unexpected(p, rs_text_word(&p->rest), "a number");
    if (p->polygon.points.count < RS_MAX_POLYGON_CORNERS)
        return RS_LIST_PUSH(&p->polygon.points, rs_dvec3_load(position), &p->chunk->error);
    p->chunk->error_at = p->rest.at;
    return rs_fail(&p->chunk->error, RS_ERR_LIMIT, "a facet has more than %d corners",
                   RS_MAX_POLYGON_CORNERS);
}

static bool add_facet(parser *p) {
    const rs_dvec3 *points = p->polygon.points.items;
    if (p->polygon.points.count == 3)
        return rs_stl_add_corner(p->chunk, points[0]) && rs_stl_add_corner(p->chunk, points[1]) &&
               rs_stl_add_corner(p->chunk, points[2]);
    if (!rs_raw_triangulate(&p->polygon, &p->chunk->error)) return false;
    for (size_t i = 0; i < p->polygon.triangles.count; i++)
        if (!rs_stl_add_corner(p->chunk, points[p->polygon.triangles.items[i]])) return false;
    return true;
}

static bool parse_facet(parser *p) {
    rs_text word = rs_text_word(&p->rest);
    for (int i = 0; i < WORDS_BEFORE_LOOP && !is_keyword(word, "loop"); i++)
        word = rs_text_word(&p->rest);
    if (!is_keyword(word, "loop")) return unexpected(p, word, "\"outer loop\"");
    p->polygon.points.count = 0;
    for (word = rs_text_word(&p->rest); is_keyword(word, "vertex"); word = rs_text_word(&p->rest))
        if (!parse_vertex(p)) return false;
    if (p->polygon.points.count < 3) return unexpected(p, word, "\"vertex\"");
    if (!takes_end(p, word, "endloop")) return unexpected(p, word, "\"endloop\"");
    word = rs_text_word(&p->rest);
    return takes_end(p, word, "endfacet") ? add_facet(p) : unexpected(p, word, "\"endfacet\"");
}

static bool starts_facet(rs_text text) {
    return is_keyword(rs_text_word(&text), "facet") && is_keyword(rs_text_word(&text), "normal");
}

/* The rest of the line, or of it what comes before a facet. */
static rs_text parse_name(parser *p) {
    rs_text *rest = &p->rest, name = {rest->at, rest->at};
    while (rest->at < rest->end && *rest->at != '\n' && *rest->at != '\r') {
        if (rs_text_at_blank(*rest)) {
            rest->at++;
            continue;
        }
        if (starts_facet(*rest)) break;
        const rs_text word = rs_text_word(rest);
        name = (rs_text){rs_text_size(name) ? name.at : word.at, word.end};
    }
    return name;
}

static bool parse_statement(parser *p) {
    rs_stl_chunk *chunk = p->chunk;
    const rs_text word = rs_text_word(&p->rest);
    chunk->closed = false;
    if (is_keyword(word, "facet")) return parse_facet(p);
    if (is_keyword(word, "solid")) {
        const rs_stl_solid solid = {parse_name(p), chunk->indices.count / 3};
        return RS_LIST_PUSH(&chunk->solids, solid, &chunk->error);
    }
    chunk->closed = takes_end(p, word, "endsolid");
    if (!chunk->closed && !is_keyword(word, "color"))
        return unexpected(p, word, "\"facet\" or \"endsolid\"");
    parse_name(p);
    return true;
}

bool rs_stl_read_text(const rs_stl_model *model, rs_stl_chunk *chunk) {
    parser p = {.model = model, .chunk = chunk, .rest = chunk->source};
    bool ok = rs_welder_begin(&chunk->welder, rs_text_size(p.rest) / CORNER_BYTES, &chunk->error);
    while (ok && rs_text_skip_blanks(&p.rest)) ok = parse_statement(&p);
    rs_polygon_free(&p.polygon);
    return ok;
}

/* The start of a line after `text.at` that opens a facet, or the end. */
static const char *facet_after(rs_text text) {
    rs_text_line(&text);
    while (text.at < text.end) {
        const rs_text line = rs_text_line(&text);
        if (starts_facet(line)) return line.at;
    }
    return text.end;
}

bool rs_stl_split_text(rs_stl_model *model) {
    rs_error *err = model->reader->err;
    if (!rs_text_open(model->reader->bytes, &model->text, err)) return false;
    rs_text rest = model->text;
    const rs_text first = rs_text_word(&(rs_text){rest.at, rest.end});
    if (!is_keyword(first, "solid") && !is_keyword(first, "facet"))
        return rs_fail(err, RS_ERR_FORMAT,
                       "line %zu: found \"%.*s\" where \"solid\" should be; the file is not STL, "
                       "or was cut off",
                       rs_text_line_number(rest, first.at), RS_TEXT_QUOTE(first));
    while (rest.at < rest.end) {
        const char *end = rs_text_size(rest) > CHUNK_BYTES
                              ? facet_after((rs_text){rest.at + CHUNK_BYTES, rest.end})
                              : rest.end;
        if (!RS_LIST_PUSH(&model->chunks, ((rs_stl_chunk){.source = {rest.at, end}}), err))
            return false;
        rest.at = end;
    }
    return true;
}
