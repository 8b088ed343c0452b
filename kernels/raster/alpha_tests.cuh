/* Alpha tests in the raster kernels. A triangle leaves most lanes without a sample to test, and the
 * test is long, so a warp gathers samples until every lane has one. */
#ifndef RS_RASTER_ALPHA_TESTS_CUH
#define RS_RASTER_ALPHA_TESTS_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/small.h"

/* The kernels take their test as a template parameter with these members. */
struct rs_no_alpha_test {
    static constexpr bool ENABLED = false;
    struct mask {}; /* what the test needs of one triangle */
    __device__ void load(uint64_t, mask *) const {}
    __device__ bool keeps(const mask *, int32_t, int32_t, int32_t, uint64_t) const {
        return true;
    }
};

struct RS_ALIGNED rs_untested_sample {
    uint64_t key;
    int16_t x, y, sample, mask; /* the last is its triangle's index in `masks` */
};

template <typename alpha_test>
struct rs_alpha_tests {
    alpha_test test;
    rs_untested_sample *waiting; /* in shared memory */
    const typename alpha_test::mask *masks;
    uint32_t count;
};

/* All lanes call these together. */
template <typename alpha_test>
RS_SHARED void rs_add_alpha_test(rs_alpha_tests<alpha_test> *tests, bool wanted,
                                 rs_untested_sample sample) {
    const uint32_t lanes = __ballot_sync(RS_ALL_LANES, wanted);
    if (wanted) tests->waiting[tests->count + rs_rank_among(lanes)] = sample;
    tests->count += __popc(lanes);
}

/* Tests up to a sample for each lane, and writes the keys of those that pass. */
template <typename alpha_test>
RS_SHARED void rs_run_alpha_tests(const rs_raster_args *raster, rs_alpha_tests<alpha_test> *tests) {
    const rs_target *target = &raster->target;
    __syncwarp();
    if (rs_lane() < tests->count) {
        const rs_untested_sample own = tests->waiting[tests->count - 1 - rs_lane()];
        uint64_t *slot =
            rs_key_slot(target, {own.x, own.y, rs_view_of(&target->layout, own.key)}, own.sample);
        if (raster->counts_hits) {
            rs_atomic_add(slot, 1);
        } else if (tests->test.keeps(&tests->masks[own.mask], own.x, own.y, own.sample, own.key)) {
            rs_atomic_max(slot, own.key);
        }
    }
    tests->count -= min(tests->count, RS_WARP);
    __syncwarp();
}

#endif
