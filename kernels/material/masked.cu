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

static __global__ void __launch_bounds__(RS_MEDIUM_THREADS)
    masked_medium_kernel(RS_ARGS rs_masked_args masked) {
    rs_draw_medium(&masked.raster, material_alpha_test{&masked.draw});
}

static __global__ void __launch_bounds__(RS_TILE_THREADS, 3)
    masked_tiles_kernel(RS_ARGS rs_masked_args masked) {
    rs_draw_tiles(&masked.raster, material_alpha_test{&masked.draw});
}

rs_launch rs_masked_medium_launch(const void *) {
    return {(const void *)masked_medium_kernel, RS_MEDIUM_THREADS, {}};
}

rs_launch rs_masked_tiles_launch(const void *arguments) {
    return rs_launch_over_tiles((const void *)masked_tiles_kernel,
                                &((const rs_masked_args *)arguments)->raster.target);
}
