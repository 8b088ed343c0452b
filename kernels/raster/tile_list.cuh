/* The tiles that a block draws, and their triangles: the huge ones, and then those of the bin. */
#ifndef RS_RASTER_TILE_LIST_CUH
#define RS_RASTER_TILE_LIST_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/edges.h"

enum {
    RS_TILE_THREADS = 256,
    RS_TILE_SKEW = 23, /* columns between a block's tiles, as those above each other cost alike */
    RS_TILE_WAVES = 4  /* enough to even out tiles that cost more than others */
};

struct rs_tile_list {
    const uint32_t *bin; /* NULL if it overflowed: then it has all large triangles, of any view */
    uint32_t huge, length;
};

RS_SHARED rs_tile_list rs_list_of_tile(const rs_raster_args *raster, uint32_t tile) {
    const rs_bins *bins = &raster->bins;
    const uint32_t binned = rs_lengths_of_bin(bins, tile)->large;
    const uint32_t huge = rs_queue_length(&raster->triangles[RS_SIZE_HUGE]);
    if (binned <= bins->capacity) return {bins->large + tile * bins->capacity, huge, huge + binned};
    if (threadIdx.x == 0) rs_atomic_max(bins->longest, binned);
    return {NULL, huge, huge + rs_queue_length(&raster->triangles[RS_SIZE_LARGE])};
}

RS_SHARED const rs_triangle *rs_triangle_on_list(const rs_raster_args *raster,
                                                 const rs_tile_list *list, uint32_t index) {
    if (index < list->huge) return &rs_queued_triangles(raster, RS_SIZE_HUGE)[index];
    index -= list->huge;
    return &rs_queued_triangles(raster, RS_SIZE_LARGE)[list->bin ? list->bin[index] : index];
}

/* A block takes a tile from each of some rows, which run through all views. A block that finds
 * nothing to do still costs a nanosecond, so `waves` limits them where most tiles are empty. */
static inline rs_launch rs_launch_over_tiles(const void *kernel, const rs_target *target,
                                             uint32_t blocks_per_tile, uint32_t waves) {
    const uint32_t rows = min(target->tiles_y * target->views, UINT16_MAX);
    return {kernel, RS_TILE_THREADS, {(uint32_t)target->tiles_x, rows, blocks_per_tile}, waves};
}

/* Starts the loads that would otherwise wait for one another. */
RS_SHARED void rs_prefetch_first_bin(const rs_raster_args *raster) {
    const rs_bins *bins = &raster->bins;
    const uint32_t tile = blockIdx.y * gridDim.x + blockIdx.x;
    if (threadIdx.x >= RS_WARP || !raster->tiles_clear) return;
    rs_prefetch(rs_lengths_of_bin(bins, tile));
    rs_prefetch(bins->large + tile * bins->capacity + min(threadIdx.x, bins->capacity - 1));
}

/* Calls `draw` with the top-left pixel and the index of each of the block's tiles that `has_work`.
 */
template <typename test, typename function>
RS_SHARED void rs_for_each_tile(const rs_target *target, test has_work, function draw) {
    const uint32_t rows = target->tiles_y * target->views;
    for (uint32_t first = blockIdx.y; first < rows; first += RS_WARP * gridDim.y) {
        const uint32_t own = first + rs_lane() * gridDim.y;
        uint32_t own_column = blockIdx.x;
        if (gridDim.y < rows) own_column = (own_column + rs_lane() * RS_TILE_SKEW) % gridDim.x;
        uint32_t lanes =
            __ballot_sync(RS_ALL_LANES, own < rows && has_work(own * gridDim.x + own_column));
        for (; lanes; lanes &= lanes - 1) {
            const uint32_t row = first + rs_lowest_bit(lanes) * gridDim.y;
            const uint32_t column = __shfl_sync(RS_ALL_LANES, own_column, rs_lowest_bit(lanes));
            uint32_t view = 0;
            if (row >= (uint32_t)target->tiles_y) view = row / target->tiles_y;
            draw(rs_pixel_at(view, column * RS_TILE, (row - view * target->tiles_y) * RS_TILE),
                 row * gridDim.x + column);
        }
    }
}

#endif
