/* An earlier run's JSON, and the change since. */
#ifndef RASTRUM_APP_PROFILE_BASELINE_H
#define RASTRUM_APP_PROFILE_BASELINE_H

#include "app/profile/reports.h"

typedef struct baseline {
    json_t *document;
    summary frame_ms;
    double stage_ms[RS_STAGE_COUNT];
    double phase_ms[RS_PHASE_COUNT], noise; /* each is NAN if the file lacks it */
} baseline;

/* Reports its failure. Call baseline_close afterwards either way. */
bool baseline_open(const char *path, baseline *old);
void baseline_close(baseline *old); /* accepts a zeroed value */

/* Fills in run->compared, or reports why not. */
bool baseline_compare(const baseline *old, record *run);

/* Warns of each condition that differs, and says if the run is past --threshold. It fails if that
 * cannot be judged. */
bool baseline_say_outcome(const record *run);

#endif
