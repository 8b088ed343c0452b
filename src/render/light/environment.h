/* The tables of image-based light, kept until the environment changes. */
#ifndef RS_RENDER_LIGHT_ENVIRONMENT_H
#define RS_RENDER_LIGHT_ENVIRONMENT_H

#include "render/context.h"

/* It starts zeroed. */
typedef struct rs_environment_cache {
    rs_arena lobe_arena, arena;
    rs_vec4 *lobes;
    rs_environment_tables maps;        /* zero unless they are complete */
    const rs_environment *environment; /* that they show; NULL is the studio. Never followed */
    uint64_t identity;
    rs_environment_tables tables; /* for the last view */
} rs_environment_cache;

/* Prepares `tables` for a view. They are zero if it neither lights with nor shows an environment.
 */
bool rs_environment_cache_update(rs_environment_cache *self, rs_allocator *allocator,
                                 const rs_view *view, rs_error *err);

/* Those tables, turned for the view and its camera. */
rs_environment_tables rs_environment_for(const rs_environment_cache *self, const rs_view *view);
void rs_environment_cache_release(rs_environment_cache *self, rs_allocator *allocator);

#endif
