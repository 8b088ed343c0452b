/* Shading and the resolve in one kernel, for a frame in which no other pass reads fragments. Those
 * of a pixel are in neighbouring lanes, so they never go through memory. */
#define RS_READS_PACKED false /* a frame with packed meshes keeps its fragments */
#include "kernels/rop/resolve.h"
#include "kernels/shade/fragment_list.cuh"

enum { RESIDENT_BLOCKS = 7 }; /* 72 registers: the shader waits on loads, so that is worth spills */

RS_SHARED rs_vec4 from_later_lane(rs_vec4 value, uint32_t distance) {
    return rs_v4(__shfl_down_sync(RS_ALL_LANES, value.x, distance),
                 __shfl_down_sync(RS_ALL_LANES, value.y, distance),
                 __shfl_down_sync(RS_ALL_LANES, value.z, distance), 1);
}

/* As rs_resolve_pixel, by the lane that has the first fragment. All lanes call it together. */
RS_SHARED void resolve_in_warp(const rs_resolve_args *resolve, rs_listed_fragment own,
                               rs_vec3 light, bool writes) {
    const rs_pixel_sum sample = rs_opaque_sample(resolve, light);
    const uint32_t count = __popc(own.samples());
    rs_pixel_sum sum = {};
    if (count) rs_add_samples(&sum, &sample, (float)count);
    uint32_t missing = writes ? __popc(own.later_samples()) : 0;
    for (uint32_t distance = 1; __any_sync(RS_ALL_LANES, missing); distance++) {
        rs_pixel_sum later = {from_later_lane(sample.display, distance)};
        if (resolve->outputs.radiance) later.radiance = from_later_lane(sample.radiance, distance);
        const uint32_t later_count = __shfl_down_sync(RS_ALL_LANES, count, distance);
        if (!missing) continue;
        rs_add_samples(&sum, &later, (float)later_count);
        missing -= later_count;
    }
    if (!writes) return;
    const rs_pixel at = rs_pixel_of_block(own.pixel());
    const int32_t uncovered =
        resolve->draw.target.samples - __popc(own.samples() | own.later_samples());
    if (uncovered) rs_add_background(resolve, &sum, at, rs_v4(0, 0, 0, 0), (float)uncovered);
    rs_store_pixel(resolve, at, &sum);
}

template <bool HAS_AO>
static __global__ void __launch_bounds__(RS_SHADE_THREADS, RESIDENT_BLOCKS)
    shade_resolve_kernel(RS_ARGS rs_shade_resolve_args both) {
    __shared__ rs_block_fragments list;
    rs_list_fragments(&both.shade.draw.target, &list);
    rs_for_each_run(&list, [&](uint32_t first, uint32_t length) {
        rs_listed_fragment own = rs_fragment_of_lane(&list, first, length);
        const rs_vec3 light =
            rs_shade_listed(&both.shade, RS_SHADER_PLAIN, HAS_AO, own, own.samples()).light;
        own = rs_fragment_of_lane(&list, first, length);
        resolve_in_warp(&both.resolve, own, light, rs_lane() < length && own.nth() == 0);
    });
}

rs_launch RS_VARIANT_LAUNCH(shade_resolve)(const void *arguments) {
    const rs_shade_args *shade = &((const rs_shade_resolve_args *)arguments)->shade;
    return rs_launch_over_fragments(shade->lighting.ao.texels
                                        ? (const void *)shade_resolve_kernel<true>
                                        : (const void *)shade_resolve_kernel<false>,
                                    &shade->draw.target);
}
