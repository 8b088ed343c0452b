/* A bump allocator over the back end's memory. It grows but never shrinks, so laying out
 * a frame that it has held before allocates nothing. */
#ifndef RS_RENDER_ARENA_H
#define RS_RENDER_ARENA_H

#include "device/device.h"

/* A back end, and the account of its memory. */
typedef struct rs_allocator {
    rs_device *device;
    uint64_t limit;          /* 0 is none */
    uint32_t queue_capacity; /* that all queues start with, if the user chose it */
    uint64_t in_use, peak, allocations;
} rs_allocator;

enum { RS_ARENA_ALIGNMENT = 128 }; /* a GPU's cache line */

/* Lay things out twice: once to measure, and, after rs_arena_fit, again to get addresses. */
typedef struct rs_arena {
    uint8_t *memory;
    size_t capacity, used;
} rs_arena;

/* NULL while the arena is too small. */
void *rs_arena_take(rs_arena *arena, size_t count, size_t item_size);

/* Makes room for all that was taken, losing the contents if it must grow, and starts again. */
bool rs_arena_fit(rs_arena *arena, rs_allocator *allocator, rs_error *err);
void rs_arena_release(rs_arena *arena, rs_allocator *allocator);

/* Enters memory that the back end allocates by itself, unless that passes the limit. */
bool rs_allocator_charge(rs_allocator *allocator, uint64_t bytes, rs_error *err);

#endif
