#include "app/setup.h"

#include "app/settings.h"
#include "app/text.h"

static void say_warning(void *user, const char *message) {
    (void)user;
    say("warning: %s", message);
}

rs_scene *load_scene(const options *opts) {
    rs_error err;
    rs_scene *scene = rs_scene_load_many(opts->files, opts->file_count,
                                         &(rs_load_options){.on_warning = say_warning}, &err);
    if (!scene) say("%s", err.message);
    return scene;
}

static rs_renderer *create_renderer(const options *opts) {
    const rs_renderer_desc desc = {
        .backend = (rs_backend)opts->backend, .device = opts->device, .threads = opts->threads};
    rs_error err;
    rs_renderer *renderer = rs_renderer_create(&desc, &err);
    if (!renderer) say("%s", err.message);
    return renderer;
}

bool setup_open(const options *opts, setup *job) {
    /* The renderer comes first, so that a missing GPU does not wait for a long load. */
    *job = (setup){.renderer = create_renderer(opts)};
    if (!job->renderer) return false;
    job->scene = load_scene(opts);
    if (!job->scene || !settings_to_view(opts, job->scene, &job->view)) return false;

    const char *why_cpu = rs_renderer_describe(job->renderer).why_cpu;
    if (why_cpu) say("rendering on the CPU: %s", why_cpu);
    return true;
}

void setup_close(setup *job) {
    rs_renderer_destroy(job->renderer);
    rs_scene_destroy(job->scene);
    *job = (setup){0};
}

bool setup_draw(setup *job) {
    rs_error err;
    return rs_render(job->renderer, job->scene, &job->view, &err) || fail("%s", err.message);
}
