/* The tables that a vertex update needs on the device. They are built once, on the host. */
#ifndef RS_RENDER_SCENE_DYNAMIC_PLAN_H
#define RS_RENDER_SCENE_DYNAMIC_PLAN_H

#include "kernels/geometry/normal_pass.h"
#include "scene/scene.h"

typedef struct rs_dynamic_plan {
    /* What the renderer copies. With generated normals any edge may become a crease, so each corner
     * is a vertex of its own, and after them come those of the adjacent faces of other meshes. */
    rs_mesh_data mesh;
    bool unindexed;        /* then the plan owns the mesh's arrays */
    uint32_t own_vertices; /* those before the other meshes' */
    uint32_t *numbers;     /* the caller's for each vertex; an unused one takes a used one's */

    /* As in rs_normal_pass. There are no fans without normals or without triangles. */
    uint32_t fan_count, *fan_starts, *fan_corners, *edge_starts;
    rs_face_smoothing *smoothing;
    RS_LIST(rs_shared_edge) edges;
} rs_dynamic_plan;

/* The plan is to be freed even after a failure. */
bool rs_dynamic_plan_make(rs_dynamic_plan *plan, const rs_scene *scene, const rs_mesh_data *mesh,
                          rs_error *err);
void rs_dynamic_plan_free(rs_dynamic_plan *plan);

#endif
