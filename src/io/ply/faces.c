/* Polygons, strips and edges to triangles in file order. A first pass counts them, so that the
 * second can write each in its place. */
#include "io/ply/geometry.h"

enum { STRIP_RESTART = -1 };

typedef struct reading {
    rs_raw_mesh *raw;
    bool strips, edges;
    rs_ply_role color_role;
} reading;

/* One thread's place in the mesh. */
typedef struct writer {
    const reading *job;
    rs_ply_cursor *cursor;
    size_t next, end; /* triangles */
    rs_polygon polygon;
} writer;

static bool is_restart(double index) {
    return index == STRIP_RESTART || index == UINT32_MAX;
}

/* Whether corner `i` of a strip, the one after `run` others since it began, ends a triangle. Strips
 * are joined by repeating an index, which makes none. */
static bool ends_strip_triangle(const double *corners, size_t i, size_t run) {
    return run >= 2 && !is_restart(corners[i]) && corners[i] != corners[i - 1] &&
           corners[i] != corners[i - 2] && corners[i - 1] != corners[i - 2];
}

/* ---- Counting ------------------------------------------------------------------------------- */

static bool count_strips(rs_ply_cursor *cursor) {
    for (size_t record = 0; record < cursor->chunk->count; record++) {
        if (!rs_ply_next(cursor)) return false;
        const double *corners = cursor->corners.items;
        for (size_t i = 0, run = 0; i < cursor->corners.count; i++) {
            cursor->chunk->triangle_count += ends_strip_triangle(corners, i, run);
            run = is_restart(corners[i]) ? 0 : run + 1;
        }
    }
    return true;
}

static bool count_chunk(void *context, rs_ply_cursor *cursor) {
    const reading *job = context;
    if (job->strips) return count_strips(cursor);
    rs_ply_chunk *chunk = cursor->chunk;
    const size_t least = job->edges ? 2 : 3;
    const size_t alike = cursor->element->stride ? chunk->count : 1;
    size_t triangles = 0, short_faces = 0;
    for (size_t i = 0; i < chunk->count; i += alike) {
        size_t corners = 2; /* an edge may have no list */
        if (!rs_ply_skip(cursor, &corners, NULL)) return false;
        if (corners > RS_MAX_POLYGON_CORNERS && !job->edges)
            return rs_ply_reject(cursor, RS_ERR_LIMIT, "has %zu corners; the limit is %d", corners,
                                 RS_MAX_POLYGON_CORNERS);
        if (corners < least)
            short_faces += alike;
        else
            triangles += alike * (corners - least + 1);
    }
    chunk->triangle_count = triangles;
    chunk->short_faces = short_faces;
    return true;
}

static bool number_triangles(const rs_ply_file *file, const rs_ply_element *faces,
                             rs_mesh_data *mesh) {
    size_t total = 0, short_faces = 0;
    for (size_t i = 0; i < faces->chunks.count; i++) {
        faces->chunks.items[i].first_triangle = total;
        total += faces->chunks.items[i].triangle_count;
        short_faces += faces->chunks.items[i].short_faces;
    }
    if (total > RS_MAX_TRIANGLES)
        return rs_fail(file->reader->err, RS_ERR_LIMIT, "there are %zu triangles; the limit is %d",
                       total, RS_MAX_TRIANGLES);
    if (short_faces)
        rs_warn(file->reader, "dropped %zu of element \"%.*s\", with too few corners", short_faces,
                RS_TEXT_QUOTE(faces->name));
    mesh->triangle_count = (uint32_t)total;
    return true;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static bool check_indices(const writer *w, const double *corners, size_t count) {
    const uint32_t vertices = w->job->raw->mesh.vertex_count;
    for (size_t i = 0; i < count; i++) {
        const double index = corners[i];
        if (index >= 0 && index < vertices && index == (uint32_t)index) continue;
        if (w->job->strips && is_restart(index)) continue;
        return rs_ply_reject(w->cursor, RS_ERR_FORMAT,
                             "uses index %.15g, but there are %u vertices; %s", index, vertices,
                             index == vertices
                                 ? "PLY counts from 0, not 1"
                                 : "the file is damaged, or its header does not match its data");
    }
    return true;
}

/* Adds the triangle of corners `a`, `b` and `c` of the record last read. */
static inline void emit(writer *w, const double *corners, size_t a, size_t b, size_t c) {
    if (w->next == w->end) return; /* only if the file was changed between the passes */
    const rs_raw_mesh *raw = w->job->raw;
    const rs_ply_cursor *cursor = w->cursor;
    const size_t triangle = w->next++, chosen[3] = {a, b, c};
    for (size_t i = 0; i < 3; i++)
        raw->mesh.indices[3 * triangle + i] = (uint32_t)corners[chosen[i]];
    const bool has_uvs = raw->corner_uvs && cursor->corner_uvs.count >= 2 * cursor->corners.count;
    for (size_t i = 0; has_uvs && i < 3; i++)
        rs_ply_store_uv(cursor->corner_uvs.items + 2 * chosen[i],
                        raw->corner_uvs + 6 * triangle + 2 * i);
    if (raw->triangle_colors)
        rs_ply_store_color(cursor, w->job->color_role, raw->triangle_colors + 4 * triangle);
    if (raw->triangle_parts) {
        const double none = (double)cursor->file->texture_names.count;
        const double texture = cursor->values[RS_PLY_TEXTURE];
        const bool textured = texture >= 0 && texture < none && (has_uvs || !raw->corner_uvs);
        raw->triangle_parts[triangle] = (uint32_t)(textured ? texture : none);
    }
}

static bool emit_polygon(writer *w, const double *corners, size_t count) {
    rs_polygon *polygon = &w->polygon;
    rs_error *err = &w->cursor->chunk->error;
    polygon->points.count = 0;
    for (size_t i = 0; i < count; i++) {
        double position[3];
        rs_raw_position(w->job->raw, (size_t)corners[i], position);
        if (!RS_LIST_PUSH(&polygon->points, rs_dvec3_load(position), err)) return false;
    }
    if (!rs_raw_triangulate(polygon, err)) return false;
    const uint32_t *chosen = polygon->triangles.items;
    for (size_t i = 0; i < polygon->triangles.count; i += 3)
        emit(w, corners, chosen[i], chosen[i + 1], chosen[i + 2]);
    return true;
}

static void emit_strips(writer *w, const double *corners, size_t count) {
    for (size_t i = 0, run = 0; i < count; i++) {
        if (ends_strip_triangle(corners, i, run))
            emit(w, corners, i - 2 + run % 2, i - 1 - run % 2, i);
        run = is_restart(corners[i]) ? 0 : run + 1;
    }
}

static bool emit_record(writer *w) {
    const rs_ply_cursor *cursor = w->cursor;
    const bool listed = cursor->element->by_role[RS_PLY_CORNERS];
    const double *corners = listed ? cursor->corners.items : cursor->values + RS_PLY_FROM;
    const size_t count = listed ? cursor->corners.count : 2;
    if (!check_indices(w, corners, count)) return false;
    if (w->job->edges)
        for (size_t i = 1; i < count; i++) emit(w, corners, i - 1, i, i);
    else if (w->job->strips)
        emit_strips(w, corners, count);
    else if (count == 3)
        emit(w, corners, 0, 1, 2);
    else if (count > 3)
        return emit_polygon(w, corners, count);
    return true;
}

/* The bulk of a large scan: binary triangles with 32-bit indices, and nothing else to be read.
 * False for any other chunk, and for one with a bad index. */
static bool copy_triangles(const reading *job, const rs_ply_cursor *cursor) {
    const rs_raw_mesh *raw = job->raw;
    const rs_ply_property *list = rs_ply_property_for(cursor->element, RS_PLY_CORNERS);
    const size_t stride = cursor->element->stride, count = cursor->chunk->count;
    if (!stride || job->strips || job->edges || raw->corner_uvs || raw->triangle_colors ||
        raw->triangle_parts || list->length != 3 || cursor->chunk->triangle_count != count ||
        (list->type != RS_PLY_INT32 && list->type != RS_PLY_UINT32))
        return false;
    const char *from = cursor->rest.at + list->offset + rs_ply_size_of(list->length_type);
    uint32_t *to = raw->mesh.indices + 3 * cursor->chunk->first_triangle, highest = 0;
    for (size_t i = 0; i < count; i++) memcpy(to + 3 * i, from + i * stride, 3 * sizeof *to);
    if (cursor->file->swapped)
        for (size_t i = 0; i < 3 * count; i++) to[i] = __builtin_bswap32(to[i]);
    for (size_t i = 0; i < 3 * count; i++) highest = to[i] > highest ? to[i] : highest;
    return highest < raw->mesh.vertex_count;
}

static bool write_chunk(void *context, rs_ply_cursor *cursor) {
    if (copy_triangles(context, cursor)) return true;
    const rs_ply_chunk *chunk = cursor->chunk;
    writer w = {.job = context,
                .cursor = cursor,
                .next = chunk->first_triangle,
                .end = chunk->first_triangle + chunk->triangle_count};
    bool ok = true;
    for (size_t i = 0; ok && i < chunk->count; i++) ok = rs_ply_next(cursor) && emit_record(&w);
    rs_polygon_free(&w.polygon);
    return ok;
}

/* MeshLab writes colours for both vertices and faces, of which one kind is often all the same. */
static bool has_varied_colors(const rs_mesh_data *mesh) {
    for (size_t i = 4; mesh->colors && i < 4 * (size_t)mesh->vertex_count; i++)
        if (mesh->colors[i] != mesh->colors[i % 4]) return true;
    return false;
}

static bool allocate_triangles(const rs_ply_file *file, const rs_ply_element *faces,
                               const reading *job) {
    rs_error *err = file->reader->err;
    rs_raw_mesh *raw = job->raw;
    const size_t count = raw->mesh.triangle_count;
    const bool textured = file->texture_names.count && !job->edges;
    const bool uvs = textured && faces->by_role[RS_PLY_CORNER_UVS];
    const bool colors = job->color_role && !has_varied_colors(&raw->mesh);
    if (uvs || (textured && raw->mesh.uvs[0] && faces->by_role[RS_PLY_TEXTURE])) {
        raw->triangle_parts = rs_alloc(count, sizeof(uint32_t), err);
        if (!raw->triangle_parts) return false;
    }
    raw->mesh.indices = rs_alloc(count, 3 * sizeof(uint32_t), err);
    return raw->mesh.indices && rs_raw_allocate(uvs, &raw->corner_uvs, count, 6, err) &&
           rs_raw_allocate(colors, &raw->triangle_colors, count, 4, err);
}

bool rs_ply_read_faces(const rs_ply_file *file, const rs_ply_element *faces, rs_raw_mesh *raw,
                       rs_progress progress) {
    reading job = {.raw = raw,
                   .strips = rs_text_is_any_case(faces->name, "tristrips"),
                   .edges = raw->mesh.topology == RS_LINES,
                   .color_role = rs_ply_color_role(faces)};
    if (!rs_ply_for_each_chunk(file, faces, count_chunk, &job, rs_percent(progress, 15)) ||
        !number_triangles(file, faces, &raw->mesh) || !allocate_triangles(file, faces, &job) ||
        !rs_ply_for_each_chunk(file, faces, write_chunk, &job, rs_percent(progress, 85)))
        return false;
    return !raw->triangle_colors ||
           rs_ply_convert_colors(faces, raw->triangle_colors, raw->mesh.triangle_count,
                                 file->reader->err);
}
