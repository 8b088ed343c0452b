/* A thread to a pixel, sorting in shared memory. A warp has the pixels whose veils the tile kernel
 * wrote side by side, so it reads their lists in whole lines. */
#include "kernels/raster/tile_list.cuh"
#include "kernels/rop/blend.h"

enum { THREADS = RS_PART_WIDTH * RS_PART_HEIGHT };

static __global__ void __launch_bounds__(THREADS) blend_kernel(RS_FRAME frame) {
    __shared__ uint64_t ranks[RS_WINDOW][THREADS];
    const rs_rect part = rs_rect_moved({}, blockIdx.x * RS_PART_WIDTH, blockIdx.y * RS_PART_HEIGHT);
    const int32_t x = rs_column_of_lane(part), y = rs_row_of_lane(part) + threadIdx.x / RS_WARP;
    if (rs_in_image(&frame, x, y))
        rs_blend_pixel(&frame, {&ranks[0][threadIdx.x], THREADS}, {x, y, blockIdx.z});
}

rs_launch rs_blend_launch(const rs_frame *frame) {
    return {(const void *)blend_kernel,
            THREADS,
            {rs_blocks_for(frame->width, RS_PART_WIDTH),
             rs_blocks_for(frame->height, RS_PART_HEIGHT), frame->views}};
}
