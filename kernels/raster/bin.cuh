/* Binning: entering each triangle in the lists of the tiles that it touches. It is mostly the first
 * part of the medium kernel, as a launch of its own would be a tenth of a small frame. */
#ifndef RS_RASTER_BIN_CUH
#define RS_RASTER_BIN_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/blended.h"
#include "kernels/raster/small.h"

enum { RS_TILES_FOR_A_LANE = 8 };

/* `lanes` threads share the triangle's tiles, unless it has more than `most`: then it is false. */
template <bool BLENDED>
RS_SHARED bool rs_bin_triangle(const rs_raster_args *raster, uint32_t index, uint32_t lane,
                               uint32_t lanes, uint32_t most) {
    const rs_target *target = &raster->target;
    const rs_bins *bins = &raster->bins;
    const rs_triangle triangle = rs_queued_triangles(raster, RS_SIZE_LARGE)[index];
    const rs_rect box = rs_tile_box(target, &triangle);
    const uint32_t width = box.right - box.left, tiles = (uint32_t)rs_rect_area(box);

    if (tiles > most) return false;
    for (uint32_t i = lane; i < tiles; i += lanes) {
        const int32_t x = box.left + i % width, y = box.top + i / width;
        if (!rs_may_cover(&triangle, rs_tile_rect(x, y))) continue;
        const uint32_t tile =
            rs_tile_index(target, rs_view_of(&target->layout, triangle.tag), x, y);
        uint32_t *length = &rs_lengths_of_bin(bins, tile)->large;
        /* Neighbours in the queue often lie in the same tiles. */
        const uint32_t entry =
            lanes < RS_WARP ? rs_increment_own(length, tile) : atomicAdd(length, 1);
        if (entry >= bins->capacity) continue;
        if (BLENDED) {
            const int32_t half = RS_TILE * RS_PIXEL / 2;
            const uint64_t at_center =
                rs_triangle_key(target, &triangle, (2 * x + 1) * half, (2 * y + 1) * half);
            bins->blended[tile * bins->capacity + entry] = {index, rs_key_high(at_center)};
        } else {
            bins->large[tile * bins->capacity + entry] = index;
        }
    }
    return true;
}

/* Shares out the large queue. `BIN` is as rs_bin_triangle. A lane waits for an atomic at each of
 * its tiles, so a whole warp takes each wide triangle, and with `any_size` a block each of the
 * widest. */
template <typename args, bool BIN(const args *, uint32_t, uint32_t, uint32_t, uint32_t)>
RS_SHARED void rs_bin_queue(const args *arguments, const rs_raster_args *raster, bool any_size) {
    const rs_target *target = &raster->target;
    const uint32_t length = rs_queue_length(&raster->triangles[RS_SIZE_LARGE]);
    /* Where there are very many, most touch only a few tiles; 2 and 8 lanes are slower. */
    const uint32_t lanes = length <= 4 * rs_warps_in_grid() ? RS_WARP : 4;
    const uint32_t most = any_size ? RS_TILES_FOR_A_LANE * RS_WARP : UINT32_MAX;
    const uint32_t most_for_few = lanes < RS_WARP ? RS_TILES_FOR_A_LANE * lanes / 2 : most;
    const rs_triangle *triangles = rs_queued_triangles(raster, RS_SIZE_LARGE);
    for (uint32_t own = rs_thread_in_grid() / lanes; __any_sync(RS_ALL_LANES, own < length);
         own += rs_threads_in_grid() / lanes) {
        const bool wide =
            own < length && !BIN(arguments, own, threadIdx.x % lanes, lanes, most_for_few);
        uint32_t left =
            __ballot_sync(RS_ALL_LANES, wide && lanes < RS_WARP && rs_lane() % lanes == 0);
        for (; left; left &= left - 1)
            BIN(arguments, __shfl_sync(RS_ALL_LANES, own, rs_lowest_bit(left)), rs_lane(), RS_WARP,
                most);
    }
    if ((uint32_t)(target->tiles_x * target->tiles_y) <= most) return;

    /* Neighbours in the queue are alike, so they go to different blocks. */
    for (uint32_t first = blockIdx.x; first < length; first += RS_WARP * gridDim.x) {
        const uint32_t own = first + rs_lane() * gridDim.x;
        const bool wide = own < length && rs_rect_area(rs_tile_box(target, &triangles[own])) > most;
        for (uint32_t left = __ballot_sync(RS_ALL_LANES, wide); left; left &= left - 1) {
            BIN(arguments, first + rs_lowest_bit(left) * gridDim.x, threadIdx.x, blockDim.x,
                UINT32_MAX);
            __syncwarp();
        }
    }
}

/* In a lone view, the widest triangles are huge, and so not binned. */
template <bool BLENDED>
RS_SHARED void rs_bin_large_triangles(const rs_raster_args *raster) {
    rs_bin_queue<rs_raster_args, rs_bin_triangle<BLENDED>>(raster, raster,
                                                           raster->target.views > 1);
}

/* Where they lie several deep, opaque medium triangles are drawn from sorted bins. */
RS_SHARED bool rs_bins_medium(const rs_raster_args *raster) {
    return raster->bins.medium && rs_queue_length(&raster->triangles[RS_SIZE_MEDIUM]) >=
                                      rs_pixel_count(&raster->target) / RS_PIXELS_PER_BINNED;
}

/* A thread to each, from the queue's end, which is still in the cache. One that finds a bin full is
 * drawn on the spot. */
RS_SHARED void rs_bin_medium_triangles(const rs_raster_args *raster) {
    const rs_target *target = &raster->target;
    const uint32_t length = rs_queue_length(&raster->triangles[RS_SIZE_MEDIUM]);
    for (uint32_t index = length - 1 - rs_thread_in_grid(); index < length;
         index -= rs_threads_in_grid()) {
        const rs_triangle *triangle = &rs_queued_triangles(raster, RS_SIZE_MEDIUM)[index];
        const rs_rect box = rs_tile_box(target, triangle);
        const uint32_t view = target->views > 1 ? rs_view_of(&target->layout, triangle->tag) : 0;
        const rs_bin_entry listed = {index, rs_float_bits(triangle->plane.nearest)};
        bool binned = true;
        for (int32_t x = box.left, y = box.top; y < box.bottom;) {
            const uint32_t tile = rs_tile_index(target, view, x, y);
            const uint32_t entry =
                rs_increment_own(&rs_lengths_of_bin(&raster->bins, tile)->medium, tile);
            if (entry < RS_MEDIUM_BIN)
                raster->bins.medium[(size_t)tile * RS_MEDIUM_BIN + entry] = listed;
            binned &= entry < RS_MEDIUM_BIN;
            if (++x == box.right) x = box.left, y++;
        }
        if (!binned) rs_draw_small(raster, NULL, NULL, triangle);
    }
}

#endif
