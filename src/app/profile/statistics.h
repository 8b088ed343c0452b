/* Summary statistics of frame times. */
#ifndef RASTRUM_APP_PROFILE_STATISTICS_H
#define RASTRUM_APP_PROFILE_STATISTICS_H

#include <stdlib.h>

#define FRAME_BUDGET_MS 16.7 /* 60 frames a second */

typedef struct summary {
    double median, p95, p99, max;
    double within_budget; /* a share, from 0 to 1 */
} summary;

static inline int compare_times(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* By nearest rank, so that it is a time that some frame took. */
static inline double percentile(const double *sorted, size_t count, size_t percent) {
    return sorted[(count * percent + 99) / 100 - 1];
}

/* Sorts `ms`. No times give zeros. */
static inline summary summarize(double *ms, size_t count) {
    if (count == 0) return (summary){0};
    qsort(ms, count, sizeof *ms, compare_times);
    size_t within = 0;
    while (within < count && ms[within] <= FRAME_BUDGET_MS) within++;
    return (summary){.median = (ms[(count - 1) / 2] + ms[count / 2]) / 2,
                     .p95 = percentile(ms, count, 95),
                     .p99 = percentile(ms, count, 99),
                     .max = ms[count - 1],
                     .within_budget = (double)within / (double)count};
}

#endif
