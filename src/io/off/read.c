/* OFF: the steps from a file to a scene. docs/off-3mf.md says what is read, and how. */
#include <stdlib.h>

#include "io/off/model.h"

static bool make_point_cloud(rs_off_model *model) {
    rs_off_primitives *points = &model->primitives[RS_POINTS];
    const size_t corners = 3 * (size_t)model->vertices.mesh.vertex_count;
    if (!RS_LIST_RESERVE(&points->indices, corners, model->reader->err)) return false;
    for (size_t i = 0; i < corners; i++) points->indices.items[i] = (uint32_t)(i / 3);
    points->indices.count = corners;
    return true;
}

static bool copy_vertices(const rs_raw_mesh *from, rs_raw_mesh *to, rs_error *err) {
    const size_t count = to->mesh.vertex_count = from->mesh.vertex_count;
    to->exact = rs_duplicate(from->exact, count, 3 * sizeof(double), err);
    if (from->mesh.normals)
        to->mesh.normals = rs_duplicate(from->mesh.normals, count, 3 * sizeof(float), err);
    if (from->mesh.colors)
        to->mesh.colors = rs_duplicate(from->mesh.colors, count, 4 * sizeof(float), err);
    return to->exact && !to->mesh.normals == !from->mesh.normals &&
           !to->mesh.colors == !from->mesh.colors;
}

static bool colors_vary(const rs_mesh_data *mesh) {
    for (size_t i = 4; mesh->colors && i < 4 * (size_t)mesh->vertex_count; i++)
        if (mesh->colors[i] != mesh->colors[i % 4]) return true;
    return false;
}

/* As in PLY, the faces' colours count unless the vertices' differ from each other. */
static void take_primitives(rs_off_primitives *from, rs_topology topology, rs_raw_mesh *raw) {
    rs_mesh_data *mesh = &raw->mesh;
    mesh->topology = topology;
    mesh->triangle_count = (uint32_t)(from->indices.count / 3);
    mesh->indices = from->indices.items;
    from->indices.items = NULL;
    if (topology == RS_LINES) {
        free(mesh->normals);
        mesh->normals = NULL;
    }
    if (!from->colors.count || colors_vary(mesh)) return;
    free(mesh->colors);
    mesh->colors = NULL;
    raw->triangle_colors = (float *)from->colors.items;
    from->colors.items = NULL;
}

static bool add_mesh(const rs_reader *reader, rs_raw_mesh *raw, rs_progress progress) {
    const bool colored = raw->mesh.colors || raw->triangle_colors;
    const rs_raw_part part = {.material = rs_raw_material(reader, colored, (rs_image){0})};
    return part.material.id && rs_raw_mesh_repair(reader, raw, progress) &&
           rs_raw_mesh_add(reader, raw, &part, 1);
}

static bool add_meshes(rs_off_model *model) {
    const rs_reader *reader = model->reader;
    size_t total = 0;
    for (int i = 0; i <= RS_POINTS; i++) total += model->primitives[i].indices.count;
    if (total == 0) {
        if (!make_point_cloud(model)) return false;
        total = model->primitives[RS_POINTS].indices.count;
    }
    const rs_progress mending = rs_percent(reader->progress, RS_RAW_MEND_PERCENT);
    bool ok = true;
    for (int i = 0; ok && i <= RS_POINTS; i++) {
        const size_t own = model->primitives[i].indices.count;
        if (own == 0) continue;
        rs_raw_mesh copy = {0}, *raw = own == total ? &model->vertices : &copy;
        ok = own == total || copy_vertices(&model->vertices, &copy, reader->err);
        if (ok) take_primitives(&model->primitives[i], (rs_topology)i, raw);
        ok = ok && add_mesh(reader, raw, rs_progress_part(mending, (double)own, (double)total));
        rs_raw_mesh_free(raw);
    }
    return ok;
}

bool rs_read_off(const rs_reader *reader) {
    rs_off_model model = {.reader = reader};
    const bool ok = rs_off_parse(&model) && add_meshes(&model);
    for (int i = 0; i <= RS_POINTS; i++) {
        free(model.primitives[i].indices.items);
        free(model.primitives[i].colors.items);
    }
    rs_raw_mesh_free(&model.vertices);
    return ok;
}
