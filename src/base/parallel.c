#include "base/parallel.h"

#include <errno.h>
#include <sched.h>
#include <time.h>

enum { MAX_THREADS = 256, REPORT_NS = 20000000, SECOND_NS = 1000000000 };

typedef struct loop {
    rs_task *task;
    void *context;
    size_t count;
    size_t lanes; /* stretches of the indices, which are handed out from each in turn */
    rs_progress per_task;
    atomic_size_t next;
} loop;

static size_t index_at(const loop *shared, size_t turn) {
    const size_t lanes = shared->lanes, length = shared->count / lanes;
    return turn < lanes * length ? turn % lanes * length + turn / lanes : turn;
}

static void *work(void *argument) {
    loop *shared = argument;
    for (size_t turn; (turn = atomic_fetch_add(&shared->next, 1)) < shared->count;) {
        shared->task(shared->context, index_at(shared, turn));
        if (!rs_progress_spend(shared->per_task, NULL)) break;
    }
    return NULL;
}

/* Goes on reporting, since a helper may have the one task that takes long. */
static void wait_for(pthread_t helper, rs_progress progress) {
    while (progress.meter) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + REPORT_NS) / SECOND_NS;
        until.tv_nsec = (until.tv_nsec + REPORT_NS) % SECOND_NS;
        if (pthread_timedjoin_np(helper, NULL, &until) != ETIMEDOUT) return;
        (void)rs_progress_spend(rs_percent(progress, 0), NULL);
    }
    pthread_join(helper, NULL);
}

static void run(loop *shared, uint32_t threads) {
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < threads && started + 1 < shared->count && started < MAX_THREADS &&
           pthread_create(&helpers[started], NULL, work, shared) == 0)
        started++;
    work(shared);
    for (size_t i = 0; i < started; i++) wait_for(helpers[i], shared->per_task);
}

uint32_t rs_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

static uint32_t resolve_threads(uint32_t threads, size_t count) {
    if (count <= 1) return 1;
    return threads ? threads : rs_core_count();
}

void rs_parallel_for(uint32_t threads, size_t count, rs_task *task, void *context) {
    run(&(loop){.task = task, .context = context, .count = count, .lanes = 1},
        resolve_threads(threads, count));
}

bool rs_parallel_step(uint32_t threads, size_t count, rs_task *task, void *context,
                      rs_progress progress, rs_error *err) {
    threads = resolve_threads(threads, count);
    /* Threads that fill fresh memory side by side would all fault on the same huge page. */
    run(&(loop){.task = task,
                .context = context,
                .count = count,
                .lanes = threads,
                .per_task = rs_progress_part(progress, 1, (double)count)},
        threads);
    return rs_progress_spend(rs_percent(progress, 0), err);
}
