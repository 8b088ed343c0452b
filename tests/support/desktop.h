/* The viewer in a real window, on an X server of the test's own. Whatever waits, waits for a
 * condition, and fails the test after a minute. */
#ifndef RS_TESTS_DESKTOP_H
#define RS_TESTS_DESKTOP_H

#include <sys/types.h>

#include "support/test.h"

enum { SCREEN_WIDTH = 800, SCREEN_HEIGHT = 600 };

/* `for (int tries = 0; !condition; pause_or_fail(&tries, "the condition"))` */
void pause_or_fail(int *tries, const char *awaited);

/* Starts `rastrum view ARGUMENTS` in the scratch folder, and waits for its first model. The window
 * is at the screen's top-left, under the pointer. Skips the test without Xvfb or xdotool. */
pid_t open_viewer(const char *arguments);

/* Waits for its end, and returns the exit status. */
int await_viewer(void);

/* Until its standard error holds `part` so many times. */
void await_messages(const char *part, int count);

/* Presses P, and returns the line that it prints, which lasts until the next call. */
const char *ask_for_flags(void);

/* Runs xdotool's commands, for which the viewer's window is %1. */
void xdotool(const char *commands);

/* SCREEN_WIDTH * SCREEN_HEIGHT pixels of B, G, R and a spare byte, which change with the screen. */
const uint8_t *screen_pixels(void);

int close_viewer(void **state);  /* a test's teardown */
int close_desktop(void **state); /* the group's */

#endif
