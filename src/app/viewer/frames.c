#include "app/viewer/frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/scene/primitives.h"
#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/actions.h"
#include "app/viewer/render/pacing.h"

enum {
    REFINE_AFTER_MS = 150,
    REST_AFTER_MS = 500,
    DETAILS_INTERVAL_MS = 250, /* timing kernels and counting triangles slow a frame down */
    SOON_MS = 2
};

static void finish_offscreen(frames *self, session *shown, const offscreen_request *task) {
    if (task->kind == OFFSCREEN_SCREENSHOT) {
        say("%s", task->outcome.message);
        overlay_notice(self->overlay, "%s", task->outcome.message);
    } else if (task->model_number == self->model_number) {
        action_take_pick(shown, self->overlay, task);
    }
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
    if (!playback_is_running(&shown->playback)) self->overlay->needs_layout = true;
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
    self->drawn_for = overlay_shown_panel(self->overlay);
    const bool shows_figures = self->drawn_for == PANEL_FIGURES;
    if (shows_figures && (now >= self->details_due || (shown->needs_frame && !moving))) {
        view.time_kernels = view.count_work = true;
        self->details_due = now + DETAILS_INTERVAL_MS;
    }
    const uint32_t downscale = moving ? self->downscale : 0;
    shown->guides.has_selection = self->drawn_for == PANEL_SCENE && session_selection_box(shown);
    shown->guides.scale = shown->scale;
    render_thread_draw(self->render_thread, &view, &shown->guides, downscale);
    shown->needs_frame = false;
    self->provisional = downscale > 0 || (shows_figures && !view.time_kernels);
}

static double pace_frames(frames *self, session *shown, double now) {
    if (!shown->model || !shown->shape.visible) return INFINITY;
    if (!update_scene(self, shown)) return now + SOON_MS;
    if (self->needs_screenshot) frames_save_screenshot(self, shown);
    const panel open = overlay_shown_panel(self->overlay);
    const bool boxed =
        open == PANEL_SCENE && shown->selected.count && !playback_is_running(&shown->playback);
    if (boxed != shown->guides.has_selection || (open == PANEL_FIGURES && self->drawn_for != open))
        shown->needs_frame = true;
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

static void present(frames *self, const session *shown) {
    self->overlay->needs_present = false;
    const display_frame frame = {&self->picture, self->overlay->figures.frame_count, shown->area,
                                 self->layer};
    if (!self->display->present(self->display, &frame)) self->failed = true;
}

static void announce_model(const session *shown, const frame_stats *stats) {
    char counts[PRIMITIVES_TEXT_SIZE];
    say("showing %s: %s, %.1f MB of device memory", shown->model->paths.items[0],
        describe_primitives(&shown->info, counts), (double)stats->device_bytes / 1e6);
}

static void present_frame(frames *self, session *shown, const frame_stats *stats) {
    figures *counts = &self->overlay->figures;
    const bool first = stats->model_number != counts->last.model_number;
    const double start = clock_ms();
    /* The overlay is drawn before this frame is presented, so it shows the last present time. */
    figures_add_frame(counts, stats, stats->render_ms + stats->copy_ms + self->present_ms, start);
    counts->at_rest = counts->at_rest && start > self->shown_at + REST_AFTER_MS;
    present(self, shown);
    self->shown_at = clock_ms();
    self->present_ms = self->shown_at - start;

    if (first && stats->model_number == self->model_number && !shown->model->borrowed)
        announce_model(shown, stats);
    if (self->uses_drafts) self->downscale = pacing_downscale(stats->downscale, stats->render_ms);
    if (shown->opts.json_path &&
        !frame_log_add(&self->frame_log, stats, self->present_ms, self->shown_at))
        self->failed = true;
    if (shown->opts.given[FLAG_FRAMES] && counts->frame_count >= shown->opts.frames)
        self->done = true;
}

double frames_update(frames *self, session *shown) {
    collect_results(self, shown);
    const double now = clock_ms(), due = pace_frames(self, shown, now);
    if (!self->overlay->figures.at_rest && now > self->shown_at + REST_AFTER_MS &&
        render_thread_is_idle(self->render_thread))
        self->overlay->figures.at_rest = true;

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
}
