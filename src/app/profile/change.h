/* Telling a change in time from noise.
 *
 * Frames of one run are not independent samples: a busy neighbour or a lower clock slows many in a
 * row. So the noise here does not shrink with their number, as a standard error would. */
#ifndef RASTRUM_APP_PROFILE_CHANGE_H
#define RASTRUM_APP_PROFILE_CHANGE_H

#include <math.h>
#include <stdbool.h>

#include "app/profile/statistics.h"

enum { MIN_JUDGED_FRAMES = 5 };

#define MIN_NOISE 0.02 /* two processes differ by this much, however steady each is */

/* A run's noise, as a share of a time, or NAN with too few `ratios`. Each is that of two times of
 * one frame, so what the frames show cancels. It is their interquartile range and, where the two
 * should be equal, how far their median has drifted from 1. Sorts them. */
static inline double noise_of(double *ratios, size_t count, bool should_be_equal) {
    if (count < MIN_JUDGED_FRAMES) return NAN;
    const double median = summarize(ratios, count).median;
    const double spread = (percentile(ratios, count, 75) - percentile(ratios, count, 25)) / median;
    return fmax(MIN_NOISE, spread + (should_be_equal ? fabs(log(median)) : 0));
}

typedef enum verdict { VERDICT_NONE, VERDICT_NOISE, VERDICT_FASTER, VERDICT_SLOWER } verdict;

/* `least_ms` is the smallest change that matters. */
static inline verdict judge(double before_ms, double now_ms, double noise, double least_ms) {
    if (isnan(noise)) return VERDICT_NONE;
    if (fabs(now_ms - before_ms) <= fmax(noise * fmin(before_ms, now_ms), least_ms))
        return VERDICT_NOISE;
    return now_ms > before_ms ? VERDICT_SLOWER : VERDICT_FASTER;
}

typedef struct change {
    const char *name;
    double before_ms, now_ms;
    verdict verdict;
} change;

#endif
