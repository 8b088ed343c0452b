#include "app/viewer/frames.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "app/scene/setup.h"
#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/flags.h"
#include "app/viewer/input.h"
#include "app/viewer/playback.h"
#include "app/viewer/render/pacing.h"

enum {
    REFINE_AFTER_MS = 150,
    REST_AFTER_MS = 500,
    DETAILS_INTERVAL_MS = 250, /* timing kernels and counting triangles slow a frame down */
    SOON_MS = 2
};

static void finish_errand(viewer *self, const errand *task) {
    say("%s", task->outcome.message);
    viewer_notice(self, "%s", task->outcome.message);
    if (!task->ok || task->depth == 0) return;
    const double width = task->view.width, height = task->view.height;
    self->controls.camera = task->view.camera;
    controls_center(&self->controls, (task->x + 0.5 - width / 2) / height,
                    (height / 2 - task->y - 0.5) / height, task->depth);
    viewer_camera_moved(self);
}

/* With nothing to show, or with frames to count, there is no going on after a failed frame. */
static void hear_painter(viewer *self) {
    errand task;
    while (painter_take_errand(self->painter, &task)) finish_errand(self, &task);
    rs_error err;
    if (!painter_take_error(self->painter, &err)) return;
    if (strcmp(err.message, self->overlay.error) != 0) viewer_error(self, err.message);
    if (!self->picture.pixels || self->opts.given[FLAG_FRAMES]) self->failed = true;
}

/* The scene can change only while the painter is not reading it. False if that has to wait. */
static bool stand_upright(viewer *self) {
    model *shown = self->model;
    const up_axis wanted = (up_axis)self->opts.model_up;
    if (shown->up == wanted) return true;
    if (!painter_is_idle(self->painter)) return false;
    rs_error err;
    if (change_up_axis(shown->scene, shown->up, wanted, &err)) {
        shown->up = wanted;
        controls_refit(&self->controls, shown->scene, viewer_aspect(self));
        viewer_camera_moved(self);
    } else {
        self->opts.model_up = shown->up;
        viewer_error(self, err.message);
    }
    return true;
}

static void ask_for_frame(viewer *self, double now) {
    rs_view view = viewer_view(self);
    const bool moving = now < self->moved_at + REFINE_AFTER_MS;
    if (self->overlay.show_figures &&
        (now >= self->details_due || (self->needs_frame && !moving))) {
        view.time_kernels = view.count_work = true;
        self->details_due = now + DETAILS_INTERVAL_MS;
    }
    const uint32_t coarseness = moving ? self->coarseness : 0;
    painter_draw(self->painter, &view, coarseness);
    self->needs_frame = false;
    self->provisional = coarseness > 0 || (self->overlay.show_figures && !view.time_kernels);
}

static double pace_frames(viewer *self, double now) {
    if (!self->model || !self->shape.visible) return INFINITY;
    if (!stand_upright(self) || !playback_pose(self)) return now + SOON_MS;
    if (self->needs_screenshot) viewer_save_screenshot(self);
    const bool endless = self->opts.given[FLAG_FRAMES] || input_keeps_moving(self);
    if (!endless && !self->needs_frame) {
        if (!self->provisional) return INFINITY;
        if (now < self->moved_at + REFINE_AFTER_MS) return self->moved_at + REFINE_AFTER_MS;
        self->needs_frame = true;
    }
    if (pacing_take_turn(&self->frame_due, now, self->shape.refresh_ms)) ask_for_frame(self, now);
    return self->frame_due;
}

static void present(viewer *self) {
    const rs_view *view = &self->settings;
    (void)snprintf(
        self->overlay.mode, sizeof self->overlay.mode, "%ux%u %ux %s%s%s", self->shape.width,
        self->shape.height, view->samples, shading_name(view->shading),
        self->controls.camera.ortho_height > 0 ? " ortho" : "", self->flying ? " fly" : "");
    self->needs_present = false;
    playback_describe(self, &self->overlay.time_bar);
    canvas surface;
    if (!window_begin(self->window, &self->picture, &surface)) {
        self->failed = true;
        return;
    }
    self->overlay.scale = surface.font->scale;
    overlay_draw(&self->overlay, &surface);
    window_present(self->window);
}

static void announce_model(const viewer *self, const frame_facts *facts) {
    say("showing %s: %" PRIu64 " triangles, %.1f MB of device memory", self->model->paths.items[0],
        rs_scene_describe(self->model->scene).triangles, (double)facts->device_bytes / 1e6);
}

static void present_frame(viewer *self, const frame_facts *facts) {
    overlay *figures = &self->overlay;
    const bool first = facts->model_number != figures->last.model_number;
    const double start = clock_ms();
    /* A frame's own present is not over when its figures are drawn, so the last one stands in. */
    overlay_add_frame(figures, facts, facts->render_ms + facts->copy_ms + self->present_ms, start);
    figures->at_rest = figures->at_rest && start > self->shown_at + REST_AFTER_MS;
    present(self);
    self->shown_at = clock_ms();
    self->present_ms = self->shown_at - start;

    if (first && facts->model_number == self->model_number) announce_model(self, facts);
    if (self->loader.device.backend == RS_BACKEND_CPU)
        self->coarseness = pacing_coarseness(facts->coarseness, facts->render_ms);
    if (self->opts.json_path && !meter_add(&self->meter, facts, self->present_ms, self->shown_at))
        self->failed = true;
    if (self->opts.given[FLAG_FRAMES] && figures->frame_count >= self->opts.frames)
        self->done = true;
}

double frames_update(viewer *self) {
    hear_painter(self);
    const double now = clock_ms(), due = pace_frames(self, now);
    if (!self->overlay.at_rest && now > self->shown_at + REST_AFTER_MS &&
        painter_is_idle(self->painter))
        self->overlay.at_rest = self->needs_present = true;

    frame_facts facts;
    if (painter_take_picture(self->painter, &self->picture, &facts))
        present_frame(self, &facts);
    else if (self->needs_present && self->shape.visible)
        present(self);
    return due;
}
