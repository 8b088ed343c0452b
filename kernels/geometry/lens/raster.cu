/* The raster stage through a lens. A warp draws each medium shape. Large ones are binned by the
 * cones of tiles, and a block then draws a strip of each tile, a warp to 8x4 pixels. All keys are
 * atomics. */
#define RS_CAMERAS RS_LENSES
#include "kernels/geometry/lens/assemble.h"
#include "kernels/geometry/variants.cuh"
#include "kernels/raster/bin.cuh"
#include "kernels/raster/tile_list.cuh"

enum { THREADS = 128, TILE_THREADS = 256, BATCH = 64, MOST_TILE_BLOCKS = 8192 };
enum {
    REGION_WIDTH = 8,
    REGION_HEIGHT = 4,
    REGIONS_ACROSS = RS_TILE / REGION_WIDTH,
    STRIPS = RS_TILE * RS_TILE / TILE_THREADS /* of a tile, whose list may be long */
};

/* As rs_bin_triangle. */
template <bool BLENDED>
RS_SHARED bool bin_shape(const rs_assembly_args *assembly, uint32_t index, uint32_t lane,
                         uint32_t lanes, uint32_t most) {
    const rs_target *target = &assembly->raster.target;
    const rs_bins *bins = &assembly->raster.bins;
    const rs_triangle entry = rs_queued_triangles(&assembly->raster, RS_SIZE_LARGE)[index];
    const rs_rect box = rs_tile_box(target, &entry);
    const uint32_t width = box.right - box.left, tiles = (uint32_t)rs_rect_area(box);
    if (tiles > most) return false;
    const rs_view_shape shape = rs_shape_of_entry(&assembly->draw, &assembly->state, &entry);
    const rs_silhouette silhouette = rs_silhouette_of(target, &shape);
    const uint32_t view = rs_view_of(&target->layout, entry.tag);
    const rs_vec4 *cones = rs_cones_of(target, view, RS_CONES_OF_TILES);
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
    return true;
}

template <bool MASKED>
RS_SHARED void draw_medium(const rs_assembly_args *assembly) {
    const rs_raster_args *raster = &assembly->raster;
    const uint32_t length = rs_queue_length(&raster->triangles[RS_SIZE_MEDIUM]);
    const rs_rect all = {0, 0, raster->target.width, raster->target.height};
    for (uint32_t index = rs_warp_in_grid(); index < length; index += rs_warps_in_grid()) {
        const rs_triangle entry = rs_queued_triangles(raster, RS_SIZE_MEDIUM)[index];
        const rs_view_shape shape = rs_shape_of_entry(&assembly->draw, &assembly->state, &entry);
        if (MASKED) {
            rs_mask mask;
            rs_mask_load(&assembly->draw, entry.tag, &mask);
            rs_draw_shape(raster, rs_mask_keeps, &mask, &shape, all, rs_lane(), RS_WARP);
        } else {
            rs_draw_shape(raster, NULL, NULL, &shape, all, rs_lane(), RS_WARP);
        }
        __syncwarp();
    }
}

/* It first bins the large shapes. Blended ones all count as large. */
template <rs_render_pass PASS>
static __global__ void __launch_bounds__(THREADS, PASS == RS_PASS_MASKED ? 6 : 8)
    lens_medium_kernel(RS_ARGS rs_assembly_args assembly) {
    rs_bin_queue<rs_assembly_args, bin_shape<PASS == RS_PASS_BLENDED>>(&assembly, &assembly.raster,
                                                                       true);
    if (PASS != RS_PASS_BLENDED) draw_medium<PASS == RS_PASS_MASKED>(&assembly);
}

/* Some of a tile's shapes, set up once for a strip's regions. */
template <bool MASKED>
struct shape_batch {
    rs_view_shape shapes[BATCH];
    rs_silhouette silhouettes[BATCH];
    rs_mask masks[MASKED ? BATCH : 1];
};

/* Draws the shapes at `first` plus each bit of `chosen`. */
template <bool MASKED>
RS_SHARED void draw_pixel(const rs_raster_args *raster, const shape_batch<MASKED> *batch,
                          uint32_t first, uint32_t chosen, const rs_pixel_ray *ray, rs_pixel at) {
    const rs_target *target = &raster->target;
    RS_ROLLED
    for (int32_t sample = 0; sample < target->samples; sample++) {
        uint64_t nearest = 0;
        for (uint32_t left = chosen; left; left &= left - 1) {
            const uint32_t i = first + rs_lowest_bit(left);
            const rs_view_shape shape = batch->shapes[i];
            if (MASKED) {
                rs_draw_shape_sample(raster, rs_mask_keeps, &batch->masks[i], &shape, ray, at,
                                     sample);
            } else {
                nearest = max(nearest, rs_shape_key(target, &shape, ray, at, sample));
            }
            __syncwarp();
        }
        if (nearest) rs_atomic_max(rs_key_slot(target, at, sample), nearest);
    }
}

/* The lanes test shapes against the region's cone, one apiece, and then draw those that meet it. */
template <bool MASKED>
RS_SHARED void draw_region(const rs_raster_args *raster, const shape_batch<MASKED> *batch,
                           uint32_t count, rs_pixel corner) {
    const rs_target *target = &raster->target;
    if (!rs_in_image(target, corner.x, corner.y)) return;
    const rs_vec4 cone = rs_cones_of(
        target, corner.view, RS_CONES_OF_REGIONS)[corner.y / REGION_HEIGHT *
                                                      rs_cones_across(target, RS_CONES_OF_REGIONS) +
                                                  corner.x / REGION_WIDTH];
    const rs_rect box = {corner.x * RS_PIXEL, corner.y * RS_PIXEL,
                         (corner.x + REGION_WIDTH) * RS_PIXEL,
                         (corner.y + REGION_HEIGHT) * RS_PIXEL};
    const int32_t x = corner.x + rs_lane() % REGION_WIDTH, y = corner.y + rs_lane() / REGION_WIDTH;
    const rs_pixel at = {min(x, target->width - 1), min(y, target->height - 1), corner.view};
    rs_pixel_ray ray = rs_ray_of_pixel(target, at);
    ray.exists &= rs_in_image(target, x, y);
    for (uint32_t first = 0; first < count; first += RS_WARP) {
        const uint32_t own = first + rs_lane();
        const bool meets = own < count &&
                           rs_view_of(&target->layout, batch->shapes[own].tag) == at.view &&
                           !rs_rect_is_empty(rs_rect_overlap(batch->shapes[own].box, box)) &&
                           rs_meets_cone(&batch->silhouettes[own], cone);
        const uint32_t chosen = __ballot_sync(RS_ALL_LANES, meets);
        if (chosen) draw_pixel(raster, batch, first, chosen, &ray, at);
    }
}

template <bool MASKED>
RS_SHARED void draw_strip(const rs_assembly_args *assembly, uint32_t tile, int32_t strip) {
    __shared__ shape_batch<MASKED> batch;
    const rs_raster_args *raster = &assembly->raster;
    const rs_target *target = &raster->target;
    const rs_tile_list list = rs_list_of_tile(raster, tile);
    const uint32_t row = tile / target->tiles_x, view = row / target->tiles_y;
    const int32_t left = tile % target->tiles_x * RS_TILE, top = row % target->tiles_y * RS_TILE;
    for (uint32_t first = 0; first < list.length; first += BATCH) {
        const uint32_t count = min(list.length - first, BATCH);
        if (threadIdx.x < count) {
            const rs_triangle entry = *rs_triangle_on_list(raster, &list, first + threadIdx.x);
            const rs_view_shape shape =
                rs_shape_of_entry(&assembly->draw, &assembly->state, &entry);
            batch.shapes[threadIdx.x] = shape;
            batch.silhouettes[threadIdx.x] = rs_silhouette_of(target, &shape);
            if (MASKED) rs_mask_load(&assembly->draw, entry.tag, &batch.masks[threadIdx.x]);
        }
        __syncthreads();
        const int32_t i = strip * (TILE_THREADS / RS_WARP) + rs_warp_in_block();
        draw_region(raster, &batch, count,
                    {left + i % REGIONS_ACROSS * REGION_WIDTH,
                     top + i / REGIONS_ACROSS * REGION_HEIGHT, view});
        __syncthreads();
    }
}

template <bool MASKED>
static __global__ void __launch_bounds__(TILE_THREADS, MASKED ? 3 : 4)
    lens_tiles_kernel(RS_ARGS rs_assembly_args assembly) {
    if (rs_queue_length(&assembly.raster.triangles[RS_SIZE_LARGE]) == 0) return;
    const uint32_t strips = rs_tile_count(&assembly.raster.target) * STRIPS;
    for (uint32_t i = blockIdx.x; i < strips; i += gridDim.x)
        draw_strip<MASKED>(&assembly, i / STRIPS, i % STRIPS);
}

rs_launch rs_lens_medium_launch(const void *arguments) {
    const rs_render_pass pass = ((const rs_assembly_args *)arguments)->pass;
    return {RS_FOR_RENDER_PASS(lens_medium_kernel, pass), THREADS, {}};
}

rs_launch rs_lens_tiles_launch(const void *arguments) {
    const rs_assembly_args *assembly = (const rs_assembly_args *)arguments;
    return {assembly->pass == RS_PASS_MASKED ? (const void *)lens_tiles_kernel<true>
                                             : (const void *)lens_tiles_kernel<false>,
            TILE_THREADS,
            {min(rs_tile_count(&assembly->raster.target) * STRIPS, MOST_TILE_BLOCKS), 1, 1}};
}
