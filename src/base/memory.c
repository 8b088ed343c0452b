#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE_BYTES = 8 << 20 };

static void *out_of_memory(size_t count, size_t item_size, rs_error *err) {
    rs_error_set(err, RS_ERR_MEMORY, "out of memory: cannot allocate %.1f MB",
                 (double)count * (double)item_size / 1e6);
    return NULL;
}

static bool size_fits(size_t count, size_t item_size) {
    size_t bytes;
    return !__builtin_mul_overflow(count, item_size, &bytes) && bytes <= PTRDIFF_MAX;
}

/* Faults on small pages would take a quarter of the time that a large mesh takes to load. The
 * advice covers whole pages, so that the block stays one mapping, which realloc can move. */
static void prefer_huge_pages(void *block, size_t bytes) {
    if (bytes < LARGE_BYTES) return;
    const size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)block - into_page, into_page + bytes, MADV_HUGEPAGE);
}

void *rs_alloc(size_t count, size_t item_size, rs_error *err) {
    void *items = size_fits(count, item_size) ? calloc(count ? count : 1, item_size) : NULL;
    if (!items) return out_of_memory(count, item_size, err);
    prefer_huge_pages(items, count * item_size);
    return items;
}

void *rs_duplicate(const void *items, size_t count, size_t item_size, rs_error *err) {
    void *copy = rs_alloc(count, item_size, err);
    if (copy && count) memcpy(copy, items, count * item_size);
    return copy;
}

bool rs_reserve(void *array, size_t *capacity, size_t count, size_t item_size, rs_error *err) {
    if (count <= *capacity) return true;
    const size_t roomy = *capacity + *capacity / 2 + 8;
    const size_t wanted = count > roomy ? count : roomy;
    void *items;
    memcpy(&items, array, sizeof items);
    items = size_fits(wanted, item_size) ? realloc(items, wanted * item_size) : NULL;
    if (!items) return out_of_memory(wanted, item_size, err) != NULL;
    memcpy(array, &items, sizeof items);
    *capacity = wanted;
    return true;
}
