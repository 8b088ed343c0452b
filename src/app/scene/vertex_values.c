#include "app/scene/vertex_values.h"

#include <stdlib.h>

#include "app/util/text.h"

typedef struct mesh_rows {
    uintptr_t positions; /* the same for meshes that share their vertices */
    uint32_t id, count;
    uint32_t owner; /* the first mesh that has them */
    size_t first;
} mesh_rows;

static int by_id(const void *a, const void *b) {
    const mesh_rows *x = a, *y = b;
    return (x->id > y->id) - (x->id < y->id);
}

static int by_positions(const void *a, const void *b) {
    const mesh_rows *x = a, *y = b;
    const int order = (x->positions > y->positions) - (x->positions < y->positions);
    return order ? order : by_id(a, b);
}

static bool list_meshes(const rs_scene *scene, mesh_rows *meshes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        rs_error err;
        rs_mesh_info info;
        if (!rs_scene_mesh(scene, (rs_mesh){i + 1}, &info, &err)) return fail("%s", err.message);
        meshes[i] =
            (mesh_rows){(uintptr_t)info.positions, i + 1, info.vertex_count, .owner = i + 1};
    }
    return true;
}

/* Returns how many rows there are in all. */
static size_t assign_rows(mesh_rows *meshes, uint32_t count) {
    qsort(meshes, count, sizeof *meshes, by_positions);
    for (uint32_t i = 1; i < count; i++)
        if (meshes[i].positions == meshes[i - 1].positions &&
            meshes[i].count == meshes[i - 1].count)
            meshes[i].owner = meshes[i - 1].owner;
    qsort(meshes, count, sizeof *meshes, by_id);
    size_t rows = 0;
    for (mesh_rows *mesh = meshes; mesh < meshes + count; mesh++) {
        mesh->first = mesh->owner == mesh->id ? rows : meshes[mesh->owner - 1].first;
        if (mesh->owner == mesh->id) rows += mesh->count;
    }
    return rows;
}

static bool deal_out(rs_scene *scene, mesh_rows *meshes, uint32_t count, const npy_table *table,
                     const char *path) {
    const size_t rows = assign_rows(meshes, count);
    if (rows != table->rows)
        return fail("%s has %zu rows, and the scene has %zu vertices", path, table->rows, rows);
    if (table->columns > RS_MAX_CHANNELS)
        return fail("%s has %zu columns; the limit is %d", path, table->columns, RS_MAX_CHANNELS);
    rs_error err;
    for (const mesh_rows *mesh = meshes; mesh < meshes + count; mesh++)
        if (!rs_scene_set_attribute(scene, (rs_mesh){mesh->id}, mesh->count,
                                    (uint32_t)table->columns,
                                    table->values + mesh->first * table->columns, &err))
            return fail("%s: %s", path, err.message);
    return true;
}

bool set_vertex_values(rs_scene *scene, const npy_table *table, const char *path) {
    const uint32_t count = rs_scene_describe(scene).meshes;
    mesh_rows *meshes = calloc(count + (size_t)1, sizeof *meshes);
    if (!meshes) return fail("out of memory");
    const bool ok =
        list_meshes(scene, meshes, count) && deal_out(scene, meshes, count, table, path);
    free(meshes);
    return ok;
}
