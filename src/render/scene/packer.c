#include "render/scene/packer.h"

bool rs_packer_fit(rs_packer *packer) {
    packer->failed = packer->failed || !rs_arena_fit(packer->arena, packer->allocator, packer->err);
    packer->writing = !packer->failed;
    return packer->writing;
}

void rs_pack_entry(rs_packer *packer, const void *table, size_t index, const void *item,
                   size_t size) {
    rs_device *device = packer->allocator->device;
    if (size > 0 && rs_packer_writes(packer))
        packer->failed =
            !device->write(device, (uint8_t *)table + index * size, item, size, packer->err);
}

void *rs_pack_room(rs_packer *packer, size_t count, size_t item_size) {
    rs_arena *arena = packer->arena;
    const size_t end = arena->used;
    uint8_t *memory = rs_arena_take(arena, count, item_size);
    /* Writing the padding too lets the back end merge its neighbours into one copy. */
    static const uint8_t zeros[RS_ARENA_ALIGNMENT] = {0};
    if (packer->writing)
        rs_pack_entry(packer, arena->memory + end, 0, zeros,
                      (size_t)(memory - arena->memory) - end);
    return memory;
}

void *rs_pack_copy(rs_packer *packer, const void *items, size_t count, size_t item_size) {
    void *copy = rs_pack_room(packer, count, item_size);
    rs_pack_entry(packer, copy, 0, items, count * item_size);
    return copy;
}

const void *rs_pack_shared(rs_packer *packer, const void *items, size_t count, size_t item_size) {
    if (!items || packer->allocator->device->reads_host_memory) return items;
    return rs_pack_copy(packer, items, count, item_size);
}
