/* The tables of image-based light, kept until the environment changes. */
#ifndef RS_RENDER_LIGHT_ENVIRONMENT_H
#define RS_RENDER_LIGHT_ENVIRONMENT_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_lighting_cache {
    rs_pool lobe_pool, pool;
    rs_vec4 *lobes;
    rs_environment_tables tables;      /* zero unless they are complete */
    const rs_environment *environment; /* that they show; NULL is the studio. Never followed */
    uint64_t identity;
} rs_lighting_cache;

/* Fills in frame->environment. What it has to prepare is not part of the frame's time. */
bool rs_lighting_update(rs_lighting_cache *self, rs_context *context, const rs_view *view,
                        rs_frame *frame, rs_error *err);
void rs_lighting_release(rs_lighting_cache *self, rs_heap *heap);

#endif
