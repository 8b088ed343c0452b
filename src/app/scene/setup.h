/* From the command line to a scene that is ready to draw. Failures are reported. */
#ifndef RASTRUM_APP_SCENE_SETUP_H
#define RASTRUM_APP_SCENE_SETUP_H

#include "app/scene/loading.h"
#include "app/scene/moment.h"
#include "app/scene/surroundings.h"

typedef struct setup {
    rs_scene *scene;
    surroundings around;
    rs_renderer *renderer;
    rs_view view;
    moment start;            /* as the flags ask */
    double center[3], scale; /* of --normalize */
    double load_ms;          /* of setup_open_in_turn */
} setup;

/* Loads the files and stands them upright. A failure is left to the caller to report. */
rs_scene *load_upright(const char *const *files, size_t count, up_axis up,
                       const rs_load_options *loading, const new_renderer *beside, rs_error *err);

/* The quarter turn that takes a scene from being shown with one axis up to the other. */
bool change_up_axis(rs_scene *scene, up_axis from, up_axis to, rs_error *err);

rs_scene *load_scene(const options *opts);

/* Says why the CPU draws, if the user left the choice open. */
void say_why_cpu(const rs_renderer *renderer);

/* Hides, normalizes and poses the job's scene as the flags ask, and makes its view. */
bool setup_stage(const options *opts, setup *job);

/* The first starts the device and uploads while it loads. The second does one thing at a time, so
 * that each can be timed. Call setup_close afterwards, whether they succeed or not. */
bool setup_open(const options *opts, setup *job);
bool setup_open_in_turn(const options *opts, setup *job);
void setup_close(setup *job);

bool setup_pose(setup *job, double seconds); /* of the animation in job->start */
bool setup_draw(setup *job);

#endif
