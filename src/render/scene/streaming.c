#include "render/scene/streaming.h"

#include <stdlib.h>

/* Frames, textures and hierarchies keep half of the memory, and at most this. */
static const uint64_t LARGEST_RESERVE = 4ULL << 30;

enum { SMALL_BYTES = 16 << 20 }; /* not worth asking the driver about */

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

bool rs_room_on_device(const rs_allocator *allocator, uint64_t held, uint64_t wanted,
                       uint64_t *room, rs_error *err) {
    rs_device *device = allocator->device;
    *room = wanted;
    if (!device->allocate_mapped) return true;
    uint64_t free_bytes = UINT64_MAX / 2;
    if (held + wanted > SMALL_BYTES && !device->find_free_bytes(device, &free_bytes, err))
        return false;
    if (allocator->limit) free_bytes = least(free_bytes, allocator->limit - allocator->in_use);
    const uint64_t total = allocator->in_use + free_bytes;
    const uint64_t for_scene = total - least(total / 2, LARGEST_RESERVE);
    *room = least(least(wanted, free_bytes), for_scene - least(held, for_scene));
    return true;
}

bool rs_streamed_arrays_fit(rs_streamed_arrays *self, rs_arena *arena, rs_device *device,
                            rs_error *err) {
    const size_t bytes = arena->used;
    if (bytes == 0) return true;
    /* The scene has the same arrays, and locked pages cannot be swapped out. */
    if (self->bytes + bytes > rs_host_memory_bytes() / 2)
        return rs_fail(err, RS_ERR_MEMORY,
                       "out of memory: %.1f MB do not fit on the GPU, and a copy of them does not "
                       "fit in the host's %.1f MB",
                       (double)(self->bytes + bytes) / 1e6, (double)rs_host_memory_bytes() / 1e6);
    if (!RS_LIST_RESERVE(&self->blocks, self->blocks.count + 1, err)) return false;
    *arena = (rs_arena){device->allocate_mapped(device, bytes, err), .capacity = bytes};
    if (!arena->memory) return false;
    self->blocks.items[self->blocks.count++] = arena->memory;
    self->bytes += bytes;
    return true;
}

void rs_streamed_arrays_release(rs_streamed_arrays *self, rs_device *device) {
    for (size_t i = 0; i < self->blocks.count; i++) device->release(device, self->blocks.items[i]);
    free((void *)self->blocks.items);
    *self = (rs_streamed_arrays){0};
}
