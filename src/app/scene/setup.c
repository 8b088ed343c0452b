#include "app/scene/setup.h"

#include "app/scene/hiding.h"
#include "app/scene/settings.h"
#include "app/util/clock.h"
#include "app/util/text.h"

bool change_up_axis(rs_scene *scene, up_axis from, up_axis to, rs_error *err) {
    if (from == to) return true;
    const double sine = to == UP_AXIS_Z ? -1 : 1; /* about +X; -90 degrees takes +Z to +Y */
    const double turn[16] = {[0] = 1, [6] = sine, [9] = -sine, [15] = 1};
    return rs_scene_move(scene, turn, err);
}

rs_scene *load_upright(const char *const *files, size_t count, up_axis up,
                       const rs_load_options *loading, const new_renderer *beside, rs_error *err) {
    rs_scene *scene = load_files(files, count, loading, beside, err);
    if (scene && change_up_axis(scene, UP_AXIS_Y, up, err)) return scene;
    rs_scene_destroy(scene);
    return NULL;
}

static rs_scene *load_as_asked(const options *opts, const new_renderer *beside) {
    const rs_load_options loading = options_for_loading(opts);
    rs_error err;
    rs_scene *scene = load_upright(opts->files, opts->file_count, (up_axis)opts->model_up, &loading,
                                   beside, &err);
    if (!scene) say("%s", err.message);
    return scene;
}

rs_scene *load_scene(const options *opts) {
    return load_as_asked(opts, NULL);
}

static rs_renderer_desc device_asked_for(const options *opts) {
    return (rs_renderer_desc){.backend = (rs_backend)opts->backend,
                              .device = opts->device,
                              .threads = opts->threads,
                              .memory_limit = (uint64_t)opts->memory_limit << 20};
}

static bool load_beside_renderer(const options *opts, setup *job) {
    job->scene = load_as_asked(opts, &(new_renderer){device_asked_for(opts), &job->renderer});
    return job->scene;
}

static bool load_after_renderer(const options *opts, setup *job) {
    const rs_renderer_desc desc = device_asked_for(opts);
    rs_error err;
    job->renderer = rs_renderer_create(&desc, &err);
    if (!job->renderer) return fail("%s", err.message);
    const double start_ms = clock_ms();
    job->scene = load_scene(opts);
    job->load_ms = clock_ms() - start_ms;
    return job->scene;
}

void say_why_cpu(const rs_renderer *renderer) {
    const char *why_cpu = rs_renderer_describe(renderer).why_cpu;
    if (why_cpu) say("rendering on the CPU: %s", why_cpu);
}

bool setup_stage(const options *opts, setup *job) {
    rs_error err;
    if (!hide_instances(opts, job->scene)) return false;
    if (opts->given[FLAG_NORMALIZE] &&
        !rs_scene_normalize(job->scene, job->center, &job->scale, &err))
        return fail("%s", err.message);
    return moment_from_flags(opts, job->scene, &job->start) &&
           settings_to_view(opts, job->scene, job->start, &job->around, &job->view) &&
           setup_pose(job, job->start.seconds) &&
           settings_follow_camera(opts, job->scene, &job->view);
}

static bool open_with(bool (*load)(const options *, setup *), const options *opts, setup *job) {
    /* The scene comes last, so that a missing environment does not wait for a long load. */
    *job = (setup){0};
    if (!surroundings_load(opts, &job->around) || !load(opts, job) || !setup_stage(opts, job))
        return false;
    say_why_cpu(job->renderer);
    return true;
}

bool setup_open(const options *opts, setup *job) {
    return open_with(load_beside_renderer, opts, job);
}

bool setup_open_in_turn(const options *opts, setup *job) {
    return open_with(load_after_renderer, opts, job);
}

void setup_close(setup *job) {
    rs_renderer_destroy(job->renderer);
    rs_scene_destroy(job->scene);
    surroundings_free(&job->around);
    *job = (setup){0};
}

bool setup_pose(setup *job, double seconds) {
    rs_error err;
    return job->start.animation == RS_REST_POSE ||
           rs_scene_animate(job->scene, job->start.animation, seconds, &err) ||
           fail("%s", err.message);
}

bool setup_draw(setup *job) {
    rs_error err;
    return rs_render(job->renderer, job->scene, &job->view, &err) || fail("%s", err.message);
}
