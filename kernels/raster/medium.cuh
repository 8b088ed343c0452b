/* A block sets up a batch of medium triangles, a thread to each. The pixels of all their boxes are
 * then numbered in one row and shared out, a lane to a pixel, so that no lane idles on a small
 * triangle and no warp is left with the large ones. Neighbouring lanes take neighbouring pixels,
 * so their atomics share memory transactions. */
#ifndef RS_RASTER_MEDIUM_CUH
#define RS_RASTER_MEDIUM_CUH

#include "kernels/raster/bin.cuh"
#include "kernels/raster/tiling.cuh"

enum { RS_MEDIUM_THREADS = 128, RS_MEDIUM_WARPS = RS_MEDIUM_THREADS / RS_WARP };

struct RS_ALIGNED rs_medium_box {
    int16_t left, top;
    int32_t first, width; /* the former is the number of its first pixel */
    uint32_t reciprocal;  /* 2^31 / width, rounded up: it turns a division into a product */
};

template <typename alpha_test, int POSITIONS>
struct rs_medium_batch {
    static constexpr uint32_t SIZE = alpha_test::ENABLED ? 64 : 128; /* masks need the room */
    rs_pixel_edges<POSITIONS> edges[SIZE];
    rs_medium_box boxes[SIZE];
    int32_t ends[SIZE + RS_WARP];    /* of the boxes' numbers, and then INT32_MAX */
    int32_t pixels[RS_MEDIUM_WARPS]; /* in the boxes that each warp set up */
    typename alpha_test::mask masks[alpha_test::ENABLED ? SIZE : 1];
};

/* Neighbours in the queue cost alike, so they go to different blocks. Returns the pixels in all. */
template <typename alpha_test, int POSITIONS>
RS_SHARED int32_t rs_set_up_medium(const rs_raster_args *raster, alpha_test test, uint32_t first,
                                   uint32_t length, rs_medium_batch<alpha_test, POSITIONS> *batch) {
    const rs_target *target = &raster->target;
    const uint32_t own = threadIdx.x, index = first + own * gridDim.x;
    const bool exists = own < batch->SIZE && index < length;
    rs_rect box = {};
    if (exists) {
        const rs_triangle triangle = rs_queued_triangles(raster, RS_SIZE_MEDIUM)[index];
        const rs_rect lines = rs_lattice_lines(target, rs_rect_around(triangle.x, triangle.y));
        box = rs_rect_within(rs_pixels_of_lines(target, lines), target->width, target->height);
        batch->edges[own] =
            rs_pixel_edges_at<POSITIONS>(target, &triangle, box.left, box.top, true);
        test.load(triangle.tag, &batch->masks[own % RS_LENGTH(batch->masks)]);
        const uint64_t nearest = rs_key(&target->layout, triangle.plane.nearest, triangle.tag);
        if (rs_is_behind_parts<POSITIONS>(raster, box, rs_key_high(nearest)))
            box.right = box.left + 1, box.bottom = box.top + 1; /* no box may be empty */
    }
    const int32_t width = box.right - box.left, pixels = width * (box.bottom - box.top);
    int32_t end = rs_warp_inclusive_sum(pixels), total = 0;
    if (rs_lane() == RS_WARP - 1) batch->pixels[own / RS_WARP] = end;
    __syncthreads();
    RS_UNROLL
    for (uint32_t warp = 0; warp < batch->SIZE / RS_WARP; warp++) {
        total += batch->pixels[warp];
        if (warp < own / RS_WARP) end += batch->pixels[warp];
    }
    if (exists)
        batch->boxes[own] = {(int16_t)box.left, (int16_t)box.top, end - pixels, width,
                             0x7FFFFFFFU / width + 1};
    if (own < batch->SIZE) batch->ends[own] = exists ? end : INT32_MAX;
    if (own < RS_WARP) batch->ends[batch->SIZE + own] = INT32_MAX;
    __syncthreads();
    return total;
}

/* Pixel `number` of the batch, which is in the box of `triangle`. */
template <typename alpha_test, int POSITIONS>
RS_SHARED void rs_draw_medium_pixel(const rs_raster_args *raster,
                                    const rs_medium_batch<alpha_test, POSITIONS> *batch,
                                    uint32_t triangle, int32_t number, bool exists,
                                    rs_alpha_tests<alpha_test, POSITIONS> *tests) {
    const rs_target *target = &raster->target;
    const rs_pixel_edges<POSITIONS> edges = batch->edges[triangle];
    const rs_medium_box box = batch->boxes[triangle];
    const int32_t i = number - box.first, row = __umulhi(2 * i, box.reciprocal),
                  column = i - row * box.width;
    const rs_pixel at = {box.left + column, box.top + row, rs_view_of(&target->layout, edges.tag)};
    const rs_vec2 corner = rs_corner_of(at.x, at.y);
    uint64_t drawn[POSITIONS];
    RS_UNROLL
    for (int position = 0; position < POSITIONS; position++) {
        const bool covered = rs_covers(&edges, position, column, row) && exists;
        uint64_t *slot = rs_key_slot(target, at, position);
        if (alpha_test::ENABLED) {
            drawn[position] = covered ? 0 : UINT64_MAX;
            if (covered && !raster->counts_hits) drawn[position] = rs_atomic_load(slot);
        } else if (covered) {
            rs_atomic_max(slot, rs_key_in_pixel(target, &edges, corner, position));
        }
    }
    RS_UNROLL
    for (int position = 0; position < POSITIONS && alpha_test::ENABLED; position++) {
        const uint64_t key = rs_key_in_pixel(target, &edges, corner, position);
        rs_add_alpha_test(tests, key > drawn[position], at.x, at.y, position, triangle);
    }
}

/* Each warp takes an equal run of the pixels. */
template <typename alpha_test, int POSITIONS>
RS_SHARED void rs_draw_medium_batch(const rs_raster_args *raster,
                                    const rs_medium_batch<alpha_test, POSITIONS> *batch,
                                    int32_t pixels, rs_alpha_tests<alpha_test, POSITIONS> *tests) {
    const int32_t share = (pixels + RS_MEDIUM_THREADS - 1) / RS_MEDIUM_THREADS * RS_WARP;
    int32_t first = rs_warp_in_block() * share;
    const int32_t end = min(first + share, pixels);
    uint32_t passed = 0; /* the boxes that end before `first` */
    RS_UNROLL
    for (uint32_t i = 0; i < batch->SIZE; i += RS_WARP)
        passed += __popc(__ballot_sync(RS_ALL_LANES, batch->ends[i + rs_lane()] <= first));
    for (; first < end; first += RS_WARP) {
        /* No box is empty, so each that ends here has a bit: that of its last pixel's lane. */
        const uint32_t last = batch->ends[passed + rs_lane()] - 1 - first;
        const uint32_t lasts = rs_warp_or(last < RS_WARP ? 1U << last : 0);
        const int32_t number = first + rs_lane();
        rs_draw_medium_pixel(raster, batch, passed + (number < end ? rs_rank_among(lasts) : 0),
                             number, number < end, tests);
        passed += __popc(lasts);
        if (alpha_test::ENABLED)
            rs_run_alpha_tests(raster, tests, first + RS_WARP < end ? RS_WARP : 1);
    }
}

/* The body of a kernel of RS_MEDIUM_THREADS. It first bins the large triangles. */
template <int POSITIONS, typename alpha_test>
RS_SHARED void rs_draw_medium(const rs_raster_args *given, alpha_test test) {
    constexpr bool MASKED = alpha_test::ENABLED;
    __shared__ rs_medium_batch<alpha_test, POSITIONS> batch;
    __shared__ rs_untested_sample waiting[RS_MEDIUM_WARPS][MASKED ? (1 + POSITIONS) * RS_WARP : 1];
    if (!given->binned) rs_bin_large_triangles<false>(given);
    if (!MASKED && rs_bins_medium(given)) return rs_bin_medium_triangles(given);

    rs_raster_args raster = *given;
    raster.target = rs_known_target<POSITIONS>(&given->target);
    rs_alpha_tests<alpha_test, POSITIONS> tests = {test, waiting[threadIdx.x / RS_WARP],
                                                   batch.edges, batch.masks, 0};
    const uint32_t length = rs_queue_length(&raster.triangles[RS_SIZE_MEDIUM]);
    for (uint32_t first = blockIdx.x; first < length; first += batch.SIZE * gridDim.x) {
        if (first != blockIdx.x) __syncthreads();
        rs_draw_medium_batch(&raster, &batch,
                             rs_set_up_medium(&raster, test, first, length, &batch), &tests);
    }
}

#endif
