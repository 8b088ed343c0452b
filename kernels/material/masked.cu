/* The raster kernels with the materials' alpha test. */
#include "kernels/material/alpha_test.h"
#include "kernels/raster/medium.cuh"
#include "kernels/raster/tiles.cuh"

struct material_alpha_test {
    static constexpr bool ENABLED = true;
    using mask = rs_mask;
    const rs_draw *draw;

    __device__ __forceinline__ void load(uint64_t tag, mask *loaded) const {
        rs_mask_load(draw, tag, loaded);
    }
    __device__ __forceinline__ bool keeps(const mask *loaded, int32_t x, int32_t y, int32_t sample,
                                          uint64_t key) const {
        return rs_mask_keeps(&draw->target, loaded, x, y, sample, key);
    }
};

template <int POSITIONS>
static __global__ void __launch_bounds__(RS_MEDIUM_THREADS, 768 / RS_MEDIUM_THREADS)
    masked_medium_kernel(RS_ARGS rs_masked_args masked) {
    rs_draw_medium<POSITIONS>(&masked.raster, material_alpha_test{&masked.draw});
}

template <int POSITIONS>
static __global__ void __launch_bounds__(RS_TILE_THREADS, 3)
    masked_tiles_kernel(RS_ARGS rs_masked_args masked) {
    rs_draw_tiles<POSITIONS>(&masked.raster, material_alpha_test{&masked.draw});
}

rs_launch rs_masked_medium_launch(const void *arguments) {
    const rs_target *target = &((const rs_masked_args *)arguments)->raster.target;
    return {RS_FOR_POSITIONS(target, (const void *)masked_medium_kernel), RS_MEDIUM_THREADS, {}};
}

template <int POSITIONS>
static rs_launch launch_tiles(const rs_target *target) {
    return rs_launch_over_strips<POSITIONS, material_alpha_test>(
        (const void *)masked_tiles_kernel<POSITIONS>, target);
}

rs_launch rs_masked_tiles_launch(const void *arguments) {
    const rs_target *target = &((const rs_masked_args *)arguments)->raster.target;
    return RS_FOR_POSITIONS(target, launch_tiles)(target);
}
