/* SDL's events as ours. */
#ifndef RASTRUM_VIEWER_DISPLAY_WINDOW_EVENTS_H
#define RASTRUM_VIEWER_DISPLAY_WINDOW_EVENTS_H

#include <SDL.h>

#include "app/viewer/display/display.h"

/* False for an event that means nothing to the viewer. `to->text` points into `from`. */
bool window_translate_event(const SDL_Event *from, display_shape shape, event *to);

#endif
