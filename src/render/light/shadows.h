/* The shadow maps of a scene's lights: base maps for each world, and cascades for each view. Those
 * of a still scene are kept from frame to frame. Only the device knows what each slot holds. */
#ifndef RS_RENDER_LIGHT_SHADOWS_H
#define RS_RENDER_LIGHT_SHADOWS_H

#include "render/light/frame_lights.h"
#include "render/light/shadow_passes.h"

enum { RS_SHADOW_BATCHES = 3 }; /* suns' maps, lamps' maps of the full side, and cube faces */

/* It starts zeroed. */
typedef struct rs_shadows {
    rs_arena arena;
    rs_shadow_buffers buffers;
    uint64_t changes;     /* of the resident scene, when the slots were laid out; 0 with worlds */
    uint32_t side, views; /* likewise */
    rs_dvec3 extra_direction; /* likewise, of the frame's extra light */
    bool drew_bases;          /* in the last frame */
    rs_shadow_batch batches[RS_SHADOW_BATCHES];
    uint32_t cascades[RS_SHADOW_BATCHES]; /* each batch begins with so many */
    RS_LIST(rs_shadow_plan) plans;
} rs_shadows;

/* The most views of one run whose maps fit in `bytes`: at least one. */
uint32_t rs_shadows_room(const rs_frame_lights *lights, const rs_view *view, bool has_worlds,
                         uint64_t bytes);

/* Enqueues the passes that draw missing and stale maps, and points the frame at the maps. */
bool rs_shadows_update(rs_shadows *self, rs_context *context, const rs_frame_lights *lights,
                       const rs_view *view, const rs_run_views *views, uint32_t tile_samples,
                       rs_frame *frame, rs_error *err);

/* The maps of a light that the last frame enqueued, for each view. */
uint32_t rs_shadows_maps_drawn(const rs_shadows *self, uint32_t light);

void rs_shadows_release(rs_shadows *self, rs_allocator *allocator);

#endif
