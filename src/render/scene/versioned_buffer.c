#include "render/scene/versioned_buffer.h"

bool rs_versioned_buffer_write(rs_versioned_buffer *self, rs_allocator *allocator,
                               uint64_t revision, const void *items, size_t count, size_t item_size,
                               rs_error *err) {
    rs_device *device = allocator->device;
    if (self->captures != device->captures) rs_arena_release(&self->arena, allocator);
    self->captures = device->captures;
    self->revision = 0;
    (void)rs_arena_take(&self->arena, count, item_size);
    if (!rs_arena_fit(&self->arena, allocator, err) ||
        (count && !device->write(device, self->arena.memory, items, count * item_size, err)))
        return false;
    /* A captured write lands only in replays, so other frames cannot rely on it. */
    if (!device->capturing) self->revision = revision;
    return true;
}
