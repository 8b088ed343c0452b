/* Turns the mouse and the keyboard into changes of the session. */
#ifndef RASTRUM_VIEWER_INPUT_H
#define RASTRUM_VIEWER_INPUT_H

#include "app/viewer/keys.h"
#include "app/viewer/render/offscreen.h"

key_action input_key(session *self, overlay *text, const event *key);

/* Needs a model. Returns true for a click, and fills in the request that picks there. */
bool input_mouse(session *self, const event *mouse, offscreen_request *pick);

/* Advances whatever moves by itself: the turntable, the animation and the flying camera. */
void input_advance(session *self, double seconds);

#endif
