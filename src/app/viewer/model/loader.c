#include "app/viewer/model/loader.h"

#include <stdlib.h>
#include <string.h>

#include "app/scene/setup.h"
#include "app/util/text.h"
#include "app/viewer/display/display.h"
#include "app/viewer/model/watch.h"

enum { KEPT_WARNINGS = 100 };

static void note_warning(void *user, const char *message) {
    model *item = ((loader *)user)->loading;
    if (item->warning_count++ < KEPT_WARNINGS) (void)path_list_add(&item->warnings, message);
}

static bool note_progress(void *user, double fraction) {
    loader *self = user;
    self->percent = (int)(99 * fraction);
    return !self->cancelled;
}

static bool load(loader *self, model *item) {
    rs_load_options loading = self->options;
    loading.on_progress = note_progress;
    loading.on_warning = note_warning;
    loading.user = self;
    loading.variant = item->choices.variant;
    loading.scene = item->choices.scene;
    item->load_began = watch_clock();
    item->scene =
        load_upright((const char *const *)item->paths.items, item->paths.count, item->up, &loading,
                     &(new_renderer){self->device, &item->renderer}, &self->err);
    if (!item->scene || self->cancelled) return false;
    self->percent = 100;
    return rs_renderer_upload(item->renderer, item->scene, &self->err);
}

static void *run_load(void *argument) {
    loader *self = argument;
    model *loaded = load(self, self->loading) ? self->loading : NULL;
    self->finished = true;
    display_wake();
    return loaded;
}

static bool start_next(loader *self) {
    if (self->loading || !self->next) return true;
    self->loading = self->next;
    self->next = NULL;
    self->percent = 0;
    self->cancelled = false;
    self->finished = false;
    const int cause = pthread_create(&self->thread, NULL, run_load, self);
    if (cause == 0) return true;
    model_destroy(self->loading);
    self->loading = NULL;
    return fail("cannot start a thread: %s", strerror(cause));
}

bool loader_start(loader *self, const char *const *paths, size_t count, up_axis up,
                  model_choices choices, bool reloaded) {
    model *item = calloc(1, sizeof *item);
    if (!item) return fail("out of memory");
    *item = (model){.up = up, .choices = choices, .posed = {RS_REST_POSE, 0}, .reloaded = reloaded};
    if (choices.variant) item->choices.variant = item->variant = strdup(choices.variant);
    if ((choices.variant && !item->variant && !fail("out of memory")) ||
        !path_list_copy(&item->paths, paths, count)) {
        model_destroy(item);
        return false;
    }
    loader_cancel(self);
    self->next = item;
    return start_next(self);
}

void loader_cancel(loader *self) {
    self->cancelled = true;
    model_destroy(self->next);
    self->next = NULL;
}

static model *join(loader *self) {
    void *loaded = NULL;
    pthread_join(self->thread, &loaded);
    if (self->cancelled) loaded = NULL;
    if (!loaded) model_destroy(self->loading);
    self->loading = NULL;
    return loaded;
}

bool loader_collect(loader *self, model **loaded, rs_error *err) {
    if (!self->loading || !self->finished) return false;
    *loaded = join(self);
    *err = self->err;
    if (!self->cancelled) return true;
    (void)start_next(self);
    return false;
}

void loader_stop(loader *self) {
    loader_cancel(self);
    if (self->loading) (void)join(self);
}
