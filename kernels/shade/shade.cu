/* A block shades 8x16 pixels. A pixel on an edge has several fragments, and a loop over them
 * would hold up its whole warp. So each thread shades its pixel's first, and the block then shares
 * out the others. */
#include "kernels/core/kernel.cuh"
#include "kernels/shade/fragment.h"

/* A warp has 8x4 pixels, and so mostly one material. */
enum { WIDTH = 8, HEIGHT = 16, THREADS = WIDTH * HEIGHT };

/* The kernel is latency-bound, so occupancy is worth some register spills. */
static constexpr int resident_blocks(rs_shader shader) {
    return shader == RS_SHADER_PLAIN || shader == RS_SHADER_INSPECT ? 6 : 4;
}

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
static __global__ void __launch_bounds__(THREADS, resident_blocks(SHADER))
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

    /* The full shader is compiled once, and looks for itself. */
    const bool has_ao = HAS_AO && (SHADER != RS_SHADER_FULL || shade.lighting.ao.texels);
    for (uint32_t i = threadIdx.x; i < list.count; i += THREADS) {
        const shade_job job = list.jobs[i];
        const int32_t x = left + job.thread % WIDTH, y = top + job.thread / WIDTH;
        if (x < target->width && y < target->height)
            rs_shade_fragment(&shade, SHADER, has_ao, {x, y, blockIdx.z}, job.nth, job.samples,
                              job.later_samples);
    }
}

rs_launch RS_VARIANT_LAUNCH(shade)(const void *arguments) {
    const rs_shade_args *shade = (const rs_shade_args *)arguments;
    const rs_target *target = &shade->draw.target;
    const void *const kernels[] = {(const void *)shade_kernel<RS_SHADER_PLAIN, false>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED, false>,
                                   (const void *)shade_kernel<RS_SHADER_FULL, true>,
                                   (const void *)shade_kernel<RS_SHADER_INSPECT, false>,
                                   (const void *)shade_kernel<RS_SHADER_SKY_SHADOWS, false>};
    const void *const with_ao[] = {(const void *)shade_kernel<RS_SHADER_PLAIN, true>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED, true>,
                                   (const void *)shade_kernel<RS_SHADER_FULL, true>};
    return {(shade->lighting.ao.texels ? with_ao : kernels)[rs_shader_of(shade)],
            THREADS,
            {rs_blocks_for(target->width, WIDTH), rs_blocks_for(target->height, HEIGHT),
             target->views}};
}
