/* A thread to a pixel. */
#include "kernels/core/kernel.cuh"
#include "kernels/rop/resolve.h"

enum { WIDTH = 32, HEIGHT = 8, THREADS = WIDTH * HEIGHT };

static __global__ void __launch_bounds__(THREADS) resolve_kernel(RS_FRAME frame) {
    const int32_t x = blockIdx.x * WIDTH + threadIdx.x % WIDTH;
    const int32_t y = blockIdx.y * HEIGHT + threadIdx.x / WIDTH;
    if (rs_in_image(&frame, x, y)) rs_resolve_pixel(&frame, {x, y, blockIdx.z});
}

rs_launch rs_resolve_launch(const rs_frame *frame) {
    return {
        (const void *)resolve_kernel,
        THREADS,
        {rs_blocks_for(frame->width, WIDTH), rs_blocks_for(frame->height, HEIGHT), frame->views}};
}
