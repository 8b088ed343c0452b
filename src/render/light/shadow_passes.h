/* The passes that make shadow maps. They only enqueue, and read nothing back. */
#ifndef RS_RENDER_LIGHT_SHADOW_PASSES_H
#define RS_RENDER_LIGHT_SHADOW_PASSES_H

#include "kernels/light/shadow_cascades.h"
#include "render/context.h"

/* Draws a tiny depth image of the view, and fills the lights' histograms from it. */
bool rs_shadow_prepass(rs_context *context, const rs_shadow_buffers *buffers, const rs_view *view,
                       rs_error *err);

/* Chooses the cascades, gives a camera to each slot that is stale, and writes the shader's tables.
 */
bool rs_shadow_fit(rs_context *context, const rs_shadow_buffers *buffers, uint32_t slots,
                   uint32_t side, const rs_view *view, rs_error *err);

/* Successive slots with one size and kind of projection, which can be the views of one run. */
typedef struct rs_shadow_batch {
    uint32_t first, count;
    uint32_t side;
    bool perspective;
} rs_shadow_batch;

/* Draws those slots of a batch whose cameras are not idle, in runs of at most `tile_samples`
 * texels or of one map. */
bool rs_shadow_draw(rs_context *context, const rs_shadow_buffers *buffers, rs_shadow_batch batch,
                    uint32_t tile_samples, rs_error *err);

#endif
