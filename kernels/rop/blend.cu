/* Transparency, in bounded memory. A warp takes 8x4 pixels of a tile, and a lane a pixel.
 *
 * The warp streams through the tile's depth-sorted bin. Each lane gathers its pixel's fragments in
 * its part of the A-buffer, and whenever one lane's part is full they sort, shade and blend them.
 * A sample whose order that leaves in doubt is then depth peeled (Everitt 2001), as many layers at
 * a time as there is room for. The room grows with each peel, so the cost stays near linear. */
#include "kernels/rop/gather.cuh"

enum {
    THREADS = RS_BLEND_THREADS,
    WIDTH = RS_REGION_WIDTH,
    HEIGHT = RS_WARP / WIDTH,
    REGIONS_PER_TILE = RS_TILE * RS_TILE / RS_WARP,
    RESIDENT_BLOCKS = 4,   /* with more, the loops over fragments spill */
    PREFETCH_DISTANCE = 4, /* fragments; deep lists outgrow the L2 cache */
    GROWTH = 4,
    ALL_SAMPLES = -1 /* the first turn; each later one is a sample's number */
};

/* Moves the warp to a larger part of the A-buffer, if one is left. It keeps that from then on. */
RS_SHARED void grow(const rs_blend_args *blend, rs_gathering *own) {
    const unsigned long long size = (unsigned long long)GROWTH * RS_WARP * own->capacity;
    unsigned long long *claims = (unsigned long long *)&blend->geometry.counters->a_buffer_claims;
    const uint64_t first =
        blend->a_buffer.capacity / 2 +
        __shfl_sync(RS_ALL_LANES, rs_lane() == 0 ? atomicAdd(claims, size) : 0, 0);
    if (first + size > blend->a_buffer.capacity) return;
    own->list.items = blend->a_buffer.fragments + first + rs_lane();
    own->capacity *= GROWTH;
}

template <rs_shader SHADER>
RS_SHARED rs_vec4 color_of(const rs_shade_args *shade, rs_blended_fragment fragment, rs_pixel at) {
    const rs_draw *draw = &shade->draw;
    const uint32_t label = fragment.samples >> RS_LABEL_SHIFT;
    if (label) return rs_instance_in(draw, at.view, label - 1)->material->base_color;
    const rs_hit hit = rs_fragment_hit(draw, fragment.nearest, at.x, at.y, fragment.samples);
    return rs_hit_is_clipped(draw, &hit) ? rs_v4(0, 0, 0, 0)
                                         : rs_shade_hit(shade, SHADER, false, &hit);
}

/* As long as every fragment covers all the samples of a turn, the first stands for the others.
 * This ends that. */
RS_SHARED void copy_to_all(const rs_accumulator *blended, uint32_t *alike) {
    const uint32_t from = rs_lowest_bit(*alike) * blended->stride;
    for (uint32_t others = *alike & (*alike - 1); others; others &= others - 1) {
        blended->colors[rs_lowest_bit(others) * blended->stride] = blended->colors[from];
        blended->last_keys[rs_lowest_bit(others) * blended->stride] = blended->last_keys[from];
    }
    *alike = 0;
}

/* Returns the samples at which the order is in doubt. */
template <rs_shader SHADER>
RS_SHARED uint32_t shade_and_blend(const rs_shade_args *shade, const rs_accumulator *blended,
                                   const rs_gathering *own, uint32_t *alike) {
    if (own->unsorted) rs_sort_fragments(&own->list);
    __syncwarp();
    uint32_t unordered = 0;
    /* The A-buffer passes by the first cache, where it would push out the scene's records. */
    uint4 next = own->list.count ? __ldcg((const uint4 *)own->list.items) : uint4{};
    RS_ROLLED
    for (uint32_t i = 1; i <= own->list.count; i++) {
        const rs_blended_fragment fragment = *(const rs_blended_fragment *)&next;
        /* Clamped, as a load under a condition would be waited for at once. */
        const uint32_t last = own->list.count - 1;
        next = __ldcg((const uint4 *)rs_list_item(&own->list, min(i, last)));
        rs_prefetch_to_l2(rs_list_item(&own->list, min(i + PREFETCH_DISTANCE, last)));
        const rs_vec4 color = color_of<SHADER>(shade, fragment, own->at);
        if (*alike & ~fragment.samples) copy_to_all(blended, alike);
        const uint32_t late =
            rs_blend_under(blended, fragment, color, *alike ? *alike & -*alike : own->wanted);
        unordered |= late ? late | *alike : 0;
    }
    __syncwarp();
    return unordered;
}

RS_SHARED rs_region region_of(const rs_target *target, uint32_t item) {
    const uint32_t tile = item / REGIONS_PER_TILE, part = item % REGIONS_PER_TILE;
    const uint32_t row = tile / target->tiles_x, across = RS_TILE / WIDTH;
    const int32_t left = tile % target->tiles_x * RS_TILE + part % across * WIDTH;
    const int32_t top = row % target->tiles_y * RS_TILE + part / across * HEIGHT;
    return {{left, top, left + WIDTH, top + HEIGHT}, row / target->tiles_y, 1U << RS_PASS_BLENDED};
}

template <rs_shader SHADER>
RS_SHARED void blend_region(const rs_blend_args *blend, uint32_t item, bool overflowed,
                            const rs_accumulator *blended, rs_gathering *own) {
    const rs_raster_args *raster = &blend->geometry.raster;
    const rs_target *target = &raster->target;
    const rs_region region = region_of(target, item);
    own->at = {region.pixels.left + (int32_t)(rs_lane() % WIDTH),
               region.pixels.top + (int32_t)(rs_lane() / WIDTH), region.view};
    const uint32_t all =
        rs_in_image(target, own->at.x, own->at.y) ? (1U << target->samples) - 1 : 0;
    uint32_t unordered = overflowed ? all : 0, fragments = 0;
    RS_ROLLED
    for (int32_t turn = overflowed ? 0 : ALL_SAMPLES; turn < target->samples; turn++) {
        own->wanted = turn == ALL_SAMPLES ? all : unordered & 1U << turn;
        own->after = {};
        rs_clear_samples(blended, own->wanted);
        uint32_t alike = own->wanted;
        for (uint32_t entry = 0; __any_sync(RS_ALL_LANES, own->wanted);) {
            own->list.count = 0;
            own->dropped = own->unsorted = false;
            if (overflowed) {
                *own = rs_gather_from_scene(&blend->geometry, region, *own);
            } else {
                const uint32_t tile = item / REGIONS_PER_TILE;
                const bool streams = turn == ALL_SAMPLES;
                entry = target->samples == 1
                            ? rs_gather_from_bin<1>(blend, &region, tile, entry, streams, own)
                        : target->samples == 4
                            ? rs_gather_from_bin<4>(blend, &region, tile, entry, streams, own)
                            : rs_gather_from_bin<8>(blend, &region, tile, entry, streams, own);
            }
            unordered |= shade_and_blend<SHADER>(&blend->shade, blended, own, &alike);
            rs_keep_nearest(blend, own->at, &own->list);
            if (turn == ALL_SAMPLES || overflowed) fragments += own->list.count;
            if (own->dropped) own->after = *rs_list_item(&own->list, own->list.count - 1);
            if (!own->dropped && entry == 0) own->wanted = 0;
            if (__any_sync(RS_ALL_LANES, own->dropped)) grow(blend, own);
        }
        if (alike) copy_to_all(blended, &alike);
    }
    if (fragments) {
        rs_resolve_blended(&blend->resolve, rs_is_full(SHADER), blended, own->at);
        rs_keep_blended(blend, blended, own->at);
        rs_count_blended(blend, own->at, fragments);
    }
    __syncwarp();
}

template <rs_shader SHADER>
static __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    blend_kernel(RS_ARGS rs_blend_args blend) {
    __shared__ rs_vec4 colors[RS_MAX_SAMPLES * THREADS];
    __shared__ uint64_t last_keys[RS_MAX_SAMPLES * THREADS];
    const rs_accumulator blended = {colors + threadIdx.x, last_keys + threadIdx.x, THREADS};
    const rs_raster_args *raster = &blend.geometry.raster;
    const bool overflowed = rs_overflowed(blend.geometry.counters, blend.geometry.capacities);

    const uint32_t regions = rs_tile_count(&raster->target) * REGIONS_PER_TILE;
    const uint32_t warp = rs_warp_in_grid();
    const uint32_t warps =
        min(min(rs_warps_in_grid(), regions), blend.a_buffer.capacity / RS_SMALLEST_A_BUFFER);
    if (warp >= warps) return;
    rs_gathering own = {};
    own.capacity = blend.a_buffer.capacity / 2 / RS_WARP / warps;
    own.list = {blend.a_buffer.fragments + warp * RS_WARP * own.capacity + rs_lane(), RS_WARP, 0};

    /* Neighbouring regions cost alike, so they go to different warps. */
    for (uint32_t first = warp; first < regions; first += RS_WARP * warps) {
        const uint32_t item = first + rs_lane() * warps;
        const bool has_work =
            item < regions &&
            (overflowed || rs_lengths_of_bin(&raster->bins, item / REGIONS_PER_TILE)->large);
        RS_ROLLED
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, has_work); lanes; lanes &= lanes - 1)
            blend_region<SHADER>(&blend, first + rs_lowest_bit(lanes) * warps, overflowed, &blended,
                                 &own);
    }
}

/* The full shader serves extended materials too, as each variant is slow to compile. */
rs_launch RS_VARIANT_LAUNCH(blend)(const void *arguments) {
    const rs_shader shader = rs_shader_of(&((const rs_blend_args *)arguments)->shade);
    return {shader == RS_SHADER_PLAIN         ? (const void *)blend_kernel<RS_SHADER_PLAIN>
            : shader == RS_SHADER_EXTENDED    ? (const void *)blend_kernel<RS_SHADER_EXTENDED>
            : shader == RS_SHADER_SKY_SHADOWS ? (const void *)blend_kernel<RS_SHADER_SKY_SHADOWS>
                                              : (const void *)blend_kernel<RS_SHADER_FULL>,
            THREADS,
            {}};
}
