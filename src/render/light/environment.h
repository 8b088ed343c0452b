/* The tables of image-based light, kept until the environment changes. */
#ifndef RS_RENDER_LIGHT_ENVIRONMENT_H
#define RS_RENDER_LIGHT_ENVIRONMENT_H

#include "kernels/light/environment_studio.h"
#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_environment_cache {
    rs_arena lobe_arena, arena;
    rs_vec4 *lobes;
    rs_environment_tables maps;        /* zero unless they are complete */
    const rs_environment *environment; /* that they show; NULL is the studio. Never followed */
    uint64_t identity;
    rs_studio studio;
    rs_environment_tables tables; /* for the last view */

    const rs_sky_patch *patches; /* the smallest of the maps' */
    rs_arena sky_arena;
    const struct rs_sky_light *sky_lights; /* for the last view that needed them */
    uint32_t sky_light_count;              /* 0 unless they are of these maps */
    uint64_t samplings;                    /* how often they have been made */
} rs_environment_cache;

/* Prepares `tables` for a view. They are zero if it neither lights with nor shows an environment.
 * `key_apart` leaves the key out of the studio, for a caller that adds rs_studio_key's light. */
bool rs_environment_cache_update(rs_environment_cache *self, rs_allocator *allocator,
                                 const rs_view *view, bool key_apart, rs_error *err);

/* The studio's key as a directional light, turned for the view and its camera. False if the view
 * has other lighting. */
bool rs_studio_key(const rs_view *view, rs_light_desc *light);

/* Those tables, turned for the view and its camera. */
rs_environment_tables rs_environment_for(const rs_environment_cache *self, const rs_view *view);
void rs_environment_cache_release(rs_environment_cache *self, rs_allocator *allocator);

#endif
