/* A block to a tile, and a thread to a texel of each level in turn. */
#include "kernels/core/kernel.cuh"
#include "kernels/geometry/geometry.h"
#include "kernels/geometry/hiz.h"

enum { THREADS = RS_TILE * RS_TILE / 4 };

static __global__ void __launch_bounds__(THREADS) hiz_kernel(RS_ARGS rs_cull_args cull) {
    RS_UNROLL
    for (int32_t level = 0; level < RS_HIZ_LEVELS; level++) {
        const uint32_t side = rs_hiz_side(level);
        if (threadIdx.x < side * side)
            rs_fill_hiz(&cull.draw.target, cull.occlusion.hiz, level,
                        rs_pixel_at(blockIdx.z, blockIdx.x * side + threadIdx.x % side,
                                    blockIdx.y * side + threadIdx.x / side));
        __syncthreads();
    }
}

rs_launch rs_hiz_launch(const void *arguments) {
    const rs_target *target = &((const rs_cull_args *)arguments)->draw.target;
    return {(const void *)hiz_kernel,
            THREADS,
            {(uint32_t)target->tiles_x, (uint32_t)target->tiles_y, target->views}};
}
