#include "app/viewer/playback.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { STEPS_PER_SECOND = 30 };

static double duration_of(const viewer *self) {
    return moment_duration(self->moment, self->model->scene);
}

static uint32_t count_animations(viewer *self) {
    const uint32_t count = rs_scene_describe(self->model->scene).animations;
    if (count == 0) viewer_notice(self, "the scene has no animations");
    return count;
}

static bool leave_rest(viewer *self) {
    if (self->moment.animation == RS_REST_POSE && count_animations(self) > 0)
        self->moment = (moment){0, 0};
    return self->moment.animation != RS_REST_POSE;
}

void playback_toggle(viewer *self) {
    if (leave_rest(self)) self->playing = !self->playing;
}

void playback_step(viewer *self, int steps) {
    if (!leave_rest(self)) return;
    const double end = duration_of(self);
    const double step = round(fmin(self->moment.seconds, end) * STEPS_PER_SECOND) + steps;
    self->moment.seconds = fmin(end, fmax(0, step / STEPS_PER_SECOND));
    self->playing = false;
}

void playback_seek(viewer *self, double fraction) {
    if (leave_rest(self)) self->moment.seconds = fraction * duration_of(self);
}

void playback_choose_next(viewer *self, bool backwards) {
    const uint32_t count = count_animations(self), shown = self->moment.animation;
    if (count == 0) return;
    const uint32_t place = shown == RS_REST_POSE ? count : shown;
    const uint32_t next = (place + (backwards ? count : 1)) % (count + 1);
    self->moment = (moment){next == count ? RS_REST_POSE : next, 0};
    self->playing = self->playing && next != count;
    time_bar bar;
    playback_describe(self, &bar);
    if (!self->overlay.show_figures) viewer_notice(self, "%s", bar.name);
}

void playback_advance(viewer *self, double seconds) {
    if (self->playing && !self->scrubbing)
        self->moment = moment_advance(self->moment, self->model->scene, seconds);
}

/* The file's camera that was last taken, in the scene's current pose. */
static bool taken_camera(const viewer *self, rs_camera *camera) {
    return self->next_camera > 0 &&
           rs_scene_camera(self->model->scene, self->next_camera - 1, camera, NULL, NULL);
}

/* Whether the user has left the view where that camera is. */
static bool follows_camera(const viewer *self) {
    const rs_camera *view = &self->controls.camera;
    rs_camera own;
    if (!taken_camera(self, &own)) return false;
    for (int i = 0; i < 3; i++)
        if (view->eye[i] != own.eye[i] || view->target[i] != own.target[i]) return false;
    return true;
}

static void follow_camera(viewer *self) {
    rs_camera own, *view = &self->controls.camera;
    if (!taken_camera(self, &own)) return;
    memcpy(view->eye, own.eye, sizeof own.eye);
    memcpy(view->target, own.target, sizeof own.target);
    if (!self->opts.given[FLAG_UP]) memcpy(view->up, own.up, sizeof own.up);
}

bool playback_pose(viewer *self) {
    model *shown = self->model;
    const moment wanted = self->moment;
    if (shown->posed.animation == wanted.animation && shown->posed.seconds == wanted.seconds)
        return true;
    if (!painter_is_idle(self->painter)) return false;
    const bool follows = follows_camera(self);
    rs_error err;
    if (rs_scene_animate(shown->scene, wanted.animation, wanted.seconds, &err)) {
        shown->posed = wanted;
        if (follows) follow_camera(self);
        viewer_camera_moved(self);
    } else {
        self->moment = shown->posed;
        self->playing = false;
        viewer_error(self, err.message);
    }
    return true;
}

void playback_describe(const viewer *self, time_bar *bar) {
    const moment at = self->moment;
    rs_animation_info info;
    if (!self->model || !rs_scene_animation(self->model->scene, at.animation, &info, NULL)) {
        (void)snprintf(bar->name, sizeof bar->name, "rest pose");
        (void)snprintf(bar->clock, sizeof bar->clock, "Space: play");
        bar->fraction = 0;
        return;
    }
    (void)snprintf(bar->name, sizeof bar->name, "animation %u%s%s", at.animation,
                   *info.name ? ": " : "", info.name);
    (void)snprintf(bar->clock, sizeof bar->clock, "%s%.2f of %.2f s",
                   self->playing ? "" : "paused, ", at.seconds, info.seconds);
    bar->fraction = info.seconds > 0 ? fmin(1, at.seconds / info.seconds) : 0;
}
