/* The panel and the bars beside the picture, laid out and drawn into one layer for any display. */
#ifndef RASTRUM_VIEWER_PANELS_PANELS_H
#define RASTRUM_VIEWER_PANELS_PANELS_H

#include "app/viewer/gui/gui.h"
#include "app/viewer/panels/contents.h"

/* Whoever a drag began with keeps it. */
typedef enum drag_owner { DRAG_NONE, DRAG_PANELS, DRAG_PICTURE } drag_owner;

typedef struct panels {
    display *display; /* not owned */
    panel_context context;
    gui *gui;
    layer layer;
    bool failed;

    display_shape shape; /* at the last layout, as are the next two */
    double laid_out_at;  /* by clock_ms */
    figures figures;     /* a copy that changes slowly enough to be read */
    double figures_due;
    panel last_panel; /* which the menu button opens */
    drag_owner drag;
    bool wants_text;
} panels;

/* Keeps the pointers. Reports a failure. Call panels_free afterwards either way. */
bool panels_start(panels *self, display *screen, session *shown, overlay *text, files *source);
void panels_free(panels *self); /* accepts a zeroed value */

/* True if the event was for the panels, and is spent. */
bool panels_take_event(panels *self, const event *next);

/* Gives the picture its area, and brings the layer up to date. It does nothing if nothing changed.
 */
void panels_update(panels *self);
double panels_due(const panels *self); /* when that next has work to do, by clock_ms */

#endif
