#include "support/allocator.h"

#include <errno.h>
#include <jansson.h>
#include <stdatomic.h>
#include <stdint.h>

/* The linker chooses these names. */
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
void *wrapped_malloc(size_t size) __asm__("__wrap_malloc");
void *wrapped_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *wrapped_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void wrapped_free(void *block) __asm__("__wrap_free");

static size_t largest = SIZE_MAX;
static atomic_long countdown = -1, live_blocks;

static bool grant(size_t count, size_t size) {
    if (atomic_fetch_sub(&countdown, 1) != 0 && (size == 0 || count <= largest / size)) return true;
    errno = ENOMEM;
    return false;
}

static void *counted(void *block) {
    if (block) live_blocks++;
    return block;
}

void *wrapped_malloc(size_t size) {
    return grant(1, size) ? counted(real_malloc(size)) : NULL;
}

void *wrapped_calloc(size_t count, size_t size) {
    return grant(count, size) ? counted(real_calloc(count, size)) : NULL;
}

void *wrapped_realloc(void *block, size_t size) {
    if (!block) return wrapped_malloc(size);
    return grant(1, size) ? real_realloc(block, size) : NULL;
}

void wrapped_free(void *block) {
    if (block) live_blocks--;
    real_free(block);
}

void limit_allocations(size_t bytes) {
    largest = bytes;
}

void fail_allocation(long skipped) {
    json_set_alloc_funcs(wrapped_malloc, wrapped_free);
    live_blocks = 0;
    countdown = skipped;
}

allocation_report stop_failing(void) {
    return (allocation_report){atomic_exchange(&countdown, -1) < 0, live_blocks};
}
