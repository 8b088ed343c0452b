#include "app/viewer/files.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "app/cli/destinations.h"
#include "app/scene/settings.h"
#include "app/scene/setup.h"
#include "app/util/clock.h"

enum { PROGRESS_INTERVAL_MS = 50 };

static void start_load(viewer *self, const path_list *paths, bool reloaded) {
    if (!loader_start(&self->loader, (const char *const *)paths->items, paths->count,
                      (up_axis)self->opts.model_up, reloaded ? self->model->variant : NULL,
                      reloaded))
        self->failed = true;
}

void files_open_dropped(viewer *self) {
    if (self->dropped.count) start_load(self, &self->dropped, false);
    path_list_free(&self->dropped);
}

void files_reload(viewer *self) {
    start_load(self, &self->model->paths, true);
}

void files_reset_planes(viewer *self) {
    const options *opts = &self->opts;
    const rs_camera own = rs_scene_view(self->model->scene).camera;
    rs_camera *camera = &self->controls.camera;
    camera->near_distance = opts->given[FLAG_NEAR] ? opts->camera.near_distance : own.near_distance;
    camera->far_distance = opts->given[FLAG_FAR] ? opts->camera.far_distance : own.far_distance;
}

/* The flags placed the first camera. Later files are framed afresh, in the window as it is then. */
static void forget_placement(viewer *self) {
    options *opts = &self->opts;
    const flag_id spent[] = {FLAG_EYE, FLAG_TARGET, FLAG_ORTHO, FLAG_TIME, FLAG_PLAY};
    for (size_t i = 0; i < sizeof spent / sizeof *spent; i++) opts->given[spent[i]] = false;
    opts->camera_name = opts->animation_name = NULL;
    opts->given[FLAG_SIZE] = true;
    opts->size[0] = self->shape.width;
    opts->size[1] = self->shape.height;
}

static double size_of(const rs_scene *scene) {
    const rs_scene_info info = rs_scene_describe(scene);
    const double *low = info.bounds_min, *high = info.bounds_max;
    const double diagonal = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
    return diagonal > 0 ? diagonal : 1;
}

static void greet(viewer *self, const model *first) {
    say_why_cpu(first->renderer);
    const rs_renderer_info info = rs_renderer_describe(first->renderer);
    memcpy(self->overlay.device, info.device.name, sizeof self->overlay.device);
    self->loader.device.backend = info.backend; /* a reload must not fall back in silence */

    const bool scene_has_size = rs_scene_view(first->scene).width > 0;
    if (scene_has_size && !self->opts.given[FLAG_SIZE]) {
        window_resize(self->window, self->settings.width, self->settings.height);
        self->shape = window_measure(self->window);
    }
}

static void take_camera(viewer *self, const rs_scene *scene) {
    controls *steering = &self->controls;
    *steering = (controls){.camera = self->settings.camera, .axis = {0, 1, 0}};
    /* The up of a model's own camera tilts with it, and --model-up says what the vertical is. */
    const options *opts = &self->opts;
    if (opts->given[FLAG_UP] || (!opts->camera_name && opts->model_up == UP_AXIS_Y))
        memcpy(steering->axis, steering->camera.up, sizeof steering->axis);
    uint32_t index;
    const bool named = opts->camera_name && settings_find_camera(scene, opts->camera_name, &index);
    self->next_camera = named ? index + 1 : 0;
}

static void take_moment(viewer *self, moment start) {
    self->moment = start;
    self->playing = self->opts.given[FLAG_PLAY] && start.animation != RS_REST_POSE;
    self->scrubbing = false;
}

static bool show(viewer *self, model *loaded) {
    if (self->model) forget_placement(self);
    const destination report = {.flag = "--json", .path = self->opts.json_path};
    rs_view settings;
    moment start;
    if (!destinations_spare_scene(&report, 1, loaded->scene) ||
        !moment_from_flags(&self->opts, loaded->scene, &start) ||
        !settings_to_window_view(&self->opts, loaded->scene, start, self->environment, &settings))
        return false;
    self->settings = settings;
    if (!self->model) greet(self, loaded);
    if (!loaded->reloaded) take_camera(self, loaded->scene);
    if (!loaded->reloaded || self->moment.animation >= rs_scene_describe(loaded->scene).animations)
        take_moment(self, start);
    self->controls.scene_size = size_of(loaded->scene);
    self->overlay.error[0] = '\0';
    self->needs_frame = true;
    window_set_title(self->window, basename(loaded->paths.items[0]));
    watch_start(&self->watch, loaded->scene, loaded->load_began);
    self->overlay.time_bar.shown = rs_scene_describe(loaded->scene).animations > 0;
    self->model = loaded;
    self->model_number = painter_set_model(self->painter, loaded);
    return true;
}

static void collect(viewer *self) {
    model *loaded;
    rs_error err;
    if (!loader_collect(&self->loader, &loaded, &err)) return;
    if (!loaded) {
        viewer_error(self, err.message);
    } else if (!show(self, loaded)) {
        model_destroy(loaded);
        viewer_notice(self, "the flags do not suit that scene");
    }
    if (!self->model) self->failed = true;
}

static void show_progress(viewer *self, double now) {
    const model *loading = self->loader.loading;
    overlay *text = &self->overlay;
    const bool was_shown = text->loading != NULL;
    text->loading = loading ? basename(loading->paths.items[0]) : NULL;
    if (was_shown != (loading != NULL)) self->needs_present = true;
    if (!loading || now < self->progress_due) return;
    self->progress_due = now + PROGRESS_INTERVAL_MS;
    const int percent = self->loader.percent;
    if (percent != text->percent) self->needs_present = true;
    text->percent = percent;
}

double files_update(viewer *self) {
    collect(self);
    const double now = clock_ms();
    if (now >= self->watch_due) {
        self->watch_due = now + WATCH_INTERVAL_MS;
        if (self->model && !self->loader.loading && watch_poll(&self->watch, self->model->scene))
            files_reload(self);
    }
    show_progress(self, now);
    return self->loader.loading ? fmin(self->progress_due, self->watch_due) : self->watch_due;
}
