/* Mip levels of float textures, and their gradients. A texel is the mean of the area that it covers
 * in the level before. Where sides halve exactly, that holds across several levels, so one pass
 * does them all: a launch costs more than a small level. */
#ifndef RS_TENSOR_MIP_JOBS_H
#define RS_TENSOR_MIP_JOBS_H

#include "kernels/core/job.h"
#include "kernels/core/launch.h"
#include "kernels/tensor/texture.h"

enum { RS_MIP_TILE_LEVELS = 5 }; /* that a block of rs_build_mips_launch builds */

/* A coarser level, where sides halve exactly. */
typedef struct RS_ALIGNED rs_mip_parent {
    uint32_t start, width, height; /* in texels */
    float weight;                  /* of a texel of the finest level, in one of this */
} rs_mip_parent;

typedef struct rs_mip_args {
    rs_texture_shape shape; /* of the finest level of this pass; `levels` counts the coarser ones */
    const float *fine;      /* its texels, or their gradient so far */
    float *coarse;          /* the coarser levels, one after another */
    uint32_t padded;        /* the channels of a texel in those two */
    float *result;          /* for the finest level's whole gradient */
    uint32_t result_channels;
    rs_mip_parent parents[RS_TENSOR_LEVELS - 1];
} rs_mip_args;

RS_LAUNCHER(rs_build_mips_launch);

RS_SHARED uint32_t rs_level_texels(const rs_texture_shape *shape, uint32_t level) {
    return shape->layers * rs_level_side(shape->height, level) * rs_level_side(shape->width, level);
}

/* Along an axis of `fine` texels under `coarse` ones: the weight of fine texel i in coarse texel j.
 */
RS_SHARED float rs_area_weight(uint32_t fine, uint32_t coarse, uint32_t i, uint32_t j) {
    const uint32_t from = rs_umax(i * coarse, j * fine),
                   to = rs_umin((i + 1) * coarse, (j + 1) * fine);
    return (float)(to - from) * (1 / (float)fine);
}

/* An item is a texel of the next level. */
RS_SHARED void rs_build_mip(const rs_mip_args *args, uint32_t texel) {
    const rs_texture_shape *shape = &args->shape;
    const uint32_t width = rs_level_side(shape->width, 1), height = rs_level_side(shape->height, 1);
    const uint32_t column = texel % width, row = texel / width % height,
                   layer = texel / width / height;
    const uint32_t left = column * shape->width / width, top = row * shape->height / height;
    for (uint32_t first = 0; first < shape->channels; first += 4) {
        rs_vec4 sum = rs_zero4();
        for (uint32_t y = top; y * height < (row + 1) * shape->height; y++) {
            const float down = rs_area_weight(shape->height, height, y, row);
            const size_t start = ((size_t)layer * shape->height + y) * shape->width;
            for (uint32_t x = left; x * width < (column + 1) * shape->width; x++)
                sum = rs_add_scaled4(
                    sum, rs_load_channels(args->fine, start + x, shape->channels, first),
                    down * rs_area_weight(shape->width, width, x, column));
        }
        rs_store_channels(args->coarse, texel, shape->channels, first, sum);
    }
}

/* The gradient of the next level, which has an odd side to halve, at a texel of the finest. */
RS_SHARED rs_vec4 rs_gather_by_area(const rs_mip_args *args, uint32_t layer, uint32_t row,
                                    uint32_t column, uint32_t first) {
    const rs_texture_shape *shape = &args->shape;
    const uint32_t width = rs_level_side(shape->width, 1), height = rs_level_side(shape->height, 1);
    rs_vec4 sum = rs_zero4();
    for (uint32_t y = row * height / shape->height; y * shape->height < (row + 1) * height; y++)
        for (uint32_t x = column * width / shape->width; x * shape->width < (column + 1) * width;
             x++)
            sum = rs_add_scaled4(sum,
                                 rs_load_channels(args->coarse,
                                                  ((size_t)layer * height + y) * width + x,
                                                  args->padded, first),
                                 rs_area_weight(shape->height, height, row, y) *
                                     rs_area_weight(shape->width, width, column, x));
    return sum;
}

RS_SHARED bool rs_halves_exactly(uint32_t width, uint32_t height) {
    return (width == 1 || width % 2 == 0) && (height == 1 || height % 2 == 0);
}

/* An item is a texel of the finest level, which takes its share of the coarser levels' gradients.
 */
RS_SHARED void rs_collect_mip_with(const rs_mip_args *args, uint32_t padded, uint32_t texel) {
    const rs_texture_shape *shape = &args->shape;
    const uint32_t column = texel % shape->width, row = texel / shape->width % shape->height;
    const uint32_t layer = texel / shape->width / shape->height;
    const bool exact = rs_halves_exactly(shape->width, shape->height);
    for (uint32_t first = 0; first < shape->channels; first += 4) {
        rs_vec4 sum = rs_load_channels(args->fine, texel, padded, first);
        if (!exact && shape->levels)
            sum = rs_add4(sum, rs_gather_by_area(args, layer, row, column, first));
        for (uint32_t level = 1; exact && level <= shape->levels; level++) {
            const rs_mip_parent parent = args->parents[level - 1];
            const uint32_t index = parent.start +
                                   (layer * parent.height + (row >> level)) * parent.width +
                                   (column >> level);
            sum = rs_add_scaled4(sum, rs_load_channels(args->coarse, index, padded, first),
                                 parent.weight);
        }
        rs_store_channels(args->result, texel, args->result_channels, first, sum);
    }
}

RS_SHARED void rs_collect_mip(const rs_mip_args *args, uint32_t texel) {
    RS_WITH_CHANNELS(rs_collect_mip_with, args, args->padded, texel);
}

RS_JOB(build_mip, rs_mip_args)
RS_LEAN_JOB(collect_mip, rs_mip_args, 32)

#endif
