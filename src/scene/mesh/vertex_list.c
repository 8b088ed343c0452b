#include "scene/mesh/vertex_list.h"

#include <stdlib.h>

#include "scene/mesh/moved_meshes.h"
#include "scene/mesh/position_remap.h"

rs_vertex_list *rs_scene_add_vertex_list(rs_scene *scene, uint32_t count, const double origin[3],
                                         rs_error *err) {
    rs_vertex_list *list = rs_alloc(1, sizeof *list, err);
    if (!list || !RS_LIST_PUSH(&scene->vertex_lists, list, err)) {
        free(list);
        return NULL;
    }
    *list = (rs_vertex_list){.count = count, .origin = {origin[0], origin[1], origin[2]}};
    return list;
}

void rs_vertex_list_destroy(rs_vertex_list *list) {
    rs_free_large(list->positions);
    free(list->meshes.items);
    rs_vertex_arrays_free(&list->arrays);
    free(list->position_remap);
    free(list->starts);
    free(list->triangles);
    free(list);
}

/* One pass of a counting sort: it counts or, once there is room, scatters. */
static void scatter_triangles(const rs_scene *scene, rs_vertex_list *list) {
    for (size_t i = 0; i < list->meshes.count; i++) {
        const rs_mesh_data *mesh = &scene->meshes.items[list->meshes.items[i]];
        if (mesh->topology != RS_TRIANGLES) continue;
        for (size_t corner = 0; corner < 3 * (size_t)mesh->triangle_count; corner++) {
            const uint32_t vertex = rs_file_vertex(mesh, mesh->indices[corner]);
            size_t *start = &list->starts[rs_remap_vertex(list->position_remap, vertex)];
            if (list->triangles)
                list->triangles[--*start] = (rs_triangle_id){mesh->id - 1, (uint32_t)(corner / 3)};
            else
                ++*start;
        }
    }
}

static bool index_triangles(const rs_scene *scene, rs_vertex_list *list, rs_error *err) {
    if (list->triangles) return true;
    const rs_mesh_data points = {.vertex_count = list->count, .positions = list->positions};
    free(list->position_remap);
    free(list->starts);
    list->starts = NULL;
    if (!rs_build_position_remap(&points, &list->position_remap, RS_NO_PROGRESS, err)) return false;
    list->starts = rs_alloc((size_t)list->count + 1, sizeof *list->starts, err);
    if (!list->starts) return false;
    scatter_triangles(scene, list);
    for (size_t i = 0; i < list->count; i++) list->starts[i + 1] += list->starts[i];
    list->triangles = rs_alloc(list->starts[list->count], sizeof *list->triangles, err);
    if (list->triangles) scatter_triangles(scene, list);
    return list->triangles != NULL;
}

static int compare_numbers(const void *left, const void *right) {
    const uint32_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static int compare_ids(const void *left, const void *right) {
    const rs_triangle_id *a = left, *b = right;
    return a->mesh != b->mesh ? compare_numbers(&a->mesh, &b->mesh)
                              : compare_numbers(&a->triangle, &b->triangle);
}

static void drop_repeats(rs_triangle_ids *ids) {
    if (ids->count == 0) return;
    qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    size_t kept = 1;
    for (size_t i = 1; i < ids->count; i++)
        if (compare_ids(&ids->items[i], &ids->items[kept - 1])) ids->items[kept++] = ids->items[i];
    ids->count = kept;
}

bool rs_find_adjacent_triangles(const rs_scene *scene, const rs_mesh_data *mesh,
                                rs_triangle_ids *found, rs_error *err) {
    rs_vertex_list *list = mesh->map.list;
    if (!list || list->meshes.count < 2) return true;
    pthread_mutex_lock(&scene->shared->mutex);
    bool ok = index_triangles(scene, list, err);
    pthread_mutex_unlock(&scene->shared->mutex);
    uint32_t *own = ok ? rs_alloc(mesh->vertex_count, sizeof *own, err) : NULL;
    if (!own) return false;

    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        own[i] = rs_remap_vertex(list->position_remap, rs_file_vertex(mesh, i));
    qsort(own, mesh->vertex_count, sizeof *own, compare_numbers);
    for (uint32_t i = 0; ok && i < mesh->vertex_count; i++) {
        if (i > 0 && own[i] == own[i - 1]) continue;
        for (size_t j = list->starts[own[i]]; ok && j < list->starts[own[i] + 1]; j++)
            if (list->triangles[j].mesh != mesh->id - 1)
                ok = RS_LIST_PUSH(found, list->triangles[j], err);
    }
    free(own);
    drop_repeats(found);
    return ok;
}
