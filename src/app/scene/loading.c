#include "app/scene/loading.h"

#include "app/util/progress_bar.h"
#include "app/util/text.h"

typedef struct callbacks {
    progress_bar bar;
    const rs_load_options *caller;
} callbacks;

static void say_warning(void *user, const char *message) {
    callbacks *self = user;
    progress_bar_erase(&self->bar);
    say("warning: %s", message);
    if (self->caller->on_warning) self->caller->on_warning(self->caller->user, message);
}

static bool show_progress(void *user, double fraction) {
    callbacks *self = user;
    const rs_load_options *caller = self->caller;
    if (caller->on_progress && !caller->on_progress(caller->user, fraction)) return false;
    progress_bar_update(&self->bar, fraction);
    return true;
}

rs_scene *load_files(const char *const *files, size_t count, const rs_load_options *loading,
                     const new_renderer *beside, rs_error *err) {
    callbacks watching = {progress_bar_begin("loading"), loading};
    rs_load_options options = *loading;
    options.on_warning = say_warning;
    options.on_progress = show_progress;
    options.user = &watching;
    rs_scene *scene = beside ? rs_renderer_create_and_load(&beside->desc, beside->made, files,
                                                           count, &options, err)
                             : rs_scene_load_many(files, count, &options, err);
    progress_bar_erase(&watching.bar);
    return scene;
}
