/* The shadow maps of a scene's lights, kept from frame to frame. The host lays them out when the
 * scene or their side changes. Only the device knows which cascade each slot holds. */
#ifndef RS_RENDER_LIGHT_SHADOWS_H
#define RS_RENDER_LIGHT_SHADOWS_H

#include "render/light/shadow_passes.h"

enum { RS_SHADOW_BATCHES = 3 }; /* suns' maps, lamps' maps of the full side, and cube faces */

/* It starts zeroed. */
typedef struct rs_shadows {
    rs_arena arena;
    rs_shadow_buffers buffers;
    uint64_t changes; /* of the resident scene, when the slots were laid out */
    uint32_t side;    /* 0 until then */
    uint32_t slot_count;
    rs_shadow_batch batches[RS_SHADOW_BATCHES];
    uint32_t cascades[RS_SHADOW_BATCHES]; /* each batch begins with so many */

    /* What the host writes to the buffers of the same names. */
    RS_LIST(rs_shadow_light) lights;
    RS_LIST(rs_shadow_slot) slots;
    RS_LIST(rs_shadow_range) ranges;
} rs_shadows;

/* Enqueues the passes that draw missing and stale maps, and points the frame at the maps. */
bool rs_shadows_update(rs_shadows *self, rs_context *context, const rs_scene *scene,
                       const rs_view *view, uint32_t tile_samples, rs_frame *frame, rs_error *err);
void rs_shadows_release(rs_shadows *self, rs_allocator *allocator);

#endif
