/* The shadow maps of an environment's lights, and the ground's texture that is made from them. No
 * camera has a say in either, so all views and bands share them, and a still scene keeps them. */
#ifndef RS_RENDER_LIGHT_SKY_SHADOWS_H
#define RS_RENDER_LIGHT_SKY_SHADOWS_H

#include "render/light/environment.h"
#include "render/view_table.h"

/* All that they depend on. */
typedef struct rs_sky_shadow_key {
    uint64_t changes;   /* of the resident scene; 0 with worlds, or if nothing is held */
    uint64_t samplings; /* of the environment cache */
    double ground_height;
    rs_vec3 axes[3];
    uint32_t count, side;
    rs_ground ground;
    bool on_scene;
} rs_sky_shadow_key;

/* It starts zeroed, and ends with the release of its arena. */
typedef struct rs_sky_shadows {
    rs_arena arena;
    rs_sky_shadow_key key;
} rs_sky_shadows;

/* The most worlds whose maps fit in `bytes`: at least one. */
uint32_t rs_sky_shadows_room(const rs_view *view, uint64_t bytes);

/* For a view with a ground or environment shadows, and a frame that has its environment. Enqueues
 * the passes that draw what is stale, and points the frame at the result. */
bool rs_sky_shadows_update(rs_sky_shadows *self, rs_context *context, const rs_scene *scene,
                           const rs_environment_cache *environment, const rs_view *view,
                           const rs_run_views *views, uint32_t tile_samples, rs_frame *frame,
                           rs_error *err);

#endif
