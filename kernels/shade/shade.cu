/* A block shades 8x16 pixels. A pixel on an edge has several fragments, and a loop over them
 * would hold up its whole warp. So each thread shades its pixel's first, and the block then shares
 * out the others. */
#include "kernels/core/kernel.cuh"
#include "kernels/shade/fragment.h"

/* A warp has 8x4 pixels, and so mostly one material. */
enum { WIDTH = 8, HEIGHT = 16, THREADS = WIDTH * HEIGHT };

enum { RESIDENT_BLOCKS = 6 }; /* latency-bound, so occupancy is worth some register spills */

struct __align__(4) shade_job {
    uint8_t thread, nth, samples, later_samples;
};

struct job_list {
    shade_job jobs[THREADS * RS_MAX_SAMPLES];
    uint32_t count;
};

/* A constant sample count saves a tenth of the kernel's instructions. */
template <int32_t SAMPLES>
RS_SHARED void list_fragments(const rs_target *target, rs_pixel at, job_list *list) {
    rs_pixel_ids pixel = rs_load_pixel_ids(target, at);
    RS_ROLLED
    for (uint8_t nth = 0; nth < SAMPLES; nth++) {
        pixel.covered &= (1U << SAMPLES) - 1;
        const uint8_t samples = rs_take_fragment(&pixel);
        list->jobs[nth == 0 ? threadIdx.x : atomicAdd(&list->count, 1)] = {
            (uint8_t)threadIdx.x, nth, samples, (uint8_t)pixel.covered};
        if (!pixel.covered) break;
    }
}

template <rs_shader SHADER, bool HAS_AO>
static __global__ void __launch_bounds__(
    THREADS, SHADER == RS_SHADER_EXTENDED || SHADER == RS_SHADER_SKY_SHADOWS ? 4 : RESIDENT_BLOCKS)
    shade_kernel(RS_ARGS rs_shade_args shade) {
    const rs_target *target = &shade.draw.target;
    __shared__ job_list list;
    if (threadIdx.x == 0) list.count = THREADS;
    __syncthreads();

    const int32_t left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    const rs_pixel own = {min(left + (int32_t)threadIdx.x % WIDTH, target->width - 1),
                          min(top + (int32_t)threadIdx.x / WIDTH, target->height - 1), blockIdx.z};
    switch (target->samples) {
    case 1: list_fragments<1>(target, own, &list); break;
    case 4: list_fragments<4>(target, own, &list); break;
    default: list_fragments<RS_MAX_SAMPLES>(target, own, &list);
    }
    __syncthreads();

    for (uint32_t i = threadIdx.x; i < list.count; i += THREADS) {
        const shade_job job = list.jobs[i];
        const int32_t x = left + job.thread % WIDTH, y = top + job.thread / WIDTH;
        if (x < target->width && y < target->height)
            rs_shade_fragment(&shade, SHADER, HAS_AO, {x, y, blockIdx.z}, job.nth, job.samples,
                              job.later_samples);
    }
}

rs_launch RS_VARIANT_LAUNCH(shade)(const void *arguments) {
    const rs_shade_args *shade = (const rs_shade_args *)arguments;
    const rs_target *target = &shade->draw.target;
    const void *const kernels[] = {(const void *)shade_kernel<RS_SHADER_PLAIN, false>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED, false>,
                                   (const void *)shade_kernel<RS_SHADER_INSPECT, false>,
                                   (const void *)shade_kernel<RS_SHADER_SKY_SHADOWS, false>};
    const void *const with_ao[] = {(const void *)shade_kernel<RS_SHADER_PLAIN, true>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED, true>};
    return {(shade->lighting.ao.texels ? with_ao : kernels)[rs_shader_of(shade)],
            THREADS,
            {rs_blocks_for(target->width, WIDTH), rs_blocks_for(target->height, HEIGHT),
             target->views}};
}
