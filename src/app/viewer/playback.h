/* Playing, pausing and scrubbing animations. Each needs a model, but for the last. */
#ifndef RASTRUM_VIEWER_PLAYBACK_H
#define RASTRUM_VIEWER_PLAYBACK_H

#include "app/viewer/viewer.h"

/* From the rest pose, these three take the first animation. */
void playback_toggle(viewer *self);
void playback_step(viewer *self, int steps); /* and pauses */
void playback_seek(viewer *self, double fraction);

/* Goes round the animations and the rest pose. */
void playback_choose_next(viewer *self, bool backwards);

void playback_advance(viewer *self, double seconds);

/* Brings the scene to the viewer's moment. False if that has to wait for the painter. */
bool playback_pose(viewer *self);

void playback_describe(const viewer *self, time_bar *bar);

#endif
