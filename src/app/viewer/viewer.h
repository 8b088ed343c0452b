/* The viewer, on any display. Its caller alternates viewer_update and viewer_wait. */
#ifndef RASTRUM_VIEWER_VIEWER_H
#define RASTRUM_VIEWER_VIEWER_H

#include "app/cli/options.h"
#include "app/viewer/display/display.h"

typedef struct viewer viewer;

/* Shows `borrowed`, or else the files of `opts`, whose strings must outlast it. It takes over the
 * display, and fails for NULL. Failures are reported.
 *
 * A borrowed scene is read and changed only during this call and viewer_update. */
viewer *viewer_open(const options *opts, display *shown_on, rs_scene *borrowed);

/* Acts on input, and draws. False when the viewer has ended. */
bool viewer_update(viewer *self);
void viewer_wait(viewer *self); /* until there is more to do, or display_wake is called */

void viewer_scene_changed(viewer *self); /* by its owner */

/* False if the viewer failed, or is NULL. */
bool viewer_close(viewer *self);

#endif
