#include "render/arena.h"

void *rs_arena_take(rs_arena *arena, size_t count, size_t item_size) {
    size_t bytes, start;
    if (__builtin_mul_overflow(count, item_size, &bytes)) bytes = SIZE_MAX;
    /* Long arrays start on a cache line; short ones are packed. */
    const size_t alignment = bytes >= 1024 ? RS_ARENA_ALIGNMENT : 16;
    if (__builtin_add_overflow(arena->used, alignment - 1, &start)) start = SIZE_MAX;
    start &= ~(alignment - 1);
    if (__builtin_add_overflow(start, bytes, &arena->used)) arena->used = SIZE_MAX;
    return arena->memory && arena->used <= arena->capacity ? arena->memory + start : NULL;
}

bool rs_allocator_charge(rs_allocator *allocator, uint64_t bytes, rs_error *err) {
    if (allocator->limit && bytes > allocator->limit - allocator->in_use)
        return rs_fail(err, RS_ERR_MEMORY,
                       "out of memory: %.1f MB more would pass the renderer's limit of %.1f MB",
                       (double)bytes / 1e6, (double)allocator->limit / 1e6);
    allocator->in_use += bytes;
    allocator->allocations++;
    if (allocator->in_use > allocator->peak) allocator->peak = allocator->in_use;
    return true;
}

void rs_arena_release(rs_arena *arena, rs_allocator *allocator) {
    if (arena->memory) allocator->device->release(allocator->device, arena->memory);
    allocator->in_use -= arena->capacity;
    *arena = (rs_arena){0};
}

bool rs_arena_fit(rs_arena *arena, rs_allocator *allocator, rs_error *err) {
    const size_t needed = arena->used;
    arena->used = 0;
    if (needed <= arena->capacity) return true;
    rs_arena_release(arena, allocator);
    if (!rs_allocator_charge(allocator, needed, err)) return false;
    arena->memory = allocator->device->allocate(allocator->device, needed, err);
    if (!arena->memory) {
        allocator->in_use -= needed;
        return false;
    }
    arena->capacity = needed;
    return true;
}
