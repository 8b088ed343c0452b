/* A warp to each medium triangle, at each sample position. The lanes first set up a batch, one
 * apiece, and then draw them in turn. Neighbouring lanes take neighbouring pixels, so their atomics
 * share memory transactions. */
#include "raster/bin.cuh"
#include "raster/small.h"

enum { THREADS = 128 };

struct prepared {
    rs_patch patch;
    int32_t left, top, width, pixels, sample;
    uint32_t reciprocal; /* 2^31 / width, rounded up: it turns a division into a product */
};

RS_SHARED prepared prepare(const rs_frame *frame, const rs_triangle *triangle, int32_t sample) {
    const rs_rect box = rs_sample_box(frame, triangle, sample);
    prepared job;
    job.patch = rs_patch_at(frame, triangle, box.left, box.top, sample, true);
    job.left = box.left;
    job.top = box.top;
    job.width = max(box.right - box.left, 1);
    job.pixels = rs_rect_is_empty(box) ? 0 : (int32_t)rs_rect_area(box);
    job.sample = sample;
    job.reciprocal = 0x7FFFFFFFU / job.width + 1;
    return job;
}

template <rs_layer LAYER>
RS_SHARED void draw(const rs_frame *frame, const prepared job, const rs_mask *mask) {
    RS_ROLLED
    for (int32_t i = rs_lane(); i < job.pixels; i += RS_WARP) {
        const int32_t row = __umulhi(2 * i, job.reciprocal);
        rs_draw_sample(frame, LAYER, &job.patch, mask, job.left, job.top, job.sample,
                       i - row * job.width, row);
    }
    __syncwarp();
}

template <rs_layer LAYER>
static __global__ void __launch_bounds__(THREADS) medium_kernel(RS_FRAME frame) {
    __shared__ prepared jobs[THREADS];
    __shared__ rs_mask masks[LAYER == RS_LAYER_MASKED ? THREADS : 1];
    rs_bin_large_triangles<LAYER>(&frame);
    if (rs_is_crowded(&frame, LAYER)) return rs_bin_medium_triangles<LAYER>(&frame);
    const uint32_t total = rs_queue_length(&frame, LAYER, RS_QUEUE_MEDIUM) << frame.sample_bits;
    const uint32_t lane = rs_lane(), first_of_warp = threadIdx.x - lane, warps = rs_warps_in_grid();
    /* Neighbours in the queue cost alike, so they are dealt to different warps. */
    for (uint32_t first = rs_warp_in_grid(); first < total; first += RS_WARP * warps) {
        const uint32_t item = first + lane * warps;
        const uint32_t count = __popc(__ballot_sync(RS_ALL_LANES, item < total));
        if (item < total) {
            const rs_triangle triangle =
                frame.triangles[RS_QUEUE_MEDIUM][item >> frame.sample_bits];
            jobs[threadIdx.x] = prepare(&frame, &triangle, item & (frame.samples - 1));
            rs_mask_load(&frame, LAYER, triangle.tag, &masks[threadIdx.x % RS_LENGTH(masks)]);
        }
        __syncwarp();
        for (uint32_t i = first_of_warp; i < first_of_warp + count; i++)
            draw<LAYER>(&frame, jobs[i], &masks[i % RS_LENGTH(masks)]);
    }
}

rs_launch rs_medium_launch(rs_layer layer) {
    return {RS_FOR_KEYED_LAYER(medium_kernel, layer), THREADS, {}};
}
