#include "render/shadows.h"

bool rs_shadows_update(rs_shadows *self, rs_context *context, const rs_scene *scene,
                       const rs_view *view, rs_frame *frame, rs_error *err) {
    (void)self, (void)context, (void)scene, (void)view, (void)frame, (void)err;
    return true;
}

void rs_shadows_release(rs_shadows *self, rs_heap *heap) {
    rs_pool_release(&self->pool, heap);
}
