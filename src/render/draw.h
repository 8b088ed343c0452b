/* A request, cut into runs of the pipeline that fit in memory: several small views to a run, or
 * several runs to a huge image. */
#ifndef RS_RENDER_DRAW_H
#define RS_RENDER_DRAW_H

#include "render/light/environment.h"
#include "render/light/shadows.h"
#include "render/light/transmission.h"
#include "render/outputs.h"

/* What drawing keeps from frame to frame. It starts zeroed. */
typedef struct rs_render_state {
    uint32_t tile_samples; /* that a run may have */
    uint64_t fitted;       /* the scene's revision at the last refit of group bounds */
    rs_environment_cache environment;
    rs_shadows shadows;
    rs_transmission transmission;
    RS_LIST(rs_projection) cameras; /* of one run */
    rs_outputs outputs;
    rs_work work;
} rs_render_state;

/* The scene is resident and posed, the environment prepared and the view resolved. Its cameras are
 * checked here. */
bool rs_draw_views(rs_render_state *state, rs_context *context, const rs_scene *scene,
                   const rs_view *view, const rs_camera *cameras, uint32_t count, rs_error *err);
void rs_render_state_release(rs_render_state *state, rs_allocator *allocator);

#endif
