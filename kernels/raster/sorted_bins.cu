/* Medium triangles, where they lie several deep. A block takes a tile at one sample position, with
 * the keys in shared memory, and a thread takes a triangle. They go roughly nearest first, a
 * block's worth at a time, and look only at the pixels that they could still win. After the first
 * few layers those are almost none. */
#include "kernels/raster/bin.cuh"
#include "kernels/raster/tile_list.cuh"

enum {
    DEPTH_SLICES = 2 * RS_WARP,
    SORTED_BATCH = RS_TILE_THREADS / 2,
    ROWS_PER_WARP = RS_TILE * RS_WARP / RS_TILE_THREADS
};

struct sorted_bin {
    uint64_t keys[RS_TILE][RS_TILE + 1]; /* the spare column spreads them over the banks */
    uint32_t open[RS_TILE];          /* for each row, a mask of the pixels that can still be won */
    uint32_t indices[RS_MEDIUM_BIN]; /* in the medium queue, sorted */
    uint32_t bounds[RS_MEDIUM_BIN / SORTED_BATCH]; /* on the depth of each batch and all later */
    uint32_t slice_starts[DEPTH_SLICES], nearest, farthest;
};

/* Turns the slices' sizes into their starts. The first warp does it, two to a lane. */
RS_SHARED void start_slices(uint32_t starts[DEPTH_SLICES]) {
    const uint32_t first = starts[2 * rs_lane()], both = first + starts[2 * rs_lane() + 1];
    const uint32_t end = rs_warp_inclusive_sum(both);
    starts[2 * rs_lane()] = end - both;
    starts[2 * rs_lane() + 1] = end - both + first;
}

/* A counting sort into equal slices of the depths that there are. */
RS_SHARED void sort_bin(sorted_bin *sorted, const rs_bin_entry *bin, uint32_t count) {
    if (threadIdx.x < DEPTH_SLICES) sorted->slice_starts[threadIdx.x] = 0;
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
    const int shift = 32 - __clz((nearest - sorted->farthest) / DEPTH_SLICES);
    RS_ROLLED
    for (uint32_t i = threadIdx.x; i < count; i += RS_TILE_THREADS)
        atomicAdd(&sorted->slice_starts[(nearest - bin[i].depth) >> shift], 1);
    __syncthreads();
    if (threadIdx.x < RS_WARP) start_slices(sorted->slice_starts);
    __syncthreads();
    RS_ROLLED
    for (uint32_t i = threadIdx.x; i < count; i += RS_TILE_THREADS) {
        const rs_bin_entry entry = bin[i];
        const uint32_t slice = (nearest - entry.depth) >> shift,
                       rank = atomicAdd(&sorted->slice_starts[slice], 1);
        sorted->indices[rank] = entry.index;
        if (rank % SORTED_BATCH == 0)
            sorted->bounds[rank / SORTED_BATCH] = nearest - (slice << shift);
    }
    __syncthreads();
}

/* Marks the pixels that a triangle as near as `bound` could win. Returns whether there are any. */
RS_SHARED bool find_open(const rs_target *target, sorted_bin *sorted, uint32_t bound) {
    uint32_t any = 0;
    RS_UNROLL
    for (uint32_t i = 0; i < ROWS_PER_WARP; i++) {
        const uint32_t row = threadIdx.x / RS_WARP * ROWS_PER_WARP + i;
        const uint32_t depth = rs_key_depth_bits(&target->layout, sorted->keys[row][rs_lane()]);
        const uint32_t open = __ballot_sync(RS_ALL_LANES, depth <= bound);
        if (rs_lane() == 0) sorted->open[row] = open;
        any |= open;
    }
    return __syncthreads_or(any);
}

/* Where an edge cuts a row. Half a unit keeps the quotient from whole numbers, by more than its
 * rounding error for the values under 2^20 that a medium triangle has. So the cut is exact. */
struct span_edge {
    float value, per_row, per_value;
    uint32_t keeps_left; /* all bits, or none */
};

RS_SHARED span_edge span_edge_of(const rs_edges *edges, int edge) {
    const int32_t per_x = edges->per_x[edge];
    const float inverse = per_x ? rs_reciprocal((float)abs(per_x)) : 0x1p20F;
    return {(float)edges->values[edge] + 0.5F, (float)edges->per_y[edge],
            per_x > 0 ? -inverse : inverse, per_x > 0 ? 0 : UINT32_MAX};
}

/* A bit for each column that is inside the edge. */
RS_SHARED uint32_t columns_inside(const span_edge *edge, float row) {
    const uint32_t cut = __float2uint_ru(fmaf(edge->per_row, row, edge->value) * edge->per_value);
    return __funnelshift_lc(0, UINT32_MAX, cut) ^ edge->keeps_left;
}

RS_SHARED void draw_where_open(const rs_target *target, sorted_bin *sorted, rs_rect tile,
                               const rs_triangle triangle, int32_t first_row, int32_t row_step) {
    const rs_rect box = rs_rect_overlap(rs_sample_box(target, &triangle, blockIdx.z), tile);
    if (rs_rect_is_empty(box)) return;
    const rs_edges edges = rs_edges_at(target, &triangle, box.left, box.top, blockIdx.z, true);
    const int32_t left = box.left - tile.left, top = box.top - tile.top;
    const uint32_t columns = UINT32_MAX >> (RS_TILE - (box.right - box.left));
    span_edge sides[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) sides[i] = span_edge_of(&edges, i);
    RS_ROLLED
    for (int32_t row = first_row; row < box.bottom - box.top; row += row_step) {
        uint32_t wanted = sorted->open[top + row] >> left & columns;
        if (wanted) {
            RS_UNROLL
            for (int i = 0; i < 3; i++) wanted &= columns_inside(&sides[i], (float)row);
        }
        RS_ROLLED
        while (wanted) {
            const int32_t column = 31 - __clz(wanted);
            wanted ^= 1U << column;
            rs_atomic_max(&sorted->keys[top + row][left + column],
                          rs_key_at(target, &edges, column, row));
        }
    }
}

RS_SHARED void draw_tile(const rs_raster_args *raster, rs_pixel corner, uint32_t tile) {
    __shared__ sorted_bin sorted;
    const rs_target *target = &raster->target;
    const int32_t top = threadIdx.x / RS_WARP * ROWS_PER_WARP, x = corner.x + rs_lane();
    const int32_t rows = x < target->width ? target->height - corner.y - top : 0;
    uint64_t *slots = rs_key_slot(target, {x, corner.y + top, corner.view}, blockIdx.z);
    RS_UNROLL
    for (int i = 0; i < ROWS_PER_WARP; i++) /* beyond the image, nothing can win */
        sorted.keys[top + i][rs_lane()] =
            i < rows ? rs_atomic_load(slots + i * target->width) : UINT64_MAX;
    const uint32_t count = min(rs_lengths_of_bin(&raster->bins, tile)->medium, RS_MEDIUM_BIN);
    sort_bin(&sorted, raster->bins.medium + (size_t)tile * RS_MEDIUM_BIN, count);
    for (uint32_t first = 0;
         first < count && find_open(target, &sorted, sorted.bounds[first / SORTED_BATCH]);) {
        /* Two threads share each of the nearest triangles, so that fewer find every pixel open. */
        const uint32_t shared = first < RS_TILE_THREADS, index = first + (threadIdx.x >> shared);
        if (index < count)
            draw_where_open(target, &sorted, rs_tile_rect(corner.x / RS_TILE, corner.y / RS_TILE),
                            rs_queued_triangles(raster, RS_SIZE_MEDIUM)[sorted.indices[index]],
                            threadIdx.x & shared, 1 + shared);
        first += RS_TILE_THREADS >> shared;
        __syncthreads();
    }
    RS_UNROLL
    for (int i = 0; i < ROWS_PER_WARP; i++)
        if (i < rows) slots[i * target->width] = sorted.keys[top + i][rs_lane()];
}

static __global__ void __launch_bounds__(RS_TILE_THREADS, RS_BLOCKS_AT_MOST(RS_TILE_THREADS, 6))
    sorted_bins_kernel(RS_ARGS rs_raster_args raster) {
    if (!rs_bins_medium(&raster)) return;
    rs_for_each_tile(
        &raster.target,
        [&](uint32_t tile) { return rs_lengths_of_bin(&raster.bins, tile)->medium; },
        [&](rs_pixel corner, uint32_t tile) { draw_tile(&raster, corner, tile); });
}

rs_launch rs_sorted_bins_launch(const void *arguments) {
    const rs_target *target = &((const rs_raster_args *)arguments)->target;
    return rs_launch_over_tiles((const void *)sorted_bins_kernel, target, target->positions,
                                RS_TILE_WAVES);
}
