/* Alpha tests in the raster kernels. A triangle leaves most lanes without a sample to test, and the
 * test is long, so a warp gathers samples until every lane has one. */
#ifndef RS_RASTER_ALPHA_TESTS_CUH
#define RS_RASTER_ALPHA_TESTS_CUH

#include "kernels/raster/pixel_edges.cuh"

/* The kernels take their test as a template parameter with these members. */
struct rs_no_alpha_test {
    static constexpr bool ENABLED = false;
    struct mask {}; /* what the test needs of one triangle */
    __device__ void load(uint64_t, mask *) const {}
    __device__ bool keeps(const mask *, int32_t, int32_t, int32_t, uint64_t) const {
        return true;
    }
};

struct __align__(8) rs_untested_sample {
    int16_t x, y, position, triangle; /* the last is an index in the batch */
};

template <typename alpha_test, int POSITIONS>
struct rs_alpha_tests {
    alpha_test test;
    rs_untested_sample *waiting; /* in shared memory, as the batch's edges and masks are */
    const rs_pixel_edges<POSITIONS> *edges;
    const typename alpha_test::mask *masks;
    uint32_t count;
};

/* All lanes call these together. */
template <typename alpha_test, int POSITIONS>
RS_SHARED void rs_add_alpha_test(rs_alpha_tests<alpha_test, POSITIONS> *tests, bool wanted,
                                 int32_t x, int32_t y, int32_t position, uint32_t triangle) {
    const uint32_t lanes = __ballot_sync(RS_ALL_LANES, wanted);
    if (wanted)
        tests->waiting[tests->count + rs_rank_among(lanes)] = {
            (int16_t)x, (int16_t)y, (int16_t)position, (int16_t)triangle};
    tests->count += __popc(lanes);
}

/* Tests samples while `fewest` are waiting, and writes the keys of those that pass. */
template <typename alpha_test, int POSITIONS>
RS_SHARED void rs_run_alpha_tests(const rs_raster_args *raster,
                                  rs_alpha_tests<alpha_test, POSITIONS> *tests, uint32_t fewest) {
    const rs_target *target = &raster->target;
    for (; tests->count >= fewest; tests->count -= min(tests->count, RS_WARP)) {
        __syncwarp();
        if (rs_lane() < tests->count) {
            const rs_untested_sample own = tests->waiting[tests->count - 1 - rs_lane()];
            const uint64_t key = rs_key_in_pixel(target, &tests->edges[own.triangle],
                                                 rs_corner_of(own.x, own.y), own.position);
            uint64_t *slot =
                rs_key_slot(target, {own.x, own.y, rs_view_of(&target->layout, key)}, own.position);
            if (raster->counts_hits) {
                rs_atomic_add(slot, 1);
            } else if (tests->test.keeps(&tests->masks[own.triangle], own.x, own.y, own.position,
                                         key)) {
                rs_atomic_max(slot, key);
            }
        }
        __syncwarp();
    }
}

#endif
