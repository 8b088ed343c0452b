#include "render/lighting.h"

bool rs_lighting_update(rs_lighting_cache *self, rs_context *context, const rs_view *view,
                        rs_frame *frame, rs_error *err) {
    (void)self, (void)context, (void)view, (void)frame, (void)err;
    return true;
}

void rs_lighting_release(rs_lighting_cache *self, rs_heap *heap) {
    rs_pool_release(&self->pool, heap);
}
