/* The pictures behind a frame's views. */
#ifndef RS_RENDER_BACKDROP_H
#define RS_RENDER_BACKDROP_H

#include "kernels/core/array.h"
#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_backdrop_state {
    rs_arena pictures, resampled;
    rs_array_ref pixels; /* zero if the view has no backdrop */
    uint32_t width, height, views_per_picture;
    uint32_t first_view; /* of the current run */
} rs_backdrop_state;

/* Checks and sends the backdrop of a call that has so many views, if it has one. */
bool rs_backdrop_bind(rs_backdrop_state *self, rs_allocator *allocator, const rs_view *view,
                      uint32_t views, rs_error *err);

/* Resamples it for a frame's pixels, in place of the last frame's, and sets `display.backdrop`. */
bool rs_backdrop_attach(rs_backdrop_state *self, rs_context *context, rs_frame *frame,
                        rs_error *err);
void rs_backdrop_release(rs_backdrop_state *self, rs_allocator *allocator);

#endif
