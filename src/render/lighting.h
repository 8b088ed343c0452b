#ifndef RS_RENDER_LIGHTING_H
#define RS_RENDER_LIGHTING_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_lighting_cache {
    rs_pool pool;
} rs_lighting_cache;

bool rs_lighting_update(rs_lighting_cache *self, rs_context *context, const rs_view *view,
                        rs_frame *frame, rs_error *err);
void rs_lighting_release(rs_lighting_cache *self, rs_heap *heap);

#endif
