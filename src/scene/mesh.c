/* A scene's meshes. */
#include "scene/clusters.h"

#include <stdlib.h>

#include "base/parallel.h"

/* Meshes under this size get a thread each, and larger ones all threads in turn. */
enum { LARGE_MESH_TRIANGLES = 1 << 18 };

void rs_mesh_data_free(rs_mesh_data *mesh) {
    free(mesh->indices);
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->tangents);
    free(mesh->uvs[0]);
    free(mesh->uvs[1]);
    free(mesh->colors);
    rs_cluster_tree_free(&mesh->tree);
    *mesh = (rs_mesh_data){0};
}

static bool check_counts(uint32_t triangle_count, const float *positions, rs_error *err) {
    if (triangle_count == 0 || !positions)
        return rs_fail(err, RS_ERR_ARGUMENT, "a mesh needs positions and at least one triangle");
    if (triangle_count > RS_MAX_TRIANGLES)
        return rs_fail(err, RS_ERR_LIMIT, "a mesh has %u triangles; the limit is %d",
                       triangle_count, RS_MAX_TRIANGLES);
    return true;
}

static bool check_mesh(const rs_mesh_data *mesh, rs_error *err) {
    if (!check_counts(mesh->triangle_count, mesh->positions, err)) return false;
    for (size_t i = 0; i < (size_t)mesh->triangle_count * 3; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            return rs_fail(err, RS_ERR_ARGUMENT,
                           "triangle %zu has index %u, but there are %u vertices", i / 3,
                           mesh->indices[i], mesh->vertex_count);
    for (size_t i = 0; i < (size_t)mesh->vertex_count * 3; i++)
        if (!isfinite(mesh->positions[i]))
            return rs_fail(err, RS_ERR_ARGUMENT, "the position of vertex %zu is not finite", i / 3);
    return true;
}

rs_mesh rs_scene_adopt_mesh(rs_scene *scene, rs_mesh_data *mesh, rs_error *err) {
    if (!check_mesh(mesh, err) || !RS_LIST_PUSH(&scene->meshes, *mesh, err)) {
        rs_mesh_data_free(mesh);
        return (rs_mesh){0};
    }
    *mesh = (rs_mesh_data){0};
    scene->content_revision++;
    return (rs_mesh){(uint32_t)scene->meshes.count};
}

static bool copy_attribute(float **copy, const float *values, const rs_mesh_desc *desc,
                           size_t components, rs_error *err) {
    if (values) *copy = rs_duplicate(values, desc->vertex_count, components * sizeof(float), err);
    return !values || *copy;
}

static bool copy_mesh(const rs_mesh_desc *desc, rs_mesh_data *mesh, rs_error *err) {
    *mesh =
        (rs_mesh_data){.vertex_count = desc->vertex_count, .triangle_count = desc->triangle_count};
    if (!check_counts(desc->triangle_count, desc->positions, err)) return false;
    const uint32_t corners = desc->triangle_count * 3;
    mesh->indices = rs_alloc(corners, sizeof *mesh->indices, err);
    if (!mesh->indices) return false;
    for (uint32_t i = 0; i < corners; i++) mesh->indices[i] = desc->indices ? desc->indices[i] : i;
    return copy_attribute(&mesh->positions, desc->positions, desc, 3, err) &&
           copy_attribute(&mesh->normals, desc->normals, desc, 3, err) &&
           copy_attribute(&mesh->tangents, desc->tangents, desc, 4, err) &&
           copy_attribute(&mesh->uvs[0], desc->uvs[0], desc, 2, err) &&
           copy_attribute(&mesh->uvs[1], desc->uvs[1], desc, 2, err) &&
           copy_attribute(&mesh->colors, desc->colors, desc, 4, err);
}

rs_mesh rs_scene_add_mesh(rs_scene *scene, const rs_mesh_desc *desc, rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(desc, err)) return (rs_mesh){0};
    rs_mesh_data mesh;
    if (!copy_mesh(desc, &mesh, err)) {
        rs_mesh_data_free(&mesh);
        return (rs_mesh){0};
    }
    const rs_mesh handle = rs_scene_adopt_mesh(scene, &mesh, err);
    if (!handle.id || rs_cluster_tree_build(&scene->meshes.items[handle.id - 1], 0, err))
        return handle;
    rs_mesh_data_free(&scene->meshes.items[--scene->meshes.count]);
    return (rs_mesh){0};
}

static void build_small_mesh(void *meshes, size_t index) {
    rs_mesh_data *mesh = (rs_mesh_data *)meshes + index;
    /* One that fails is tried again with the large ones, where its error is reported. */
    if (!mesh->tree.levels && mesh->triangle_count < LARGE_MESH_TRIANGLES)
        (void)rs_cluster_tree_build(mesh, 1, NULL);
}

bool rs_scene_finish(rs_scene *scene, rs_error *err) {
    rs_parallel_for(0, scene->meshes.count, build_small_mesh, scene->meshes.items);
    for (size_t i = 0; i < scene->meshes.count; i++) {
        rs_mesh_data *mesh = &scene->meshes.items[i];
        if (!mesh->tree.levels && !rs_cluster_tree_build(mesh, 0, err)) return false;
    }
    return true;
}
