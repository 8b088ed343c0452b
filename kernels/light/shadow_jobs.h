/* Keeps the depth of a light's keys, which is half their size, as a shadow map. */
#ifndef RS_LIGHT_SHADOW_JOBS_H
#define RS_LIGHT_SHADOW_JOBS_H

#include "kernels/core/job.h"
#include "kernels/core/key.h"
#include "kernels/core/vector.h"

typedef struct rs_shadow_store {
    const uint64_t *keys;
    rs_vec4 *depths; /* an item is four texels */
    rs_key_layout layout;
} rs_shadow_store;

RS_SHARED void rs_store_shadow(const rs_shadow_store *store, uint32_t item) {
    const uint64_t *keys = store->keys + 4 * (size_t)item;
    const rs_key_layout *layout = &store->layout;
    store->depths[item] = rs_v4(rs_key_depth(layout, keys[0]), rs_key_depth(layout, keys[1]),
                                rs_key_depth(layout, keys[2]), rs_key_depth(layout, keys[3]));
}

RS_JOB(store_shadow, rs_shadow_store)

#endif
