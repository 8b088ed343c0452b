#include "app/viewer/playback.h"

#include <math.h>
#include <stdio.h>

enum { STEPS_PER_SECOND = 30 };

static bool leave_rest(playback *self, const rs_scene *scene) {
    if (self->moment.animation == RS_REST_POSE && rs_scene_describe(scene).animations > 0)
        self->moment = (moment){0, 0};
    return self->moment.animation != RS_REST_POSE;
}

void playback_toggle(playback *self, const rs_scene *scene) {
    if (leave_rest(self, scene)) self->playing = !self->playing;
}

void playback_step(playback *self, const rs_scene *scene, int steps) {
    if (!leave_rest(self, scene)) return;
    const double end = moment_duration(self->moment, scene);
    const double step = round(fmin(self->moment.seconds, end) * STEPS_PER_SECOND) + steps;
    self->moment.seconds = fmin(end, fmax(0, step / STEPS_PER_SECOND));
    self->playing = false;
}

void playback_seek(playback *self, const rs_scene *scene, double fraction) {
    if (leave_rest(self, scene))
        self->moment.seconds = fraction * moment_duration(self->moment, scene);
}

void playback_choose_next(playback *self, const rs_scene *scene, bool backwards) {
    const uint32_t count = rs_scene_describe(scene).animations, shown = self->moment.animation;
    const uint32_t place = shown == RS_REST_POSE ? count : shown;
    const uint32_t next = (place + (backwards ? count : 1)) % (count + 1);
    self->moment = (moment){next == count ? RS_REST_POSE : next, 0};
    self->playing = self->playing && next != count;
}

void playback_advance(playback *self, const rs_scene *scene, double seconds) {
    if (playback_is_running(self)) self->moment = moment_advance(self->moment, scene, seconds);
}

const char *playback_name(const rs_scene *scene, uint32_t animation, char *room, size_t size) {
    rs_animation_info info;
    if (!rs_scene_animation(scene, animation, &info, NULL)) return "rest pose";
    (void)snprintf(room, size, "animation %u", animation);
    return *info.name ? info.name : room;
}
