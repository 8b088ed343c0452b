/* Opening files, and reloading them when they change. */
#ifndef RASTRUM_VIEWER_FILES_H
#define RASTRUM_VIEWER_FILES_H

#include "app/viewer/viewer.h"

void files_open_dropped(viewer *self);
void files_reload(viewer *self);

/* Returns to the near and far planes of the flags and the scene file. Those of a file's camera suit
 * that place alone. */
void files_reset_planes(viewer *self);

/* Returns when to call it again. */
double files_update(viewer *self);

#endif
