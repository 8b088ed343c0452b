/* A block to each tile at each sample position, with the tile's keys in registers.
 *
 * The threads set up a batch of triangles, one apiece. Each warp owns 16x8 pixels: its lanes test
 * a triangle each against that part, and it draws those that touch it, nearest first, until the
 * rest are behind all that it has drawn. */
#include "raster/small.h"
#include "raster/tile_list.cuh"

enum { THREADS = RS_TILE_THREADS };

/* A lane's pixels: a short column. */
struct strip {
    int32_t column, row; /* in the tile */
    int32_t x, y, sample;
    uint32_t view;
    uint64_t keys[RS_ROWS_PER_LANE];
};

RS_SHARED uint64_t *key_in_image(const rs_frame *frame, const strip *own, int row) {
    return &frame->keys[rs_sample_index(frame, {own->x, own->y + row, own->view}, own->sample)];
}

RS_SHARED strip load_strip(const rs_frame *frame, rs_rect part) {
    strip own;
    own.column = rs_column_of_lane(part);
    own.row = rs_row_of_lane(part);
    own.x = blockIdx.x * RS_TILE + own.column;
    own.y = blockIdx.y * RS_TILE + own.row;
    own.sample = blockIdx.z & (frame->samples - 1);
    own.view = blockIdx.z >> frame->sample_bits;
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) /* beyond the image, nothing can win */
        own.keys[i] =
            rs_in_image(frame, own.x, own.y + i) ? *key_in_image(frame, &own, i) : UINT64_MAX;
    return own;
}

/* The upper half of the warp's least key. */
RS_SHARED uint32_t farthest_depth(const strip *own) {
    uint32_t least = UINT32_MAX;
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) least = min(least, (uint32_t)(own->keys[i] >> 32));
    return rs_warp_min(least);
}

template <rs_layer LAYER>
RS_SHARED void draw(const rs_frame *frame, const rs_patch patch, const rs_mask *mask, strip *own) {
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        rs_draw_own_sample(frame, LAYER, &patch, mask, blockIdx.x * RS_TILE, blockIdx.y * RS_TILE,
                           own->sample, own->column, own->row + i, &own->keys[i]);
}

/* Up to a warp's worth of triangles. */
template <rs_layer LAYER>
RS_SHARED void draw_group(const rs_frame *frame, const rs_patch *patches, const rs_mask *masks,
                          uint32_t count, rs_rect part, strip *own) {
    uint32_t nearest = 0; /* plus one, so that 0 is a triangle that is done with */
    if (rs_lane() < count) {
        const rs_patch patch = patches[rs_lane()];
        if (rs_patch_may_cover(&patch, part) && rs_view_of(frame, patch.tag) == own->view)
            nearest = (uint32_t)(rs_patch_best_key(frame, &patch, part) >> 32) + 1;
    }
    for (uint32_t best; (best = rs_warp_max(nearest)) > farthest_depth(own);) {
        const uint32_t chosen = rs_lowest_bit(__ballot_sync(RS_ALL_LANES, nearest == best));
        if (rs_lane() == chosen) nearest = 0;
        draw<LAYER>(frame, patches[chosen], &masks[LAYER == RS_LAYER_MASKED ? chosen : 0], own);
    }
}

template <rs_layer LAYER>
static __global__ void __launch_bounds__(THREADS) tiles_kernel(RS_FRAME frame) {
    __shared__ rs_patch patches[THREADS];
    __shared__ rs_mask masks[LAYER == RS_LAYER_MASKED ? THREADS : 1];
    const rs_tile_list list = rs_list_of_tile(&frame, LAYER, blockIdx.z >> frame.sample_bits);
    if (list.length == 0) return;

    const rs_rect part = rs_part_of_warp();
    strip own = load_strip(&frame, part);
    for (uint32_t first = 0; first < list.length; first += THREADS) {
        const uint32_t count = min(list.length - first, (uint32_t)THREADS);
        if (first > 0) __syncthreads();
        if (threadIdx.x < count) {
            const rs_triangle triangle =
                *rs_named_triangle(&frame, rs_name_on_list(&list, first + threadIdx.x));
            patches[threadIdx.x] = rs_patch_at(&frame, &triangle, blockIdx.x * RS_TILE,
                                               blockIdx.y * RS_TILE, own.sample, false);
            rs_mask_load(&frame, LAYER, triangle.tag, &masks[threadIdx.x % RS_LENGTH(masks)]);
        }
        __syncthreads();
        for (uint32_t i = 0; i < count; i += RS_WARP)
            draw_group<LAYER>(&frame, &patches[i], &masks[i % RS_LENGTH(masks)], count - i, part,
                              &own);
    }
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        if (rs_in_image(&frame, own.x, own.y + i)) *key_in_image(&frame, &own, i) = own.keys[i];
}

rs_launch rs_tiles_launch(const rs_frame *frame, rs_layer layer) {
    return {RS_FOR_KEYED_LAYER(tiles_kernel, layer),
            THREADS,
            {(uint32_t)frame->tiles_x, (uint32_t)frame->tiles_y, frame->samples * frame->views}};
}
