#include "base/thread_pool.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    RANGES_PER_THREAD = 64, /* so that items of unequal cost even out */
    REPORT_NS = 20000000
};

/* How long a thread spins before it sleeps. Sleeping and waking cost about as much, so spinning at
 * most doubles the cost. */
static const double SPIN_MS = 0.05;

typedef struct rs_thread_pool_loop {
    rs_range_task *task;
    const void *arguments;
    uint64_t count, range;
    atomic_uint_least64_t next;
} rs_thread_pool_loop;

/* A futex, unlike a condition variable, has no lock that a fork could leave held. */
static void wait_while(atomic_uint *word, unsigned value, rs_meter *meter) {
    static const struct timespec between_reports = {.tv_nsec = REPORT_NS};
    const double sleep_at = rs_clock_ms() + SPIN_MS;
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

static void *run_worker(void *argument) {
    rs_thread_pool *pool = argument;
    for (unsigned generation = pool->generation; !pool->stopping; generation = pool->generation) {
        pool->busy++;
        rs_thread_pool_loop *loop = pool->loop;
        if (loop) work(loop);
        if (--pool->busy == 0) wake(&pool->busy, 1);
        wait_while(&pool->generation, generation, NULL);
    }
    return NULL;
}

/* The child of a fork has none of its parent's threads. */
static void forget_if_forked(rs_thread_pool *pool) {
    const pid_t process = getpid();
    if (pool->process == process) return;
    pool->process = process;
    pool->started = 0;
    pool->busy = 0;
}

static void wake_workers(rs_thread_pool *pool, uint32_t wanted) {
    pool->generation++;
    wake(&pool->generation, wanted);
    while (pool->started < wanted && pool->started < RS_MAX_WORKERS &&
           pthread_create(&pool->workers[pool->started], NULL, run_worker, pool) == 0)
        pool->started++;
}

void rs_thread_pool_run(rs_thread_pool *pool, uint32_t threads, rs_range_task *task,
                        const void *arguments, uint32_t count, uint32_t grain) {
    rs_thread_pool_loop loop = {task, arguments, count, count / threads / RANGES_PER_THREAD + grain,
                                0};
    const uint32_t ranges = (uint32_t)((loop.count + loop.range - 1) / loop.range);
    if (ranges <= 1 || threads == 1) {
        work(&loop);
        return;
    }
    forget_if_forked(pool);
    pool->loop = &loop;
    wake_workers(pool, (ranges < threads ? ranges : threads) - 1);
    work(&loop);
    pool->loop = NULL;
    for (unsigned busy; (busy = pool->busy) != 0;) wait_while(&pool->busy, busy, pool->meter);
}

void rs_thread_pool_stop(rs_thread_pool *pool) {
    if (!pool->started) return;
    forget_if_forked(pool);
    pool->stopping = true;
    wake_workers(pool, pool->started);
    for (uint32_t i = 0; i < pool->started; i++) pthread_join(pool->workers[i], NULL);
}
