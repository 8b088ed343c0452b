/* A request, cut into runs of the pipeline that fit in memory: several small views to a run, or
 * several runs to a huge image. */
#ifndef RS_RENDER_DRAW_H
#define RS_RENDER_DRAW_H

#include "render/flow.h"
#include "render/light/ambient_occlusion.h"
#include "render/light/environment.h"
#include "render/light/shadows.h"
#include "render/light/sky_shadows.h"
#include "render/light/transmission.h"
#include "render/outputs.h"

/* What drawing keeps from frame to frame. It starts zeroed. */
typedef struct rs_render_state {
    uint32_t tile_samples; /* that a run may have */
    uint64_t fitted;       /* the scene's revision at the last refit of group bounds */
    rs_environment_cache environment;
    rs_arena lights; /* the scene's and the view's own */
    rs_arena light_grid;
    rs_shadows shadows;
    rs_sky_shadows sky_shadows;
    rs_transmission transmission;
    rs_ao_state ao;
    rs_world_set worlds;
    rs_backdrop_state backdrop;
    rs_flow_state flow;
    RS_LIST(rs_projection) cameras; /* of one run, if the host knows them */
    rs_volume_list volumes;         /* likewise */
    rs_run_views views;
    rs_outputs outputs;
    rs_work work;
} rs_render_state;

typedef struct rs_draw_request {
    const rs_scene *scene;
    rs_view view;             /* resolved */
    const rs_worlds *worlds;  /* or NULL */
    const rs_camera *cameras; /* without them */
    uint32_t count;           /* of views */
} rs_draw_request;

/* The scene is resident and posed, and the environment prepared. The rest is checked here. */
bool rs_draw_views(rs_render_state *state, rs_context *context, const rs_poses *poses,
                   const rs_draw_request *wanted, rs_error *err);
void rs_render_state_release(rs_render_state *state, rs_allocator *allocator);

#endif
