/* A block to each tile at each sample position, with the tile's keys in registers.
 *
 * The threads set up a batch of triangles, one apiece. Each warp owns 16x8 pixels: its lanes test
 * the batch against that part, and it draws those that touch it, nearest first, until the
 * rest are behind all that it has drawn. */
#include "raster/crowd.cuh"
#include "raster/small.h"

enum { THREADS = RS_TILE_THREADS, RANKS_PER_LANE = THREADS / RS_WARP };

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

/* A rank is more than the upper half of any key that a triangle has in the part, and ends in its
 * place in the batch. It is 0 for one that cannot show. */
RS_SHARED uint32_t rank_of(const rs_frame *frame, const rs_patch *patches, uint32_t index,
                           rs_rect part, uint32_t view) {
    const rs_patch patch = patches[index];
    if (!rs_patch_may_cover(&patch, part) || rs_view_of(frame, patch.tag) != view) return 0;
    return ((uint32_t)(rs_patch_best_key(frame, &patch, part) >> 32) | (THREADS - 1)) + 1 + index;
}

/* The warp's greatest rank below `last`; if there is none, 0 or a greater one. */
RS_SHARED uint32_t next_rank(const uint32_t ranks[RANKS_PER_LANE], uint32_t last) {
    uint32_t closest = 0; /* the ranks below `last` wrap round to the top */
    RS_UNROLL
    for (int i = 0; i < RANKS_PER_LANE; i++) closest = max(closest, ranks[i] - last);
    return rs_warp_max(closest) + last;
}

template <rs_layer LAYER>
RS_SHARED void draw_batch(const rs_frame *frame, const rs_patch *patches, const rs_mask *masks,
                          uint32_t count, rs_rect part, strip *own) {
    uint32_t ranks[RANKS_PER_LANE] = {};
    RS_UNROLL
    for (uint32_t i = 0; i < RANKS_PER_LANE; i++) {
        if (i * RS_WARP >= count) break;
        if (i * RS_WARP + rs_lane() < count)
            ranks[i] = rank_of(frame, patches, i * RS_WARP + rs_lane(), part, own->view);
    }
    for (uint32_t last = UINT32_MAX, rank;
         (rank = next_rank(ranks, last)) < last && rank > farthest_depth(own); last = rank)
        draw<LAYER>(frame, patches[rank % THREADS],
                    &masks[LAYER == RS_LAYER_MASKED ? rank % THREADS : 0], own);
}

RS_SHARED void draw_crowd(const rs_frame *frame, rs_crowd *crowd, uint32_t tile, uint32_t count,
                          strip *own) {
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        crowd->keys[own->row + i][own->column] = own->keys[i];
    rs_draw_crowd(frame, crowd, frame->medium_bins + (size_t)tile * RS_MEDIUM_BIN,
                  min(count, RS_MEDIUM_BIN), own->sample);
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        own->keys[i] = crowd->keys[own->row + i][own->column];
    __syncthreads();
}

template <rs_layer LAYER>
static __global__ void __launch_bounds__(THREADS, LAYER == RS_LAYER_MASKED ? 2 : 4)
    tiles_kernel(RS_FRAME frame) {
    __shared__ union {
        rs_patch patches[THREADS];
        rs_crowd crowd;
    } room;
    __shared__ rs_mask masks[LAYER == RS_LAYER_MASKED ? THREADS : 1];
    const uint32_t view = blockIdx.z >> frame.sample_bits,
                   tile = rs_tile_index(&frame, view, blockIdx.x, blockIdx.y);
    const uint32_t crowd = rs_is_opaque(LAYER) ? frame.bin_lengths[tile].medium[LAYER] : 0;
    const rs_tile_list list = rs_list_of_tile(&frame, LAYER, view);
    if (list.length == 0 && crowd == 0) return;

    const rs_rect part = rs_part_of_warp();
    strip own = load_strip(&frame, part);
    if (crowd) draw_crowd(&frame, &room.crowd, tile, crowd, &own);
    for (uint32_t first = 0; first < list.length; first += THREADS) {
        const uint32_t count = min(list.length - first, (uint32_t)THREADS);
        if (first > 0) __syncthreads();
        if (threadIdx.x < count) {
            const rs_triangle triangle =
                *rs_named_triangle(&frame, rs_name_on_list(&list, first + threadIdx.x));
            room.patches[threadIdx.x] = rs_patch_at(&frame, &triangle, blockIdx.x * RS_TILE,
                                                    blockIdx.y * RS_TILE, own.sample, false);
            rs_mask_load(&frame, LAYER, triangle.tag, &masks[threadIdx.x % RS_LENGTH(masks)]);
        }
        __syncthreads();
        draw_batch<LAYER>(&frame, room.patches, masks, count, part, &own);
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
