/* A pool of persistent worker threads. A frame or a load is dozens of short loops, and starting
 * threads for each would take longer than many of them do. */
#ifndef RS_BASE_THREAD_POOL_H
#define RS_BASE_THREAD_POOL_H

#include <sys/types.h>

#include "base/progress.h"

enum { RS_MAX_WORKERS = 255 };

typedef void rs_range_task(const void *arguments, uint32_t first, uint32_t end);

/* It starts zeroed, and must not move. */
typedef struct rs_thread_pool {
    pthread_t workers[RS_MAX_WORKERS];
    uint32_t started;
    pid_t process; /* that started them */
    struct rs_thread_pool_loop *_Atomic loop;
    atomic_uint generation; /* counts the loops; idle workers wait for it to change */
    atomic_uint busy;       /* workers that may be reading `loop` */
    atomic_bool stopping;
    rs_meter *meter; /* unless NULL, kept reporting while the caller waits for a long task */
} rs_thread_pool;

/* Calls `task` on ranges that together hold items 0 to count - 1, on at most `threads` threads. A
 * range has at least `grain` items, which should be worth some microseconds. It cannot fail: the
 * caller does the work of workers that will not start, or are late. */
void rs_thread_pool_run(rs_thread_pool *pool, uint32_t threads, rs_range_task *task,
                        const void *arguments, uint32_t count, uint32_t grain);

void rs_thread_pool_stop(rs_thread_pool *pool);

#endif
