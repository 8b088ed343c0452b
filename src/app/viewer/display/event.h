/* Input, the same from every display. Places and distances are in the display's pixels. */
#ifndef RASTRUM_VIEWER_DISPLAY_EVENT_H
#define RASTRUM_VIEWER_DISPLAY_EVENT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum event_kind {
    EVENT_QUIT,
    EVENT_REDRAW, /* the display was uncovered, or its shape has changed */
    EVENT_BLUR,   /* no key or button is held any more */
    EVENT_POINTER_MOVE,
    EVENT_POINTER_LEAVE,
    EVENT_BUTTON, /* of the mouse; one finger is the left button */
    EVENT_WHEEL,
    EVENT_PINCH, /* two fingers about x and y */
    EVENT_KEY,
    EVENT_TEXT,
    EVENT_DROP_FILE, /* a window alone gives these two */
    EVENT_DROP_END,
} event_kind;

enum { BUTTON_LEFT = 1, BUTTON_RIGHT = 2, BUTTON_MIDDLE = 4 };
enum { MODIFIER_SHIFT = 1, MODIFIER_CTRL = 2, MODIFIER_ALT = 4, MODIFIER_SUPER = 8 };

/* A key that types is the code point of what it types without Shift. These are the others. */
enum {
    KEY_BACKSPACE = 8,
    KEY_TAB = 9,
    KEY_ENTER = 13,
    KEY_ESCAPE = 27,
    KEY_DELETE = 127,
    KEY_LEFT = 0x110000,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_F1,
    KEY_F11 = KEY_F1 + 10,
    KEY_F12,
};

typedef struct event {
    event_kind kind;
    unsigned modifiers; /* held, in every kind; a modifier's own EVENT_KEY has `key` 0 */

    double x, y;     /* of the pointer, from the top left */
    double dx, dy;   /* how far it moved; for the wheel, steps to the right and away */
    double scale;    /* of a pinch since its last event; above 1 when the fingers part */
    unsigned button; /* that went down or up */
    unsigned held;   /* buttons, during a move */
    unsigned clicks; /* 2 for the second press of a double click or tap */

    bool down, repeat;
    uint32_t key;
    uint32_t position; /* the letter or digit that a US keyboard has there, or 0 */
    const char *text;  /* UTF-8, or a path; it lasts until the next event is taken */
} event;

#endif
