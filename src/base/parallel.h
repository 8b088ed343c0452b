/* Loops on all cores. */
#ifndef RS_BASE_PARALLEL_H
#define RS_BASE_PARALLEL_H

#include "base/thread_pool.h"

/* How much of a file goes to one task. A fuzzer's inputs are small, and must be split too. */
#ifdef RS_FUZZED
#define RS_CHUNK_SIZE(size) ((size) >> 12)
#else
#define RS_CHUNK_SIZE(size) (size)
#endif

typedef void rs_task(void *context, size_t index);

/* Sets the pool that the calling thread's loops run on. With NULL, each loop starts its own
 * threads. Returns the previous pool. */
rs_thread_pool *rs_parallel_use(rs_thread_pool *pool);

/* Calls task(context, i) for every i below `count`, in any order, on at most `threads` threads (0
 * is one for each core). It cannot fail: the caller does the work of threads that will not start.
 * Indices are handed out one at a time, so a task should be worth some microseconds. */
void rs_parallel_for(uint32_t threads, size_t count, rs_task *task, void *context);

/* The same as a step of loading: it spends `progress` task by task, and fails, with some tasks not
 * run, if the load is cancelled. */
bool rs_parallel_step(uint32_t threads, size_t count, rs_task *task, void *context,
                      rs_progress progress, rs_error *err);

#endif
