/* A frame's first kernel: it clears what the others add to, and places instances and lights. */
#include "kernels/core/kernel.cuh"
#include "kernels/geometry/transform.h"

enum { THREADS = 128 };

static __global__ void __launch_bounds__(THREADS) begin_kernel(RS_FRAME frame) {
    const uint32_t item = rs_thread_in_grid();
    if (item < sizeof(rs_counters) / sizeof(uint64_t)) ((uint64_t *)frame.counters)[item] = 0;
    if (item < rs_tile_count(&frame)) frame.bin_lengths[item] = {};
    if (item < frame.scene.loose_count * frame.views) rs_set_up_ungrouped(&frame, item);
    if (item < frame.scene.light_count * frame.views) rs_transform_light(&frame, item);
}

rs_launch rs_begin_launch(const rs_frame *frame) {
    const uint32_t placed = max(frame->scene.loose_count, frame->scene.light_count) * frame->views;
    return {(const void *)begin_kernel,
            THREADS,
            {rs_blocks_for(max(placed, rs_tile_count(frame)), THREADS), 1, 1}};
}
