/* Transparency, in bounded memory. A warp takes 8x4 pixels of a tile, and a lane a pixel.
 *
 * The warp streams through the tile's depth-sorted bin. Each lane gathers its pixel's fragments in
 * its part of the A-buffer, and whenever one lane's part is full they sort, shade and blend them.
 * A sample whose order that leaves in doubt is then depth peeled (Everitt 2001), as many layers at
 * a time as there is room for. The room grows with each peel, so the cost stays near linear. */
#include "kernels/geometry/direct.cuh"
#include "kernels/rop/blend.h"
#include "kernels/shade/fragment.h"

enum {
    THREADS = 128,
    WIDTH = 8,
    HEIGHT = RS_WARP / WIDTH,
    REGIONS_PER_TILE = RS_TILE * RS_TILE / RS_WARP,
    GROWTH = 4,
    ALL_SAMPLES = -1 /* the first turn; each later one is a sample's number */
};

/* A lane's fragments. Neighbouring lanes' lie side by side. */
struct gathering {
    rs_fragment_list list;
    uint32_t capacity;
    rs_pixel at;
    uint32_t wanted;           /* the samples of this turn */
    rs_blended_fragment after; /* it and all nearer ones have been peeled */
    bool dropped;              /* some did not fit, and the list is a heap of the nearest */
};

RS_SHARED rs_blended_fragment fragment_of(const rs_cull_args *cull, const rs_target *target,
                                          const rs_triangle *triangle, const gathering *own) {
    if (!rs_has_lens(target)) return rs_blended_fragment_at(target, triangle, own->at, own->wanted);
    const rs_view_shape shape = rs_shape_of_entry(&cull->draw, &cull->state, triangle);
    return rs_shape_fragment_at(target, &shape, own->at, own->wanted);
}

RS_SHARED void gather(const rs_cull_args *cull, const rs_target *target,
                      const rs_triangle *triangle, gathering *own) {
    if (!own->wanted) return;
    const rs_blended_fragment fragment = fragment_of(cull, target, triangle, own);
    if (!(fragment.samples & own->wanted) || !rs_is_nearer(own->after, fragment)) return;
    if (own->list.count < own->capacity) {
        *rs_list_item(&own->list, own->list.count++) = fragment;
        return;
    }
    if (!own->dropped) rs_make_heap(&own->list);
    own->dropped = true;
    if (rs_is_nearer(fragment, *own->list.items))
        rs_sift_down(&own->list, own->list.count, 0, fragment);
}

/* Gathers from entry `first` of the tile's bin on. If it `streams`, it stops when a lane is full,
 * and returns the entry to go on from. Otherwise, and at the end, it returns 0. */
template <uint32_t SAMPLES>
RS_SHARED uint32_t gather_from_bin(const rs_overflow_args *geometry, const rs_region *region,
                                   uint32_t tile, uint32_t first, bool streams, gathering *own) {
    const rs_raster_args *raster = &geometry->raster;
    rs_target known = raster->target; /* no real copy: it lets the compiler see constants */
    rs_target_set_samples(&known, SAMPLES);
    const rs_target *target = &known;
    const rs_triangle *triangles = rs_queued_triangles(raster, RS_SIZE_LARGE);
    const rs_bin_entry *bin = raster->bins.blended + tile * raster->bins.capacity;
    /* If the bin overflowed, the whole queue stands in for it. */
    const uint32_t binned = rs_lengths_of_bin(&raster->bins, tile)->large;
    const bool fits = binned <= raster->bins.capacity;
    const uint32_t length = fits ? binned : rs_queue_length(&raster->triangles[RS_SIZE_LARGE]);
    for (; first < length; first += RS_WARP) {
        const uint32_t entry = min(first + rs_lane(), length - 1);
        const uint32_t index = fits ? bin[entry].index : entry;
        const rs_triangle tested = triangles[index];
        const bool touches = first + rs_lane() < length &&
                             rs_view_of(&target->layout, tested.tag) == region->view &&
                             rs_touches(region, rs_pixel_box(target, &tested)) &&
                             rs_may_show_in(&geometry->cull, &tested, region, RS_CONES_OF_REGIONS);
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, touches); lanes; lanes &= lanes - 1) {
            const uint32_t lane = rs_lowest_bit(lanes);
            const rs_triangle triangle = triangles[__shfl_sync(RS_ALL_LANES, index, lane)];
            gather(&geometry->cull, target, &triangle, own);
            if (streams && __any_sync(RS_ALL_LANES, own->list.count == own->capacity))
                return first + lane + 1;
        }
    }
    return 0;
}

/* For a run whose queues overflowed. As a call, it costs the usual path no registers. */
static __device__ __noinline__ gathering gather_from_scene(const rs_overflow_args *geometry,
                                                           const rs_region region, gathering own) {
    const rs_cull_args *cull = &geometry->cull;
    const auto take = [&](const rs_triangle *triangle, rs_render_pass) {
        gather(cull, &geometry->raster.target, triangle, &own);
    };
    const uint32_t count = rs_subtrees_of_view(&cull->draw.scene);
    for (uint32_t first = 0; first < count; first += RS_WARP) {
        const uint32_t index = first + rs_lane();
        const bool touches = index < count && rs_subtree_touches(cull, &region, index);
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, touches); lanes; lanes &= lanes - 1)
            rs_triangles_of_subtree(cull, &geometry->raster, &region, first + rs_lowest_bit(lanes),
                                    take);
    }
    return own;
}

/* Moves the warp to a larger part of the A-buffer, if one is left. It keeps that from then on. */
RS_SHARED void grow(const rs_blend_args *blend, gathering *own) {
    const unsigned long long size = (unsigned long long)GROWTH * RS_WARP * own->capacity;
    unsigned long long *claims = (unsigned long long *)&blend->geometry.counters->a_buffer_claims;
    const uint64_t first =
        blend->a_buffer.capacity / 2 +
        __shfl_sync(RS_ALL_LANES, rs_lane() == 0 ? atomicAdd(claims, size) : 0, 0);
    if (first + size > blend->a_buffer.capacity) return;
    own->list.items = blend->a_buffer.fragments + first + rs_lane();
    own->capacity *= GROWTH;
}

/* Returns the samples at which the order is in doubt. */
template <rs_shader SHADER>
RS_SHARED uint32_t shade_and_blend(const rs_shade_args *shade, const rs_accumulator *blended,
                                   const gathering *own) {
    rs_sort_fragments(&own->list);
    __syncwarp();
    uint32_t unordered = 0;
    RS_ROLLED
    for (uint32_t i = 0; i < own->list.count; i++) {
        const rs_blended_fragment fragment = *rs_list_item(&own->list, i);
        const rs_hit hit =
            rs_fragment_hit(&shade->draw, fragment.nearest, own->at.x, own->at.y, fragment.samples);
        const rs_vec4 color = rs_hit_is_clipped(&shade->draw, &hit)
                                  ? rs_v4(0, 0, 0, 0)
                                  : rs_shade_hit(shade, SHADER, &hit);
        unordered |= rs_blend_under(blended, fragment, color, own->wanted);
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
                            const rs_accumulator *blended, gathering *own) {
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
        own->after = {UINT64_MAX, 0, 0};
        rs_clear_samples(blended, own->wanted);
        for (uint32_t entry = 0; __any_sync(RS_ALL_LANES, own->wanted);) {
            own->list.count = 0;
            own->dropped = false;
            if (overflowed) {
                *own = gather_from_scene(&blend->geometry, region, *own);
            } else {
                const uint32_t tile = item / REGIONS_PER_TILE;
                const bool streams = turn == ALL_SAMPLES;
                entry =
                    target->samples == 1
                        ? gather_from_bin<1>(&blend->geometry, &region, tile, entry, streams, own)
                    : target->samples == 4
                        ? gather_from_bin<4>(&blend->geometry, &region, tile, entry, streams, own)
                        : gather_from_bin<8>(&blend->geometry, &region, tile, entry, streams, own);
            }
            unordered |= shade_and_blend<SHADER>(&blend->shade, blended, own);
            rs_keep_nearest(blend, own->at, &own->list);
            if (turn == ALL_SAMPLES || overflowed) fragments += own->list.count;
            if (own->dropped) own->after = *rs_list_item(&own->list, own->list.count - 1);
            if (!own->dropped && entry == 0) own->wanted = 0;
            if (__any_sync(RS_ALL_LANES, own->dropped)) grow(blend, own);
        }
    }
    if (fragments) {
        rs_resolve_blended(&blend->resolve, rs_is_full(SHADER), blended, own->at);
        rs_keep_blended(blend, blended, own->at);
        rs_count_blended(blend, own->at, fragments);
    }
    __syncwarp();
}

template <rs_shader SHADER>
static __global__ void __launch_bounds__(THREADS, SHADER == RS_SHADER_PLAIN ? 5 : 4)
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
    gathering own = {};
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
