/* The window, and getting pixels into it. Failures are reported. */
#ifndef RASTRUM_VIEWER_DISPLAY_WINDOW_H
#define RASTRUM_VIEWER_DISPLAY_WINDOW_H

#include "app/viewer/display/canvas.h"
#include "app/viewer/display/picture.h"

typedef struct window window;

typedef struct window_shape {
    uint32_t width, height; /* pixels */
    double pixels_per_unit; /* of the mouse's coordinates */
    double refresh_ms;
    bool visible;
} window_shape;

window *window_open(uint32_t width, uint32_t height);
void window_close(window *self); /* accepts NULL */

window_shape window_measure(const window *self);
void window_resize(window *self, uint32_t width, uint32_t height);
void window_set_title(window *self, const char *name);
void window_toggle_full_screen(window *self);
void window_hide(window *self);

/* Stretches a picture, which may be empty, over the window. Draw on `surface`, then present it. */
bool window_begin(window *self, const picture *shown, canvas *surface);
void window_present(window *self);

/* Ends the wait for events, from any thread. */
void window_wake(void);

#endif
