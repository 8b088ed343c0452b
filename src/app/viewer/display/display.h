/* Where the viewer is shown: a window or a browser. A display shows a picture with an overlay on
 * it, and reports input. It knows nothing of scenes. Failures are reported. */
#ifndef RASTRUM_VIEWER_DISPLAY_DISPLAY_H
#define RASTRUM_VIEWER_DISPLAY_DISPLAY_H

#include "app/viewer/display/event.h"
#include "app/viewer/display/picture.h"

enum { DISPLAY_EMPTY_COLOR = 0x1C1E22 }; /* where there is no picture */

typedef struct display_shape {
    uint32_t width, height; /* pixels */
    double pixel_ratio;     /* pixels to a point of the desktop or the page */
    double refresh_ms;
    bool visible;
} display_shape;

typedef struct rectangle {
    uint32_t x, y, width, height;
} rectangle;

/* Drawn at the display's top left, pixel for pixel. */
typedef struct layer {
    uint32_t *pixels; /* 0xAARRGGBB, premultiplied; NULL shows nothing */
    uint32_t width, height;
    uint64_t version; /* changes whenever the pixels may have */
} layer;

/* The display reads these only while it is presenting them. */
typedef struct display_frame {
    const picture *picture; /* may have no pixels */
    uint64_t picture_version;
    rectangle area; /* over which the picture is stretched */
    const layer *overlay;
} display_frame;

typedef struct display display;

/* A window or a browser fills this in, as the first member of its own state. Its calls are for one
 * thread, except `wake`. */
struct display {
    display_shape (*measure)(display *self);
    bool (*present)(display *self, const display_frame *frame);

    /* Sleeps until there is an event, or it is woken, or clock_ms reaches `until`. */
    void (*wait)(display *self, double until);
    bool (*take_event)(display *self, event *next);
    void (*wake)(display *self);

    void (*set_title)(display *self, const char *name);
    void (*toggle_full_screen)(display *self);
    void (*resize)(display *self, uint32_t width, uint32_t height); /* a browser ignores it */
    void (*want_text)(display *self, bool wanted);                  /* while a field has focus */

    void (*hide)(display *self); /* before `close`, which has to wait for the threads that wake */
    void (*close)(display *self);
    bool is_local; /* its user is the one who ran the command, and may open other files */
    display *next; /* among those that display_wake reaches */
};

/* Accepts NULL, and returns its argument, which display_wake then reaches. */
display *display_register(display *self);
void display_close(display *self); /* accepts NULL */

/* Ends the wait of every open display, from any thread. */
void display_wake(void);

#endif
