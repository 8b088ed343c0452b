/* The posed copies of a scene's deforming meshes. */
#ifndef RS_RENDER_SCENE_POSE_H
#define RS_RENDER_SCENE_POSE_H

#include "kernels/geometry/posed_mesh.h"
#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_poses {
    rs_arena arena;
    const rs_posed_mesh *meshes;
    rs_joint *joints;
    float *weights;
    uint32_t mesh_count;
    uint64_t vertices, nodes[RS_BVH_MAX_LEVELS]; /* in all those meshes */
    uint64_t upload, revision;                   /* of the resident scene and of its pose */
} rs_poses;

/* Deforms the resident scene's meshes, unless they have its pose already. After each upload it
 * points their records at the posed copies. */
bool rs_poses_update(rs_poses *self, rs_context *context, const rs_scene *scene, rs_error *err);

/* Makes zeroed poses hold one dynamic mesh instead. Its vertices are the caller's to write. */
bool rs_poses_copy_mesh(rs_poses *self, rs_allocator *allocator, const rs_mesh_data *mesh,
                        rs_posed_mesh *posed, rs_error *err);

/* Refits the clusters and the BVHs to the vertices. `timing` may be NULL. */
bool rs_poses_refit(const rs_poses *self, rs_device *device, rs_error *err);
void rs_poses_release(rs_poses *self, rs_allocator *allocator);

#endif
