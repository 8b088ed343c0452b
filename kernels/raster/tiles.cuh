/* A block draws a strip of a tile at all sample positions, with the keys in registers.
 *
 * The threads set up a batch of triangles, one apiece, and rank them by depth in each warp's part
 * of the strip. A warp draws those that touch its part, nearest first, until the rest are behind
 * all that it has drawn. */
#ifndef RS_RASTER_TILES_CUH
#define RS_RASTER_TILES_CUH

#include "kernels/raster/tiling.cuh"

template <typename tiling>
struct rs_tile_batch {
    rs_pixel_edges<tiling::POSITIONS> edges[tiling::BATCH];
    /* A rank is more than the upper half of any key that a triangle has in the part, and ends in
     * its index in the batch. It is 0 for one that cannot show. */
    uint32_t ranks[tiling::PARTS][tiling::BATCH];
    typename tiling::alpha_test::mask masks[tiling::MASKED ? tiling::BATCH : 1];
};

template <typename tiling>
struct rs_lane_pixels {
    int32_t column, row; /* in the strip */
    rs_pixel at;
    int32_t rows; /* that are in the image */
    uint64_t keys[tiling::ROWS][tiling::POSITIONS];
};

template <typename tiling>
using rs_tile_tests = rs_alpha_tests<typename tiling::alpha_test, tiling::POSITIONS>;

/* Calls `visit` with the row and position of each of a lane's keys. */
template <typename tiling, typename function>
RS_SHARED void rs_for_each_key(function visit) {
    RS_UNROLL
    for (int row = 0; row < tiling::ROWS; row++) {
        RS_UNROLL
        for (int position = 0; position < tiling::POSITIONS; position++) visit(row, position);
    }
}

template <typename tiling>
RS_SHARED uint64_t *rs_slot_of_lane(const rs_target *target, const rs_lane_pixels<tiling> *own,
                                    int row, int position) {
    return &target->keys[rs_sample_index(target, own->at, position) + row * target->width];
}

template <typename tiling>
RS_SHARED void rs_load_lane_keys(const rs_raster_args *raster, bool first,
                                 rs_lane_pixels<tiling> *own) {
    /* Beyond the image, nothing can win. */
    rs_for_each_key<tiling>([&](int row, int position) {
        own->keys[row][position] = row < own->rows ? raster->clear_key : UINT64_MAX;
    });
    if (tiling::MASKED ? raster->counts_hits : first && raster->tiles_clear) return;
    rs_for_each_key<tiling>([&](int row, int position) {
        if (row < own->rows)
            own->keys[row][position] =
                rs_atomic_load(rs_slot_of_lane(&raster->target, own, row, position));
    });
}

template <typename tiling>
RS_SHARED rs_lane_pixels<tiling> rs_pixels_of_lane(const rs_target *target, rs_pixel strip,
                                                   uint32_t part) {
    rs_lane_pixels<tiling> own;
    own.column = part % tiling::ACROSS * tiling::PART_WIDTH + rs_lane() % tiling::PART_WIDTH;
    own.row =
        part / tiling::ACROSS * tiling::PART_HEIGHT + rs_lane() / tiling::PART_WIDTH * tiling::ROWS;
    own.at = {strip.x + own.column, strip.y + own.row, strip.view};
    own.rows = own.at.x < target->width ? target->height - own.at.y : 0;
    return own;
}

/* Writes a thread's triangle to the batch, and returns whether it may show in the strip. In a part,
 * each edge is tested where it is most inside, and depth is taken at the nearest corner: rounding
 * keeps a plane monotonic. */
template <typename tiling>
RS_SHARED bool rs_set_up_in_strip(const rs_target *target, const rs_triangle *triangle,
                                  rs_pixel strip, rs_tile_batch<tiling> *batch) {
    constexpr int32_t WIDTH = tiling::PART_WIDTH, HEIGHT = tiling::PART_HEIGHT;
    const auto edges =
        rs_pixel_edges_at<tiling::POSITIONS>(target, triangle, strip.x, strip.y, false);
    batch->edges[threadIdx.x] = edges;
    int32_t inmost[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        inmost[i] = edges.values[0][i];
        RS_UNROLL
        for (int j = 1; j < tiling::POSITIONS; j++) inmost[i] = max(inmost[i], edges.values[j][i]);
        inmost[i] += max(edges.per_x[i], 0) * (WIDTH - 1) + max(edges.per_y[i], 0) * (HEIGHT - 1);
    }
    if (rs_view_of(&target->layout, edges.tag) != strip.view) inmost[0] = -(1 << 30);
    const int32_t inset = RS_PIXEL / 2 / target->samples; /* of the outermost samples */
    const int32_t nearest_x = edges.plane.per_x > 0 ? WIDTH * RS_PIXEL - inset : inset;
    const int32_t nearest_y = edges.plane.per_y > 0 ? HEIGHT * RS_PIXEL - inset : inset;
    const float x = (float)(strip.x * RS_PIXEL + nearest_x - triangle->x[0]);
    const float y = (float)(strip.y * RS_PIXEL + nearest_y - triangle->y[0]);
    const rs_rect box =
        rs_rect_moved(rs_squares_touched(triangle, RS_SUBPIXEL_BITS), -strip.x, -strip.y);
    int32_t all_signs = -1;
    RS_UNROLL
    for (int part = 0; part < tiling::PARTS; part++) {
        const int32_t left = part % tiling::ACROSS * WIDTH, top = part / tiling::ACROSS * HEIGHT;
        int32_t signs = (left + WIDTH - 1 - box.left) | (box.right - 1 - left) |
                        (top + HEIGHT - 1 - box.top) | (box.bottom - 1 - top);
        RS_UNROLL
        for (int i = 0; i < 3; i++)
            signs |= inmost[i] + edges.per_x[i] * left + edges.per_y[i] * top;
        const float depth =
            rs_depth_at(&edges.plane, x + (float)(left * RS_PIXEL), y + (float)(top * RS_PIXEL));
        const uint32_t high = rs_key_high(rs_key(&target->layout, depth, edges.tag));
        batch->ranks[part][threadIdx.x] =
            signs < 0 ? 0 : (high | (tiling::BATCH - 1)) + 1 + threadIdx.x;
        all_signs &= signs;
    }
    return all_signs >= 0;
}

/* The upper half of the warp's least key. */
template <typename tiling>
RS_SHARED uint32_t rs_farthest_in_part(const rs_lane_pixels<tiling> *own) {
    uint32_t least = UINT32_MAX;
    rs_for_each_key<tiling>(
        [&](int row, int position) { least = min(least, rs_key_high(own->keys[row][position])); });
    return rs_warp_min(least);
}

/* Alpha tests write the visibility buffer; the keys in registers are then reloaded. */
template <typename tiling>
RS_SHARED void rs_draw_in_part(const rs_raster_args *raster, const rs_tile_batch<tiling> *batch,
                               uint32_t index, rs_lane_pixels<tiling> *own,
                               rs_tile_tests<tiling> *tests) {
    const auto edges = batch->edges[index];
    rs_for_each_key<tiling>([&](int row, int position) {
        const uint64_t key = rs_key_in_pixel(&raster->target, &edges,
                                             rs_corner_of(own->at.x, own->at.y + row), position);
        const bool covered = rs_covers(&edges, position, own->column, own->row + row);
        const bool wins = covered && key > own->keys[row][position];
        if (tiling::MASKED) {
            rs_add_alpha_test(tests, wins, own->at.x, own->at.y + row, position, index);
        } else if (wins) {
            own->keys[row][position] = key;
        }
    });
    if (!tiling::MASKED || tests->count < RS_WARP) return;
    rs_run_alpha_tests(raster, tests, RS_WARP);
    rs_load_lane_keys(raster, false, own);
}

template <typename tiling>
RS_SHARED void rs_draw_batch(const rs_raster_args *raster, const rs_tile_batch<tiling> *batch,
                             uint32_t count, uint32_t part, rs_lane_pixels<tiling> *own,
                             rs_tile_tests<tiling> *tests) {
    uint32_t ranks[tiling::BATCH / RS_WARP];
    RS_UNROLL
    for (uint32_t i = 0; i < RS_LENGTH(ranks); i++) {
        const uint32_t index = i * RS_WARP + rs_lane();
        ranks[i] = index < count ? batch->ranks[part][index] : 0;
    }
    for (uint32_t last = UINT32_MAX;;) {
        uint32_t closest = 0; /* the ranks below `last` wrap round to the top */
        RS_UNROLL
        for (uint32_t i = 0; i < RS_LENGTH(ranks); i++) closest = max(closest, ranks[i] - last);
        const uint32_t rank = rs_warp_max(closest) + last;
        if (rank >= last || rank <= rs_farthest_in_part(own)) break;
        rs_draw_in_part(raster, batch, rank % tiling::BATCH, own, tests);
        last = rank;
    }
    if (tiling::MASKED) rs_run_alpha_tests(raster, tests, 1);
}

template <typename tiling>
RS_SHARED void rs_store_lane_keys(const rs_raster_args *raster, const rs_lane_pixels<tiling> *own) {
    rs_for_each_key<tiling>([&](int row, int position) {
        if (row < own->rows)
            *rs_slot_of_lane(&raster->target, own, row, position) = own->keys[row][position];
    });
    if (!raster->tiles_clear) return;
    const uint32_t farthest = rs_farthest_in_part(own);
    if (rs_lane() == 0)
        *rs_farthest_around<tiling::POSITIONS>(raster, own->at.x, own->at.y) = farthest;
}

/* A warp with one part keeps its keys from batch to batch. */
template <typename tiling>
RS_SHARED void rs_draw_strip(const rs_raster_args *raster, typename tiling::alpha_test test,
                             rs_pixel strip, uint32_t tile) {
    constexpr int KEYS = tiling::ROWS * tiling::POSITIONS;
    __shared__ rs_tile_batch<tiling> batch;
    __shared__ rs_untested_sample waiting[RS_TILE_WARPS][tiling::MASKED ? (1 + KEYS) * RS_WARP : 1];
    const rs_target *target = &raster->target;
    const rs_tile_list list = rs_list_of_tile(raster, tile);
    constexpr bool KEEPS = tiling::PARTS == RS_TILE_WARPS;
    const uint32_t warp = threadIdx.x / RS_WARP;
    rs_lane_pixels<tiling> own = rs_pixels_of_lane<tiling>(target, strip, warp);
    if (KEEPS) rs_load_lane_keys(raster, true, &own);
    rs_tile_tests<tiling> tests = {test, waiting[warp], batch.edges, batch.masks};
    uint32_t first = 0;
    do {
        const uint32_t count = min(list.length - first, tiling::BATCH);
        __syncthreads();
        if (threadIdx.x < count) {
            const rs_triangle triangle = *rs_triangle_on_list(raster, &list, first + threadIdx.x);
            if (rs_set_up_in_strip(target, &triangle, strip, &batch))
                test.load(triangle.tag, &batch.masks[threadIdx.x % RS_LENGTH(batch.masks)]);
        }
        __syncthreads();
        if (KEEPS) rs_draw_batch(raster, &batch, count, warp, &own, &tests);
        RS_ROLLED
        for (uint32_t i = 0; i < tiling::PARTS && !KEEPS; i += RS_TILE_WARPS) {
            own = rs_pixels_of_lane<tiling>(target, strip, i + warp);
            rs_load_lane_keys(raster, first == 0, &own);
            rs_draw_batch(raster, &batch, count, i + warp, &own, &tests);
            if (!tiling::MASKED) rs_store_lane_keys(raster, &own);
        }
        first += tiling::BATCH;
    } while (first < list.length);
    if (KEEPS && !tiling::MASKED) rs_store_lane_keys(raster, &own);
}

/* The body of a kernel that rs_launch_over_strips launches. */
template <int POSITIONS, typename alpha_test>
RS_SHARED void rs_draw_tiles(const rs_raster_args *given, alpha_test test) {
    using tiling = rs_tiling<alpha_test, POSITIONS>;
    rs_prefetch_first_bin(given);
    const bool all = *given->triangles[RS_SIZE_HUGE].length || given->tiles_clear;
    if (!all & !*given->triangles[RS_SIZE_LARGE].length) return;
    rs_raster_args raster = *given;
    raster.target = rs_known_target<POSITIONS>(&given->target);
    rs_for_each_tile(
        &raster.target,
        [&](uint32_t tile) { return all || rs_lengths_of_bin(&raster.bins, tile)->large; },
        [&](rs_pixel strip, uint32_t tile) {
            strip.y += blockIdx.z * tiling::STRIP_HEIGHT;
            if (strip.y < raster.target.height) rs_draw_strip<tiling>(&raster, test, strip, tile);
        });
}

template <int POSITIONS, typename alpha_test>
static rs_launch rs_launch_over_strips(const void *kernel, const rs_target *target) {
    const bool mostly_empty = alpha_test::ENABLED || target->views > 1;
    return rs_launch_over_tiles(kernel, target,
                                RS_TILE / rs_tiling<alpha_test, POSITIONS>::STRIP_HEIGHT,
                                mostly_empty ? RS_TILE_WAVES : 0);
}

#endif
