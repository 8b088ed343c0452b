/* Dear ImGui for C: its input, and its output as a layer. Versions 1.86 to 1.92 serve. */
#ifndef RASTRUM_VIEWER_GUI_GUI_H
#define RASTRUM_VIEWER_GUI_GUI_H

#include "app/viewer/display/display.h"

typedef struct gui gui;

gui *gui_create(void);       /* NULL if memory is exhausted */
void gui_destroy(gui *self); /* accepts NULL */

/* Each takes effect in the next pass. Places are in pixels. */
void gui_move_pointer(gui *self, double x, double y);
void gui_remove_pointer(gui *self);
void gui_set_button(gui *self, bool down);
void gui_scroll(gui *self, double steps);
void gui_press_key(gui *self, const event *key); /* for one pass */
void gui_type(gui *self, const char *text);

/* A pass: the calls of widgets.h go between these. `scale` is pixels to a point. */
void gui_begin(gui *self, uint32_t width, uint32_t height, double scale);
void gui_end(gui *self);

/* What the last pass would take for itself. */
typedef struct gui_wishes {
    bool pointer, text, escape;
} gui_wishes;

gui_wishes gui_wants(const gui *self);

/* Paints the last pass, unless the layer shows it already. False if memory is exhausted. */
bool gui_paint(gui *self, layer *overlay);

/* The height of a button or a row, in points. Dense displays are often touched, and get more. */
static inline double gui_row_points(double scale) {
    return scale > 3 ? 40 : 19 + 7 * scale;
}

#endif
