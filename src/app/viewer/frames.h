/* Asking the painter for frames, and showing them. */
#ifndef RASTRUM_VIEWER_FRAMES_H
#define RASTRUM_VIEWER_FRAMES_H

#include "app/viewer/viewer.h"

/* Returns when to call it again, if no event comes before. */
double frames_update(viewer *self);

#endif
