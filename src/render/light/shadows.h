/* The shadow maps of a scene's lights, kept from frame to frame. */
#ifndef RS_RENDER_LIGHT_SHADOWS_H
#define RS_RENDER_LIGHT_SHADOWS_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_shadows {
    rs_pool pool;
    struct rs_shadow_state *state; /* NULL until there are maps, and after a failure */
} rs_shadows;

/* Draws the maps that are missing or stale, and points the frame at them. */
bool rs_shadows_update(rs_shadows *self, rs_context *context, const rs_scene *scene,
                       const rs_view *view, rs_frame *frame, rs_error *err);
void rs_shadows_release(rs_shadows *self, rs_heap *heap);

#endif
