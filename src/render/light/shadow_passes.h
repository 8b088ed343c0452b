/* The passes that make shadow maps. They only enqueue, and read nothing back. */
#ifndef RS_RENDER_LIGHT_SHADOW_PASSES_H
#define RS_RENDER_LIGHT_SHADOW_PASSES_H

#include "kernels/light/shadow_cascades.h"
#include "render/view_table.h"

/* The maps of one run's views. */
typedef struct rs_shadow_run {
    rs_context *context;
    const rs_shadow_buffers *buffers;
    const rs_run_views *views;
    const rs_view *view;
    const rs_frame *frame;
    bool stale; /* the slots hold nothing of use */
    uint32_t tile_samples;
} rs_shadow_run;

/* Fits the base maps if they are stale, and any cascades to a tiny depth image of each view. It
 * gives a camera to each slot that must be drawn, and writes the shader's tables. */
bool rs_shadow_fit(const rs_shadow_run *run, bool has_cascades, rs_error *err);

/* Sets up a frame that draws the casters of a picture's scene in square maps. It lacks cameras. */
bool rs_shadow_frame_set_up(rs_frame *frame, const rs_context *context, const rs_frame *picture,
                            uint32_t side, bool perspective, rs_error *err);

/* Successive slots with one size and kind of projection, which can be the views of one run. */
typedef struct rs_shadow_batch {
    uint32_t first, count;
    uint32_t side;
    bool perspective;
} rs_shadow_batch;

/* Draws those slots of a batch whose cameras are not idle, in runs of at most `tile_samples`
 * texels or of one map. */
bool rs_shadow_draw(const rs_shadow_run *run, rs_shadow_batch batch, rs_error *err);

#endif
