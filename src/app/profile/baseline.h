/* An earlier run's JSON, and the change since. */
#ifndef RASTRUM_APP_PROFILE_BASELINE_H
#define RASTRUM_APP_PROFILE_BASELINE_H

#include "app/profile/reports.h"

typedef struct baseline {
    json_t *document;
    summary frame_ms;
    double stage_ms[RS_STAGE_COUNT];
} baseline;

/* Reports its failure. Call baseline_close afterwards either way. */
bool baseline_open(const char *path, baseline *old);
void baseline_close(baseline *old); /* accepts a zeroed value */

/* Prints the changes, and warns of each condition that differs. */
bool baseline_compare(FILE *out, const baseline *old, const record *run);

#endif
