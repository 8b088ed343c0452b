#include "app/viewer/frames.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/flags.h"
#include "app/viewer/render/pacing.h"

enum {
    REFINE_AFTER_MS = 150,
    REST_AFTER_MS = 500,
    DETAILS_INTERVAL_MS = 250, /* timing kernels and counting triangles slow a frame down */
    SOON_MS = 2,
    PIXELS_PER_FONT_SCALE = 1000
};

static void finish_offscreen(frames *self, session *shown, const offscreen_request *task) {
    say("%s", task->outcome.message);
    overlay_notice(self->overlay, "%s", task->outcome.message);
    if (!task->ok || task->depth == 0) return;
    const double width = task->view.width, height = task->view.height;
    const rs_lens *lens = shown->controls.camera.lens; /* the task's may be of an earlier load */
    shown->controls.camera = task->view.camera;
    shown->controls.camera.lens = lens;
    if (task->view.outputs & RS_OUTPUT_POSITION)
        controls_center_on(&shown->controls, task->position);
    else
        controls_center(&shown->controls, (task->x + 0.5 - width / 2) / height,
                        (height / 2 - task->y - 0.5) / height, task->depth);
    session_camera_moved(shown);
}

/* A failed frame ends the viewer if it has no picture to show, or is counting frames. */
static void collect_results(frames *self, session *shown) {
    offscreen_request task;
    while (render_thread_take_offscreen(self->render_thread, &task))
        finish_offscreen(self, shown, &task);
    rs_error err;
    if (!render_thread_take_error(self->render_thread, &err)) return;
    if (strcmp(err.message, self->overlay->error) != 0) overlay_error(self->overlay, err.message);
    if (!self->picture.pixels || shown->opts.given[FLAG_FRAMES]) self->failed = true;
}

/* The scene can change only while the render thread is not reading it. False if that has to wait.
 */
static bool update_scene(frames *self, session *shown) {
    if (!session_scene_is_stale(shown)) return true;
    if (!render_thread_is_idle(self->render_thread)) return false;
    rs_error err;
    if (!session_update_scene(shown, &err)) overlay_error(self->overlay, err.message);
    return true;
}

void frames_save_screenshot(frames *self, session *shown) {
    self->needs_screenshot = !update_scene(self, shown);
    if (self->needs_screenshot) return;
    render_thread_request_offscreen(
        self->render_thread,
        &(offscreen_request){.kind = OFFSCREEN_SCREENSHOT, .view = session_view(shown)});
}

static void ask_for_frame(frames *self, session *shown, double now) {
    rs_view view = session_view(shown);
    const bool moving = now < shown->moved_at + REFINE_AFTER_MS;
    if (self->overlay->show_figures &&
        (now >= self->details_due || (shown->needs_frame && !moving))) {
        view.time_kernels = view.count_work = true;
        self->details_due = now + DETAILS_INTERVAL_MS;
    }
    const uint32_t downscale = moving ? self->downscale : 0;
    render_thread_draw(self->render_thread, &view, downscale);
    shown->needs_frame = false;
    self->provisional = downscale > 0 || (self->overlay->show_figures && !view.time_kernels);
}

static double pace_frames(frames *self, session *shown, double now) {
    if (!shown->model || !shown->shape.visible) return INFINITY;
    if (!update_scene(self, shown)) return now + SOON_MS;
    if (self->needs_screenshot) frames_save_screenshot(self, shown);
    const bool endless = shown->opts.given[FLAG_FRAMES] || session_is_animated(shown);
    if (!endless && !shown->needs_frame) {
        if (!self->provisional) return INFINITY;
        if (now < shown->moved_at + REFINE_AFTER_MS) return shown->moved_at + REFINE_AFTER_MS;
        shown->needs_frame = true;
    }
    if (pacing_is_due(&self->frame_due, now, shown->shape.refresh_ms))
        ask_for_frame(self, shown, now);
    return self->frame_due;
}

static bool draw_overlay(frames *self, display_shape shape) {
    /* X11 tells nothing of density, so a very tall window counts as a dense one. */
    const long wanted = MAX(lround(shape.pixel_ratio), (long)shape.height / PIXELS_PER_FONT_SCALE);
    self->overlay->scale = (int)MIN(MAX(wanted, 1), FONT_MAX_SCALE);
    if (self->overlay->scale != self->font.scale) font_build(&self->font, self->overlay->scale);
    free(self->layer.pixels);
    self->layer = (layer){calloc((size_t)shape.width * shape.height, sizeof(uint32_t)), shape.width,
                          shape.height, self->layer.version + 1};
    if (!self->layer.pixels) return fail("out of memory");
    const int width = (int)shape.width, height = (int)shape.height;
    overlay_draw(self->overlay, &(canvas){self->layer.pixels, width, height, width, &self->font});
    return true;
}

static void present(frames *self, session *shown) {
    const rs_view *view = &shown->settings;
    (void)snprintf(
        self->overlay->mode, sizeof self->overlay->mode, "%ux%u %ux %s%s%s", shown->shape.width,
        shown->shape.height, view->samples, shading_name(view->shading),
        shown->controls.camera.ortho_height > 0 ? " ortho" : "", shown->flying ? " fly" : "");
    self->overlay->needs_present = false;
    playback_describe(&shown->playback, shown->model ? shown->model->scene : NULL,
                      &self->overlay->time_bar);
    const display_frame frame = {&self->picture,
                                 self->overlay->frame_count,
                                 {0, 0, shown->shape.width, shown->shape.height},
                                 &self->layer};
    if (!draw_overlay(self, shown->shape) || !self->display->present(self->display, &frame))
        self->failed = true;
}

static void announce_model(const session *shown, const frame_stats *stats) {
    say("showing %s: %" PRIu64 " triangles, %.1f MB of device memory", shown->model->paths.items[0],
        rs_scene_describe(shown->model->scene).triangles, (double)stats->device_bytes / 1e6);
}

static void present_frame(frames *self, session *shown, const frame_stats *stats) {
    overlay *figures = self->overlay;
    const bool first = stats->model_number != figures->last.model_number;
    const double start = clock_ms();
    /* The overlay is drawn before this frame is presented, so it shows the last present time. */
    overlay_add_frame(figures, stats, stats->render_ms + stats->copy_ms + self->present_ms, start);
    figures->at_rest = figures->at_rest && start > self->shown_at + REST_AFTER_MS;
    present(self, shown);
    self->shown_at = clock_ms();
    self->present_ms = self->shown_at - start;

    if (first && stats->model_number == self->model_number && !shown->model->borrowed)
        announce_model(shown, stats);
    if (self->uses_drafts) self->downscale = pacing_downscale(stats->downscale, stats->render_ms);
    if (shown->opts.json_path &&
        !frame_log_add(&self->frame_log, stats, self->present_ms, self->shown_at))
        self->failed = true;
    if (shown->opts.given[FLAG_FRAMES] && figures->frame_count >= shown->opts.frames)
        self->done = true;
}

double frames_update(frames *self, session *shown) {
    collect_results(self, shown);
    const double now = clock_ms(), due = pace_frames(self, shown, now);
    if (!self->overlay->at_rest && now > self->shown_at + REST_AFTER_MS &&
        render_thread_is_idle(self->render_thread))
        self->overlay->at_rest = self->overlay->needs_present = true;

    frame_stats stats;
    if (render_thread_take_picture(self->render_thread, &self->picture, &stats))
        present_frame(self, shown, &stats);
    else if (self->overlay->needs_present && shown->shape.visible)
        present(self, shown);
    return due;
}

void frames_free(frames *self) {
    render_thread_stop(self->render_thread);
    frame_log_free(&self->frame_log);
    free(self->picture.pixels);
    free(self->layer.pixels);
}
