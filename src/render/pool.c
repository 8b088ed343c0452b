#include "render/pool.h"

void *rs_pool_take(rs_pool *pool, size_t count, size_t item_size) {
    size_t bytes, start;
    if (__builtin_mul_overflow(count, item_size, &bytes)) bytes = SIZE_MAX;
    /* Long arrays start on a cache line; short ones are packed. */
    const size_t alignment = bytes >= 1024 ? RS_POOL_ALIGNMENT : 16;
    if (__builtin_add_overflow(pool->used, alignment - 1, &start)) start = SIZE_MAX;
    start &= ~(alignment - 1);
    if (__builtin_add_overflow(start, bytes, &pool->used)) pool->used = SIZE_MAX;
    return pool->memory && pool->used <= pool->capacity ? pool->memory + start : NULL;
}

bool rs_heap_charge(rs_heap *heap, uint64_t bytes, rs_error *err) {
    if (heap->limit && bytes > heap->limit - heap->in_use)
        return rs_fail(err, RS_ERR_MEMORY,
                       "out of memory: %.1f MB more would pass the renderer's limit of %.1f MB",
                       (double)bytes / 1e6, (double)heap->limit / 1e6);
    heap->in_use += bytes;
    heap->allocations++;
    if (heap->in_use > heap->peak) heap->peak = heap->in_use;
    return true;
}

void rs_pool_release(rs_pool *pool, rs_heap *heap) {
    if (pool->memory) heap->device->release(heap->device, pool->memory);
    heap->in_use -= pool->capacity;
    *pool = (rs_pool){0};
}

bool rs_pool_fit(rs_pool *pool, rs_heap *heap, rs_error *err) {
    const size_t needed = pool->used;
    pool->used = 0;
    if (needed <= pool->capacity) return true;
    rs_pool_release(pool, heap);
    if (!rs_heap_charge(heap, needed, err)) return false;
    pool->memory = heap->device->allocate(heap->device, needed, err);
    if (!pool->memory) {
        heap->in_use -= needed;
        return false;
    }
    pool->capacity = needed;
    return true;
}
