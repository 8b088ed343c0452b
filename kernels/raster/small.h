/* A triangle drawn by one thread. The caller passes its alpha test as a constant, which the
 * compiler inlines, so the raster stage knows nothing of materials. */
#ifndef RS_RASTER_SMALL_H
#define RS_RASTER_SMALL_H

#include "kernels/raster/edges.h"

/* Whether a sample is kept. `mask` is what the caller has loaded for the triangle. */
typedef bool rs_alpha_test(const rs_target *target, const void *mask, int32_t x, int32_t y,
                           int32_t sample, uint64_t key);

/* One sample of a block that starts at `corner`. `test` is NULL for an opaque triangle. */
RS_SHARED void rs_draw_sample(const rs_raster_args *raster, rs_alpha_test *test, const void *mask,
                              const rs_edges *edges, int32_t left, int32_t top, int32_t sample,
                              int32_t column, int32_t row) {
    if (!rs_edges_cover(edges, column, row)) return;
    const rs_target *target = &raster->target;
    const rs_pixel at =
        rs_pixel_at(rs_view_of(&target->layout, edges->tag), left + column, top + row);
    const uint64_t key = rs_key_at(target, edges, column, row);
    uint64_t *slot = rs_key_slot(target, at, sample);
    if (test && raster->counts_hits) {
        rs_atomic_add(slot, 1);
    } else if (!test ||
               (key > rs_atomic_load(slot) && test(target, mask, at.x, at.y, sample, key))) {
        rs_atomic_max(slot, key);
    }
}

/* The part of a triangle that lies in `pixels`. Unless it is `small`, which means tiny or medium,
 * those are at most a tile. */
RS_SHARED void rs_draw_within(const rs_raster_args *raster, rs_alpha_test *test, const void *mask,
                              const rs_triangle *triangle, bool small, rs_rect pixels) {
    const rs_target *target = &raster->target;
    for (int32_t sample = 0; sample < target->positions; sample++) {
        rs_rect box = rs_sample_box(target, triangle, sample);
        if (!small) box = rs_rect_overlap(box, pixels);
        if (rs_rect_is_empty(box)) continue;
        const rs_edges edges = rs_edges_at(target, triangle, box.left, box.top, sample, small);
        /* One loop, not two, so that lanes with boxes of different shapes keep in step. */
        for (int32_t column = 0, row = 0; row < box.bottom - box.top;) {
            rs_draw_sample(raster, test, mask, &edges, box.left, box.top, sample, column, row);
            if (++column == box.right - box.left) column = 0, row++;
        }
    }
}

/* A whole tiny or medium triangle. */
RS_SHARED void rs_draw_small(const rs_raster_args *raster, rs_alpha_test *test, const void *mask,
                             const rs_triangle *triangle) {
    const rs_rect unused = {0, 0, 0, 0};
    rs_draw_within(raster, test, mask, triangle, true, unused);
}

#endif
