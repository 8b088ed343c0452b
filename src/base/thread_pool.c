#include "base/thread_pool.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    RANGES_PER_THREAD = 64, /* so that items of unequal cost even out */
    REPORT_NS = 20000000
};

/* About what it costs to sleep and be woken, so that watching first can at most double that. */
static const double WATCH_MS = 0.05;

typedef struct rs_thread_pool_loop {
    rs_range_task *task;
    const void *arguments;
    uint64_t count, range;
    atomic_uint_least64_t next;
} rs_thread_pool_loop;

/* A futex, unlike a condition variable, has no lock that a fork could leave held. */
static void wait_while(atomic_uint *word, unsigned value, rs_meter *meter) {
    static const struct timespec between_reports = {.tv_nsec = REPORT_NS};
    const double sleep_at = rs_clock_ms() + WATCH_MS;
    while (*word == value) {
        if (rs_clock_ms() <= sleep_at) continue;
        syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, meter ? &between_reports : NULL);
        (void)rs_progress_spend((rs_progress){meter, 0}, NULL);
    }
}

static void wake(atomic_uint *word, uint32_t threads) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads);
}

static void work(rs_thread_pool_loop *loop) {
    const uint64_t count = loop->count, range = loop->range;
    for (uint64_t first; (first = atomic_fetch_add(&loop->next, range)) < count;)
        loop->task(loop->arguments, (uint32_t)first,
                   (uint32_t)(first + range < count ? first + range : count));
}

static void *help(void *argument) {
    rs_thread_pool *team = argument;
    for (unsigned round = team->round; !team->dismissed; round = team->round) {
        team->busy++;
        rs_thread_pool_loop *loop = team->loop;
        if (loop) work(loop);
        if (--team->busy == 0) wake(&team->busy, 1);
        wait_while(&team->round, round, NULL);
    }
    return NULL;
}

/* The child of a fork has none of its parent's threads. */
static void forget_if_forked(rs_thread_pool *team) {
    const pid_t process = getpid();
    if (team->process == process) return;
    team->process = process;
    team->started = 0;
    team->busy = 0;
}

static void call_helpers(rs_thread_pool *team, uint32_t wanted) {
    team->round++;
    wake(&team->round, wanted);
    while (team->started < wanted && team->started < RS_MAX_WORKERS &&
           pthread_create(&team->helpers[team->started], NULL, help, team) == 0)
        team->started++;
}

void rs_thread_pool_run(rs_thread_pool *team, uint32_t threads, rs_range_task *task,
                        const void *arguments, uint32_t count, uint32_t grain) {
    rs_thread_pool_loop loop = {task, arguments, count, count / threads / RANGES_PER_THREAD + grain,
                                0};
    const uint32_t ranges = (uint32_t)((loop.count + loop.range - 1) / loop.range);
    if (ranges <= 1 || threads == 1) {
        work(&loop);
        return;
    }
    forget_if_forked(team);
    team->loop = &loop;
    call_helpers(team, (ranges < threads ? ranges : threads) - 1);
    work(&loop);
    team->loop = NULL;
    for (unsigned busy; (busy = team->busy) != 0;) wait_while(&team->busy, busy, team->meter);
}

void rs_thread_pool_stop(rs_thread_pool *team) {
    if (!team->started) return;
    forget_if_forked(team);
    team->dismissed = true;
    call_helpers(team, team->started);
    for (uint32_t i = 0; i < team->started; i++) pthread_join(team->helpers[i], NULL);
}
