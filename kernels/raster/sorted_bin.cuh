/* A depth-sorted bin: a tile's medium triangles, where they lie several deep. It takes a thread to
 * each, with the keys in shared memory. They go roughly nearest first, a block's worth at a time,
 * and look only at the pixels that they could still win. After the first few layers those are
 * almost none. */
#ifndef RS_RASTER_SORTED_BIN_CUH
#define RS_RASTER_SORTED_BIN_CUH

#include "kernels/raster/tile_list.cuh"

enum { RS_DEPTH_SLICES = 2 * RS_WARP, RS_SORTED_BATCH = RS_TILE_THREADS / 2 };

struct rs_sorted_bin {
    uint64_t keys[RS_TILE][RS_TILE + 1]; /* the spare column spreads them over the banks */
    uint32_t open[RS_TILE];          /* for each row, a mask of the pixels that can still be won */
    uint32_t indices[RS_MEDIUM_BIN]; /* in the medium queue, sorted */
    uint32_t bounds[RS_MEDIUM_BIN / RS_SORTED_BATCH]; /* on the depth of each batch and all later */
    uint32_t slice_starts[RS_DEPTH_SLICES], nearest, farthest;
};

/* Turns the slices' sizes into their starts. The first warp does it, two to a lane. */
RS_SHARED void rs_start_slices(uint32_t starts[RS_DEPTH_SLICES]) {
    const uint32_t first = starts[2 * rs_lane()], both = first + starts[2 * rs_lane() + 1];
    uint32_t end = both;
    RS_UNROLL
    for (uint32_t distance = 1; distance < RS_WARP; distance *= 2) {
        const uint32_t below = __shfl_up_sync(RS_ALL_LANES, end, distance);
        if (rs_lane() >= distance) end += below;
    }
    starts[2 * rs_lane()] = end - both;
    starts[2 * rs_lane() + 1] = end - both + first;
}

/* A counting sort into equal slices of the depths that there are. */
RS_SHARED void rs_sort_bin(rs_sorted_bin *sorted, const rs_bin_entry *bin, uint32_t count) {
    if (threadIdx.x < RS_DEPTH_SLICES) sorted->slice_starts[threadIdx.x] = 0;
    if (threadIdx.x == 0) sorted->nearest = 0, sorted->farthest = UINT32_MAX;
    uint32_t nearest = 0, farthest = UINT32_MAX;
    for (uint32_t i = threadIdx.x; i < count; i += RS_TILE_THREADS)
        nearest = max(nearest, bin[i].depth), farthest = min(farthest, bin[i].depth);
    nearest = rs_warp_max(nearest), farthest = rs_warp_min(farthest);
    __syncthreads();
    if (rs_lane() == 0)
        atomicMax(&sorted->nearest, nearest), atomicMin(&sorted->farthest, farthest);
    __syncthreads();
    nearest = sorted->nearest;
    const int shift = 32 - __clz((nearest - sorted->farthest) / RS_DEPTH_SLICES);
    RS_ROLLED
    for (uint32_t i = threadIdx.x; i < count; i += RS_TILE_THREADS)
        atomicAdd(&sorted->slice_starts[(nearest - bin[i].depth) >> shift], 1);
    __syncthreads();
    if (threadIdx.x < RS_WARP) rs_start_slices(sorted->slice_starts);
    __syncthreads();
    RS_ROLLED
    for (uint32_t i = threadIdx.x; i < count; i += RS_TILE_THREADS) {
        const rs_bin_entry entry = bin[i];
        const uint32_t slice = (nearest - entry.depth) >> shift,
                       rank = atomicAdd(&sorted->slice_starts[slice], 1);
        sorted->indices[rank] = entry.index;
        if (rank % RS_SORTED_BATCH == 0)
            sorted->bounds[rank / RS_SORTED_BATCH] = nearest - (slice << shift);
    }
    __syncthreads();
}

/* Marks the pixels that a triangle as near as `bound` could win. Returns whether there are any. */
RS_SHARED bool rs_find_open(const rs_target *target, rs_sorted_bin *sorted, uint32_t bound) {
    uint32_t any = 0;
    RS_UNROLL
    for (uint32_t i = 0; i < RS_ROWS_PER_LANE; i++) {
        const uint32_t row = threadIdx.x / RS_WARP * RS_ROWS_PER_LANE + i;
        const uint32_t depth = rs_key_depth_bits(&target->layout, sorted->keys[row][rs_lane()]);
        const uint32_t open = __ballot_sync(RS_ALL_LANES, depth <= bound);
        if (rs_lane() == 0) sorted->open[row] = open;
        any |= open;
    }
    return __syncthreads_or(any);
}

RS_SHARED void rs_draw_where_open(const rs_target *target, rs_sorted_bin *sorted,
                                  const rs_triangle triangle, int32_t sample, int32_t first_row,
                                  int32_t row_step) {
    const rs_rect tile = rs_tile_rect(blockIdx.x, blockIdx.y);
    const rs_rect box = rs_rect_overlap(rs_sample_box(target, &triangle, sample), tile);
    if (rs_rect_is_empty(box)) return;
    const rs_edges edges = rs_edges_at(target, &triangle, box.left, box.top, sample, true);
    const int32_t left = box.left - tile.left, top = box.top - tile.top;
    const uint32_t columns = UINT32_MAX >> (RS_TILE - (box.right - box.left));
    RS_ROLLED
    for (int32_t row = first_row; row < box.bottom - box.top; row += row_step) {
        RS_ROLLED
        for (uint32_t open = sorted->open[top + row] >> left & columns; open;) {
            const int32_t column = 31 - __clz(open);
            open ^= 1U << column;
            if (rs_edges_cover(&edges, column, row))
                rs_atomic_max(&sorted->keys[top + row][left + column],
                              rs_key_at(target, &edges, column, row));
        }
    }
}

/* Into `sorted->keys`, which the block has just filled. */
RS_SHARED void rs_draw_sorted_bin(const rs_raster_args *raster, rs_sorted_bin *sorted,
                                  const rs_bin_entry *bin, uint32_t count, int32_t sample) {
    const rs_target *target = &raster->target;
    rs_sort_bin(sorted, bin, count);
    for (uint32_t first = 0;
         first < count && rs_find_open(target, sorted, sorted->bounds[first / RS_SORTED_BATCH]);) {
        /* Two threads share each of the nearest triangles, so that fewer find every pixel open. */
        const uint32_t shared = first < RS_TILE_THREADS, index = first + (threadIdx.x >> shared);
        if (index < count)
            rs_draw_where_open(target, sorted,
                               rs_queued_triangles(raster, RS_SIZE_MEDIUM)[sorted->indices[index]],
                               sample, threadIdx.x & shared, 1 + shared);
        first += RS_TILE_THREADS >> shared;
        __syncthreads();
    }
}

#endif
