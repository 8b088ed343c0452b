/* The posed copies of a scene's deforming meshes. */
#ifndef RS_RENDER_POSE_H
#define RS_RENDER_POSE_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_poses {
    rs_pool pool;
    const struct rs_posed_mesh *meshes;
    rs_joint *joints;
    float *weights;
    uint32_t mesh_count;
    uint64_t vertices, nodes[RS_TREE_MAX_LEVELS]; /* in all those meshes */
    uint64_t upload, revision;                    /* of the resident scene and of its pose */
} rs_poses;

/* Deforms the resident scene's meshes, unless they have its pose already. After each upload it
 * points their records at the posed copies. */
bool rs_poses_update(rs_poses *self, rs_context *context, const rs_scene *scene, rs_error *err);
void rs_poses_release(rs_poses *self, rs_heap *heap);

#endif
