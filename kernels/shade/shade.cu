/* A block shades 8x16 pixels. A pixel on an edge has several fragments, and a loop over them
 * would hold up its whole warp. So each thread shades its pixel's first, and the block then shares
 * out the others. */
#include "kernels/core/kernel.cuh"
#include "kernels/shade/fragment.h"

enum { WIDTH = RS_SHADE_WIDTH, HEIGHT = RS_SHADE_HEIGHT, THREADS = WIDTH * HEIGHT };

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

RS_SHARED bool is_extended(const rs_draw *draw, rs_pixel at, uint32_t samples) {
    if (!samples) return false;
    const uint64_t key = *rs_key_slot(&draw->target, at, rs_lowest_bit(samples));
    const uint32_t index = rs_instance_with_id(&draw->scene, rs_key_id(&draw->target.layout, key));
    const rs_instance_record *instance = rs_instance_in(draw, at.view, index);
    return rs_needs_extended_shader(instance->material,
                                    instance->primitive != RS_PRIMITIVE_TRIANGLE);
}

RS_SHARED bool *mark_of_block(const rs_shade_args *shade) {
    return &shade->extended_blocks[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x];
}

template <rs_shader SHADER, bool HAS_AO>
static __global__ void __launch_bounds__(THREADS, resident_blocks(SHADER))
    shade_kernel(RS_ARGS rs_shade_args shade) {
    const rs_target *target = &shade.draw.target;
    const bool by_class = SHADER <= RS_SHADER_FULL && shade.extended_blocks;
    if (by_class && SHADER != RS_SHADER_PLAIN && !*mark_of_block(&shade)) return;
    __shared__ job_list list;
    if (threadIdx.x == 0) {
        list.count = THREADS;
        if (by_class && SHADER == RS_SHADER_PLAIN) *mark_of_block(&shade) = false;
    }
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
        const rs_pixel at = {left + job.thread % WIDTH, top + job.thread / WIDTH, blockIdx.z};
        if (!rs_in_image(target, at.x, at.y)) continue;
        if (!by_class || is_extended(&shade.draw, at, job.samples) == (SHADER != RS_SHADER_PLAIN))
            rs_shade_fragment(&shade, SHADER, has_ao, at, job.nth, job.samples, job.later_samples);
        else if (SHADER == RS_SHADER_PLAIN)
            *mark_of_block(&shade) = true;
    }
}

static rs_launch launch_with(const rs_shade_args *shade, rs_shader shader) {
    const rs_target *target = &shade->draw.target;
    const void *const kernels[] = {(const void *)shade_kernel<RS_SHADER_PLAIN, false>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED, false>,
                                   (const void *)shade_kernel<RS_SHADER_FULL, true>,
                                   (const void *)shade_kernel<RS_SHADER_INSPECT, false>,
                                   (const void *)shade_kernel<RS_SHADER_SKY_SHADOWS, false>};
    const void *const with_ao[] = {(const void *)shade_kernel<RS_SHADER_PLAIN, true>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED, true>,
                                   (const void *)shade_kernel<RS_SHADER_FULL, true>};
    return {(shade->lighting.ao.texels ? with_ao : kernels)[shader],
            THREADS,
            {rs_blocks_for(target->width, WIDTH), rs_blocks_for(target->height, HEIGHT),
             target->views}};
}

rs_launch RS_VARIANT_LAUNCH(shade)(const void *arguments) {
    const rs_shade_args *shade = (const rs_shade_args *)arguments;
    return launch_with(shade, shade->extended_blocks ? RS_SHADER_PLAIN : rs_shader_of(shade));
}

rs_launch RS_VARIANT_LAUNCH(shade_extended)(const void *arguments) {
    const rs_shade_args *shade = (const rs_shade_args *)arguments;
    return launch_with(shade, rs_shader_of(shade));
}
