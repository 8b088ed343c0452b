#include "render/pose.h"

bool rs_poses_update(rs_poses *self, rs_context *context, const rs_scene *scene, rs_error *err) {
    (void)self, (void)context, (void)scene, (void)err;
    return true;
}

void rs_poses_release(rs_poses *self, rs_heap *heap) {
    rs_pool_release(&self->pool, heap);
}
