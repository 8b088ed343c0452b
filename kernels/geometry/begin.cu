/* A run's first kernel: it clears what the others add to, and transforms instances and lights. */
#include "kernels/core/kernel.cuh"
#include "kernels/geometry/transform.h"

enum { THREADS = 128 };

static __global__ void __launch_bounds__(THREADS) begin_kernel(RS_ARGS rs_begin_args begin) {
    const uint32_t item = rs_thread_in_grid();
    if (item < sizeof(rs_counters) / sizeof(uint64_t)) ((uint64_t *)begin.counters)[item] = 0;
    if (item < rs_tile_count(&begin.draw.target)) {
        RS_UNROLL
        for (int i = 0; i < RS_BIN_LENGTHS_STRIDE; i++)
            begin.bin_lengths[item * RS_BIN_LENGTHS_STRIDE + i] = {};
    }
    rs_transform_item(&begin, item);
}

rs_launch rs_begin_launch(const void *arguments) {
    const rs_draw *draw = &((const rs_begin_args *)arguments)->draw;
    const uint32_t items = max(rs_transform_items(draw), rs_tile_count(&draw->target));
    return {(const void *)begin_kernel, THREADS, {rs_blocks_for(items, THREADS), 1, 1}};
}
