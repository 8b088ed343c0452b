/* A warp's samples that wait for their alpha test. A triangle leaves most lanes without one, and
 * the test is long, so they are gathered until every lane has one to make. */
#ifndef RS_RASTER_ALPHA_TESTS_CUH
#define RS_RASTER_ALPHA_TESTS_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/small.h"

struct RS_ALIGNED rs_alpha_test {
    uint64_t key;
    int16_t x, y, sample, mask; /* the last is its triangle's place in `masks` */
};

struct rs_alpha_tests {
    rs_alpha_test *waiting; /* in shared memory */
    const rs_mask *masks;
    uint32_t count;
};

/* All lanes call these together. */
RS_SHARED void rs_add_alpha_test(rs_alpha_tests *tests, bool wanted, rs_alpha_test test) {
    const uint32_t lanes = __ballot_sync(RS_ALL_LANES, wanted);
    if (wanted) tests->waiting[tests->count + rs_rank_among(lanes)] = test;
    tests->count += __popc(lanes);
}

/* Up to a warp's worth. */
RS_SHARED void rs_make_alpha_tests(const rs_frame *frame, rs_alpha_tests *tests) {
    __syncwarp();
    if (rs_lane() < tests->count) {
        const rs_alpha_test test = tests->waiting[tests->count - 1 - rs_lane()];
        uint64_t *slot = &frame->keys[rs_sample_index(
            frame, {test.x, test.y, rs_view_of(frame, test.key)}, test.sample)];
        if (rs_counts_hits(frame, RS_PASS_MASKED)) {
            rs_atomic_add(slot, 1);
        } else if (rs_mask_keeps(frame, &tests->masks[test.mask], test.x, test.y, test.sample)) {
            rs_atomic_max(slot, test.key);
        }
    }
    tests->count -= min(tests->count, RS_WARP);
    __syncwarp();
}

#endif
