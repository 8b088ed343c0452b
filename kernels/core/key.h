/* The 64-bit key that the visibility buffer holds for each sample. The greatest key wins.
 *
 *     | depth: up to 30 bits | front: 1 bit | view | triangle id |
 *
 * Depth is in (0, 1], and greater is nearer. There a float's bits sort as it does, and the top two
 * are clear. View and id share 33 bits; a scene with more ids takes depth's lowest bits for them.
 * The key less its depth is the triangle's tag. */
#ifndef RS_CORE_KEY_H
#define RS_CORE_KEY_H

#include "kernels/core/shared.h"

enum { RS_KEY_DEPTH_SHIFT = 34, RS_MIN_ID_BITS = RS_KEY_DEPTH_SHIFT - 1 };

typedef struct rs_key_layout {
    uint32_t id_bits;    /* of the view and the id together */
    uint32_t depth_mask; /* of a key's upper half */
    uint32_t view_shift; /* 32 if there is only one view */
    uint64_t id_mask;
} rs_key_layout;

RS_EVERYWHERE uint32_t rs_bits_to_hold(uint64_t value) {
#ifdef __CUDA_ARCH__
    return 64 - (uint32_t)__clzll((long long)(value | 1));
#else
    return 64 - (uint32_t)__builtin_clzll(value | 1);
#endif
}

/* The view must lie in a key's lower half. */
RS_EVERYWHERE uint32_t rs_key_max_views(uint64_t last_id) {
    return rs_bits_to_hold(last_id) < 32 ? 1U << (32 - rs_bits_to_hold(last_id)) : 1;
}

RS_EVERYWHERE rs_key_layout rs_key_layout_for(uint64_t last_id, uint32_t views) {
    const uint32_t needed = rs_bits_to_hold(last_id);
    rs_key_layout layout;
    memset(&layout, 0, sizeof layout);
    layout.id_bits = needed > RS_MIN_ID_BITS ? needed : (uint32_t)RS_MIN_ID_BITS;
    layout.depth_mask = UINT32_MAX << (layout.id_bits + 1 - 32);
    layout.view_shift = views > 1 ? needed : 32;
    layout.id_mask = ((uint64_t)1 << (views > 1 ? needed : layout.id_bits)) - 1;
    return layout;
}

/* An id carries its view, so that all views can share the queues. */
RS_SHARED uint64_t rs_id_in_view(const rs_key_layout *layout, uint32_t view, uint64_t id) {
    return (uint64_t)view << layout->view_shift | id;
}

RS_SHARED uint64_t rs_tag(const rs_key_layout *layout, bool front, uint64_t id) {
    return (uint64_t)front << layout->id_bits | id;
}

RS_SHARED uint64_t rs_key(const rs_key_layout *layout, float depth, uint64_t tag) {
    const uint32_t high = rs_float_bits(depth) << (RS_KEY_DEPTH_SHIFT - 32) & layout->depth_mask;
    return (uint64_t)high << 32 | tag;
}

/* 0 where nothing was drawn. */
RS_SHARED uint64_t rs_key_id(const rs_key_layout *layout, uint64_t key) {
    return key & layout->id_mask;
}

RS_SHARED uint32_t rs_view_of(const rs_key_layout *layout, uint64_t key) {
    return (uint32_t)((key & UINT32_MAX) >> layout->view_shift);
}

RS_SHARED bool rs_key_is_front(const rs_key_layout *layout, uint64_t key) {
    return (key >> layout->id_bits & 1) != 0;
}

RS_SHARED uint32_t rs_key_depth_bits(const rs_key_layout *layout, uint64_t key) {
    return ((uint32_t)(key >> 32) & layout->depth_mask) >> (RS_KEY_DEPTH_SHIFT - 32);
}

RS_SHARED float rs_key_depth(const rs_key_layout *layout, uint64_t key) {
    return rs_bits_float(rs_key_depth_bits(layout, key));
}

/* The upper half holds all the depth, so it orders keys by depth in one register. */
RS_SHARED uint32_t rs_key_high(uint64_t key) {
    return (uint32_t)(key >> 32);
}

RS_SHARED uint64_t rs_key_with_high(uint64_t key, uint32_t high) {
    return (uint64_t)high << 32 | (uint32_t)key;
}

#endif
