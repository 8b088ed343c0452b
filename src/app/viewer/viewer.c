/* The main loop, which sleeps until an event comes or something is due. */
#include "app/viewer/viewer.h"

#include <malloc.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/scene/settings.h"
#include "app/scene/setup.h"
#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/files.h"
#include "app/viewer/frames.h"
#include "app/viewer/input.h"
#include "app/viewer/playback.h"

enum { NOTICE_MS = 3000, EARLY_FRAME = 100, LARGE_BLOCK = 1 << 20 };

rs_view viewer_view(const viewer *self) {
    rs_view view = self->settings;
    view.camera = self->controls.camera;
    view.width = self->shape.width;
    view.height = self->shape.height;
    return view;
}

double viewer_aspect(const viewer *self) {
    return (double)self->shape.width / self->shape.height;
}

void viewer_camera_moved(viewer *self) {
    self->needs_frame = true;
    self->moved_at = clock_ms();
}

void viewer_save_screenshot(viewer *self) {
    self->needs_screenshot = !playback_pose(self);
    if (self->needs_screenshot) return;
    painter_send(self->painter, &(errand){.kind = ERRAND_SCREENSHOT, .view = viewer_view(self)});
}

void viewer_notice(viewer *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->overlay.notice, sizeof self->overlay.notice, format, arguments);
    va_end(arguments);
    self->notice_ends = clock_ms() + NOTICE_MS;
    self->needs_present = true;
}

void viewer_error(viewer *self, const char *message) {
    say("%s", message);
    (void)snprintf(self->overlay.error, sizeof self->overlay.error, "%s", message);
    self->needs_present = true;
}

static void follow_window(viewer *self) {
    const window_shape shape = window_measure(self->window);
    if (shape.width != self->shape.width || shape.height != self->shape.height)
        viewer_camera_moved(self);
    self->shape = shape;
}

static void serve(viewer *self) {
    while (!self->done && !self->failed) {
        follow_window(self);
        if (self->overlay.notice[0] && clock_ms() > self->notice_ends)
            viewer_notice(self, "%s", "");
        const double files_due = files_update(self), frames_due = frames_update(self);
        if (!self->done && !self->failed) input_wait(self, fmin(files_due, frames_due));
    }
}

static bool start(viewer *self, const options *opts) {
    const bool sized = opts->given[FLAG_SIZE], counted = opts->given[FLAG_FRAMES];
    *self = (viewer){.opts = *opts,
                     .loader.options = options_for_loading(opts),
                     .loader.device = {.backend = (rs_backend)opts->backend,
                                       .device = opts->device,
                                       .threads = opts->threads},
                     .plain_background = opts->background,
                     .overlay.show_figures = true,
                     .meter.early_frame =
                         counted && opts->frames < 2 * EARLY_FRAME ? opts->frames / 2 : EARLY_FRAME,
                     .turning = opts->given[FLAG_ORBIT],
                     .needs_present = true};
    if (!load_environment(opts, &self->environment)) return false;
    self->window =
        window_open(sized ? opts->size[0] : WINDOW_WIDTH, sized ? opts->size[1] : WINDOW_HEIGHT);
    if (!self->window) return false;
    self->shape = window_measure(self->window);
    self->painter = painter_start();
    return self->painter && loader_start(&self->loader, opts->files, opts->file_count,
                                         (up_axis)opts->model_up, opts->variant, false);
}

static void stop(viewer *self) {
    if (self->window) window_hide(self->window); /* the threads may need a moment */
    loader_stop(&self->loader);
    painter_stop(self->painter);
    rs_environment_destroy(self->environment);
    window_close(self->window);
    path_list_free(&self->dropped);
    meter_free(&self->meter);
    free(self->picture.pixels);
}

bool viewer_run(const options *opts) {
    /* Left to raise this threshold by itself, glibc keeps much of every model that is freed. */
    (void)mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    viewer self;
    bool ok = start(&self, opts);
    if (ok) serve(&self);
    ok = ok && !self.failed;
    if (ok && opts->json_path) {
        const rs_view view = viewer_view(&self);
        ok = meter_save(&self.meter, self.overlay.device, &view, opts->json_path);
    }
    stop(&self);
    return ok;
}
