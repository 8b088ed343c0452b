/* Opening files, and reloading them when they change. */
#ifndef RASTRUM_VIEWER_FILES_H
#define RASTRUM_VIEWER_FILES_H

#include "app/viewer/viewer.h"

void files_open_dropped(viewer *self);
void files_reload(viewer *self);

/* The camera that the flags and the scene file ask for has these planes. Others borrow them, since
 * no flag can take a plane away. */
void files_reset_planes(viewer *self);

/* Returns when to call it again. */
double files_update(viewer *self);

#endif
