#include "render/backdrop.h"

bool rs_backdrop_update(rs_backdrop *self, rs_context *context, const rs_view *view,
                        rs_frame *frame, rs_error *err) {
    (void)self, (void)context, (void)view, (void)frame, (void)err;
    return true;
}

void rs_backdrop_release(rs_backdrop *self, rs_heap *heap) {
    rs_pool_release(&self->pool, heap);
}
