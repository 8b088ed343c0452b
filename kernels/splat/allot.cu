/* A thread to a tile. The lists may lie in any order, so each warp claims room for its own. */
#include "kernels/core/kernel.cuh"
#include "kernels/splat/bin.h"

enum { THREADS = 128 };

static __global__ void __launch_bounds__(THREADS) allot_kernel(RS_ARGS rs_splat_args splats) {
    const uint32_t tile = rs_thread_in_grid(), tiles = rs_splat_tile_count(&splats);
    const uint32_t count = tile < tiles ? splats.cursors[tile] : 0;
    const unsigned long long end = rs_warp_inclusive_sum((unsigned long long)count);
    unsigned long long first = 0;
    if (rs_lane() == RS_WARP - 1 && end)
        first = atomicAdd((unsigned long long *)&splats.counters->entries, end);
    first = __shfl_sync(RS_ALL_LANES, first, RS_WARP - 1);
    if (!count) return;
    const uint32_t kind = rs_allot_list(&splats, tile, first + end - count, count);
    splats.classes[kind * tiles + rs_increment_own(&splats.counters->tiles[kind], kind)] = tile;
}

rs_launch rs_splat_allot_launch(const void *arguments) {
    const uint32_t tiles = rs_splat_tile_count((const rs_splat_args *)arguments);
    return {(const void *)allot_kernel, THREADS, {rs_blocks_for(tiles, THREADS), 1, 1}};
}
