/* The triangles of the tile that a block draws: the huge ones, and then those of its bin. */
#ifndef RS_RASTER_TILE_LIST_CUH
#define RS_RASTER_TILE_LIST_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/edges.h"

/* A lane has a short column of pixels, and a warp a part of the tile. */
enum {
    RS_ROWS_PER_LANE = 4,
    RS_PART_WIDTH = 16,
    RS_PART_HEIGHT = RS_ROWS_PER_LANE * RS_WARP / RS_PART_WIDTH,
    RS_TILE_THREADS = RS_TILE * RS_TILE / RS_ROWS_PER_LANE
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

/* In the tile's own pixels. */
RS_SHARED rs_rect rs_part_of_warp() {
    const int32_t warp = threadIdx.x / RS_WARP, across = RS_TILE / RS_PART_WIDTH;
    const int32_t left = warp % across * RS_PART_WIDTH, top = warp / across * RS_PART_HEIGHT;
    return {left, top, left + RS_PART_WIDTH, top + RS_PART_HEIGHT};
}

#endif
