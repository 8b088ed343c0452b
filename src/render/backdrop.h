#ifndef RS_RENDER_BACKDROP_H
#define RS_RENDER_BACKDROP_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_backdrop {
    rs_pool pool;
} rs_backdrop;

bool rs_backdrop_update(rs_backdrop *self, rs_context *context, const rs_view *view,
                        rs_frame *frame, rs_error *err);
void rs_backdrop_release(rs_backdrop *self, rs_heap *heap);

#endif
