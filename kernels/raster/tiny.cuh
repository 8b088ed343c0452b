/* A warp's tiny opaque triangles, a lane to each. A loop with an atomic in it must be one that all
 * lanes leave together: otherwise the compiler lets them drift apart, and they stay apart after it.
 */
#ifndef RS_RASTER_TINY_CUH
#define RS_RASTER_TINY_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/edges.h"

/* A bit for each of at most 32 pixels, in reading order, with the last in the lowest. One loop, not
 * two, so that boxes of different shapes keep in step. */
RS_SHARED uint32_t rs_covered_pixels(const rs_edges *edges, int32_t width, int32_t pixels) {
    int32_t values[3], to_next_row[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        values[i] = edges->values[i];
        to_next_row[i] = edges->per_y[i] - width * edges->per_x[i];
    }
    uint32_t covered = 0;
    RS_ROLLED
    for (int32_t row_end = pixels - width; pixels > 0;) {
        covered = __funnelshift_l(~(values[0] | values[1] | values[2]), covered, 1);
        RS_UNROLL
        for (int i = 0; i < 3; i++) values[i] += edges->per_x[i];
        if (--pixels > row_end) continue;
        row_end -= width;
        RS_UNROLL
        for (int i = 0; i < 3; i++) values[i] += to_next_row[i];
    }
    return covered;
}

/* For boxes of any shape. Every lane first finds its pixels, and the warp then writes them. */
RS_SHARED void rs_draw_covered(const rs_target *target, const rs_edges *edges, uint64_t *corner,
                               int32_t width, int32_t height) {
    const int32_t pixels = width * height;
    const float per_width = rs_reciprocal((float)width), to_middle = 0.5F * (float)(1 - width);
    for (uint32_t left = rs_covered_pixels(edges, width, pixels); __any_sync(RS_ALL_LANES, left);) {
        if (!left) continue;
        const int32_t bit = 31 - __clz(left), i = pixels - 1 - bit;
        /* Measured from a row's middle, so that rounding to the nearest finds it. */
        const int32_t row = rs_snap((float)i + to_middle, per_width, 0), column = i - row * width;
        rs_atomic_max(corner + (row * target->width + column),
                      rs_key_at(target, edges, column, row));
        left ^= 1U << bit;
    }
}

enum { RS_STEPPED_SIDE = 4 };

/* Where no box is wider or higher than that, it is quicker to go through `columns` and `rows` of
 * all of them in step. */
RS_SHARED void rs_draw_in_step(const rs_target *target, rs_edges edges, uint64_t *slots,
                               int32_t width, int32_t height, int32_t columns, int32_t rows) {
    RS_ROLLED
    for (int32_t row = 0; row < rows; row++, slots += target->width) {
        if (row == height) width = 0;
        RS_UNROLL
        for (int32_t column = 0; column < RS_STEPPED_SIDE; column++) {
            if (column > 0 && column == columns) break;
            const float x = column ? edges.offset_x + (float)(column * RS_PIXEL) : edges.offset_x;
            const float depth = rs_depth_at(&edges.plane, x, edges.offset_y);
            if (column < width && rs_edges_cover(&edges, column, 0))
                rs_atomic_max(slots + column, rs_key(&target->layout, depth, edges.tag));
        }
        edges.offset_y += RS_PIXEL;
        RS_UNROLL
        for (int i = 0; i < 3; i++) edges.values[i] += edges.per_y[i];
    }
}

/* All lanes call it together. `bounds` are the face's; one that is not `wanted` may be anything. */
RS_SHARED void rs_draw_tiny(const rs_target *target, bool wanted, const rs_face *face,
                            rs_rect bounds) {
    const rs_triangle triangle = rs_triangle_of(target, face, (float)(int32_t)rs_twice_area(face));
    const uint32_t view = rs_view_of(&target->layout, triangle.tag);
    RS_ROLLED
    for (int32_t position = 0; position < target->positions; position++) {
        const rs_rect box = rs_samples_within(target, bounds, position);
        const bool shows = wanted & !rs_rect_is_empty(box);
        const int32_t width = shows ? box.right - box.left : 0;
        const int32_t height = shows ? box.bottom - box.top : 0;
        const int32_t columns = rs_warp_max(width), rows = rs_warp_max(height);
        const rs_edges edges = rs_edges_at(target, &triangle, box.left, box.top, position, true);
        uint64_t *corner = rs_key_slot(target, {box.left, box.top, view}, position);
        if (max(columns, rows) <= RS_STEPPED_SIDE) {
            rs_draw_in_step(target, edges, corner, width, height, columns, rows);
        } else {
            rs_draw_covered(target, &edges, corner, width, height);
        }
    }
}

#endif
