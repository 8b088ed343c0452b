/* The raster stage through a lens. A few lanes draw each medium shape. Large ones are binned by the
 * cones of tiles, and a warp then draws 8x4 pixels from its tile's bin. All keys are atomics. */
#define RS_CAMERAS RS_LENSES
#include "kernels/geometry/lens/assemble.h"
#include "kernels/geometry/variants.cuh"

enum { THREADS = 128, REGION_WIDTH = 8 };

/* `lanes` threads share the tiles of its box. */
template <bool BLENDED>
RS_SHARED void bin_shape(const rs_assembly_args *assembly, uint32_t index, uint32_t lane,
                         uint32_t lanes) {
    const rs_target *target = &assembly->raster.target;
    const rs_bins *bins = &assembly->raster.bins;
    const rs_triangle entry = rs_queued_triangles(&assembly->raster, RS_SIZE_LARGE)[index];
    const rs_view_shape shape = rs_shape_of_entry(&assembly->draw, &assembly->state, &entry);
    const rs_silhouette silhouette = rs_silhouette_of(target, &shape);
    const uint32_t view = rs_view_of(&target->layout, entry.tag);
    const rs_vec4 *cones = rs_cones_of(target, view, RS_CONES_OF_TILES);
    const rs_rect box = rs_tile_box(target, &entry);
    const uint32_t width = box.right - box.left, tiles = (uint32_t)rs_rect_area(box);
    for (uint32_t i = lane; i < tiles; i += lanes) {
        const int32_t x = box.left + i % width, y = box.top + i / width;
        const rs_vec4 cone = cones[y * target->tiles_x + x];
        if (!rs_meets_cone(&silhouette, cone)) continue;
        const uint32_t tile = rs_tile_index(target, view, x, y);
        const uint32_t place = atomicAdd(&rs_lengths_of_bin(bins, tile)->large, 1);
        if (place >= bins->capacity) continue;
        if (BLENDED) {
            const float depth = rs_rough_depth(&shape, rs_xyz(cone));
            bins->blended[tile * bins->capacity + place] = {index, rs_float_bits(depth)};
        } else {
            bins->large[tile * bins->capacity + place] = index;
        }
    }
}

template <bool MASKED>
RS_SHARED void draw_medium(const rs_assembly_args *assembly) {
    const rs_raster_args *raster = &assembly->raster;
    const uint32_t length = rs_queue_length(&raster->triangles[RS_SIZE_MEDIUM]);
    /* A lane's share is done in turn, so it is kept short where each pixel takes long. */
    const uint32_t lanes = MASKED || length <= rs_warps_in_grid() ? RS_WARP : 8;
    const uint32_t per_warp = RS_WARP / lanes;
    const rs_rect all = {0, 0, raster->target.width, raster->target.height};
    for (uint32_t first = rs_warp_in_grid() * per_warp; first < length;
         first += rs_warps_in_grid() * per_warp) {
        const uint32_t index = first + rs_lane() / lanes;
        if (index < length) {
            const rs_triangle entry = rs_queued_triangles(raster, RS_SIZE_MEDIUM)[index];
            const rs_view_shape shape =
                rs_shape_of_entry(&assembly->draw, &assembly->state, &entry);
            if (MASKED) {
                rs_mask mask;
                rs_mask_load(&assembly->draw, entry.tag, &mask);
                rs_draw_shape(raster, rs_mask_keeps, &mask, &shape, all, rs_lane() % lanes, lanes);
            } else {
                rs_draw_shape(raster, NULL, NULL, &shape, all, rs_lane() % lanes, lanes);
            }
        }
        __syncwarp();
    }
}

/* It first bins the large shapes. Blended ones all count as large. */
template <rs_render_pass PASS>
static __global__ void __launch_bounds__(THREADS, PASS == RS_PASS_MASKED ? 4 : 7)
    lens_medium_kernel(RS_ARGS rs_assembly_args assembly) {
    const uint32_t length = rs_queue_length(&assembly.raster.triangles[RS_SIZE_LARGE]);
    const uint32_t lanes = length <= 4 * rs_warps_in_grid() ? RS_WARP : 8;
    for (uint32_t i = rs_thread_in_grid() / lanes; i < length; i += rs_threads_in_grid() / lanes)
        bin_shape<PASS == RS_PASS_BLENDED>(&assembly, i, threadIdx.x % lanes, lanes);
    __syncwarp();
    if (PASS != RS_PASS_BLENDED) draw_medium<PASS == RS_PASS_MASKED>(&assembly);
}

/* The lanes test a batch of the bin against the region's cone, one apiece, and then draw in turn
 * those that meet it. `shapes` and `masks` are the warp's. */
template <bool MASKED>
RS_SHARED void draw_region(const rs_assembly_args *assembly, uint32_t view, uint32_t region,
                           rs_view_shape *shapes, rs_mask *masks) {
    const rs_raster_args *raster = &assembly->raster;
    const rs_target *target = &raster->target;
    const rs_bins *bins = &raster->bins;
    const uint32_t across = rs_cones_across(target, RS_CONES_OF_REGIONS), lane = rs_lane();
    const rs_rect pixels =
        rs_pixels_of_block(target, RS_CONES_OF_REGIONS, region % across, region / across);
    const uint32_t tile = rs_tile_index(target, view, pixels.left / RS_TILE, pixels.top / RS_TILE);
    const uint32_t binned = rs_lengths_of_bin(bins, tile)->large;
    if (binned == 0) return;
    /* If the bin overflowed, the whole queue stands in for it. */
    const bool fits = binned <= bins->capacity;
    const uint32_t length = fits ? binned : rs_queue_length(&raster->triangles[RS_SIZE_LARGE]);
    if (!fits && lane == 0) rs_atomic_max(bins->longest, binned);

    const rs_vec4 cone = rs_cones_of(target, view, RS_CONES_OF_REGIONS)[region];
    const int32_t x = pixels.left + lane % REGION_WIDTH, y = pixels.top + lane / REGION_WIDTH;
    const rs_pixel at = {min(x, target->width - 1), min(y, target->height - 1), view};
    rs_pixel_ray ray = rs_ray_of_pixel(target, at);
    ray.exists &= rs_in_image(target, x, y);
    for (uint32_t first = 0; first < length; first += RS_WARP) {
        bool meets = false;
        if (first + lane < length) {
            const uint32_t index =
                fits ? bins->large[tile * bins->capacity + first + lane] : first + lane;
            const rs_triangle entry = rs_queued_triangles(raster, RS_SIZE_LARGE)[index];
            if (rs_view_of(&target->layout, entry.tag) == view &&
                !rs_rect_is_empty(rs_rect_overlap(rs_pixel_box(target, &entry), pixels))) {
                const rs_view_shape shape =
                    rs_shape_of_entry(&assembly->draw, &assembly->state, &entry);
                const rs_silhouette silhouette = rs_silhouette_of(target, &shape);
                meets = rs_meets_cone(&silhouette, cone);
                shapes[lane] = shape;
                if (MASKED && meets) rs_mask_load(&assembly->draw, entry.tag, &masks[lane]);
            }
        }
        __syncwarp();
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, meets); lanes; lanes &= lanes - 1) {
            const uint32_t i = rs_lowest_bit(lanes);
            const rs_view_shape shape = shapes[i];
            RS_ROLLED
            for (int32_t sample = 0; sample < target->samples; sample++) {
                MASKED ? rs_draw_shape_sample(raster, rs_mask_keeps, &masks[i], &shape, &ray, at,
                                              sample)
                       : rs_draw_shape_sample(raster, NULL, NULL, &shape, &ray, at, sample);
                __syncwarp();
            }
        }
    }
}

template <bool MASKED>
static __global__ void __launch_bounds__(THREADS, MASKED ? 4 : 7)
    lens_tiles_kernel(RS_ARGS rs_assembly_args assembly) {
    __shared__ rs_view_shape shapes[THREADS];
    __shared__ rs_mask masks[MASKED ? THREADS : 1];
    const rs_target *target = &assembly.raster.target;
    if (rs_queue_length(&assembly.raster.triangles[RS_SIZE_LARGE]) == 0) return;
    const uint32_t regions = rs_cones_in_level(target, RS_CONES_OF_REGIONS);
    const uint32_t first_of_warp = rs_warp_in_block() * RS_WARP;
    for (uint32_t item = rs_warp_in_grid(); item < regions * target->views;
         item += rs_warps_in_grid()) {
        draw_region<MASKED>(&assembly, item / regions, item % regions, shapes + first_of_warp,
                            masks + (MASKED ? first_of_warp : 0));
        __syncwarp();
    }
}

rs_launch rs_lens_medium_launch(const void *arguments) {
    const rs_render_pass pass = ((const rs_assembly_args *)arguments)->pass;
    return {RS_FOR_RENDER_PASS(lens_medium_kernel, pass), THREADS, {}};
}

rs_launch rs_lens_tiles_launch(const void *arguments) {
    const bool masked = ((const rs_assembly_args *)arguments)->pass == RS_PASS_MASKED;
    return {masked ? (const void *)lens_tiles_kernel<true> : (const void *)lens_tiles_kernel<false>,
            THREADS,
            {}};
}
