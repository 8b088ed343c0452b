/* The ambient occlusion of one run's views. */
#ifndef RS_RENDER_LIGHT_AMBIENT_OCCLUSION_H
#define RS_RENDER_LIGHT_AMBIENT_OCCLUSION_H

#include "render/arena.h"
#include "render/frame.h"

/* It starts zeroed. */
typedef struct rs_ao_state {
    rs_arena arena;
    rs_ao_taps taps;
} rs_ao_state;

/* Gives a frame the memory for its whole image. A run of the frame then fills the map before it
 * shades, unless `frame->ao.filled` is set. */
bool rs_ao_attach(rs_ao_state *self, rs_allocator *allocator, rs_frame *frame, rs_error *err);

/* Reads the frame's visibility buffer, which may be a band. */
bool rs_ao_enqueue_gather(rs_device *device, const rs_frame *frame, rs_error *err);

/* Completes the map, once all rows have been gathered. */
bool rs_ao_enqueue_map(rs_device *device, const rs_frame *frame, rs_error *err);

#endif
