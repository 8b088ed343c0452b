/* What each key does. */
#ifndef RASTRUM_VIEWER_KEYS_H
#define RASTRUM_VIEWER_KEYS_H

#include <SDL.h>

#include "app/viewer/viewer.h"

void keys_press(viewer *self, const SDL_Keysym *key);

#endif
