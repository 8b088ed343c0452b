/* A block builds several levels of one tile, each from the one before in shared memory. The
 * texture's sides are multiples of 2 to the power of that many. */
#include "kernels/core/kernel.cuh"
#include "kernels/tensor/mip_jobs.h"

enum { TILE = 1 << RS_MIP_TILE_LEVELS, SIDE = TILE / 2, THREADS = SIDE * SIDE };

RS_SHARED rs_vec4 mean(rs_vec4 a, rs_vec4 b, rs_vec4 c, rs_vec4 d) {
    return rs_add_scaled4(rs_add_scaled4(rs_add_scaled4(rs_scale4(a, 0.25F), b, 0.25F), c, 0.25F),
                          d, 0.25F);
}

/* Of the 2 by 2 texels of the finest level that start at `texel`. */
RS_SHARED rs_vec4 mean_of_finest(const rs_mip_args *args, uint32_t texel, uint32_t first) {
    rs_vec4 texels[4];
    RS_UNROLL
    for (int i = 0; i < 4; i++)
        texels[i] = rs_load_channels(args->fine, texel + i / 2 * args->shape.width + i % 2,
                                     args->shape.channels, first);
    return mean(texels[0], texels[1], texels[2], texels[3]);
}

/* The layers' rows follow each other, so they are taken as one tall image. */
static __global__ void __launch_bounds__(THREADS) build_mips_kernel(RS_ARGS rs_mip_args args) {
    __shared__ rs_vec4 tiles[2][SIDE][SIDE];
    const rs_texture_shape *shape = &args.shape;
    const uint32_t across = (shape->width + TILE - 1) / TILE;
    const uint32_t left = blockIdx.x % across * TILE, top = blockIdx.x / across * TILE;
    const uint32_t x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;
    for (uint32_t first = 0; first < shape->channels; first += 4) {
        for (uint32_t level = 1, start = 0; level <= shape->levels; level++) {
            const uint32_t width = shape->width >> level,
                           rows = shape->layers * shape->height >> level;
            const uint32_t column = (left >> level) + x, row = (top >> level) + y;
            const auto finer = tiles[(level - 1) % 2];
            if (max(x, y) < TILE >> level && column < width && row < rows) {
                const rs_vec4 texel =
                    level == 1 ? mean_of_finest(&args, 2 * (row * shape->width + column), first)
                               : mean(finer[2 * y][2 * x], finer[2 * y][2 * x + 1],
                                      finer[2 * y + 1][2 * x], finer[2 * y + 1][2 * x + 1]);
                tiles[level % 2][y][x] = texel;
                rs_store_channels(args.coarse, start + row * width + column, shape->channels, first,
                                  texel);
            }
            start += rows * width;
            __syncthreads();
        }
    }
}

rs_launch rs_build_mips_launch(const void *arguments) {
    const rs_texture_shape *shape = &((const rs_mip_args *)arguments)->shape;
    const uint32_t tiles =
        rs_blocks_for(shape->width, TILE) * rs_blocks_for(shape->layers * shape->height, TILE);
    return {(const void *)build_mips_kernel, THREADS, {tiles, 1, 1}};
}
