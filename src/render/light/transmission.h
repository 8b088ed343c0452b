/* The transmission buffer, which transmissive materials show: the frame without them, at every
 * degree of blur. */
#ifndef RS_RENDER_LIGHT_TRANSMISSION_H
#define RS_RENDER_LIGHT_TRANSMISSION_H

#include "render/backdrop.h"
#include "render/view_table.h"

/* It starts zeroed. */
typedef struct rs_transmission {
    rs_arena mips;
} rs_transmission;

/* Draws it, with the frame's lights and shadows, and sets `frame->lighting.transmission`. */
bool rs_transmission_update(rs_transmission *self, rs_context *context, const rs_view *view,
                            const rs_run_views *views, rs_backdrop_state *backdrop, rs_frame *frame,
                            rs_error *err);
void rs_transmission_release(rs_transmission *self, rs_allocator *allocator);

#endif
