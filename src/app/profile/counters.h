/* The fields of rs_work as a list, so that each output shows the same ones. */
#ifndef RASTRUM_APP_PROFILE_COUNTERS_H
#define RASTRUM_APP_PROFILE_COUNTERS_H

#include "rastrum.h"

typedef struct counter {
    const char *group, *key; /* in JSON; the counters of a group are adjacent */
    const char *label;       /* in the table */
    size_t offset;           /* in rs_work */
} counter;

extern const counter counters[]; /* ends with a zeroed one */

uint64_t counter_value(const counter *which, const rs_work *work);

/* Tables for people leave out lines and points where there are none. */
bool counter_is_shown(const counter *which, const rs_work *work);

/* Each counter's mean, to the nearest whole number. */
rs_work mean_work(const rs_work *works, size_t count);

#endif
