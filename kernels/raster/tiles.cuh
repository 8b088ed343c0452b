/* A block to each tile at each sample position, with the tile's keys in registers.
 *
 * The threads set up a batch of triangles, one apiece. Each warp owns 16x8 pixels: its lanes test
 * the batch against that part, and it draws those that touch it, nearest first, until the
 * rest are behind all that it has drawn. */
#include "kernels/raster/alpha_tests.cuh"
#include "kernels/raster/bin.cuh"
#include "kernels/raster/sorted_bin.cuh"

enum { THREADS = RS_TILE_THREADS, RANKS_PER_LANE = THREADS / RS_WARP, ENOUGH_BLOCKS = 2048 };

/* A lane's pixels: a short column. */
struct strip {
    int32_t column, row; /* in the tile */
    int32_t x, y, sample;
    uint32_t view, index; /* the latter of its first key */
    int32_t rows;         /* that are in the image */
    uint64_t keys[RS_ROWS_PER_LANE];
};

RS_SHARED uint64_t *key_in_image(const rs_frame *frame, const strip *own, int row) {
    return &frame->keys[own->index + row * frame->width];
}

RS_SHARED void load_keys(const rs_frame *frame, bool afresh, strip *own) {
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) /* beyond the image, nothing can win */
        own->keys[i] = i >= own->rows ? UINT64_MAX
                       : afresh       ? frame->camera.far_key
                                      : rs_atomic_load(key_in_image(frame, own, i));
}

/* `image` counts the samples of all views. */
RS_SHARED strip load_strip(const rs_frame *frame, rs_rect part, uint32_t image, bool afresh) {
    strip own;
    own.column = rs_column_of_lane(part);
    own.row = rs_row_of_lane(part);
    own.x = blockIdx.x * RS_TILE + own.column;
    own.y = blockIdx.y * RS_TILE + own.row;
    own.sample = image & (frame->samples - 1);
    own.view = image >> frame->sample_bits;
    own.index = rs_index_in(frame, image, {own.x, own.y});
    own.rows = own.x < frame->width ? frame->height - own.y : 0;
    load_keys(frame, afresh, &own);
    return own;
}

/* The upper half of the warp's least key. */
RS_SHARED uint32_t farthest_depth(const strip *own) {
    uint32_t least = UINT32_MAX;
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) least = min(least, (uint32_t)(own->keys[i] >> 32));
    return rs_warp_min(least);
}

RS_SHARED void draw_opaque(const rs_frame *frame, const rs_edges edges, strip *own) {
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) {
        const uint64_t key = rs_key_at(frame, &edges, own->column, own->row + i);
        if (rs_edges_cover(&edges, own->column, own->row + i) && key > own->keys[i])
            own->keys[i] = key;
    }
}

/* Whichever lane makes a test writes its key to the image, and the strip only follows. */
RS_SHARED void draw_masked(const rs_frame *frame, const rs_edges *batch, int16_t index, strip *own,
                           rs_alpha_tests *tests) {
    const rs_edges edges = batch[index];
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) {
        const uint64_t key = rs_key_at(frame, &edges, own->column, own->row + i);
        const bool open =
            rs_counts_hits(frame, RS_PASS_MASKED) ? own->keys[i] != UINT64_MAX : key > own->keys[i];
        rs_add_alpha_test(
            tests, open && rs_edges_cover(&edges, own->column, own->row + i),
            {key, (int16_t)own->x, (int16_t)(own->y + i), (int16_t)own->sample, index});
    }
    if (tests->count < RS_WARP) return;
    while (tests->count >= RS_WARP) rs_make_alpha_tests(frame, tests);
    load_keys(frame, false, own);
}

/* A rank is more than the upper half of any key that a triangle has in the part, and ends in its
 * place in the batch. It is 0 for one that cannot show. */
RS_SHARED uint32_t rank_of(const rs_frame *frame, const rs_edges *batch, uint32_t index,
                           rs_rect part, uint32_t view) {
    const rs_edges edges = batch[index];
    if (!rs_edges_may_cover(&edges, part) || rs_view_of(frame, edges.tag) != view) return 0;
    return ((uint32_t)(rs_nearest_key(frame, &edges, part) >> 32) | (THREADS - 1)) + 1 + index;
}

/* The warp's greatest rank below `last`; if there is none, 0 or a greater one. */
RS_SHARED uint32_t next_rank(const uint32_t ranks[RANKS_PER_LANE], uint32_t last) {
    uint32_t closest = 0; /* the ranks below `last` wrap round to the top */
    RS_UNROLL
    for (int i = 0; i < RANKS_PER_LANE; i++) closest = max(closest, ranks[i] - last);
    return rs_warp_max(closest) + last;
}

template <rs_render_pass LAYER>
RS_SHARED void draw_batch(const rs_frame *frame, const rs_edges *batch, uint32_t count,
                          rs_rect part, strip *own, rs_alpha_tests *tests) {
    uint32_t ranks[RANKS_PER_LANE] = {};
    RS_UNROLL
    for (uint32_t i = 0; i < RANKS_PER_LANE; i++) {
        if (i * RS_WARP >= count) break;
        if (i * RS_WARP + rs_lane() < count)
            ranks[i] = rank_of(frame, batch, i * RS_WARP + rs_lane(), part, own->view);
    }
    for (uint32_t last = UINT32_MAX, rank;
         (rank = next_rank(ranks, last)) < last && rank > farthest_depth(own); last = rank)
        LAYER == RS_PASS_MASKED ? draw_masked(frame, batch, rank % THREADS, own, tests)
                                : draw_opaque(frame, batch[rank % THREADS], own);
    if (LAYER == RS_PASS_MASKED) rs_make_alpha_tests(frame, tests);
}

RS_SHARED void draw_crowd(const rs_frame *frame, rs_sorted_bin *sorted, uint32_t tile,
                          uint32_t count, strip *own) {
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        sorted->keys[own->row + i][own->column] = own->keys[i];
    rs_draw_sorted_bin(frame, sorted, frame->medium_bins + (size_t)tile * RS_MEDIUM_BIN,
                       min(count, RS_MEDIUM_BIN), own->sample);
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        own->keys[i] = sorted->keys[own->row + i][own->column];
    __syncthreads();
}

template <rs_render_pass LAYER>
RS_SHARED void draw_tile(const rs_frame *frame, uint32_t image) {
    constexpr bool MASKED = LAYER == RS_PASS_MASKED;
    constexpr uint32_t BATCH = MASKED ? THREADS / 4 : THREADS; /* masks and tests need the room */
    __shared__ union {
        rs_edges batch[BATCH];
        rs_sorted_bin sorted;
    } room;
    __shared__ rs_mask masks[MASKED ? BATCH : 1];
    __shared__ rs_alpha_test
        waiting[THREADS / RS_WARP][MASKED ? (1 + RS_ROWS_PER_LANE) * RS_WARP : 1];
    const uint32_t view = image >> frame->sample_bits,
                   tile = rs_tile_index(frame, view, blockIdx.x, blockIdx.y);
    const uint32_t sorted = MASKED ? 0 : frame->bin_lengths[tile].medium[LAYER];
    const rs_tile_list list = rs_list_of_tile(frame, LAYER, view);
    const bool clears = LAYER == RS_PASS_OPAQUE && frame->tiles_clear;
    if (list.length == 0 && sorted == 0 && !clears) return;

    const rs_rect part = rs_part_of_warp();
    strip own = load_strip(frame, part, image, clears);
    rs_alpha_tests tests = {waiting[threadIdx.x / RS_WARP], masks, 0};
    if (sorted) draw_crowd(frame, &room.sorted, tile, sorted, &own);
    for (uint32_t first = 0; first < list.length; first += BATCH) {
        const uint32_t count = min(list.length - first, BATCH);
        if (first > 0) __syncthreads();
        if (threadIdx.x < count) {
            const rs_triangle triangle =
                *rs_triangle_at(frame, rs_handle_on_list(&list, first + threadIdx.x));
            room.batch[threadIdx.x] = rs_edges_at(frame, &triangle, blockIdx.x * RS_TILE,
                                                  blockIdx.y * RS_TILE, own.sample, false);
            rs_mask_load(frame, LAYER, triangle.tag, &masks[threadIdx.x % RS_LENGTH(masks)]);
        }
        __syncthreads();
        draw_batch<LAYER>(frame, room.batch, count, part, &own, &tests);
    }
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE && !MASKED; i++)
        if (i < own.rows) *key_in_image(frame, &own, i) = own.keys[i];
}

template <rs_render_pass LAYER>
static __global__ void __launch_bounds__(THREADS, LAYER == RS_PASS_MASKED ? 3 : 4)
    tiles_kernel(RS_FRAME frame) {
    const uint32_t images = frame.samples * frame.views;
    const bool clears = LAYER == RS_PASS_OPAQUE && frame.tiles_clear;
    const uint64_t *lengths = frame.counters->lengths[LAYER];
    if (!clears && !(lengths[RS_QUEUE_LARGE] | lengths[RS_QUEUE_HUGE]) &&
        !rs_bins_medium(&frame, LAYER))
        return;
    for (uint32_t image = blockIdx.z; image < images; image += gridDim.z) {
        if (image != blockIdx.z) __syncthreads();
        draw_tile<LAYER>(&frame, image);
    }
}

/* Small views seldom have a large triangle, and a block that finds none still costs a nanosecond.
 * So each takes its tile in several of them. */
rs_launch rs_tiles_launch(const rs_frame *frame, rs_render_pass pass) {
    const uint32_t views =
        min(frame->views,
            rs_blocks_for(ENOUGH_BLOCKS, frame->tiles_x * frame->tiles_y * frame->samples));
    return {RS_FOR_KEYED_LAYER(tiles_kernel, pass),
            THREADS,
            {(uint32_t)frame->tiles_x, (uint32_t)frame->tiles_y, frame->samples * views}};
}
