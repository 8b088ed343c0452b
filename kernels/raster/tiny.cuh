/* A warp's tiny opaque triangles, a lane to each. Every lane first finds its samples, and the warp
 * then writes them in step. A loop with an atomic in it must be one that all lanes leave together:
 * otherwise the compiler lets them drift apart, and they stay apart after it. */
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

/* All lanes call it together. `bounds` are the face's; one that is not `wanted` may be anything. */
RS_SHARED void rs_draw_tiny(const rs_target *target, bool wanted, const rs_face *face,
                            rs_rect bounds) {
    const rs_triangle triangle = rs_triangle_of(target, face, (float)(int32_t)rs_twice_area(face));
    const uint32_t view = rs_view_of(&target->layout, triangle.tag);
    RS_ROLLED
    for (int32_t sample = 0; sample < target->samples; sample++) {
        const rs_rect box = rs_samples_within(target, bounds, sample);
        const int32_t width = box.right - box.left;
        const int32_t pixels = wanted & (width > 0) ? width * (box.bottom - box.top) : 0;
        const rs_edges edges = rs_edges_at(target, &triangle, box.left, box.top, sample, true);
        const float per_width = rs_reciprocal((float)width), to_middle = 0.5F * (float)(1 - width);
        const uint32_t first = rs_sample_index(target, {box.left, box.top, view}, sample);
        for (uint32_t left = rs_covered_pixels(&edges, width, pixels);
             __any_sync(RS_ALL_LANES, left);) {
            if (!left) continue;
            const int32_t bit = 31 - __clz(left), i = pixels - 1 - bit;
            /* Measured from a row's middle, so that rounding to the nearest finds it. */
            const int32_t row = rs_snap((float)i + to_middle, per_width, 0),
                          column = i - row * width;
            const uint64_t key = rs_key_at(target, &edges, column, row);
            rs_atomic_max(&target->keys[first + row * target->width + column], key);
            left ^= 1U << bit;
        }
    }
}

#endif
