#include "base/progress.h"

#include <math.h>

static const double UNITS = 0x1p48;    /* in the whole job */
static const double LEAST_STEP = 1e-3; /* the smallest advance that is reported */

static double fraction_done(const rs_meter *meter) {
    return fmin((double)meter->spent / UNITS, 1 - LEAST_STEP);
}

static bool should_continue(const rs_meter *meter, rs_error *err) {
    return !meter->cancelled || rs_fail(err, RS_ERR_CANCELLED, "loading was cancelled");
}

static void report(rs_meter *meter, double fraction) {
    meter->reported = fraction;
    if (!meter->cancelled && !meter->callback(meter->user, fraction)) meter->cancelled = true;
}

rs_progress rs_progress_begin(rs_meter *meter, bool (*callback)(void *, double), void *user) {
    *meter = (rs_meter){.callback = callback, .user = user, .thread = pthread_self()};
    if (!callback) return RS_NO_PROGRESS;
    report(meter, 0);
    return (rs_progress){meter, 1};
}

rs_progress rs_progress_rest(rs_progress progress) {
    if (progress.meter) progress.share = 1 - fraction_done(progress.meter);
    return progress;
}

bool rs_progress_spend(rs_progress progress, rs_error *err) {
    rs_meter *meter = progress.meter;
    if (!meter) return true;
    meter->spent += (uint64_t)(progress.share * UNITS);
    if (pthread_equal(meter->thread, pthread_self())) {
        const double fraction = fraction_done(meter);
        if (fraction >= meter->reported + LEAST_STEP) report(meter, fraction);
    }
    return should_continue(meter, err);
}

bool rs_progress_poll(rs_progress progress, rs_error *err) {
    if (!progress.meter) return true;
    report(progress.meter, progress.meter->reported);
    return should_continue(progress.meter, err);
}

bool rs_progress_end(rs_progress progress, rs_error *err) {
    if (!progress.meter) return true;
    report(progress.meter, 1);
    return should_continue(progress.meter, err);
}
