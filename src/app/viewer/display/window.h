/* The display that is a window, by SDL. */
#ifndef RASTRUM_VIEWER_DISPLAY_WINDOW_H
#define RASTRUM_VIEWER_DISPLAY_WINDOW_H

#include "app/viewer/display/display.h"

display *window_open(uint32_t width, uint32_t height); /* reports a failure */

#endif
