/* The vertex element to a mesh's attributes. */
#include "base/parallel.h"
#include "io/ply/geometry.h"

enum { BLOCK = 1 << 16 }; /* points to a task */

static void store_normal(const double written[3], float normal[3]) {
    const double length = rs_dlength(rs_dvec3_load(written));
    if (!isnormal(length)) return;
    for (int i = 0; i < 3; i++) normal[i] = (float)(written[i] / length);
}

/* The bulk of a large scan: binary floats, and nothing else to be read. */
static void copy_positions(const rs_ply_cursor *cursor, float *position) {
    const size_t stride = cursor->element->stride;
    const bool swapped = cursor->file->swapped;
    size_t offsets[3];
    for (int i = 0; i < 3; i++)
        offsets[i] = rs_ply_property_for(cursor->element, (rs_ply_role)(RS_PLY_X + i))->offset;
    for (const char *record = cursor->rest.at; record < cursor->rest.end; record += stride)
        for (int i = 0; i < 3; i++) *position++ = rs_ply_float_at(record + offsets[i], swapped);
}

static bool read_chunk(void *context, rs_ply_cursor *cursor) {
    const rs_raw_mesh *raw = context;
    const rs_mesh_data *mesh = &raw->mesh;
    const size_t first = cursor->chunk->first, end = first + cursor->chunk->count;
    if (cursor->element->stride && !raw->exact && !mesh->normals && !mesh->uvs[0] &&
        !mesh->colors) {
        copy_positions(cursor, mesh->positions + 3 * first);
        return true;
    }
    const rs_ply_role color_role = rs_ply_color_role(cursor->element);
    const double *values = cursor->values;
    for (size_t i = first; i < end; i++) {
        if (!rs_ply_next(cursor)) return false;
        for (size_t axis = 0; axis < 3; axis++) {
            if (raw->exact)
                raw->exact[3 * i + axis] = values[RS_PLY_X + axis];
            else
                mesh->positions[3 * i + axis] = (float)values[RS_PLY_X + axis];
        }
        if (mesh->normals) store_normal(values + RS_PLY_NX, mesh->normals + 3 * i);
        if (mesh->uvs[0]) rs_ply_store_uv(values + RS_PLY_U, mesh->uvs[0] + 2 * i);
        if (mesh->colors) rs_ply_store_color(cursor, color_role, mesh->colors + 4 * i);
    }
    return true;
}

bool rs_ply_has_float_positions(const rs_ply_file *file, const rs_ply_element *vertices) {
    for (int role = RS_PLY_X; role <= RS_PLY_Z; role++)
        if (rs_ply_property_for(vertices, (rs_ply_role)role)->type != RS_PLY_FLOAT32) return false;
    return file->binary;
}

bool rs_ply_read_vertices(const rs_ply_file *file, const rs_ply_element *vertices, rs_raw_mesh *raw,
                          rs_progress progress) {
    rs_error *err = file->reader->err;
    rs_mesh_data *mesh = &raw->mesh;
    const size_t count = mesh->vertex_count = (uint32_t)vertices->count;
    const bool floats = rs_ply_has_float_positions(file, vertices);
    const bool normals = rs_ply_has(vertices, RS_PLY_NX, 3) && mesh->topology != RS_LINES;
    if (!floats) raw->exact = rs_alloc(count, 3 * sizeof(double), err);
    if ((!floats && !raw->exact) || !rs_raw_allocate(floats, &mesh->positions, count, 3, err) ||
        !rs_raw_allocate(normals, &mesh->normals, count, 3, err) ||
        !rs_raw_allocate(rs_ply_has(vertices, RS_PLY_U, 2), &mesh->uvs[0], count, 2, err) ||
        !rs_raw_allocate(rs_ply_color_role(vertices), &mesh->colors, count, 4, err) ||
        !rs_ply_for_each_chunk(file, vertices, read_chunk, raw, progress))
        return false;
    return !mesh->colors || rs_ply_convert_colors(vertices, mesh->colors, count, err);
}

static void number_points(void *context, size_t block) {
    const rs_mesh_data *mesh = context;
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK && i < mesh->vertex_count; i++)
        for (size_t corner = 3 * i; corner < 3 * i + 3; corner++)
            mesh->indices[corner] = (uint32_t)i;
}

bool rs_ply_make_points(const rs_ply_file *file, rs_raw_mesh *raw) {
    rs_mesh_data *mesh = &raw->mesh;
    const size_t count = mesh->triangle_count = mesh->vertex_count;
    mesh->indices = rs_alloc(count, 3 * sizeof *mesh->indices, file->reader->err);
    if (!mesh->indices) return false;
    rs_parallel_for(0, (count + BLOCK - 1) / BLOCK, number_points, mesh);
    return true;
}
