/* A mesh as callers see it: with its file's vertex numbers and coordinates. Where that is not how
 * it is stored, the arrays are made on first use, so that loading does not pay for them. */
#include <stdlib.h>
#include <string.h>

#include "scene/mesh/moved_meshes.h"
#include "scene/mesh/vertex_list.h"

void rs_vertex_arrays_free(rs_vertex_arrays *arrays) {
    free(arrays->indices);
    free(arrays->positions);
    free(arrays->precise_positions);
    free(arrays->normals);
}

static bool find_indices(rs_mesh_data *mesh, rs_mesh_info *info, rs_error *err) {
    info->indices = mesh->indices;
    if (!mesh->map.first && !mesh->map.count) return true;
    if (!mesh->arrays.indices) {
        mesh->arrays.indices = rs_alloc(mesh->triangle_count, sizeof(uint32_t[3]), err);
        for (size_t i = 0; mesh->arrays.indices && i < 3 * (size_t)mesh->triangle_count; i++)
            mesh->arrays.indices[i] = rs_file_vertex(mesh, mesh->indices[i]);
    }
    info->indices = mesh->arrays.indices;
    return info->indices != NULL;
}

static bool find_positions(rs_mesh_data *mesh, rs_mesh_info *info, rs_error *err) {
    rs_vertex_list *list = mesh->map.list;
    rs_vertex_arrays *arrays = list ? &list->arrays : &mesh->arrays;
    const float *stored = list ? list->positions : mesh->positions;
    const double *origin = list ? list->origin : mesh->origin;
    const size_t count = 3 * (size_t)info->vertex_count;

    if (rs_has_origin(origin) && !arrays->positions) {
        arrays->positions = rs_alloc(count, sizeof(float), err);
        if (!arrays->positions) return false;
        for (size_t i = 0; i < count; i++)
            arrays->positions[i] = (float)(stored[i] + origin[i % 3]);
    }
    info->positions = arrays->positions ? arrays->positions : stored;

    const rs_node *root = rs_bvh_root(&mesh->bvh);
    if (!rs_is_far(rs_dvec3_load(mesh->origin), rs_node_size(root))) return true;
    if (!arrays->precise_positions) {
        arrays->precise_positions = rs_alloc(count, sizeof(double), err);
        if (!arrays->precise_positions) return false;
        for (size_t i = 0; i < count; i++) arrays->precise_positions[i] = stored[i] + origin[i % 3];
    }
    info->precise_positions = arrays->precise_positions;
    return true;
}

/* Backwards, so that a vertex with several normals ends with its first. */
static void scatter_normals(const rs_mesh_data *mesh, float *normals) {
    for (size_t i = 3 * (size_t)mesh->triangle_count; mesh->normals && i-- > 0;)
        memcpy(normals + 3 * (size_t)rs_file_vertex(mesh, mesh->indices[i]),
               mesh->normals + 3 * (size_t)mesh->indices[i], sizeof(float[3]));
}

static bool find_normals(const rs_scene *scene, const rs_mesh_data *mesh, rs_mesh_info *info,
                         rs_error *err) {
    rs_vertex_list *list = mesh->map.list;
    info->normals = mesh->normals;
    if (!list || !mesh->normals) return true;
    if (!list->arrays.normals) {
        list->arrays.normals = rs_alloc(list->count, sizeof(float[3]), err);
        for (size_t i = list->meshes.count; list->arrays.normals && i-- > 0;)
            scatter_normals(&scene->meshes.items[list->meshes.items[i]], list->arrays.normals);
    }
    info->normals = list->arrays.normals;
    return info->normals != NULL;
}

bool rs_scene_mesh(const rs_scene *scene, rs_mesh mesh, rs_mesh_info *info, rs_error *err) {
    if (!rs_scene_has_mesh(scene, mesh, err) || !rs_given(info, err)) return false;
    rs_mesh_data *data = &scene->meshes.items[mesh.id - 1];
    *info = (rs_mesh_info){.vertex_count = rs_file_vertex_count(data),
                           .triangle_count = data->triangle_count,
                           .topology = data->topology,
                           .splat_count = rs_splat_count(data),
                           .splat_degree = data->splats ? data->splats->degree : 0};
    pthread_mutex_lock(&scene->shared->mutex);
    const bool ok = find_indices(data, info, err) && find_positions(data, info, err) &&
                    find_normals(scene, data, info, err);
    pthread_mutex_unlock(&scene->shared->mutex);
    return ok;
}
