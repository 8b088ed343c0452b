/* A warp to each medium triangle, at each sample position. The lanes first set up a batch, one
 * apiece, and then draw them in turn. Neighbouring lanes take neighbouring pixels, so their atomics
 * share memory transactions. */
#include "kernels/raster/alpha_tests.cuh"
#include "kernels/raster/bin.cuh"

enum {
    THREADS = 128,
    OWN_PIXELS = 4 /* in the box of one that its own lane draws */
};

struct prepared {
    rs_edges edges;
    int32_t left, top, width, pixels, sample;
    uint32_t reciprocal; /* 2^31 / width, rounded up: it turns a division into a product */
};

RS_SHARED prepared prepare(const rs_frame *frame, const rs_triangle *triangle, int32_t sample) {
    const rs_rect box = rs_sample_box(frame, triangle, sample);
    prepared job;
    job.edges = rs_edges_at(frame, triangle, box.left, box.top, sample, true);
    job.left = box.left;
    job.top = box.top;
    job.width = max(box.right - box.left, 1);
    job.pixels = rs_rect_is_empty(box) ? 0 : (int32_t)rs_rect_area(box);
    job.sample = sample;
    job.reciprocal = 0x7FFFFFFFU / job.width + 1;
    return job;
}

RS_SHARED void draw_opaque(const rs_frame *frame, const prepared job, int32_t first, int32_t step) {
    RS_ROLLED for (int32_t i = first; i < job.pixels; i += step) {
        const int32_t row = __umulhi(2 * i, job.reciprocal);
        rs_draw_sample(frame, RS_PASS_OPAQUE, &job.edges, NULL, job.left, job.top, job.sample,
                       i - row * job.width, row);
    }
}

RS_SHARED void draw_masked(const rs_frame *frame, const prepared *jobs, int16_t index,
                           rs_alpha_tests *tests) {
    RS_ROLLED
    for (int32_t first = 0; first < jobs[index].pixels; first += RS_WARP) {
        const prepared job = jobs[index];
        const int32_t i = first + rs_lane(), row = __umulhi(2 * i, job.reciprocal),
                      column = i - row * job.width;
        const rs_pixel at = {job.left + column, job.top + row, rs_view_of(frame, job.edges.tag)};
        const uint64_t key = rs_key_at(frame, &job.edges, column, row);
        const bool wanted =
            i < job.pixels && rs_edges_cover(&job.edges, column, row) &&
            (rs_counts_hits(frame, RS_PASS_MASKED) ||
             key > rs_atomic_load(&frame->keys[rs_sample_index(frame, at, job.sample)]));
        rs_add_alpha_test(tests, wanted,
                          {key, (int16_t)at.x, (int16_t)at.y, (int16_t)job.sample, index});
        if (tests->count >= RS_WARP) rs_make_alpha_tests(frame, tests);
    }
}

template <rs_render_pass LAYER>
static __global__ void __launch_bounds__(THREADS) medium_kernel(RS_FRAME frame) {
    __shared__ prepared jobs[THREADS];
    __shared__ rs_mask masks[LAYER == RS_PASS_MASKED ? THREADS : 1];
    __shared__ rs_alpha_test waiting[THREADS / RS_WARP][LAYER == RS_PASS_MASKED ? 2 * RS_WARP : 1];
    rs_alpha_tests tests = {waiting[threadIdx.x / RS_WARP], masks, 0};
    if (LAYER != RS_PASS_OPAQUE || !frame.tiles_clear) rs_bin_large_triangles<LAYER>(&frame);
    if (rs_bins_medium(&frame, LAYER)) return rs_bin_medium_triangles<LAYER>(&frame);
    const uint32_t total = rs_queue_length(&frame, LAYER, RS_QUEUE_MEDIUM) << frame.sample_bits;
    const uint32_t lane = rs_lane(), first_of_warp = threadIdx.x - lane, warps = rs_warps_in_grid();
    /* Neighbours in the queue cost alike, so they are dealt to different warps. */
    for (uint32_t first = rs_warp_in_grid(); first < total; first += RS_WARP * warps) {
        const uint32_t item = first + lane * warps;
        bool left = false; /* to the warp */
        if (item < total) {
            const rs_triangle triangle =
                frame.triangles[RS_QUEUE_MEDIUM][item >> frame.sample_bits];
            const prepared job = prepare(&frame, &triangle, item & (frame.samples - 1));
            left = job.pixels > (LAYER == RS_PASS_MASKED ? 0 : OWN_PIXELS);
            if (left) {
                jobs[threadIdx.x] = job;
                rs_mask_load(&frame, LAYER, triangle.tag, &masks[threadIdx.x % RS_LENGTH(masks)]);
            } else if (LAYER != RS_PASS_MASKED) {
                draw_opaque(&frame, job, 0, 1);
            }
        }
        __syncwarp();
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, left); lanes; lanes &= lanes - 1) {
            const uint32_t i = first_of_warp + rs_lowest_bit(lanes);
            LAYER == RS_PASS_MASKED ? draw_masked(&frame, jobs, i, &tests)
                                    : draw_opaque(&frame, jobs[i], lane, RS_WARP);
            __syncwarp();
        }
        if (LAYER == RS_PASS_MASKED) rs_make_alpha_tests(&frame, &tests);
    }
}

static __global__ void __launch_bounds__(THREADS) bin_kernel(RS_FRAME frame) {
    rs_bin_large_triangles<RS_PASS_OPAQUE>(&frame);
}

rs_launch rs_bin_launch(void) {
    return {(const void *)bin_kernel, THREADS, {}};
}

rs_launch rs_medium_launch(rs_render_pass pass) {
    return {RS_FOR_KEYED_LAYER(medium_kernel, pass), THREADS, {}};
}
