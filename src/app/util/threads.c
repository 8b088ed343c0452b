#include "app/util/threads.h"

#include <pthread.h>

void run_on_threads(uint32_t count, void *(*work)(void *), void *context) {
    pthread_t others[MAX_THREADS];
    uint32_t started = 0;
    while (started + 1 < count && started < MAX_THREADS &&
           pthread_create(&others[started], NULL, work, context) == 0)
        started++;
    work(context);
    while (started > 0) pthread_join(others[--started], NULL);
}
