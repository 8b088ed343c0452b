/* Text to vertices and faces, in two passes over chunks of the file. The first counts vertices, so
 * that the second can put each in its place and resolve and check every index on the spot. */
#include <float.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "io/obj/model.h"
#include "io/obj/syntax.h"
#include "scene/mesh/polygon.h"

enum { CHUNK_BYTES = RS_CHUNK_SIZE(1 << 18) };

static const char *const list_keywords[RS_OBJ_LISTS] = {"v", "vt", "vn"};

typedef struct parser {
    const rs_obj_model *model;
    rs_obj_chunk *chunk;
    rs_error *err;
    size_t seen[RS_OBJ_LISTS]; /* in the whole file so far */
    size_t line;               /* of the statement, from 0 in its chunk */
    rs_topology topology;      /* of the chunk's last face */
    rs_text statement;         /* all of it */
    rs_text rest;              /* what is not read yet */
} parser;

/* The list that a keyword adds to, or RS_OBJ_LISTS. */
static int list_of(rs_text keyword) {
    if (rs_text_is(keyword, "v")) return RS_OBJ_POSITION;
    if (rs_text_is(keyword, "vt")) return RS_OBJ_UV;
    return rs_text_is(keyword, "vn") ? RS_OBJ_NORMAL : RS_OBJ_LISTS;
}

static bool ends_the_file(const parser *p) {
    return p->statement.end == p->model->text.end;
}

/* `cause`, unless the statement stops with the file, which makes another cause likelier. */
static const char *likely(const parser *p, const char *cause) {
    return ends_the_file(p) ? "the file ends here, so it may have been cut off" : cause;
}

static void skip(const parser *p, rs_obj_skip kind) {
    if (!p->chunk->skipped[kind].at) p->chunk->skipped[kind] = p->statement;
}

/* ---- Vertices ------------------------------------------------------------------------------- */

/* Reads at least `least` numbers, and keeps up to `most`. Returns how many it kept, or 0. */
static int parse_numbers(parser *p, double *values, int least, int most) {
    int count = 0;
    for (double value; rs_obj_has_more(&p->rest);) {
        if (!rs_text_number(&p->rest, &value)) {
            const rs_text word = rs_text_word(&p->rest);
            p->chunk->error_at = word.at;
            return rs_fail(p->err, RS_ERR_FORMAT, "\"%.*s\" is not a number; %s",
                           RS_TEXT_QUOTE(word),
                           likely(p, "write numbers like -1.5, with spaces between them"));
        }
        if (count < most) values[count++] = value;
    }
    if (count >= least) return count;
    return rs_fail(p->err, RS_ERR_FORMAT, "\"%.*s\" has %d of the %d numbers it needs; %s",
                   RS_TEXT_QUOTE(p->statement), count, least, likely(p, "the line is damaged"));
}

static float finite_or_zero(double value) {
    return fabs(value) <= FLT_MAX ? (float)value : 0;
}

static bool parse_position(parser *p, size_t index) {
    double values[6];
    const int count = parse_numbers(p, values, 3, 6);
    if (count < 3) return false;
    memcpy(p->model->exact_positions + 3 * index, values, 3 * sizeof *values);
    if (count < 6) return true; /* a fourth is a weight for curves */
    float *color = p->model->colors + 4 * index;
    for (int i = 0; i < 3; i++) {
        color[i] = finite_or_zero(values[3 + i]);
        if (color[i] > p->chunk->brightest) p->chunk->brightest = color[i];
    }
    color[3] = 1;
    p->chunk->has_colors = true;
    return true;
}

static bool parse_uv(parser *p, size_t index) {
    double values[2] = {0};
    if (!parse_numbers(p, values, 1, 2)) return false;
    p->model->uvs[2 * index] = finite_or_zero(values[0]);
    p->model->uvs[2 * index + 1] = finite_or_zero(1 - values[1]);
    return true;
}

static bool parse_normal(parser *p, size_t index) {
    double values[3] = {0};
    if (!parse_numbers(p, values, 3, 3)) return false;
    const double length = rs_dlength(rs_dvec3_load(values));
    if (!isnormal(length)) return true;
    for (int i = 0; i < 3; i++) p->model->normals[3 * index + i] = (float)(values[i] / length);
    return true;
}

/* ---- Faces ---------------------------------------------------------------------------------- */

static bool bad_index(const parser *p, int list, int64_t written) {
    const char *keyword = list_keywords[list];
    if (written == 0)
        return rs_fail(p->err, RS_ERR_FORMAT, "a face uses vertex 0; OBJ counts from 1, not 0");
    if (written < 0)
        return rs_fail(p->err, RS_ERR_FORMAT,
                       "a face uses index %lld, but only %zu \"%s\" lines come before it; a part "
                       "of the file may be missing",
                       (long long)written, p->seen[list], keyword);
    return rs_fail(p->err, RS_ERR_FORMAT,
                   "a face uses index %lld, but the file has only %zu \"%s\" lines; it may have "
                   "been cut off or edited",
                   (long long)written, p->model->counts[list], keyword);
}

static bool resolve_index(const parser *p, int list, int64_t written, uint32_t *index) {
    const int64_t from_zero = written < 0 ? (int64_t)p->seen[list] + written : written - 1;
    if ((uint64_t)from_zero < p->model->counts[list]) {
        *index = (uint32_t)from_zero;
        return true;
    }
    if (list == RS_OBJ_POSITION || (written && p->model->counts[list]))
        return bad_index(p, list, written);
    /* Some exporters fill in all three places, with 0 or the position's index. */
    if (written) skip(p, RS_OBJ_SKIP_INDICES);
    return true;
}

static bool parse_corner(parser *p, rs_obj_corner *corner) {
    rs_text start = p->rest;
    *corner = (rs_obj_corner){{RS_OBJ_NONE, RS_OBJ_NONE, RS_OBJ_NONE}};
    p->chunk->error_at = start.at;
    for (int list = 0; list < RS_OBJ_LISTS; list++) {
        int64_t written;
        if (rs_text_integer(&p->rest, &written) &&
            !resolve_index(p, list, written, &corner->index[list]))
            return false;
        if (!rs_text_take(&p->rest, '/')) break;
    }
    if (corner->index[RS_OBJ_POSITION] != RS_OBJ_NONE &&
        (rs_text_at_blank(p->rest) || *p->rest.at == '#'))
        return true;
    const rs_text word = rs_text_word(&start);
    return rs_fail(p->err, RS_ERR_FORMAT, "\"%.*s\" is not a face's corner; %s",
                   RS_TEXT_QUOTE(word), likely(p, "write 1, 1/2, 1//3 or 1/2/3"));
}

/* Of the last `corners` corners. */
static bool add_face(parser *p, rs_topology topology, size_t corners) {
    rs_obj_chunk *chunk = p->chunk;
    if (chunk->faces.count == 0 || topology != p->topology) {
        const rs_obj_setting change = {
            .keyword = RS_OBJ_TOPOLOGY, .topology = topology, .face = (uint32_t)chunk->faces.count};
        if (!RS_LIST_PUSH(&chunk->settings, change, p->err)) return false;
        p->topology = topology;
    }
    return RS_LIST_PUSH(&chunk->faces, (rs_obj_face){.corners = (uint32_t)corners}, p->err);
}

static bool add_stroke(parser *p, rs_topology topology, rs_obj_corner from, rs_obj_corner to) {
    for (int i = 0; i < 3; i++)
        if (!RS_LIST_PUSH(&p->chunk->corners, i ? to : from, p->err)) return false;
    return add_face(p, topology, 3);
}

/* Points, or a chain of lines. */
static bool parse_strokes(parser *p, rs_topology topology) {
    rs_obj_corner last = {0}, corner;
    for (bool first = true; rs_obj_has_more(&p->rest); first = false, last = corner) {
        if (!parse_corner(p, &corner)) return false;
        const bool is_point = topology == RS_POINTS || (first && !rs_obj_has_more(&p->rest));
        if (is_point && !add_stroke(p, RS_POINTS, corner, corner)) return false;
        if (!is_point && !first && !add_stroke(p, RS_LINES, last, corner)) return false;
    }
    return true;
}

static bool parse_face(parser *p) {
    const rs_text written = p->rest;
    const size_t first = p->chunk->corners.count;
    size_t count = 0;
    for (rs_obj_corner corner; rs_obj_has_more(&p->rest); count++) {
        if (count == RS_MAX_POLYGON_CORNERS)
            return rs_fail(p->err, RS_ERR_LIMIT,
                           "a face has more than %d corners; export it as triangles",
                           RS_MAX_POLYGON_CORNERS);
        if (!parse_corner(p, &corner) || !RS_LIST_PUSH(&p->chunk->corners, corner, p->err))
            return false;
    }
    if (count >= 3) return add_face(p, RS_TRIANGLES, count);
    if (ends_the_file(p))
        return rs_fail(p->err, RS_ERR_FORMAT, "\"%.*s\" has fewer than 3 corners; %s",
                       RS_TEXT_QUOTE(p->statement), likely(p, ""));
    p->chunk->corners.count = first;
    p->rest = written;
    return parse_strokes(p, RS_LINES); /* how some exporters write loose edges */
}

/* ---- Statements ----------------------------------------------------------------------------- */

static bool is_among(rs_text keyword, const char *words) {
    for (rs_text rest = {words, words + strlen(words)}; rest.at < rest.end;) {
        const rs_text word = rs_text_word(&rest);
        if (rs_text_size(word) == rs_text_size(keyword) &&
            memcmp(word.at, keyword.at, rs_text_size(word)) == 0)
            return true;
    }
    return false;
}

static bool parse_other(parser *p, rs_text keyword) {
    static const char *const settings[] = {[RS_OBJ_OBJECT] = "o",
                                           [RS_OBJ_GROUP] = "g",
                                           [RS_OBJ_MATERIAL] = "usemtl",
                                           [RS_OBJ_SMOOTHING] = "s",
                                           [RS_OBJ_LIBRARY] = "mtllib"};
    for (size_t i = 0; i < RS_COUNT_OF(settings); i++) {
        if (!rs_text_is(keyword, settings[i])) continue;
        const rs_obj_setting setting = {
            .keyword = (rs_obj_keyword)i,
            .name = i == RS_OBJ_LIBRARY ? p->rest : rs_obj_name(p->rest), /* it may hold several */
            .line = (uint32_t)p->line,
            .face = (uint32_t)p->chunk->faces.count};
        return RS_LIST_PUSH(&p->chunk->settings, setting, p->err);
    }
    if (rs_text_is(keyword, "l")) return parse_strokes(p, RS_LINES);
    if (rs_text_is(keyword, "p")) return parse_strokes(p, RS_POINTS);
    if (is_among(keyword, "curv curv2 surf"))
        skip(p, RS_OBJ_SKIP_CURVES);
    else if (!is_among(keyword, "vp cstype deg bmat step parm trim hole scrv sp end con mg bevel "
                                "c_interp d_interp lod maplib usemap shadow_obj trace_obj ctech "
                                "stech"))
        skip(p, RS_OBJ_SKIP_UNKNOWN);
    return true;
}

static bool parse_statement(parser *p) {
    const rs_text keyword = rs_text_word(&p->rest);
    switch (list_of(keyword)) {
    case RS_OBJ_POSITION: return parse_position(p, p->seen[RS_OBJ_POSITION]++);
    case RS_OBJ_UV: return parse_uv(p, p->seen[RS_OBJ_UV]++);
    case RS_OBJ_NORMAL: return parse_normal(p, p->seen[RS_OBJ_NORMAL]++);
    default: return rs_text_is(keyword, "f") ? parse_face(p) : parse_other(p, keyword);
    }
}

static bool parse_chunk(const rs_obj_model *model, rs_obj_chunk *chunk) {
    parser p = {.model = model, .chunk = chunk, .err = &chunk->error};
    memcpy(p.seen, chunk->first, sizeof p.seen);
    size_t lines = 0;
    for (rs_text text = chunk->text; text.at < text.end;) {
        p.line = lines;
        p.statement = p.rest = rs_obj_statement(&text, &lines);
        chunk->error_at = p.statement.at;
        const bool ok = rs_obj_has_more(&p.rest)
                            ? parse_statement(&p)
                            : rs_obj_note_polypaint(chunk, p.rest, p.seen[RS_OBJ_POSITION]);
        if (!ok) return false;
    }
    chunk->line_count = lines;
    chunk->error_at = NULL;
    return true;
}

/* ---- The file ------------------------------------------------------------------------------- */

static bool split_into_chunks(rs_obj_model *model) {
    const size_t most = rs_text_size(model->text) / CHUNK_BYTES + 1;
    model->chunks = rs_alloc(most, sizeof *model->chunks, model->reader->err);
    if (!model->chunks) return false;
    for (rs_text rest = model->text; rest.at < rest.end;) {
        const char *end = rs_text_size(rest) > CHUNK_BYTES
                              ? rs_obj_statement_after((rs_text){rest.at + CHUNK_BYTES, rest.end})
                              : rest.end;
        model->chunks[model->chunk_count++].text = (rs_text){rest.at, end};
        rest.at = end;
    }
    return true;
}

/* Leaves the chunk's own counts in `first`. */
static bool count_vertices(const rs_obj_model *model, rs_obj_chunk *chunk) {
    (void)model;
    size_t counts[RS_OBJ_LISTS + 1] = {0};
    for (rs_text text = chunk->text; text.at < text.end;) {
        rs_text statement = rs_obj_statement(&text, &(size_t){0});
        counts[list_of(rs_text_word(&statement))]++;
    }
    memcpy(chunk->first, counts, sizeof chunk->first);
    return true;
}

static bool allocate_lists(rs_obj_model *model) {
    rs_error *err = model->reader->err;
    for (int list = 0; list < RS_OBJ_LISTS; list++) {
        for (size_t i = 0; i < model->chunk_count; i++) {
            const size_t own = model->chunks[i].first[list];
            model->chunks[i].first[list] = model->counts[list];
            model->counts[list] += own;
        }
        if (model->counts[list] > RS_MAX_TRIANGLES)
            return rs_fail(err, RS_ERR_LIMIT, "there are %zu \"%s\" lines; the limit is %d",
                           model->counts[list], list_keywords[list], RS_MAX_TRIANGLES);
    }
    const size_t *counts = model->counts;
    model->exact_positions = rs_alloc(counts[RS_OBJ_POSITION], 3 * sizeof(double), err);
    model->colors = rs_alloc(counts[RS_OBJ_POSITION], 4 * sizeof(float), err); /* often untouched */
    model->uvs = rs_alloc(counts[RS_OBJ_UV], 2 * sizeof(float), err);
    model->normals = rs_alloc(counts[RS_OBJ_NORMAL], 3 * sizeof(float), err);
    return model->exact_positions && model->colors && model->uvs && model->normals;
}

static void settle_colors(rs_obj_model *model) {
    bool given = false;
    float brightest = 0;
    for (size_t i = 0; i < model->chunk_count; i++) {
        given = given || model->chunks[i].has_colors;
        brightest = fmaxf(brightest, model->chunks[i].brightest);
    }
    model->color_scale = brightest > 256 ? 1.0F / 65535 : brightest >= 2 ? 1.0F / 255 : 1;
    rs_obj_apply_polypaint(model);
    if (given) return;
    free(model->colors);
    model->colors = NULL;
}

static void warn_of_skips(const rs_obj_model *model) {
    static const char *const reasons[RS_OBJ_SKIPS] = {
        [RS_OBJ_SKIP_CURVES] = "free-form curves and surfaces are not drawn; export polygons",
        [RS_OBJ_SKIP_UNKNOWN] = "lines that are not OBJ statements are ignored",
        [RS_OBJ_SKIP_INDICES] = "indices of \"vt\" or \"vn\" are ignored, as the file has none"};
    for (int kind = 0; kind < RS_OBJ_SKIPS; kind++) {
        for (size_t i = 0; i < model->chunk_count; i++) {
            const rs_text statement = model->chunks[i].skipped[kind];
            if (!statement.at) continue;
            rs_warn(model->reader, "line %zu: \"%.*s\": %s",
                    rs_text_line_number(model->text, statement.at), RS_TEXT_QUOTE(statement),
                    reasons[kind]);
            break;
        }
    }
}

static void release_all_but_names(const rs_obj_model *model) {
    const char *start = model->text.at;
    for (size_t i = 0; i < model->chunk_count; i++) {
        for (size_t j = 0; j < model->chunks[i].settings.count; j++) {
            const rs_text name = model->chunks[i].settings.items[j].name;
            if (!name.at) continue;
            rs_file_release(model->reader->bytes, start, name.at);
            start = name.end;
        }
    }
    rs_file_release(model->reader->bytes, start, model->text.end);
}

/* The vertices of curves are control points, which are not meant to be seen. */
static bool has_vertices_alone(const rs_obj_model *model) {
    for (size_t i = 0; i < model->chunk_count; i++)
        if (model->chunks[i].faces.count || model->chunks[i].skipped[RS_OBJ_SKIP_CURVES].at)
            return false;
    return model->counts[RS_OBJ_POSITION] > 0;
}

static bool add_vertices_as_points(const rs_obj_model *model, rs_obj_chunk *chunk) {
    parser p = {.model = model, .chunk = chunk, .err = &chunk->error};
    const size_t end = rs_obj_positions_end(model, chunk);
    for (uint32_t i = (uint32_t)chunk->first[RS_OBJ_POSITION]; i < end; i++) {
        const rs_obj_corner corner = {
            {i, RS_OBJ_NONE, model->points_have_normals ? i : RS_OBJ_NONE}};
        if (!add_stroke(&p, RS_POINTS, corner, corner)) return false;
    }
    return true;
}

static bool make_point_cloud(rs_obj_model *model) {
    rs_warn(model->reader, "there are no faces, so the vertices are drawn as points; if this is "
                           "no point cloud, the file was cut off");
    model->points_have_normals = model->counts[RS_OBJ_NORMAL] == model->counts[RS_OBJ_POSITION];
    return rs_obj_for_each_chunk(model, 0, add_vertices_as_points);
}

bool rs_obj_parse(rs_obj_model *model) {
    if (!rs_text_open(model->reader->bytes, &model->text, model->reader->err) ||
        !split_into_chunks(model) ||
        !rs_obj_for_each_chunk(model, RS_OBJ_COUNT_PERCENT, count_vertices) ||
        !allocate_lists(model) || !rs_obj_for_each_chunk(model, RS_OBJ_PARSE_PERCENT, parse_chunk))
        return false;
    settle_colors(model);
    warn_of_skips(model);
    release_all_but_names(model);
    return !has_vertices_alone(model) || make_point_cloud(model);
}
