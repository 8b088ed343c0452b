/* What transmissive materials show: the frame without them, at every degree of blur. */
#ifndef RS_RENDER_LIGHT_TRANSMISSION_H
#define RS_RENDER_LIGHT_TRANSMISSION_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_backdrop {
    rs_workspace space;
    rs_pool pyramid;
} rs_backdrop;

/* Draws it, with the frame's lights and shadows, and sets `frame->backdrop`. */
bool rs_backdrop_update(rs_backdrop *self, rs_context *context, const rs_view *view,
                        rs_frame *frame, rs_error *err);
void rs_backdrop_release(rs_backdrop *self, rs_heap *heap);

#endif
