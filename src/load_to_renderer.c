/* Loading and uploading at once: the one place where the readers and the renderer meet. */
#include "io/load.h"
#include "render/scene/upload_thread.h"

typedef struct job {
    rs_load_options caller;
    rs_upload_thread uploader;
} job;

static void pass_warning(void *user, const char *message) {
    const rs_load_options *caller = &((job *)user)->caller;
    if (caller->on_warning) caller->on_warning(caller->user, message);
}

/* Cancels the load if the upload has failed. */
static bool pass_progress(void *user, double fraction) {
    const job *self = user;
    return !self->uploader.failed &&
           (!self->caller.on_progress || self->caller.on_progress(self->caller.user, fraction));
}

static rs_scene *load(job *self, const char *const *paths, size_t count,
                      const rs_load_options *options, rs_error *err) {
    rs_scene *scene = rs_scene_create(err);
    if (!scene) return NULL;
    if (options) self->caller = *options;
    rs_load_options own = self->caller;
    own.on_warning = pass_warning;
    own.on_progress = pass_progress;
    own.user = self;
    rs_upload_thread_start(&self->uploader, scene);
    const bool loaded = rs_scene_fill(scene, paths, count, &own, err);
    if (rs_upload_thread_finish(&self->uploader, loaded, err) && loaded) return scene;
    rs_scene_destroy(scene);
    return NULL;
}

rs_scene *rs_renderer_load(rs_renderer *renderer, const char *const *paths, size_t count,
                           const rs_load_options *options, rs_error *err) {
    if (!rs_given(renderer, err)) return NULL;
    return load(&(job){.uploader.renderer = renderer}, paths, count, options, err);
}

rs_scene *rs_renderer_create_and_load(const rs_renderer_desc *desc, rs_renderer **renderer,
                                      const char *const *paths, size_t count,
                                      const rs_load_options *options, rs_error *err) {
    if (!rs_given(renderer, err)) return NULL;
    job self = {.uploader.desc = desc};
    rs_scene *scene = load(&self, paths, count, options, err);
    if (!scene) rs_renderer_destroy(self.uploader.renderer);
    *renderer = scene ? self.uploader.renderer : NULL;
    return scene;
}
