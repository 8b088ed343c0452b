/* Shades fragments into memory, for the passes that change or resolve them. */
#include "kernels/shade/fragment_list.cuh"

/* The kernel is latency-bound, so occupancy is worth some register spills. */
static constexpr int resident_blocks(rs_shader shader) {
    return shader == RS_SHADER_PLAIN || shader == RS_SHADER_INSPECT ? 6 : 4;
}

RS_SHARED bool is_extended(const rs_draw *draw, rs_listed_fragment fragment) {
    if (!fragment.samples()) return false;
    const rs_pixel at = rs_pixel_of_block(fragment.pixel());
    const uint64_t key = *rs_key_slot(&draw->target, at, rs_lowest_bit(fragment.samples()));
    const uint32_t index = rs_instance_with_id(&draw->scene, rs_key_id(&draw->target.layout, key));
    const rs_instance_record *instance = rs_instance_in(draw, at.view, index);
    return rs_needs_extended_shader(instance->material,
                                    instance->primitive != RS_PRIMITIVE_TRIANGLE);
}

RS_SHARED bool *mark_of_block(const rs_shade_args *shade) {
    return &shade->extended_blocks[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x];
}

template <rs_shader SHADER, bool HAS_AO>
static __global__ void __launch_bounds__(RS_SHADE_THREADS, resident_blocks(SHADER))
    shade_kernel(RS_ARGS rs_shade_args shade) {
    const rs_target *target = &shade.draw.target;
    const bool by_class = SHADER <= RS_SHADER_FULL && shade.extended_blocks;
    if (by_class && SHADER != RS_SHADER_PLAIN && !*mark_of_block(&shade)) return;
    if (by_class && SHADER == RS_SHADER_PLAIN && threadIdx.x == 0) *mark_of_block(&shade) = false;
    __shared__ rs_block_fragments list;
    rs_list_fragments(target, &list);

    /* The full shader is compiled once, and looks for itself. */
    const bool has_ao = HAS_AO && (SHADER != RS_SHADER_FULL || shade.lighting.ao.texels);
    rs_for_each_run(&list, [&](uint32_t first, uint32_t length) {
        rs_listed_fragment own = rs_fragment_of_lane(&list, first, length);
        const bool is_ours =
            !by_class || is_extended(&shade.draw, own) == (SHADER != RS_SHADER_PLAIN);
        if (!is_ours && SHADER == RS_SHADER_PLAIN) *mark_of_block(&shade) = true;
        const rs_fragment fragment =
            rs_shade_listed(&shade, SHADER, has_ao, own, is_ours && own.samples());
        own = rs_fragment_of_lane(&list, first, length);
        if (is_ours && rs_lane() < length)
            shade.fragments[rs_sample_index(target, rs_pixel_of_block(own.pixel()), own.nth())] =
                own.samples() ? fragment : rs_fragment{};
    });
}

static rs_launch launch_with(const rs_shade_args *shade, rs_shader shader) {
    const void *const kernels[] = {(const void *)shade_kernel<RS_SHADER_PLAIN, false>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED, false>,
                                   (const void *)shade_kernel<RS_SHADER_FULL, true>,
                                   (const void *)shade_kernel<RS_SHADER_INSPECT, false>,
                                   (const void *)shade_kernel<RS_SHADER_SKY_SHADOWS, false>};
    const void *const with_ao[] = {(const void *)shade_kernel<RS_SHADER_PLAIN, true>,
                                   (const void *)shade_kernel<RS_SHADER_EXTENDED, true>,
                                   (const void *)shade_kernel<RS_SHADER_FULL, true>};
    return rs_launch_over_fragments((shade->lighting.ao.texels ? with_ao : kernels)[shader],
                                    &shade->draw.target);
}

rs_launch RS_VARIANT_LAUNCH(shade)(const void *arguments) {
    const rs_shade_args *shade = (const rs_shade_args *)arguments;
    return launch_with(shade, shade->extended_blocks ? RS_SHADER_PLAIN : rs_shader_of(shade));
}

rs_launch RS_VARIANT_LAUNCH(shade_extended)(const void *arguments) {
    const rs_shade_args *shade = (const rs_shade_args *)arguments;
    return launch_with(shade, rs_shader_of(shade));
}
