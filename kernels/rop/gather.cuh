/* A warp gathers the blended fragments of its region in the A-buffer, a lane to a pixel. */
#ifndef RS_ROP_GATHER_CUH
#define RS_ROP_GATHER_CUH

#include "kernels/geometry/direct.cuh"
#include "kernels/raster/pixel_edges.cuh"
#include "kernels/rop/blend.h"
#include "kernels/shade/fragment.h"

enum {
    RS_BLEND_THREADS = 128,
    RS_REGION_WIDTH = 8,
    RS_GATHERED_AT_ONCE = 16 /* triangles; more would leave the shader too little cache */
};

/* A lane's fragments. Neighbouring lanes' lie side by side. */
struct rs_gathering {
    rs_fragment_list list;
    uint32_t capacity;
    rs_pixel at;
    uint32_t wanted;           /* the samples of this turn */
    rs_blended_fragment after; /* if it has samples, it and all nearer ones have been peeled */
    bool unsorted;
    bool dropped; /* some did not fit, and the list is a heap of the nearest */
};

/* A fragment's `samples` has room for a label above them. It is 0, or one more than the index of an
 * instance that has one colour all over, and so needs no shading. */
enum { RS_LABEL_SHIFT = RS_MAX_SAMPLES };

RS_SHARED uint32_t rs_label_of(const rs_shade_args *shade, uint32_t view, uint64_t tag) {
    const rs_draw *draw = &shade->draw;
    const uint32_t index = rs_instance_with_id(&draw->scene, rs_key_id(&draw->target.layout, tag));
    const bool has_label = !draw->has_clip_plane && index < UINT32_MAX >> RS_LABEL_SHIFT &&
                           rs_has_one_color(shade, rs_instance_in(draw, view, index));
    return has_label ? (index + 1) << RS_LABEL_SHIFT : 0;
}

/* `last` is the nearest key of the last fragment, or 0 if that is not known. */
RS_SHARED void rs_gather(rs_blended_fragment fragment, uint64_t *last, rs_gathering *own) {
    if (!(fragment.samples & own->wanted) ||
        (own->after.samples && !rs_is_nearer(own->after, fragment)))
        return;
    own->unsorted |= fragment.nearest >= *last;
    *last = fragment.nearest;
    if (own->list.count < own->capacity) {
        __stcg((uint4 *)rs_list_item(&own->list, own->list.count++), *(const uint4 *)&fragment);
        return;
    }
    if (!own->dropped) rs_make_heap(&own->list);
    own->dropped = own->unsorted = true;
    if (rs_is_nearer(fragment, *own->list.items))
        rs_sift_down(&own->list, own->list.count, 0, fragment);
}

/* With no set-up that the lanes share. */
RS_SHARED void rs_gather_triangle(const rs_cull_args *cull, const rs_target *target,
                                  const rs_triangle *triangle, rs_gathering *own) {
    if (!own->wanted) return;
    uint64_t last = 0;
    if (rs_has_lens(target)) {
        const rs_view_shape shape = rs_shape_of_entry(&cull->draw, &cull->state, triangle);
        rs_gather(rs_shape_fragment_at(target, &shape, own->at, own->wanted), &last, own);
    } else {
        rs_gather(rs_blended_fragment_at(target, triangle, own->at, own->wanted), &last, own);
    }
}

/* As rs_blended_fragment_at. `opaque` are the pixel's keys. */
template <int SAMPLES>
RS_SHARED rs_blended_fragment rs_fragment_in_region(const rs_target *target,
                                                    const rs_pixel_edges<SAMPLES> edges,
                                                    const uint64_t opaque[SAMPLES],
                                                    const rs_gathering *own) {
    uint32_t samples = 0, nearest = 0, farthest = UINT32_MAX;
    RS_UNROLL
    for (int i = 0; i < SAMPLES; i++) {
        const uint64_t key = rs_key_in_pixel(target, &edges, rs_corner_of(own->at.x, own->at.y), i);
        const bool covered =
            rs_covers(&edges, i, rs_lane() % RS_REGION_WIDTH, rs_lane() / RS_REGION_WIDTH);
        const bool shows = covered && key > opaque[i];
        if (shows) samples |= 1U << i;
        if (shows && own->wanted >> i & 1)
            nearest = max(nearest, rs_key_high(key)), farthest = min(farthest, rs_key_high(key));
    }
    return {rs_key_with_high(edges.tag, nearest), farthest, samples};
}

/* Shared memory for a warp's set-up triangles, at any number of samples. */
RS_SHARED void *rs_room_for_edges() {
    __shared__ rs_pixel_edges<RS_MAX_SAMPLES> room[RS_BLEND_THREADS / RS_WARP][RS_GATHERED_AT_ONCE];
    return room[threadIdx.x / RS_WARP];
}

/* Gathers from entry `first` of the tile's bin on. If it `streams`, it stops when a lane is full,
 * and returns the entry to go on from. Otherwise, and at the end, it returns 0. */
template <int SAMPLES>
RS_SHARED uint32_t rs_gather_from_bin(const rs_blend_args *blend, const rs_region *region,
                                      uint32_t tile, uint32_t first, bool streams,
                                      rs_gathering *own) {
    const rs_overflow_args *geometry = &blend->geometry;
    const rs_raster_args *raster = &geometry->raster;
    const rs_target known = rs_known_target<SAMPLES>(&raster->target), *target = &known;
    const rs_triangle *triangles = rs_queued_triangles(raster, RS_SIZE_LARGE);
    const rs_bin_entry *bin = raster->bins.blended + tile * raster->bins.capacity;
    /* If the bin overflowed, the whole queue stands in for it. */
    const uint32_t binned = rs_lengths_of_bin(&raster->bins, tile)->large;
    const bool fits = binned <= raster->bins.capacity;
    const uint32_t length = fits ? binned : rs_queue_length(&raster->triangles[RS_SIZE_LARGE]);
    uint64_t opaque[SAMPLES], last = UINT64_MAX;
    RS_UNROLL
    for (int i = 0; i < SAMPLES; i++)
        opaque[i] = own->wanted ? *rs_key_slot(target, own->at, i) : UINT64_MAX;
    while (first < length) {
        const uint32_t entry = min(first + rs_lane(), length - 1);
        const uint32_t index = fits ? bin[entry].index : entry;
        const rs_triangle tested = triangles[index];
        const bool touches = first + rs_lane() < length &&
                             rs_view_of(&target->layout, tested.tag) == region->view &&
                             rs_touches(region, rs_pixel_box(target, &tested)) &&
                             rs_may_show_in(&geometry->cull, &tested, region, RS_CONES_OF_REGIONS);
        const uint32_t rank = rs_rank_among(__ballot_sync(RS_ALL_LANES, touches));
        const bool is_taken = rs_has_lens(target) || rank < RS_GATHERED_AT_ONCE;
        auto *edges = rs_has_lens(target) ? NULL : (rs_pixel_edges<SAMPLES> *)rs_room_for_edges();
        __syncwarp();
        uint32_t label = 0;
        if (touches && is_taken && !rs_has_lens(target)) {
            edges[rank] = rs_pixel_edges_at<SAMPLES>(target, &tested, region->pixels.left,
                                                     region->pixels.top, false);
            label = rs_label_of(&blend->shade, region->view, tested.tag);
        }
        __syncwarp();
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, touches && is_taken); lanes;
             lanes &= lanes - 1) {
            if (rs_has_lens(target)) {
                const rs_triangle triangle =
                    triangles[__shfl_sync(RS_ALL_LANES, index, rs_lowest_bit(lanes))];
                rs_gather_triangle(&geometry->cull, target, &triangle, own);
            } else {
                rs_blended_fragment fragment = rs_fragment_in_region(target, *edges++, opaque, own);
                fragment.samples |= __shfl_sync(RS_ALL_LANES, label, rs_lowest_bit(lanes));
                rs_gather(fragment, &last, own);
            }
            if (streams && __any_sync(RS_ALL_LANES, own->list.count == own->capacity))
                return first + rs_lowest_bit(lanes) + 1;
        }
        first += __popc(__ballot_sync(RS_ALL_LANES, is_taken));
    }
    return 0;
}

/* For a run whose queues overflowed. As a call, it costs the usual path no registers. */
static __device__ __noinline__ rs_gathering rs_gather_from_scene(const rs_overflow_args *geometry,
                                                                 const rs_region region,
                                                                 rs_gathering own) {
    const rs_cull_args *cull = &geometry->cull;
    const auto take = [&](const rs_triangle *triangle, rs_render_pass) {
        rs_gather_triangle(cull, &geometry->raster.target, triangle, &own);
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

#endif
