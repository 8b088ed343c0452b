/* Finishes a run whose queues overflowed, so that the host need never look before a frame is used.
 * Keys are maxima, so drawing again what was not lost does no harm. A block takes a tile, and each
 * thread a share of the scene's subtrees. In any run, it also reports to the host. */
#include "kernels/geometry/direct.cuh"
#include "kernels/geometry/feedback.h"

enum { THREADS = 128, RESIDENT_BLOCKS = 4 };

/* Hits that were counted already would be counted twice. */
RS_SHARED void clear_hits(const rs_target *target, const rs_region *region) {
    for (int32_t i = threadIdx.x; i < RS_TILE * RS_TILE * target->samples; i += THREADS) {
        const rs_pixel at = {region->pixels.left + i % RS_TILE,
                             region->pixels.top + i / RS_TILE % RS_TILE, region->view};
        if (rs_in_image(target, at.x, at.y)) *rs_key_slot(target, at, i / (RS_TILE * RS_TILE)) = 0;
    }
    __syncthreads();
}

RS_SHARED void draw_part(const rs_overflow_args *overflow, rs_alpha_test *test, const void *mask,
                         const rs_triangle *triangle, rs_rect pixels) {
    const rs_raster_args *raster = &overflow->raster;
    if (!rs_has_lens(&raster->target))
        return rs_draw_within(raster, test, mask, triangle, false, pixels);
    const rs_view_shape shape =
        rs_shape_of_entry(&overflow->cull.draw, &overflow->cull.state, triangle);
    rs_draw_shape(raster, test, mask, &shape, pixels, 0, 1);
}

RS_SHARED void draw_tile(const rs_overflow_args *overflow, const rs_region *region) {
    const rs_cull_args *cull = &overflow->cull;
    const rs_raster_args *raster = &overflow->raster;
    const auto draw = [&](const rs_triangle *triangle, rs_render_pass pass) {
        if (!rs_touches(region, rs_pixel_box(&raster->target, triangle)) ||
            !rs_may_show_in(cull, triangle, region, RS_CONES_OF_TILES))
            return;
        if (pass != RS_PASS_MASKED)
            return draw_part(overflow, NULL, NULL, triangle, region->pixels);
        rs_mask mask;
        rs_mask_load(&cull->draw, triangle->tag, &mask);
        draw_part(overflow, rs_mask_keeps, &mask, triangle, region->pixels);
    };
    if (raster->counts_hits) clear_hits(&raster->target, region);
    /* Each thread first finds its next subtree, so that the lanes of a warp draw side by side. */
    const uint32_t count = rs_subtrees_of_view(&cull->draw.scene);
    for (uint32_t i = threadIdx.x; __any_sync(RS_ALL_LANES, i < count); i += THREADS) {
        while (i < count && !rs_subtree_touches(cull, region, i)) i += THREADS;
        __syncwarp();
        if (i < count) rs_triangles_of_subtree(cull, raster, region, i, draw);
    }
}

static __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    overflow_kernel(RS_ARGS rs_overflow_args overflow) {
    if (rs_thread_in_grid() < RS_REPORT_ITEMS) rs_report(&overflow, threadIdx.x);
    if (!rs_overflowed(overflow.counters, overflow.capacities)) return;
    const rs_target *target = &overflow.raster.target;
    for (uint32_t tile = blockIdx.x; tile < rs_tile_count(target); tile += gridDim.x) {
        const uint32_t row = tile / target->tiles_x;
        const rs_region region = {rs_tile_rect(tile % target->tiles_x, row % target->tiles_y),
                                  row / target->tiles_y,
                                  1U << RS_PASS_OPAQUE | 1U << RS_PASS_MASKED};
        draw_tile(&overflow, &region);
    }
}

rs_launch RS_VARIANT_LAUNCH(overflow)(const void *) {
    return {(const void *)overflow_kernel, THREADS, {}};
}
