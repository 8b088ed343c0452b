/* A pixel's blended fragments, composited front to back in linear light, in exact depth order at
 * every sample.
 *
 * All samples first share one order, and each checks it against the fragments' depth ranges. Only
 * a sample at which two ranges overlap is then blended again, in the order of its own keys. */
#ifndef RS_ROP_BLEND_H
#define RS_ROP_BLEND_H

#include "kernels/rop/resolve.h"

/* One pixel's fragments, which lie `stride` apart. */
typedef struct rs_fragment_list {
    rs_blended_fragment *items;
    uint32_t stride, count;
} rs_fragment_list;

RS_SHARED rs_blended_fragment *rs_list_item(const rs_fragment_list *list, uint32_t index) {
    return list->items + (size_t)index * list->stride;
}

/* Equal keys belong to pieces of one triangle, which share no sample. */
RS_SHARED bool rs_is_nearer(rs_blended_fragment a, rs_blended_fragment b) {
    return a.nearest != b.nearest ? a.nearest > b.nearest : a.samples > b.samples;
}

/* Puts a fragment at `index` or below it, in a heap of `count` that has the farthest on top. */
RS_SHARED void rs_sift_down(const rs_fragment_list *heap, uint32_t count, uint32_t index,
                            rs_blended_fragment fragment) {
    for (uint32_t child = 2 * index + 1; child < count; child = 2 * index + 1) {
        child += child + 1 < count &&
                 rs_is_nearer(*rs_list_item(heap, child), *rs_list_item(heap, child + 1));
        const rs_blended_fragment farther = *rs_list_item(heap, child);
        if (!rs_is_nearer(fragment, farther)) break;
        *rs_list_item(heap, index) = farther;
        index = child;
    }
    *rs_list_item(heap, index) = fragment;
}

RS_SHARED void rs_make_heap(const rs_fragment_list *list) {
    for (uint32_t i = list->count / 2; i-- > 0;)
        rs_sift_down(list, list->count, i, *rs_list_item(list, i));
}

/* Heapsort, nearest first. Triangles arrive roughly in that order, so most lists need none. */
RS_SHARED void rs_sort_fragments(const rs_fragment_list *list) {
    bool sorted = true;
    for (uint32_t i = 1; i < list->count; i++)
        sorted &= rs_is_nearer(*rs_list_item(list, i - 1), *rs_list_item(list, i));
    if (sorted) return;
    rs_make_heap(list);
    for (uint32_t end = list->count - 1; end > 0; end--) {
        const rs_blended_fragment last = *rs_list_item(list, end);
        *rs_list_item(list, end) = *rs_list_item(list, 0);
        rs_sift_down(list, end, 0, last);
    }
}

/* What has been blended at each of a pixel's samples, which lie `stride` apart. */
typedef struct rs_accumulator {
    rs_vec4 *colors;     /* light times alpha, and alpha */
    uint64_t *last_keys; /* the least key of the last fragment */
    uint32_t stride;
} rs_accumulator;

RS_SHARED void rs_clear_samples(const rs_accumulator *blended, uint32_t samples) {
    for (; samples; samples &= samples - 1) {
        const uint32_t i = (uint32_t)rs_lowest_bit(samples) * blended->stride;
        blended->colors[i] = rs_v4(0, 0, 0, 0);
        blended->last_keys[i] = UINT64_MAX;
    }
}

/* Held finite, or a clear fragment could still spoil what is behind it. */
RS_SHARED rs_vec4 rs_premultiply(rs_vec4 color) {
    const float alpha = rs_saturate(color.w);
    return rs_extend(rs_scale(rs_clamp3(rs_xyz(color), 0, 1e30F), alpha), alpha);
}

/* Blends a shaded fragment under the `wanted` samples. Returns those at which it may have come too
 * late, as a mask. */
RS_SHARED uint32_t rs_blend_under(const rs_accumulator *blended, rs_blended_fragment fragment,
                                  rs_vec4 color, uint32_t wanted) {
    const rs_vec4 premultiplied = rs_premultiply(color);
    uint32_t unordered = 0;
    for (uint32_t samples = fragment.samples & wanted; samples; samples &= samples - 1) {
        const uint32_t sample = (uint32_t)rs_lowest_bit(samples), i = sample * blended->stride;
        unordered |= (uint32_t)(fragment.nearest > blended->last_keys[i]) << sample;
        blended->last_keys[i] = rs_key_with_high(fragment.nearest, fragment.farthest);
        const rs_vec4 front = blended->colors[i];
        blended->colors[i] = rs_add_scaled4(front, premultiplied, 1 - front.w);
    }
    return unordered;
}

/* The opaque fragment that has a sample, or else the pixel's last, which has not. */
RS_SHARED rs_fragment rs_fragment_behind(const rs_resolve_args *resolve, rs_pixel at,
                                         int32_t sample) {
    for (int32_t nth = 0;; nth++) {
        const rs_fragment fragment =
            resolve->fragments[rs_sample_index(&resolve->draw.target, at, nth)];
        if (!(fragment.later_samples >> sample & 1)) return fragment;
    }
}

/* Adds a share of one sample, with `front` blended over what is opaque there. `glass` is as in
 * rs_resolve_pixel. */
RS_SHARED void rs_add_sample(const rs_resolve_args *resolve, bool glass, rs_pixel_sum *sum,
                             rs_pixel at, int32_t sample, rs_vec4 front, float share) {
    const rs_fragment behind = rs_fragment_behind(resolve, at, sample);
    const bool covered = behind.samples >> sample & 1,
               clear = glass && covered && behind.transparency;
    if (clear) front = rs_add_scaled4(front, rs_premultiplied_glass(behind), 1 - front.w);
    if (covered && !clear) {
        rs_add_opaque(resolve, sum, rs_add_scaled(rs_xyz(front), behind.light, 1 - front.w), share);
    } else {
        rs_add_background(resolve, sum, at, front, share);
    }
}

/* Writes the pixel again, with what was blended over what is opaque. */
RS_SHARED void rs_resolve_blended(const rs_resolve_args *resolve, bool glass,
                                  const rs_accumulator *blended, rs_pixel at) {
    rs_pixel_sum sum = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    RS_ROLLED
    for (int32_t i = 0; i < resolve->draw.target.samples; i++)
        rs_add_sample(resolve, glass, &sum, at, i, blended->colors[(uint32_t)i * blended->stride],
                      1);
    rs_store_pixel(resolve, at, &sum);
}

/* These two fill the layer that splats read. The list is sorted, and of one sample or more. */
RS_SHARED void rs_keep_nearest(const rs_blend_args *blend, rs_pixel at,
                               const rs_fragment_list *list) {
    if (!blend->layer.nearest || !list->count) return;
    uint32_t *nearest = &blend->layer.nearest[rs_pixel_index(&blend->resolve.draw.target, at)];
    *nearest = rs_umax(*nearest, rs_key_high(list->items->nearest));
}

RS_SHARED void rs_keep_blended(const rs_blend_args *blend, const rs_accumulator *blended,
                               rs_pixel at) {
    const rs_target *target = &blend->resolve.draw.target;
    RS_ROLLED
    for (int32_t i = 0; blend->layer.colors && i < target->samples; i++)
        blend->layer.colors[rs_sample_index(target, at, i)] =
            blended->colors[(uint32_t)i * blended->stride];
}

/* For the profiler, whose own pass counts the pixels that have something opaque. */
RS_SHARED void rs_count_blended(const rs_blend_args *blend, rs_pixel at, uint32_t fragments) {
    if (!blend->counts_work) return;
    rs_counters *counters = blend->geometry.counters;
    rs_atomic_add(&counters->blended_fragments, fragments);
    if (!blend->resolve.fragments[rs_sample_index(&blend->resolve.draw.target, at, 0)].samples)
        rs_atomic_add(&counters->blended_pixels, 1);
}

#endif
