/* Playing, pausing and scrubbing: which moment of a scene's animations to show. */
#ifndef RASTRUM_VIEWER_PLAYBACK_H
#define RASTRUM_VIEWER_PLAYBACK_H

#include "app/scene/moment.h"

typedef struct playback {
    moment moment;
    bool playing, scrubbing;
} playback;

/* From the rest pose, these three take the first animation. Without one they do nothing. */
void playback_toggle(playback *self, const rs_scene *scene);
void playback_step(playback *self, const rs_scene *scene, int steps); /* and pauses */
void playback_seek(playback *self, const rs_scene *scene, double fraction);

/* Cycles through the animations and the rest pose. */
void playback_choose_next(playback *self, const rs_scene *scene, bool backwards);

static inline bool playback_is_running(const playback *self) {
    return self->playing && !self->scrubbing;
}

void playback_advance(playback *self, const rs_scene *scene, double seconds);

/* Of an animation, or the rest pose. It may use `room`. */
const char *playback_name(const rs_scene *scene, uint32_t animation, char *room, size_t size);

#endif
