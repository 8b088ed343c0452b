#include "base/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/parallel.h"

enum {
    LARGE_BYTES = 8 << 20,
    MAPPED_BYTES = 32 << 20, /* the allocator may keep a smaller block's pages for its next one */
    CHUNK_BYTES = 4 << 20    /* per task: whole huge pages, and about a millisecond's work */
};

typedef struct span {
    char *to;
    const char *from;
    size_t bytes;
} span;

/* The offset of a chunk in the span. Chunks are aligned to their size in `to`. */
static size_t chunk_start(const span *whole, size_t chunk) {
    const size_t start = chunk ? chunk * CHUNK_BYTES - (uintptr_t)whole->to % CHUNK_BYTES : 0;
    return start < whole->bytes ? start : whole->bytes;
}

static void for_each_chunk(span whole, rs_task *task) {
    const size_t chunks = ((uintptr_t)whole.to % CHUNK_BYTES + whole.bytes) / CHUNK_BYTES + 1;
    rs_parallel_for(whole.bytes < LARGE_BYTES ? 1 : 0, chunks, task, &whole);
}

static void copy_chunk(void *context, size_t chunk) {
    const span *whole = context;
    const size_t start = chunk_start(whole, chunk);
    memcpy(whole->to + start, whole->from + start, chunk_start(whole, chunk + 1) - start);
}

static void drop_chunk(void *context, size_t chunk) {
    const span *whole = context;
    const size_t start = chunk_start(whole, chunk);
    (void)madvise(whole->to + start, chunk_start(whole, chunk + 1) - start, MADV_DONTNEED);
}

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

void rs_copy_large(void *to, const void *from, size_t bytes) {
    if (bytes) for_each_chunk((span){to, from, bytes}, copy_chunk);
}

void *rs_duplicate(const void *items, size_t count, size_t item_size, rs_error *err) {
    void *copy = rs_alloc(count, item_size, err);
    if (copy) rs_copy_large(copy, items, count * item_size);
    return copy;
}

void rs_drop_pages(const void *start, size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)start % page;
    if (bytes < skipped + page) return;
    for_each_chunk((span){(char *)start + skipped, NULL, (bytes - skipped) / page * page},
                   drop_chunk);
}

void rs_free_large(void *block) {
    const size_t bytes = malloc_usable_size(block);
    if (bytes >= MAPPED_BYTES) rs_drop_pages(block, bytes);
    free(block);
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
