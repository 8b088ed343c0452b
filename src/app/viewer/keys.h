/* What each key does. */
#ifndef RASTRUM_VIEWER_KEYS_H
#define RASTRUM_VIEWER_KEYS_H

#include "app/viewer/display/overlay.h"
#include "app/viewer/session.h"

/* What a key asks of the main loop, where changing the session or the overlay is not enough. */
typedef enum key_action {
    ACTION_NONE,
    ACTION_QUIT,
    ACTION_FULL_SCREEN,
    ACTION_NEXT_FILE,
    ACTION_PREVIOUS_FILE,
    ACTION_CANCEL_LOAD,
    ACTION_RELOAD,
    ACTION_SCREENSHOT,
} key_action;

key_action keys_press(session *self, overlay *text, const event *key);

#endif
