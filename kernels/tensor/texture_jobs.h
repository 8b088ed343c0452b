/* Sampling float textures, and the gradients of that. */
#ifndef RS_TENSOR_TEXTURE_JOBS_H
#define RS_TENSOR_TEXTURE_JOBS_H

#include "kernels/core/job.h"
#include "kernels/tensor/gradient.h"
#include "kernels/tensor/texture.h"

typedef struct rs_texture_args {
    rs_texture_shape shape;
    const float *levels[RS_TENSOR_LEVELS];
    uint32_t layers_per_image, image_pixels; /* the former is 0 if all images share the texture */
    rs_texel_filter filter;
    rs_boundary_mode boundary;
    const float *uv, *uv_da, *bias; /* the last two may be NULL */
    float *out;

    const float *grad_out;
    float *grad_uv, *grad_uv_da, *grad_bias; /* any may be NULL */
    rs_gradient grad_texels;                 /* of all levels, one after another */
    uint32_t grad_channels;                  /* of a texel there, which may be padded */
    size_t level_starts[RS_TENSOR_LEVELS];   /* there, in texels */
} rs_texture_args;

/* The finer of a pixel's two levels, and the coarser's weight. */
typedef struct rs_level_choice {
    uint32_t level;
    float blend;
    rs_vec4 slopes; /* of the level, to the derivatives */
} rs_level_choice;

RS_SHARED rs_level_choice rs_choose_level(const rs_texture_args *args, const rs_lookup *lookup,
                                          uint32_t pixel) {
    rs_level_choice choice = {0, 0, {0, 0, 0, 0}};
    if (args->filter < RS_BILINEAR_IN_LEVEL) return choice;
    float level =
        args->uv_da ? rs_level_of_detail(&args->shape, lookup->derivatives, &choice.slopes) : 0;
    level =
        rs_clamp(level + (args->bias ? args->bias[pixel] : 0), 0, (float)(args->shape.levels - 1));
    choice.level = (uint32_t)level;
    if (args->filter == RS_TRILINEAR) choice.blend = level - (float)choice.level;
    return choice;
}

/* `boundary` is the arguments'; it is a constant for the commonest, which selects a variant. */
RS_SHARED void rs_sample_with(const rs_texture_args *args, rs_boundary_mode boundary,
                              uint32_t pixel) {
    const uint32_t channels = args->shape.channels;
    rs_lookup lookup;
    const bool valid = rs_lookup_at(boundary == RS_CUBE, args->uv, args->uv_da, pixel, &lookup);
    const rs_level_choice choice = rs_choose_level(args, &lookup, pixel);
    const uint32_t layer =
        args->layers_per_image ? pixel / args->image_pixels * args->layers_per_image : 0;
    const uint32_t levels = !valid ? 0 : choice.blend > 0 ? 2 : 1;
    RS_ROLLED
    for (uint32_t first = 0; first < channels; first += 4) {
        rs_vec4 sum = rs_zero4();
        RS_ROLLED
        for (uint32_t coarse = 0; coarse < levels; coarse++) {
            const uint32_t level = choice.level + coarse;
            const rs_taps taps =
                rs_taps_at(&args->shape, args->filter, boundary, layer, &lookup, level);
            const float share = coarse ? choice.blend : 1 - choice.blend;
            RS_UNROLL
            for (int i = 0; i < 4; i++)
                if (taps.weights[i] != 0) /* so that a texel that does not count may be NaN */
                    sum = rs_add_scaled4(
                        sum, rs_load_channels(args->levels[level], taps.texels[i], channels, first),
                        taps.weights[i] * share);
        }
        rs_store_channels(args->out, pixel, channels, first, sum);
    }
}

/* Adds to the texels' gradient. Returns the loss's derivatives by the level's share, by s and by t.
 */
RS_SHARED rs_vec3 rs_level_backward(const rs_texture_args *args, const rs_taps *taps,
                                    uint32_t level, float share, uint32_t pixel) {
    const uint32_t channels = args->shape.channels;
    const bool reads_texels = args->grad_uv || args->grad_uv_da || args->grad_bias;
    rs_vec3 sums = rs_splat(0);
    RS_ROLLED
    for (uint32_t first = 0; first < channels; first += 4) {
        const rs_vec4 to_out = rs_load_channels(args->grad_out, pixel, channels, first);
        if (rs_is_zero4(to_out)) continue;
        RS_UNROLL
        for (int i = 0; i < 4 && reads_texels; i++) {
            const rs_vec4 texel =
                rs_load_channels(args->levels[level], taps->texels[i], channels, first);
            sums = rs_add_scaled(sums, rs_v3(taps->weights[i], taps->per_s[i], taps->per_t[i]),
                                 rs_dot4(to_out, texel));
        }
        RS_UNROLL
        for (int i = 0; i < 4 && args->grad_texels.values; i++) {
            const size_t row = args->level_starts[level] + taps->texels[i];
            rs_vec4 terms = rs_scale4(to_out, taps->weights[i] * share);
            if (rs_merge_neighbours(&args->grad_texels, row, first, &terms, 1))
                rs_add_to_row(&args->grad_texels, row, args->grad_channels, first, terms);
        }
    }
    return sums;
}

RS_SHARED void rs_sample_backward_with(const rs_texture_args *args, rs_boundary_mode boundary,
                                       uint32_t pixel) {
    rs_lookup lookup;
    const bool valid = rs_lookup_at(boundary == RS_CUBE, args->uv, args->uv_da, pixel, &lookup);
    const rs_level_choice choice = rs_choose_level(args, &lookup, pixel);
    const uint32_t layer =
        args->layers_per_image ? pixel / args->image_pixels * args->layers_per_image : 0;
    const uint32_t levels = !valid ? 0 : choice.blend > 0 ? 2 : 1;
    rs_vec2 to_at = rs_v2(0, 0);
    float to_level = 0;
    RS_ROLLED
    for (uint32_t coarse = 0; coarse < levels; coarse++) {
        const uint32_t level = choice.level + coarse;
        const rs_taps taps =
            rs_taps_at(&args->shape, args->filter, boundary, layer, &lookup, level);
        const float share = coarse ? choice.blend : 1 - choice.blend;
        const rs_vec3 sums = rs_level_backward(args, &taps, level, share, pixel);
        if (args->filter != RS_NEAREST)
            to_at = rs_v2(fmaf(sums.y, share, to_at.x), fmaf(sums.z, share, to_at.y));
        if (levels == 2) to_level += coarse ? sums.x : -sums.x;
    }
    const rs_vec4 to_derivatives = levels == 2 ? rs_scale4(choice.slopes, to_level) : rs_zero4();
    if (args->grad_bias) args->grad_bias[pixel] = to_level;
    if (boundary != RS_CUBE) {
        if (args->grad_uv) ((rs_vec2 *)args->grad_uv)[pixel] = to_at;
        if (args->grad_uv_da) ((rs_vec4 *)args->grad_uv_da)[pixel] = to_derivatives;
        return;
    }
    rs_vec3 grads[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    if (levels < 2) lookup.derivatives = rs_zero4(), lookup.per_x = lookup.per_y = rs_splat(0);
    if (valid) rs_cube_lookup_backward(&lookup, to_at, to_derivatives, grads);
    if (args->grad_uv) ((rs_vec3 *)args->grad_uv)[pixel] = grads[0];
    if (!args->grad_uv_da) return;
    rs_vec2 *pairs = (rs_vec2 *)args->grad_uv_da + (size_t)3 * pixel;
    pairs[0] = rs_v2(grads[1].x, grads[2].x);
    pairs[1] = rs_v2(grads[1].y, grads[2].y);
    pairs[2] = rs_v2(grads[1].z, grads[2].z);
}

RS_SHARED rs_boundary_mode rs_flat_boundary(const rs_texture_args *args) {
    return args->boundary == RS_WRAPS    ? RS_WRAPS
           : args->boundary == RS_CLAMPS ? RS_CLAMPS
                                         : RS_ZERO_OUTSIDE;
}

RS_SHARED void rs_sample_flat(const rs_texture_args *args, uint32_t pixel) {
    rs_sample_with(args, rs_flat_boundary(args), pixel);
}

RS_SHARED void rs_sample_cube(const rs_texture_args *args, uint32_t pixel) {
    rs_sample_with(args, RS_CUBE, pixel);
}

RS_SHARED void rs_sample_flat_backward(const rs_texture_args *args, uint32_t pixel) {
    rs_sample_backward_with(args, rs_flat_boundary(args), pixel);
}

RS_SHARED void rs_sample_cube_backward(const rs_texture_args *args, uint32_t pixel) {
    rs_sample_backward_with(args, RS_CUBE, pixel);
}

RS_JOB(sample_flat, rs_texture_args)
RS_JOB(sample_cube, rs_texture_args)
RS_JOB(sample_flat_backward, rs_texture_args)
RS_JOB(sample_cube_backward, rs_texture_args)

#endif
