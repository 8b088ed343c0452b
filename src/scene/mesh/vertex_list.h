/* Vertices as a file or a caller numbers them. Meshes store them split at seams and creases. */
#ifndef RS_SCENE_MESH_VERTEX_LIST_H
#define RS_SCENE_MESH_VERTEX_LIST_H

#include "scene/scene.h"

typedef struct rs_triangle_id {
    uint32_t mesh, triangle; /* from 0 */
} rs_triangle_id;

/* The vertices of a file whose meshes take theirs from one list. It belongs to the scene. */
typedef struct rs_vertex_list {
    uint32_t count;
    float *positions; /* relative to the origin */
    double origin[3];
    RS_LIST(uint32_t) meshes; /* from 0 */

    /* Made on first use, under the scene's mutex. */
    rs_vertex_arrays arrays;
    uint32_t *position_remap;
    size_t *starts;            /* in `triangles`, for each vertex and then the end */
    rs_triangle_id *triangles; /* around each position, listed at its first vertex */
} rs_vertex_list;

/* The reader sets its positions, before or after it adds the meshes. */
rs_vertex_list *rs_scene_add_vertex_list(rs_scene *scene, uint32_t count, const double origin[3],
                                         rs_error *err);
void rs_vertex_list_destroy(rs_vertex_list *list);

/* The file's number for a stored vertex. */
static inline uint32_t rs_file_vertex(const rs_mesh_data *mesh, uint32_t vertex) {
    const rs_vertex_map *map = &mesh->map;
    const uint32_t in_order = mesh->vertex_count - map->count;
    return vertex < in_order ? map->first + vertex : map->numbers[vertex - in_order];
}

static inline uint32_t rs_file_vertex_count(const rs_mesh_data *mesh) {
    return mesh->map.list ? mesh->map.list->count : mesh->vertex_count - mesh->map.count;
}

typedef RS_LIST(rs_triangle_id) rs_triangle_ids;

/* Appends, once each, the triangles of the list's other meshes that share a position with this. */
bool rs_find_adjacent_triangles(const rs_scene *scene, const rs_mesh_data *mesh,
                                rs_triangle_ids *found, rs_error *err);

#endif
