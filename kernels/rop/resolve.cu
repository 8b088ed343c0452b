/* A thread to a pixel. */
#include "kernels/core/kernel.cuh"
#include "kernels/rop/resolve.h"

enum { WIDTH = 32, HEIGHT = 8, THREADS = WIDTH * HEIGHT };

template <bool GLASS>
static __global__ void __launch_bounds__(THREADS) resolve_kernel(RS_ARGS rs_resolve_args resolve) {
    const int32_t x = blockIdx.x * WIDTH + threadIdx.x % WIDTH;
    const int32_t y = blockIdx.y * HEIGHT + threadIdx.x / WIDTH;
    if (rs_in_image(&resolve.draw.target, x, y))
        rs_resolve_pixel(&resolve, GLASS, {x, y, blockIdx.z});
}

rs_launch RS_VARIANT_LAUNCH(resolve)(const void *arguments) {
    const rs_resolve_args *resolve = (const rs_resolve_args *)arguments;
    const rs_target *target = &resolve->draw.target;
    const bool glass = resolve->draw.scene.has_transmission && resolve->display.background.w == 0;
    return {glass ? (const void *)resolve_kernel<true> : (const void *)resolve_kernel<false>,
            THREADS,
            {rs_blocks_for(target->width, WIDTH), rs_blocks_for(target->height, HEIGHT),
             target->views}};
}
