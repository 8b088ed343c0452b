/* One function on several threads. */
#ifndef RASTRUM_APP_UTIL_THREADS_H
#define RASTRUM_APP_UTIL_THREADS_H

#include <stdint.h>

enum { MAX_THREADS = 1024 };

/* Runs `work` on up to `count` threads, of which the caller's is one, and waits for them. */
void run_on_threads(uint32_t count, void *(*work)(void *), void *context);

#endif
