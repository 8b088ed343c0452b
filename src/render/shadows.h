#ifndef RS_RENDER_SHADOWS_H
#define RS_RENDER_SHADOWS_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_shadows {
    rs_pool pool;
} rs_shadows;

bool rs_shadows_update(rs_shadows *self, rs_context *context, const rs_scene *scene,
                       const rs_view *view, rs_frame *frame, rs_error *err);
void rs_shadows_release(rs_shadows *self, rs_heap *heap);

#endif
