/* Keeps the depth of a light's keys, which is half their size, as a shadow map. */
#ifndef RS_LIGHT_SHADOW_JOBS_H
#define RS_LIGHT_SHADOW_JOBS_H

#include "kernels/core/job.h"
#include "kernels/core/vector.h"

typedef struct rs_shadow_store {
    const uint64_t *keys;
    rs_vec4 *depths; /* an item is four texels */
    uint32_t depth_mask;
} rs_shadow_store;

/* Undoes rs_key. */
RS_SHARED float rs_key_depth(uint64_t key, uint32_t depth_mask) {
    return rs_bits_float((uint32_t)(key >> 34) & depth_mask);
}

RS_SHARED void rs_store_shadow(const rs_shadow_store *store, uint32_t item) {
    const uint64_t *keys = store->keys + 4 * (size_t)item;
    const uint32_t mask = store->depth_mask;
    store->depths[item] = rs_v4(rs_key_depth(keys[0], mask), rs_key_depth(keys[1], mask),
                                rs_key_depth(keys[2], mask), rs_key_depth(keys[3], mask));
}

RS_JOB(store_shadow, rs_shadow_store)

#endif
