/* Draws the profiler's frames. */
#ifndef RASTRUM_APP_PROFILE_MEASURE_H
#define RASTRUM_APP_PROFILE_MEASURE_H

#include "app/profile/record.h"
#include "app/scene/setup.h"

/* Fills in `run`, with at least one frame, or reports why not. SIGINT or SIGTERM ends it early.
 * `on_snapshot`, unless NULL, is called after each snapshot is added. */
bool measure(setup *job, record *run, void (*on_snapshot)(const record *run));

#endif
