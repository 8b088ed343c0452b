/* A block takes a cluster, and a thread a splat. Neighbours fall in the same tiles, so the block
 * counts them in a window in shared memory, and touches each tile's cursor once. Large splats go to
 * a queue, which warps drain; a thread that finds it full bins its splat itself. */
#include "kernels/core/kernel.cuh"
#include "kernels/splat/bin.h"

enum {
    THREADS = RS_CLUSTER_SPLATS,
    WARPS = THREADS / RS_WARP,
    WINDOW = 16, /* tiles a side, and so one to a thread */
    RESIDENT_BLOCKS = RS_CAMERAS == RS_PINHOLES ? 6 : 3
};

static_assert(WINDOW * WINDOW == THREADS, "a thread looks after one tile of the window");

/* The box around all threads' tiles. It is a barrier. */
RS_SHARED rs_rect enclose(rs_rect own) {
    __shared__ uint4 boxes[WARPS];
    const bool shows = !rs_rect_is_empty(own);
    const uint4 part = {rs_warp_min(shows ? own.left : UINT16_MAX),
                        rs_warp_min(shows ? own.top : UINT16_MAX), rs_warp_max(own.right),
                        rs_warp_max(own.bottom)};
    if (rs_lane() == 0) boxes[threadIdx.x / RS_WARP] = part;
    __syncthreads();
    const uint4 box = boxes[rs_lane() % WARPS];
    return {(int32_t)rs_warp_min(box.x), (int32_t)rs_warp_min(box.y), (int32_t)rs_warp_max(box.z),
            (int32_t)rs_warp_max(box.w)};
}

/* Calls visit(x, y) for each tile, in one loop, so that lanes with other shapes stay together. */
template <typename Visit>
RS_SHARED void for_each_tile(rs_rect tiles, Visit visit) {
    RS_ROLLED
    for (int32_t x = tiles.left, y = tiles.top; y < tiles.bottom;) {
        visit(x, y);
        if (++x == tiles.right) x = tiles.left, y++;
    }
}

template <bool LISTS>
static __global__ void __launch_bounds__(THREADS, RS_BLOCKS_AT_MOST(THREADS, RESIDENT_BLOCKS))
    bin_kernel(RS_ARGS rs_splat_args splats) {
    __shared__ uint32_t window[WINDOW * WINDOW];
    rs_placed_cluster cluster = splats.clusters[blockIdx.x];
    if (!cluster.count) return;
    window[threadIdx.x] = 0;
    rs_binned_splat splat = rs_bin_splat(&splats, blockIdx.x, &cluster, threadIdx.x);
    if (LISTS) {
        __syncthreads();
    } else {
        rs_set_tiles_of_cluster(&cluster, enclose(splat.tiles));
        if (threadIdx.x == 0) splats.clusters[blockIdx.x] = cluster;
    }

    const rs_rect box = splat.tiles;
    if ((box.right - box.left) * (box.bottom - box.top) > RS_LARGE_SPLAT_TILES) {
        const uint64_t place = rs_atomic_increment(&splats.counters->large[LISTS]);
        if (place < splats.large_capacity) {
            splats.large[place] = splat;
        } else {
            rs_bin_in_box(&splats, LISTS, &splat);
        }
        splat.tiles.bottom = 0;
    }

    const int32_t left = (cluster.left + cluster.right - WINDOW) >> 1;
    const int32_t top = (cluster.top + cluster.bottom - WINDOW) >> 1;
    const auto in_window = [&](int32_t x, int32_t y) {
        return ((uint32_t)(x - left) | (uint32_t)(y - top)) < WINDOW;
    };
    for_each_tile(splat.tiles, [&](int32_t x, int32_t y) {
        if (in_window(x, y)) {
            atomicAdd(&window[(y - top) * WINDOW + x - left], 1);
        } else {
            rs_bin_in_tile(&splats, LISTS, &splat, x, y);
        }
    });
    __syncthreads();
    if (const uint32_t count = window[threadIdx.x]) {
        const uint32_t tile =
            rs_splat_tile_index(&splats, splat.view, left + (int32_t)(threadIdx.x % WINDOW),
                                top + (int32_t)(threadIdx.x / WINDOW));
        const uint32_t start = atomicAdd(&splats.cursors[tile], count);
        if (LISTS) window[threadIdx.x] = start;
    }
    if (!LISTS) return;
    __syncthreads();
    /* These have their places already, so even those that miss their tile are written. */
    for_each_tile(splat.tiles, [&](int32_t x, int32_t y) {
        if (in_window(x, y))
            rs_store_entry(&splats, atomicAdd(&window[(y - top) * WINDOW + x - left], 1),
                           rs_entry_in_tile(&splats, &splat, x, y));
    });
}

/* `lanes` threads share its tiles. */
template <bool LISTS>
RS_SHARED void bin_large(const rs_splat_args *splats, const rs_binned_splat splat, uint32_t lane,
                         uint32_t lanes) {
    const rs_rect box = splat.tiles;
    const uint32_t width = box.right - box.left, count = width * (box.bottom - box.top);
    RS_ROLLED
    for (uint32_t i = lane; i < count; i += lanes)
        rs_bin_in_tile(splats, LISTS, &splat, box.left + (int32_t)(i % width),
                       box.top + (int32_t)(i / width));
    __syncwarp();
}

/* A lane waits for an atomic at each of its tiles, so a whole block takes each of the widest. */
template <bool LISTS>
static __global__ void __launch_bounds__(THREADS) large_kernel(RS_ARGS rs_splat_args splats) {
    const uint64_t queued = splats.counters->large[LISTS];
    const uint32_t length = queued < splats.large_capacity ? queued : splats.large_capacity;
    for (uint32_t first = blockIdx.x; first < length; first += RS_WARP * gridDim.x) {
        const uint32_t own = first + rs_lane() * gridDim.x;
        const bool wide = own < length && rs_rect_area(splats.large[own].tiles) > THREADS;
        for (uint32_t left = __ballot_sync(RS_ALL_LANES, wide); left; left &= left - 1)
            bin_large<LISTS>(&splats, splats.large[first + rs_lowest_bit(left) * gridDim.x],
                             threadIdx.x, THREADS);
    }
    for (uint32_t i = rs_warp_in_grid(); i < length; i += rs_warps_in_grid()) {
        const rs_binned_splat splat = splats.large[i];
        if (rs_rect_area(splat.tiles) <= THREADS)
            bin_large<LISTS>(&splats, splat, rs_lane(), RS_WARP);
    }
}

template <bool LISTS>
static rs_launch launch_bin(const void *arguments) {
    return {(const void *)bin_kernel<LISTS>,
            THREADS,
            {rs_placed_cluster_count((const rs_splat_args *)arguments), 1, 1}};
}

rs_launch RS_VARIANT_LAUNCH(splat_count)(const void *arguments) {
    return launch_bin<false>(arguments);
}

rs_launch RS_VARIANT_LAUNCH(splat_list)(const void *arguments) {
    return launch_bin<true>(arguments);
}

rs_launch RS_VARIANT_LAUNCH(splat_count_large)(const void *) {
    return {(const void *)large_kernel<false>, THREADS, {}};
}

rs_launch RS_VARIANT_LAUNCH(splat_list_large)(const void *) {
    return {(const void *)large_kernel<true>, THREADS, {}};
}
