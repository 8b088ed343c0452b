/* How far a long job is. Each step is handed a share of the whole, which it either divides among
 * its own steps or spends. The fraction done is the sum of what has been spent, on any thread. */
#ifndef RS_BASE_PROGRESS_H
#define RS_BASE_PROGRESS_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

typedef struct rs_meter {
    bool (*callback)(void *user, double fraction);
    void *user;
    pthread_t thread; /* the one that calls back */
    double reported;
    _Atomic uint64_t spent;
    atomic_bool cancelled;
} rs_meter;

typedef struct rs_progress {
    rs_meter *meter; /* NULL when nobody listens */
    double share;
} rs_progress;

#define RS_NO_PROGRESS ((rs_progress){0})

/* The whole of a job that the calling thread reports on. `callback` may be NULL. */
rs_progress rs_progress_begin(rs_meter *meter, bool (*callback)(void *, double), void *user);

/* `amount` out of `total` of a share. */
static inline rs_progress rs_progress_part(rs_progress whole, double amount, double total) {
    return (rs_progress){whole.meter, total > 0 ? whole.share * amount / total : 0};
}

static inline rs_progress rs_percent(rs_progress whole, double percent) {
    return rs_progress_part(whole, percent, 100);
}

/* All of the job that has not been spent, for its last step. */
rs_progress rs_progress_rest(rs_progress progress);

/* Counts a share as done. Once the job is cancelled, both fail with RS_ERR_CANCELLED. */
bool rs_progress_spend(rs_progress progress, rs_error *err);
bool rs_progress_end(rs_progress progress, rs_error *err); /* reports exactly 1 */

/* Lets the callback cancel a step that is waiting and has nothing to spend. On its thread only. */
bool rs_progress_poll(rs_progress progress, rs_error *err);

#endif
