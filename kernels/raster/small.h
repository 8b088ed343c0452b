/* Tiny and medium triangles, drawn straight into the keys with atomics. */
#ifndef RS_RASTER_SMALL_H
#define RS_RASTER_SMALL_H

#include "kernels/material/alpha_test.h"
#include "kernels/raster/edges.h"

/* One sample of a patch that starts at pixel (left, top). */
RS_SHARED void rs_draw_sample(const rs_frame *frame, rs_render_pass pass, const rs_edges *edges,
                              const rs_mask *mask, int32_t left, int32_t top, int32_t sample,
                              int32_t column, int32_t row) {
    if (!rs_edges_cover(edges, column, row)) return;
    const rs_pixel at = rs_pixel_at(rs_view_of(frame, edges->tag), left + column, top + row);
    const uint64_t key = rs_key_at(frame, edges, column, row);
    uint64_t *slot = &frame->keys[rs_sample_index(frame, at, sample)];
    if (rs_counts_hits(frame, pass)) {
        rs_atomic_add(slot, 1);
    } else if (pass != RS_PASS_MASKED ||
               (key > rs_atomic_load(slot) && rs_mask_keeps(frame, mask, at.x, at.y, sample))) {
        rs_atomic_max(slot, key);
    }
}

/* The same for a key that this thread alone writes. */
RS_SHARED void rs_draw_own_sample(const rs_frame *frame, rs_render_pass pass, const rs_edges *edges,
                                  const rs_mask *mask, int32_t left, int32_t top, int32_t sample,
                                  int32_t column, int32_t row, uint64_t *own) {
    const bool covered = rs_edges_cover(edges, column, row);
    const uint64_t key = rs_key_at(frame, edges, column, row);
    if (rs_counts_hits(frame, pass)) {
        *own += covered && *own != UINT64_MAX;
    } else if (covered & (key > *own) &&
               (pass != RS_PASS_MASKED ||
                rs_mask_keeps(frame, mask, left + column, top + row, sample))) {
        *own = key;
    }
}

/* A whole triangle, by one thread. */
RS_SHARED void rs_draw_small(const rs_frame *frame, rs_render_pass pass,
                             const rs_triangle *triangle) {
    rs_mask mask;
    rs_mask_load(frame, pass, triangle->tag, &mask);
    for (int32_t sample = 0; sample < frame->samples; sample++) {
        const rs_rect box = rs_sample_box(frame, triangle, sample);
        if (rs_rect_is_empty(box)) continue;
        const rs_edges edges = rs_edges_at(frame, triangle, box.left, box.top, sample, true);
        /* One loop, not two, so that lanes with boxes of different shapes keep in step. */
        for (int32_t column = 0, row = 0; row < box.bottom - box.top;) {
            rs_draw_sample(frame, pass, &edges, &mask, box.left, box.top, sample, column, row);
            if (++column == box.right - box.left) column = 0, row++;
        }
    }
}

#endif
