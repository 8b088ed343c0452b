/* A thread to a pixel. */
#include "kernels/core/kernel.cuh"
#include "kernels/shade/attributes.h"

enum { THREADS = 256 };

static __global__ void __launch_bounds__(THREADS) attributes_kernel(RS_FRAME frame) {
    const uint32_t pixel = rs_thread_in_grid();
    if (pixel < rs_pixel_count(&frame)) rs_write_attributes(&frame, rs_nth_pixel(&frame, pixel));
}

rs_launch rs_attributes_launch(const rs_frame *frame) {
    return {(const void *)attributes_kernel,
            THREADS,
            {rs_blocks_for(rs_pixel_count(frame), THREADS), 1, 1}};
}
