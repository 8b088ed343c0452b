/* A block of the back end's memory, dealt out in order. It grows but never shrinks, so laying out
 * a frame that it has held before allocates nothing. */
#ifndef RS_RENDER_POOL_H
#define RS_RENDER_POOL_H

#include "device/device.h"

/* A back end, and the account of its memory. */
typedef struct rs_heap {
    rs_device *device;
    uint64_t limit;          /* 0 is none */
    uint32_t queue_capacity; /* that all queues start with, if the user chose it */
    uint64_t in_use, peak, allocations;
} rs_heap;

enum { RS_POOL_ALIGNMENT = 128 }; /* a GPU's cache line */

/* Lay things out twice: once to measure, and, after rs_pool_fit, again to get addresses. */
typedef struct rs_pool {
    uint8_t *memory;
    size_t capacity, used;
} rs_pool;

/* NULL while the pool is too small. */
void *rs_pool_take(rs_pool *pool, size_t count, size_t item_size);

/* Makes room for all that was taken, losing the contents if it must grow, and starts again. */
bool rs_pool_fit(rs_pool *pool, rs_heap *heap, rs_error *err);
void rs_pool_release(rs_pool *pool, rs_heap *heap);

/* Enters memory that the back end allocates by itself, unless that passes the limit. */
bool rs_heap_charge(rs_heap *heap, uint64_t bytes, rs_error *err);

#endif
