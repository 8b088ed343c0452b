/* Lays arrays out in an arena, and writes them there. The same calls are made twice: the first time
 * they only measure, and after rs_packer_fit they have memory. A failure stops all later writes. */
#ifndef RS_RENDER_SCENE_PACKER_H
#define RS_RENDER_SCENE_PACKER_H

#include "render/arena.h"

typedef struct rs_packer {
    rs_arena *arena;
    rs_allocator *allocator;
    bool writing, failed;
    rs_error *err;
} rs_packer;

static inline bool rs_packer_writes(const rs_packer *packer) {
    return packer->writing && !packer->failed;
}

/* Ends the measuring. */
bool rs_packer_fit(rs_packer *packer);

/* rs_pack_room reserves a table, and rs_pack_entry writes one of its entries. */
void *rs_pack_room(rs_packer *packer, size_t count, size_t item_size);
void rs_pack_entry(rs_packer *packer, const void *table, size_t index, const void *item,
                   size_t size);

void *rs_pack_copy(rs_packer *packer, const void *items, size_t count, size_t item_size);

/* One of the scene's own arrays, or NULL, where the back end can read it. */
const void *rs_pack_shared(rs_packer *packer, const void *items, size_t count, size_t item_size);

#endif
