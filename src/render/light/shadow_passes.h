/* The depth-only passes that shadows are made of. */
#ifndef RS_RENDER_LIGHT_SHADOW_PASSES_H
#define RS_RENDER_LIGHT_SHADOW_PASSES_H

#include "render/context.h"
#include "render/light/shadow_plan.h"

enum { RS_PREPASS_SIDE = 48, RS_MAX_RECEIVERS = RS_PREPASS_SIDE * RS_PREPASS_SIDE };

/* Finds what the camera sees, from a tiny image of its view. */
bool rs_shadow_prepass(rs_context *context, const rs_view *view,
                       rs_receiver_sample receivers[RS_MAX_RECEIVERS], size_t *count,
                       rs_error *err);

/* A window, and the depths that were drawn through it. */
typedef struct rs_shadow_slot {
    rs_shadow_window window;
    float *depths;
    rs_dvec3 eye; /* of that pass */
    float d_per_z, d_at_zero;
} rs_shadow_slot;

/* Fills a slot's depths and the fields after them. A `range` of 0 is unlimited. */
bool rs_shadow_draw(rs_context *context, double range, rs_shadow_slot *slot, rs_error *err);

/* A drawn slot as the shader reads it from `eye`. It fades out over `border` texels. */
rs_shadow_map rs_shadow_map_of(const rs_shadow_slot *slot, const rs_box *bounds, rs_dvec3 eye,
                               double border);

#endif
