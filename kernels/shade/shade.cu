/* A block shades a patch of pixels. A pixel on an edge has several fragments, and a loop over them
 * would hold up its whole warp. So each thread shades its pixel's first, and the block then shares
 * out the others. */
#include "kernel.cuh"
#include "shade/fragment.h"

/* A warp has 8x4 pixels, and so mostly one material. */
enum { WIDTH = 8, HEIGHT = 16, THREADS = WIDTH * HEIGHT };

enum { RESIDENT_BLOCKS = 6 }; /* it waits on chains of loads, so warps are worth some spills */

struct __align__(4) shade_job {
    uint8_t thread, place, samples, later_samples;
};

template <rs_shader SHADER>
static __global__ void __launch_bounds__(THREADS,
                                         SHADER == RS_SHADER_EXTENDED ? 4 : RESIDENT_BLOCKS)
    shade_kernel(RS_FRAME frame) {
    __shared__ shade_job jobs[THREADS * RS_MAX_SAMPLES];
    __shared__ uint32_t job_count;
    if (threadIdx.x == 0) job_count = THREADS;
    __syncthreads();

    const int32_t left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    rs_pixel_ids pixel = rs_load_pixel_ids(
        &frame, {min(left + (int32_t)threadIdx.x % WIDTH, frame.width - 1),
                 min(top + (int32_t)threadIdx.x / WIDTH, frame.height - 1), blockIdx.z});
    for (uint8_t place = 0; place == 0 || pixel.covered; place++) {
        const uint8_t samples = rs_take_fragment(&pixel);
        jobs[place == 0 ? threadIdx.x : atomicAdd(&job_count, 1)] = {
            (uint8_t)threadIdx.x, place, samples, (uint8_t)pixel.covered};
    }
    __syncthreads();

    for (uint32_t i = threadIdx.x; i < job_count; i += THREADS) {
        const shade_job job = jobs[i];
        const int32_t x = left + job.thread % WIDTH, y = top + job.thread / WIDTH;
        if (x < frame.width && y < frame.height)
            rs_shade_fragment(&frame, SHADER, {x, y, blockIdx.z}, job.place, job.samples,
                              job.later_samples);
    }
}

rs_launch rs_shade_launch(const rs_frame *frame) {
    const void *const kernels[] = {(const void *)shade_kernel<RS_SHADER_PLAIN>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED>,
                                   (const void *)shade_kernel<RS_SHADER_INSPECT>};
    return {
        kernels[rs_shader_of(frame)],
        THREADS,
        {rs_blocks_for(frame->width, WIDTH), rs_blocks_for(frame->height, HEIGHT), frame->views}};
}
