/* A block to each tile at each sample position, with the tile's keys in registers.
 *
 * The threads set up a batch of triangles, one apiece. Each warp owns 16x8 pixels: its lanes test
 * the batch against that part, and it draws those that touch it, nearest first, until the
 * rest are behind all that it has drawn. */
#ifndef RS_RASTER_TILES_CUH
#define RS_RASTER_TILES_CUH

#include "kernels/raster/alpha_tests.cuh"
#include "kernels/raster/bin.cuh"
#include "kernels/raster/sorted_bin.cuh"

enum { RS_RANKS_PER_LANE = RS_TILE_THREADS / RS_WARP };

/* A lane's pixels: a short column. */
struct rs_strip {
    int32_t column, row; /* in the tile */
    int32_t x, y, sample;
    uint32_t view, index; /* the latter is its first key's, in the visibility buffer */
    int32_t rows;         /* that are in the image */
    uint64_t keys[RS_ROWS_PER_LANE];
};

RS_SHARED uint64_t *rs_strip_slot(const rs_target *target, const rs_strip *own, int row) {
    return &target->keys[own->index + row * target->width];
}

RS_SHARED void rs_load_strip_keys(const rs_raster_args *raster, bool clears, rs_strip *own) {
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) /* beyond the image, nothing can win */
        own->keys[i] = i >= own->rows ? UINT64_MAX
                       : clears       ? raster->clear_key
                                      : rs_atomic_load(rs_strip_slot(&raster->target, own, i));
}

/* `image` counts the sample positions of all views. */
RS_SHARED rs_strip rs_load_strip(const rs_raster_args *raster, rs_rect part, uint32_t image,
                                 bool clears) {
    const rs_target *target = &raster->target;
    rs_strip own;
    own.column = part.left + rs_lane() % RS_PART_WIDTH;
    own.row = part.top + rs_lane() / RS_PART_WIDTH * RS_ROWS_PER_LANE;
    own.x = blockIdx.x * RS_TILE + own.column;
    own.y = blockIdx.y * RS_TILE + own.row;
    own.sample = image & (target->samples - 1);
    own.view = image >> target->sample_bits;
    own.index = rs_index_in(target, image, {own.x, own.y});
    own.rows = own.x < target->width ? target->height - own.y : 0;
    rs_load_strip_keys(raster, clears, &own);
    return own;
}

/* The upper half of the warp's least key. */
RS_SHARED uint32_t rs_farthest_in_part(const rs_strip *own) {
    uint32_t least = UINT32_MAX;
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) least = min(least, rs_key_high(own->keys[i]));
    return rs_warp_min(least);
}

RS_SHARED void rs_draw_strip_opaque(const rs_target *target, const rs_edges edges, rs_strip *own) {
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) {
        const uint64_t key = rs_key_at(target, &edges, own->column, own->row + i);
        if (rs_edges_cover(&edges, own->column, own->row + i) && key > own->keys[i])
            own->keys[i] = key;
    }
}

/* Alpha tests write the visibility buffer; the keys in registers are then reloaded. */
template <typename alpha_test>
RS_SHARED void rs_draw_strip_masked(const rs_raster_args *raster, const rs_edges *batch,
                                    int16_t index, rs_strip *own,
                                    rs_alpha_tests<alpha_test> *tests) {
    const rs_edges edges = batch[index];
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++) {
        const uint64_t key = rs_key_at(&raster->target, &edges, own->column, own->row + i);
        const bool in_front = raster->counts_hits ? own->keys[i] != UINT64_MAX : key > own->keys[i];
        rs_add_alpha_test(
            tests, in_front && rs_edges_cover(&edges, own->column, own->row + i),
            {key, (int16_t)own->x, (int16_t)(own->y + i), (int16_t)own->sample, index});
    }
    if (tests->count < RS_WARP) return;
    while (tests->count >= RS_WARP) rs_run_alpha_tests(raster, tests);
    rs_load_strip_keys(raster, false, own);
}

/* A rank is more than the upper half of any key that a triangle has in the part, and ends in its
 * index in the batch. It is 0 for one that cannot show. */
RS_SHARED uint32_t rs_rank_in_part(const rs_target *target, const rs_edges *batch, uint32_t index,
                                   rs_rect part, uint32_t view) {
    const rs_edges edges = batch[index];
    if (!rs_edges_may_cover(&edges, part) || rs_view_of(&target->layout, edges.tag) != view)
        return 0;
    return (rs_key_high(rs_nearest_key(target, &edges, part)) | (RS_TILE_THREADS - 1)) + 1 + index;
}

/* The warp's greatest rank below `last`; if there is none, 0 or a greater one. */
RS_SHARED uint32_t rs_next_rank(const uint32_t ranks[RS_RANKS_PER_LANE], uint32_t last) {
    uint32_t closest = 0; /* the ranks below `last` wrap round to the top */
    RS_UNROLL
    for (int i = 0; i < RS_RANKS_PER_LANE; i++) closest = max(closest, ranks[i] - last);
    return rs_warp_max(closest) + last;
}

template <typename alpha_test>
RS_SHARED void rs_draw_batch(const rs_raster_args *raster, const rs_edges *batch, uint32_t count,
                             rs_rect part, rs_strip *own, rs_alpha_tests<alpha_test> *tests) {
    const rs_target *target = &raster->target;
    uint32_t ranks[RS_RANKS_PER_LANE] = {};
    RS_UNROLL
    for (uint32_t i = 0; i < RS_RANKS_PER_LANE; i++) {
        if (i * RS_WARP >= count) break;
        if (i * RS_WARP + rs_lane() < count)
            ranks[i] = rs_rank_in_part(target, batch, i * RS_WARP + rs_lane(), part, own->view);
    }
    for (uint32_t last = UINT32_MAX, rank;
         (rank = rs_next_rank(ranks, last)) < last && rank > rs_farthest_in_part(own); last = rank)
        alpha_test::ENABLED
            ? rs_draw_strip_masked(raster, batch, rank % RS_TILE_THREADS, own, tests)
            : rs_draw_strip_opaque(target, batch[rank % RS_TILE_THREADS], own);
    if (alpha_test::ENABLED) rs_run_alpha_tests(raster, tests);
}

RS_SHARED void rs_draw_medium_bin(const rs_raster_args *raster, rs_sorted_bin *sorted,
                                  uint32_t tile, uint32_t count, rs_strip *own) {
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        sorted->keys[own->row + i][own->column] = own->keys[i];
    rs_draw_sorted_bin(raster, sorted, raster->bins.medium + (size_t)tile * RS_MEDIUM_BIN,
                       min(count, RS_MEDIUM_BIN), own->sample);
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE; i++)
        own->keys[i] = sorted->keys[own->row + i][own->column];
    __syncthreads();
}

template <typename alpha_test>
RS_SHARED void rs_draw_tile(const rs_raster_args *raster, alpha_test test, uint32_t image) {
    constexpr bool MASKED = alpha_test::ENABLED;
    constexpr uint32_t BATCH = RS_TILE_THREADS / (MASKED ? 4 : 1); /* masks need the room */
    __shared__ union {
        rs_edges batch[BATCH];
        rs_sorted_bin sorted;
    } room;
    __shared__ typename alpha_test::mask masks[MASKED ? BATCH : 1];
    __shared__ rs_untested_sample
        waiting[RS_TILE_THREADS / RS_WARP][MASKED ? (1 + RS_ROWS_PER_LANE) * RS_WARP : 1];
    const rs_target *target = &raster->target;
    const uint32_t tile =
        rs_tile_index(target, image >> target->sample_bits, blockIdx.x, blockIdx.y);
    const uint32_t medium = MASKED ? 0 : rs_lengths_of_bin(&raster->bins, tile)->medium;
    const rs_tile_list list = rs_list_of_tile(raster, tile);
    const bool clears = !MASKED && raster->tiles_clear;
    if (list.length == 0 && medium == 0 && !clears) return;

    const rs_rect part = rs_part_of_warp();
    rs_strip own = rs_load_strip(raster, part, image, clears);
    rs_alpha_tests<alpha_test> tests = {test, waiting[threadIdx.x / RS_WARP], masks, 0};
    if (medium) rs_draw_medium_bin(raster, &room.sorted, tile, medium, &own);
    for (uint32_t first = 0; first < list.length; first += BATCH) {
        const uint32_t count = min(list.length - first, BATCH);
        if (first > 0) __syncthreads();
        if (threadIdx.x < count) {
            const rs_triangle triangle = *rs_triangle_on_list(raster, &list, first + threadIdx.x);
            room.batch[threadIdx.x] = rs_edges_at(target, &triangle, blockIdx.x * RS_TILE,
                                                  blockIdx.y * RS_TILE, own.sample, false);
            test.load(triangle.tag, &masks[threadIdx.x % RS_LENGTH(masks)]);
        }
        __syncthreads();
        rs_draw_batch(raster, room.batch, count, part, &own, &tests);
    }
    RS_UNROLL
    for (int i = 0; i < RS_ROWS_PER_LANE && !MASKED; i++)
        if (i < own.rows) *rs_strip_slot(target, &own, i) = own.keys[i];
}

/* The body of a kernel that rs_launch_over_tiles launches. */
template <typename alpha_test>
RS_SHARED void rs_draw_tiles(const rs_raster_args *raster, alpha_test test) {
    const uint32_t images = raster->target.samples * raster->target.views;
    const bool has_work =
        (*raster->triangles[RS_SIZE_LARGE].length | *raster->triangles[RS_SIZE_HUGE].length) != 0;
    if (!has_work && (alpha_test::ENABLED || !(raster->tiles_clear || rs_bins_medium(raster))))
        return;
    for (uint32_t image = blockIdx.z; image < images; image += gridDim.z) {
        if (image != blockIdx.z) __syncthreads();
        rs_draw_tile(raster, test, image);
    }
}

/* Small views seldom have a large triangle, and a block that finds none still costs a nanosecond.
 * So each block takes its tile in several views. */
static inline rs_launch rs_launch_over_tiles(const void *kernel, const rs_target *target) {
    const uint32_t enough_blocks = 2048;
    const uint32_t views =
        min(target->views,
            rs_blocks_for(enough_blocks, target->tiles_x * target->tiles_y * target->samples));
    return {kernel,
            RS_TILE_THREADS,
            {(uint32_t)target->tiles_x, (uint32_t)target->tiles_y, target->samples * views}};
}

#endif
