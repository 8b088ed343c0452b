#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MAX_THREADS = 256 };

typedef struct loop {
    rs_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
} loop;

static void *work(void *argument) {
    loop *shared = argument;
    for (size_t i; (i = atomic_fetch_add(&shared->next, 1)) < shared->count;)
        shared->task(shared->context, i);
    return NULL;
}

uint32_t rs_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

void rs_parallel_for(uint32_t threads, size_t count, rs_task *task, void *context) {
    loop shared = {.task = task, .context = context, .count = count};
    if (threads == 0 && count > 1) threads = rs_core_count();

    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < threads && started + 1 < count && started < MAX_THREADS &&
           pthread_create(&helpers[started], NULL, work, &shared) == 0)
        started++;
    work(&shared);
    for (size_t i = 0; i < started; i++) pthread_join(helpers[i], NULL);
}
