#ifndef RS_RENDER_POSE_H
#define RS_RENDER_POSE_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_poses {
    rs_pool pool;
} rs_poses;

bool rs_poses_update(rs_poses *self, rs_context *context, const rs_scene *scene, rs_error *err);
void rs_poses_release(rs_poses *self, rs_heap *heap);

#endif
