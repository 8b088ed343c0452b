/* A warp to each medium triangle, at each sample position. The lanes first set up a batch, one
 * apiece, and then draw them in turn. Neighbouring lanes take neighbouring pixels, so their atomics
 * share memory transactions. */
#ifndef RS_RASTER_MEDIUM_CUH
#define RS_RASTER_MEDIUM_CUH

#include "kernels/raster/alpha_tests.cuh"
#include "kernels/raster/bin.cuh"

enum {
    RS_MEDIUM_THREADS = 128,
    RS_PIXELS_FOR_A_LANE = 4 /* the most in the box of a triangle that its own lane draws */
};

/* A triangle at one sample position, over the pixels of its box. */
struct rs_medium_job {
    rs_edges edges;
    int32_t left, top, width, pixels, sample;
    uint32_t reciprocal; /* 2^31 / width, rounded up: it turns a division into a product */
};

RS_SHARED rs_medium_job rs_set_up_medium(const rs_target *target, const rs_triangle *triangle,
                                         int32_t sample) {
    const rs_rect box = rs_sample_box(target, triangle, sample);
    rs_medium_job job;
    job.edges = rs_edges_at(target, triangle, box.left, box.top, sample, true);
    job.left = box.left;
    job.top = box.top;
    job.width = max(box.right - box.left, 1);
    job.pixels = rs_rect_is_empty(box) ? 0 : (int32_t)rs_rect_area(box);
    job.sample = sample;
    job.reciprocal = 0x7FFFFFFFU / job.width + 1;
    return job;
}

RS_SHARED void rs_draw_medium_opaque(const rs_raster_args *raster, const rs_medium_job job,
                                     int32_t first, int32_t step) {
    RS_ROLLED
    for (int32_t i = first; i < job.pixels; i += step) {
        const int32_t row = __umulhi(2 * i, job.reciprocal);
        rs_draw_sample(raster, NULL, NULL, &job.edges, job.left, job.top, job.sample,
                       i - row * job.width, row);
    }
}

template <typename alpha_test>
RS_SHARED void rs_draw_medium_masked(const rs_raster_args *raster, const rs_medium_job *jobs,
                                     int16_t index, rs_alpha_tests<alpha_test> *tests) {
    const rs_target *target = &raster->target;
    RS_ROLLED
    for (int32_t first = 0; first < jobs[index].pixels; first += RS_WARP) {
        const rs_medium_job job = jobs[index];
        const int32_t i = first + rs_lane(), row = __umulhi(2 * i, job.reciprocal),
                      column = i - row * job.width;
        const rs_pixel at = {job.left + column, job.top + row,
                             rs_view_of(&target->layout, job.edges.tag)};
        const uint64_t key = rs_key_at(target, &job.edges, column, row);
        const bool wanted =
            i < job.pixels && rs_edges_cover(&job.edges, column, row) &&
            (raster->counts_hits || key > rs_atomic_load(rs_key_slot(target, at, job.sample)));
        rs_add_alpha_test(tests, wanted,
                          {key, (int16_t)at.x, (int16_t)at.y, (int16_t)job.sample, index});
        if (tests->count >= RS_WARP) rs_run_alpha_tests(raster, tests);
    }
}

/* The body of a kernel of RS_MEDIUM_THREADS. It first bins the large triangles. */
template <typename alpha_test>
RS_SHARED void rs_draw_medium(const rs_raster_args *raster, alpha_test test) {
    constexpr bool MASKED = alpha_test::ENABLED;
    __shared__ rs_medium_job jobs[RS_MEDIUM_THREADS];
    __shared__ typename alpha_test::mask masks[MASKED ? RS_MEDIUM_THREADS : 1];
    __shared__ rs_untested_sample waiting[RS_MEDIUM_THREADS / RS_WARP][MASKED ? 2 * RS_WARP : 1];
    rs_alpha_tests<alpha_test> tests = {test, waiting[threadIdx.x / RS_WARP], masks, 0};
    if (!raster->tiles_clear) rs_bin_large_triangles<false>(raster);
    if (!MASKED && rs_bins_medium(raster)) return rs_bin_medium_triangles(raster);

    const rs_target *target = &raster->target;
    const uint32_t total = rs_queue_length(&raster->triangles[RS_SIZE_MEDIUM])
                           << target->sample_bits;
    const uint32_t lane = rs_lane(), first_of_warp = threadIdx.x - lane, warps = rs_warps_in_grid();
    /* Neighbours in the queue cost alike, so they go to different warps. */
    for (uint32_t first = rs_warp_in_grid(); first < total; first += RS_WARP * warps) {
        const uint32_t item = first + lane * warps;
        bool needs_warp = false;
        if (item < total) {
            const rs_triangle triangle =
                rs_queued_triangles(raster, RS_SIZE_MEDIUM)[item >> target->sample_bits];
            const rs_medium_job job =
                rs_set_up_medium(target, &triangle, item & (target->samples - 1));
            needs_warp = job.pixels > (MASKED ? 0 : RS_PIXELS_FOR_A_LANE);
            if (needs_warp) {
                jobs[threadIdx.x] = job;
                test.load(triangle.tag, &masks[threadIdx.x % RS_LENGTH(masks)]);
            } else if (!MASKED) {
                rs_draw_medium_opaque(raster, job, 0, 1);
            }
        }
        __syncwarp();
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, needs_warp); lanes; lanes &= lanes - 1) {
            const uint32_t i = first_of_warp + rs_lowest_bit(lanes);
            MASKED ? rs_draw_medium_masked(raster, jobs, i, &tests)
                   : rs_draw_medium_opaque(raster, jobs[i], lane, RS_WARP);
            __syncwarp();
        }
        if (MASKED) rs_run_alpha_tests(raster, &tests);
    }
}

#endif
