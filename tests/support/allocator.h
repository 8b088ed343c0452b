/* Makes the library's allocations fail. A program that uses this is linked with --wrap for malloc,
 * calloc, realloc and free, which works under ASan too. */
#ifndef RS_TESTS_ALLOCATOR_H
#define RS_TESTS_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

/* From now on, any block of more than `bytes` is refused. */
void limit_allocations(size_t bytes);

/* Refuses one allocation: the one after the next `skipped`. Jansson's count too. */
void fail_allocation(long skipped);

typedef struct allocation_report {
    bool failed; /* false if there were too few */
    long leaked; /* blocks */
} allocation_report;

/* Ends what fail_allocation began. */
allocation_report stop_failing(void);

#endif
