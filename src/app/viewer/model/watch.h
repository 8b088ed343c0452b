/* Notices changed files. It polls them by name, which also follows editors that replace a file,
 * links that move, and network file systems. */
#ifndef RASTRUM_VIEWER_MODEL_WATCH_H
#define RASTRUM_VIEWER_MODEL_WATCH_H

#include <time.h>

#include "rastrum.h"

enum { WATCH_INTERVAL_MS = 200 };

typedef struct watch {
    uint64_t loaded, polled; /* fingerprints of the files */
} watch;

/* The time as the file system would stamp it. */
struct timespec watch_clock(void);

/* Starts on a scene whose load began at `since`. A file written meanwhile counts as changed. */
void watch_start(watch *self, const rs_scene *scene, struct timespec since);

/* True once for each change, when the files have rested since the last poll. */
bool watch_poll(watch *self, const rs_scene *scene);

#endif
