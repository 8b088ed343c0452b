#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void *out_of_memory(size_t count, size_t item_size, rs_error *err) {
    rs_error_set(err, RS_ERR_MEMORY, "out of memory: cannot allocate %.1f MB",
                 (double)count * (double)item_size / 1e6);
    return NULL;
}

static bool size_fits(size_t count, size_t item_size) {
    size_t bytes;
    return !__builtin_mul_overflow(count, item_size, &bytes) && bytes <= PTRDIFF_MAX;
}

void *rs_alloc(size_t count, size_t item_size, rs_error *err) {
    void *items = size_fits(count, item_size) ? calloc(count ? count : 1, item_size) : NULL;
    return items ? items : out_of_memory(count, item_size, err);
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
