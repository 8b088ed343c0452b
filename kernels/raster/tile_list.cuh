/* The triangles of the tile that a block stands for: the huge ones, and then those of its bin. */
#ifndef RS_RASTER_TILE_LIST_CUH
#define RS_RASTER_TILE_LIST_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/veil.h"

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

RS_SHARED rs_tile_list rs_list_of_tile(const rs_frame *frame, rs_render_pass pass, uint32_t view) {
    const uint32_t tile = rs_tile_index(frame, view, blockIdx.x, blockIdx.y);
    const uint32_t binned = frame->bin_lengths[tile].large[pass];
    const uint32_t huge = rs_queue_length(frame, pass, RS_QUEUE_HUGE);
    if (binned <= frame->bin_capacity)
        return {frame->bins + tile * frame->bin_capacity, huge, huge + binned};
    if (threadIdx.x == 0) rs_atomic_max(&frame->counters->longest_bin, binned);
    return {NULL, huge, huge + rs_queue_length(frame, pass, RS_QUEUE_LARGE)};
}

RS_SHARED uint32_t rs_handle_on_list(const rs_tile_list *list, uint32_t index) {
    if (index < list->huge) return rs_triangle_handle(RS_QUEUE_HUGE, index);
    index -= list->huge;
    return rs_triangle_handle(RS_QUEUE_LARGE, list->bin ? list->bin[index] : index);
}

/* In the tile's own pixels. */
RS_SHARED rs_rect rs_part_of_warp() {
    const int32_t warp = threadIdx.x / RS_WARP, across = RS_TILE / RS_PART_WIDTH;
    const int32_t left = warp % across * RS_PART_WIDTH, top = warp / across * RS_PART_HEIGHT;
    return {left, top, left + RS_PART_WIDTH, top + RS_PART_HEIGHT};
}

RS_SHARED int32_t rs_column_of_lane(rs_rect part) {
    return part.left + rs_lane() % RS_PART_WIDTH;
}

RS_SHARED int32_t rs_row_of_lane(rs_rect part) {
    return part.top + rs_lane() / RS_PART_WIDTH * RS_ROWS_PER_LANE;
}

#endif
