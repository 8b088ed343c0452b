#include "base/parallel.h"

static _Thread_local rs_thread_pool *current_pool;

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

/* The pool's task: one thread takes indices until none is left. */
static void work(const void *argument, uint32_t first, uint32_t end) {
    (void)first, (void)end;
    loop *shared = (loop *)argument;
    for (size_t turn; (turn = atomic_fetch_add(&shared->next, 1)) < shared->count;) {
        shared->task(shared->context, index_at(shared, turn));
        if (!rs_progress_spend(shared->per_task, NULL)) {
            shared->next = shared->count;
            return;
        }
    }
}

rs_thread_pool *rs_parallel_use(rs_thread_pool *pool) {
    rs_thread_pool *before = current_pool;
    current_pool = pool;
    return before;
}

static void run(loop *shared, uint32_t threads) {
    if (threads == 1) {
        work(shared, 0, 1);
        return;
    }
    if (threads > shared->count) threads = (uint32_t)shared->count;
    /* The pool is busy, so nested loops use their own. */
    rs_thread_pool *current = rs_parallel_use(NULL);
    rs_thread_pool own = {0}, *pool = current ? current : &own;
    pool->meter = shared->per_task.meter;
    rs_thread_pool_run(pool, threads, work, shared, threads, 1);
    rs_thread_pool_stop(&own);
    (void)rs_parallel_use(current);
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
