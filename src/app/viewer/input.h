/* The mouse, the keyboard, and the window's other events. */
#ifndef RASTRUM_VIEWER_INPUT_H
#define RASTRUM_VIEWER_INPUT_H

#include "app/viewer/viewer.h"

/* Sleeps until there are events or the time is `until`, then acts on them. */
void input_wait(viewer *self, double until);

/* Whether the camera moves with no further event. */
bool input_keeps_moving(const viewer *self);

#endif
