/* Enters each large triangle in the bins of the tiles that it touches, a lane to a tile. It is
 * mostly the first part of the medium kernels: a launch of its own would be a tenth of a small
 * frame. */
#ifndef RS_RASTER_BIN_CUH
#define RS_RASTER_BIN_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/small.h"

template <rs_render_pass LAYER>
RS_SHARED void rs_bin_triangle(const rs_frame *frame, uint32_t place, uint32_t lane,
                               uint32_t lanes) {
    const rs_triangle triangle = frame->triangles[RS_QUEUE_LARGE][place];
    const rs_rect box = rs_tile_box(frame, &triangle);
    const uint32_t width = box.right - box.left, tiles = (uint32_t)rs_rect_area(box);

    for (uint32_t i = lane; i < tiles; i += lanes) {
        const int32_t x = box.left + i % width, y = box.top + i / width;
        if (!rs_may_cover(&triangle, rs_tile_rect(x, y))) continue;
        const uint32_t tile = rs_tile_index(frame, rs_view_of(frame, triangle.tag), x, y);
        const uint32_t entry = atomicAdd(&frame->bin_lengths[tile].large[LAYER], 1);
        if (entry < frame->bin_capacity) frame->bins[tile * frame->bin_capacity + entry] = place;
    }
}

template <rs_render_pass LAYER>
RS_SHARED void rs_bin_large_triangles(const rs_frame *frame) {
    const uint32_t length = rs_queue_length(frame, LAYER, RS_QUEUE_LARGE);
    /* Where there are very many, most touch only a few tiles; 2 and 8 lanes are slower. */
    const uint32_t lanes = length <= 4 * rs_warps_in_grid() ? RS_WARP : 4;
    for (uint32_t i = rs_thread_in_grid() / lanes; i < length; i += rs_threads_in_grid() / lanes)
        rs_bin_triangle<LAYER>(frame, i, threadIdx.x % lanes, lanes);
    __syncwarp();
}

/* Where they lie several deep, the tile kernel draws medium triangles too. */
RS_SHARED bool rs_bins_medium(const rs_frame *frame, rs_render_pass pass) {
    return rs_is_opaque(pass) && frame->medium_bins && !frame->tiles_clear &&
           rs_queue_length(frame, pass, RS_QUEUE_MEDIUM) >=
               rs_pixel_count(frame) / RS_PIXELS_PER_BINNED;
}

/* A thread to each. One that finds a bin full is drawn on the spot. */
template <rs_render_pass LAYER>
RS_SHARED void rs_bin_medium_triangles(const rs_frame *frame) {
    const uint32_t length = rs_queue_length(frame, LAYER, RS_QUEUE_MEDIUM);
    for (uint32_t place = rs_thread_in_grid(); place < length; place += rs_threads_in_grid()) {
        const rs_triangle *triangle = &frame->triangles[RS_QUEUE_MEDIUM][place];
        const rs_rect box = rs_tile_box(frame, triangle);
        const uint32_t view = frame->views > 1 ? rs_view_of(frame, triangle->tag) : 0;
        const rs_bin_entry listed = {place, rs_float_bits(triangle->plane.nearest)};
        bool binned = true;
        for (int32_t x = box.left, y = box.top; y < box.bottom;) {
            const uint32_t tile = rs_tile_index(frame, view, x, y);
            const uint32_t entry = rs_increment_own(&frame->bin_lengths[tile].medium[LAYER], tile);
            if (entry < RS_MEDIUM_BIN)
                frame->medium_bins[(size_t)tile * RS_MEDIUM_BIN + entry] = listed;
            binned &= entry < RS_MEDIUM_BIN;
            if (++x == box.right) x = box.left, y++;
        }
        if (!binned) rs_draw_small(frame, LAYER, triangle);
    }
}

#endif
