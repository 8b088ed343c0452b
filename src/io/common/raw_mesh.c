/* Repairs a mesh as it comes from a file. */
#include "io/common/raw_mesh.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "scene/mesh/normals.h"
#include "scene/mesh/repair.h"

enum {
    BLOCK = 1 << 16,         /* vertices to a task */
    ORIGIN_SAMPLES = 1 << 14 /* triangles; the origin need only be near the model */
};

bool rs_raw_triangulate(rs_polygon *polygon, rs_error *err) {
    const size_t count = polygon->points.count;
    for (uint32_t i = 0; i < count; i++) {
        const rs_dvec3 point = polygon->points.items[i];
        if (rs_position_is_defined((double[]){point.x, point.y, point.z})) continue;
        polygon->triangles.count = 0;
        while (polygon->triangles.count < 3 * (count - 2))
            if (!RS_LIST_PUSH(&polygon->triangles, i, err)) return false;
        return true;
    }
    return rs_polygon_triangulate(polygon, err);
}

/* Measures corners, not vertices: scanners leave unused ones at zero. */
static void origin_of_corners(const rs_raw_mesh *raw, bool skip_zeros, double origin[3]) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    const size_t triangles = raw->mesh.triangle_count, step = (triangles / ORIGIN_SAMPLES) | 1;
    for (size_t i = 0; i < triangles; i += step) {
        for (size_t corner = 3 * i; corner < 3 * i + 3; corner++) {
            double position[3];
            rs_raw_position(raw, raw->mesh.indices[corner], position);
            if (!rs_position_is_defined(position)) continue;
            if (skip_zeros && position[0] == 0 && position[1] == 0 && position[2] == 0) continue;
            for (int axis = 0; axis < 3; axis++) {
                if (position[axis] < low[axis]) low[axis] = position[axis];
                if (position[axis] > high[axis]) high[axis] = position[axis];
            }
        }
    }
    if (low[0] <= high[0]) rs_choose_origin(low, high, origin);
}

/* A scanner may write a missing point as zero, which must not cost a map its precision. */
static void choose_origin(rs_raw_mesh *raw) {
    origin_of_corners(raw, false, raw->origin);
    if (raw->mesh.topology != RS_POINTS || rs_has_origin(raw->origin)) return;
    double origin[3] = {0};
    origin_of_corners(raw, true, origin);
    if (rs_dlength(rs_dvec3_load(origin)) >= RS_MAP_DISTANCE)
        memcpy(raw->origin, origin, sizeof origin);
}

typedef struct placing {
    const rs_raw_mesh *raw;
    atomic_bool any_undefined, any_without_normal;
} placing;

static bool lacks_normal(const rs_mesh_data *mesh, size_t vertex) {
    const float *normal = mesh->normals + 3 * vertex;
    return normal[0] == 0 && normal[1] == 0 && normal[2] == 0;
}

static void place_block(void *context, size_t block) {
    placing *job = context;
    const rs_raw_mesh *raw = job->raw;
    const rs_mesh_data *mesh = &raw->mesh;
    bool undefined = false, without_normal = false;
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK && i < mesh->vertex_count; i++) {
        double position[3];
        rs_raw_position(raw, i, position);
        const bool defined = rs_position_is_defined(position);
        for (size_t axis = 0; axis < 3; axis++)
            mesh->positions[3 * i + axis] =
                defined ? (float)(position[axis] - raw->origin[axis]) : NAN;
        undefined |= !defined;
        without_normal |= mesh->normals && lacks_normal(mesh, i);
    }
    if (undefined) job->any_undefined = true;
    if (without_normal) job->any_without_normal = true;
}

/* Does to an array what rs_mesh_drop_undefined is about to do to the indices. */
static void keep_defined(const rs_mesh_data *mesh, void *items, size_t item_size) {
    char *kept = items;
    for (size_t i = 0; items && i < mesh->triangle_count; i++) {
        bool defined = true;
        for (size_t corner = 3 * i; corner < 3 * i + 3; corner++)
            defined = defined && !isnan(mesh->positions[3 * (size_t)mesh->indices[corner]]);
        if (!defined) continue;
        memmove(kept, (char *)items + i * item_size, item_size);
        kept += item_size;
    }
}

static bool drop_undefined(const rs_reader *reader, rs_raw_mesh *raw) {
    static const char *const nouns[] = {
        [RS_TRIANGLES] = "triangle", [RS_LINES] = "line", [RS_POINTS] = "point"};
    const char *noun = nouns[raw->mesh.topology];
    keep_defined(&raw->mesh, raw->corner_uvs, 6 * sizeof(float));
    keep_defined(&raw->mesh, raw->triangle_colors, 4 * sizeof(float));
    keep_defined(&raw->mesh, raw->triangle_parts, sizeof(uint32_t));
    uint32_t dropped;
    if (!rs_mesh_drop_undefined(&raw->mesh, &dropped))
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "there is no geometry to draw: every %s has a NaN or infinite vertex", noun);
    if (dropped)
        rs_warn(reader, "dropped %u %s%s with a NaN or infinite vertex", dropped, noun,
                dropped == 1 ? "" : "s");
    return true;
}

/* A surface needs a normal at every corner. Points keep theirs if most have one, since a scanner
 * finds none for strays, and those then face up. */
static void settle_missing_normals(rs_mesh_data *mesh) {
    const size_t corners = 3 * (size_t)mesh->triangle_count;
    size_t missing = 0;
    for (size_t i = 0; i < corners; i++) missing += lacks_normal(mesh, mesh->indices[i]);
    if (missing > (mesh->topology == RS_POINTS ? corners / 2 : 0)) {
        free(mesh->normals);
        mesh->normals = NULL;
    }
    for (size_t i = 0; mesh->normals && i < mesh->vertex_count; i++)
        if (lacks_normal(mesh, i)) mesh->normals[3 * i + 1] = 1;
}

bool rs_raw_mesh_repair(const rs_reader *reader, rs_raw_mesh *raw, rs_progress progress) {
    rs_mesh_data *mesh = &raw->mesh;
    choose_origin(raw);
    if (raw->exact) mesh->positions = rs_alloc(mesh->vertex_count, 3 * sizeof(float), reader->err);
    placing job = {.raw = raw};
    if (!mesh->positions ||
        !rs_parallel_step(0, ((size_t)mesh->vertex_count + BLOCK - 1) / BLOCK, place_block, &job,
                          rs_percent(progress, 10), reader->err))
        return false;
    rs_free_large(raw->exact);
    raw->exact = NULL;
    raw->grid = (rs_raw_grid){0};
    if (job.any_undefined && !drop_undefined(reader, raw)) return false;
    if (job.any_without_normal) settle_missing_normals(mesh);
    if (mesh->normals || mesh->topology != RS_TRIANGLES) return true;
    return rs_mesh_generate_normals(mesh, RS_DEFAULT_CREASE_DEGREES, rs_percent(progress, 90),
                                    reader->err);
}

rs_material rs_raw_material(const rs_reader *reader, bool on_colors, rs_image image) {
    rs_material_desc desc = rs_default_material();
    desc.two_sided = true;
    desc.textures[RS_SLOT_BASE_COLOR].image = image;
    if (on_colors || image.id) desc.base_color[0] = desc.base_color[1] = desc.base_color[2] = 1;
    return rs_scene_add_material(reader->scene, &desc, reader->err);
}

void rs_raw_mesh_free(rs_raw_mesh *raw) {
    rs_mesh_data_free(&raw->mesh);
    free(raw->exact);
    free(raw->corner_uvs);
    free(raw->triangle_colors);
    free(raw->triangle_parts);
    *raw = (rs_raw_mesh){0};
}
