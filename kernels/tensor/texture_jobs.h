/* Sampling float textures, and the gradients of that. */
#ifndef RS_TENSOR_TEXTURE_JOBS_H
#define RS_TENSOR_TEXTURE_JOBS_H

#include "kernels/core/job.h"
#include "kernels/tensor/gradient.h"
#include "kernels/tensor/texture.h"

enum { RS_BLANK_ROWS = 8 };

typedef struct rs_texture_args {
    rs_texture_shape shape;
    const float *levels[RS_TENSOR_LEVELS];
    uint32_t layers_per_image; /* 0 if all images share the texture */
    uint32_t image_width, image_pixels;
    rs_texel_filter filter;
    rs_boundary_mode boundary;
    const float *uv, *uv_da, *bias; /* the last two may be NULL */
    float *out;

    const float *grad_out;
    float *grad_uv, *grad_uv_da, *grad_bias; /* any may be NULL */
    rs_gradient grad_texels;                 /* of all levels, one after another */
    uint32_t grad_channels;                  /* of a texel there, which may be padded */
    uint32_t level_starts[RS_TENSOR_LEVELS]; /* there, in texels */
} rs_texture_args;

/* What a pixel reads. */
typedef struct rs_texture_read {
    rs_lookup lookup;
    uint32_t layer;
    uint32_t level, levels; /* the finer one, and their number, which is 0 for an invalid lookup */
    float blend;            /* the coarser one's weight */
    rs_vec4 slopes;         /* of the level, to the derivatives */
} rs_texture_read;

RS_SHARED rs_texture_read rs_read_of(const rs_texture_args *args, rs_boundary_mode boundary,
                                     uint32_t pixel) {
    rs_texture_read read;
    const bool valid =
        rs_lookup_at(boundary == RS_CUBE, args->uv, args->uv_da, pixel, &read.lookup);
    read.layer = args->layers_per_image ? pixel / args->image_pixels * args->layers_per_image : 0;
    read.slopes = rs_zero4();
    float level = 0;
    if (args->filter >= RS_BILINEAR_IN_LEVEL) {
        if (args->uv_da)
            level = rs_level_of_detail(&args->shape, read.lookup.derivatives, &read.slopes);
        level = rs_clamp(level + (args->bias ? args->bias[pixel] : 0), 0,
                         (float)(args->shape.levels - 1));
    }
    read.level = (uint32_t)level;
    read.blend = args->filter == RS_TRILINEAR ? level - (float)read.level : 0;
    read.levels = !valid ? 0 : read.blend > 0 ? 2 : 1;
    return read;
}

RS_SHARED rs_taps rs_taps_of(const rs_texture_args *args, rs_boundary_mode boundary,
                             const rs_texture_read *read, uint32_t coarse) {
    return rs_taps_at(&args->shape, args->filter, boundary, read->layer, &read->lookup,
                      read->level + coarse);
}

RS_SHARED float rs_share_of(const rs_texture_read *read, uint32_t coarse) {
    return coarse ? read->blend : 1 - read->blend;
}

/* `boundary` and `channels` are the arguments'. Constants select a variant. */
RS_SHARED void rs_sample_with(const rs_texture_args *args, rs_boundary_mode boundary,
                              uint32_t channels, uint32_t pixel) {
    const rs_texture_read read = rs_read_of(args, boundary, pixel);
    RS_ROLLED
    for (uint32_t first = 0; first < channels; first += 4) {
        rs_vec4 sum = rs_zero4();
        RS_ROLLED
        for (uint32_t coarse = 0; coarse < read.levels; coarse++) {
            const rs_taps taps = rs_taps_of(args, boundary, &read, coarse);
            rs_vec4 texels[4]; /* all loads come first, so that a GPU overlaps them */
            RS_UNROLL
            for (int i = 0; i < 4; i++)
                texels[i] = rs_load_channels(args->levels[read.level + coarse], taps.texels[i],
                                             channels, first);
            RS_UNROLL
            for (int i = 0; i < 4; i++)
                if (taps.weights[i] != 0) /* so that a texel that does not count may be NaN */
                    sum = rs_add_scaled4(sum, texels[i],
                                         taps.weights[i] * rs_share_of(&read, coarse));
        }
        rs_store_channels(args->out, pixel, channels, first, sum);
    }
}

/* Whether a pixel has the lookup that interpolation gives the background. */
RS_SHARED bool rs_is_blank(const rs_texture_args *args, uint32_t pixel) {
    const rs_vec2 uv = ((const rs_vec2 *)args->uv)[pixel];
    return (uv.x == 0) & (uv.y == 0) &
           (!args->uv_da || rs_is_zero4(((const rs_vec4 *)args->uv_da)[pixel]));
}

/* A mask of the rows, from this pixel's down, whose gradients it adds to the texels. Blank pixels
 * all add to the same four, where atomics wait for each other, so one adds for several. */
RS_SHARED uint32_t rs_rows_to_add(const rs_texture_args *args, rs_boundary_mode boundary,
                                  uint32_t pixel) {
    if (!args->grad_texels.values) return 0;
    if (boundary == RS_CUBE || args->bias || !rs_is_blank(args, pixel)) return 1;
    const uint32_t width = args->image_width, in_image = pixel % args->image_pixels;
    const uint32_t above = in_image / width % RS_BLANK_ROWS;
    if (above) return !rs_is_blank(args, pixel - above * width);
    uint32_t rows = 1;
    RS_UNROLL
    for (uint32_t i = 1; i < RS_BLANK_ROWS; i++) {
        const bool exists = (uint64_t)i * width < args->image_pixels - in_image;
        rows |= (uint32_t)(exists & rs_is_blank(args, exists ? pixel + i * width : pixel)) << i;
    }
    return rows;
}

RS_SHARED void rs_add_to_texels(const rs_texture_args *args, const rs_taps *taps, uint32_t level,
                                uint32_t channels, uint32_t first, rs_vec4 to_sample) {
    uint32_t keys[5] = {0, 0, 0, 0, first};
    rs_vec4 terms[4];
    RS_UNROLL
    for (int i = 0; i < 4; i++) {
        keys[i] = args->level_starts[level] + taps->texels[i];
        terms[i] = rs_scale4(to_sample, taps->weights[i]);
    }
    if (!rs_merge_neighbours(&args->grad_texels, keys, 5, terms, 4, rs_components_of(channels)))
        return;
    RS_UNROLL
    for (int i = 0; i < 4; i++)
        rs_add_to_row(&args->grad_texels, keys[i], channels == 3 ? args->grad_channels : channels,
                      first, terms[i]);
}

/* The loss's derivatives by a level's share, by s and by t, through four channels. */
RS_SHARED rs_vec3 rs_level_backward(const rs_texture_args *args, const rs_taps *taps,
                                    uint32_t level, uint32_t channels, uint32_t first,
                                    rs_vec4 to_out) {
    rs_vec3 sums = rs_splat(0);
    RS_UNROLL
    for (int i = 0; i < 4; i++) {
        const rs_vec4 texel =
            rs_load_channels(args->levels[level], taps->texels[i], channels, first);
        sums = rs_add_scaled(sums, rs_v3(taps->weights[i], taps->per_s[i], taps->per_t[i]),
                             rs_dot4(to_out, texel));
    }
    return sums;
}

/* Adds to the texels' gradient. Returns the loss's derivatives by the level, by s and by t. */
RS_SHARED rs_vec3 rs_levels_backward(const rs_texture_args *args, rs_boundary_mode boundary,
                                     uint32_t channels, const rs_texture_read *read,
                                     uint32_t pixel) {
    const bool reads_texels = args->grad_uv || args->grad_uv_da || args->grad_bias;
    rs_vec3 sums = rs_splat(0);
    RS_ROLLED
    for (uint32_t first = 0; first < channels; first += 4) {
        const rs_vec4 to_out = rs_load_channels(args->grad_out, pixel, channels, first);
        const uint32_t rows = rs_rows_to_add(args, boundary, pixel);
        rs_vec4 to_texels = rows ? to_out : rs_zero4();
        RS_UNROLL
        for (uint32_t i = 1; i < RS_BLANK_ROWS && rows > 1; i++)
            if (rows >> i & 1)
                to_texels = rs_add4(to_texels,
                                    rs_load_channels(args->grad_out, pixel + i * args->image_width,
                                                     channels, first));
        const bool gathers = reads_texels && !rs_is_zero4(to_out), adds = !rs_is_zero4(to_texels);
        RS_ROLLED
        for (uint32_t coarse = 0; coarse < read->levels && (gathers || adds); coarse++) {
            const rs_taps taps = rs_taps_of(args, boundary, read, coarse);
            const uint32_t level = read->level + coarse;
            const float share = rs_share_of(read, coarse);
            if (gathers) {
                const rs_vec3 own = rs_level_backward(args, &taps, level, channels, first, to_out);
                sums = rs_add(sums, rs_mul(own, rs_v3(coarse ? 1 : -1, share, share)));
            }
            if (adds)
                rs_add_to_texels(args, &taps, level, channels, first, rs_scale4(to_texels, share));
        }
    }
    return sums;
}

RS_SHARED void rs_sample_backward_with(const rs_texture_args *args, rs_boundary_mode boundary,
                                       uint32_t channels, uint32_t pixel) {
    rs_texture_read read = rs_read_of(args, boundary, pixel);
    const rs_vec3 sums = rs_levels_backward(args, boundary, channels, &read, pixel);
    const rs_vec2 to_at = args->filter == RS_NEAREST ? rs_v2(0, 0) : rs_v2(sums.y, sums.z);
    const float to_level = read.levels == 2 ? sums.x : 0;
    const rs_vec4 to_derivatives = read.levels == 2 ? rs_scale4(read.slopes, to_level) : rs_zero4();
    if (args->grad_bias) args->grad_bias[pixel] = to_level;
    if (boundary != RS_CUBE) {
        if (args->grad_uv) ((rs_vec2 *)args->grad_uv)[pixel] = to_at;
        if (args->grad_uv_da) ((rs_vec4 *)args->grad_uv_da)[pixel] = to_derivatives;
        return;
    }
    rs_vec3 grads[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    rs_lookup *lookup = &read.lookup;
    if (read.levels < 2)
        lookup->derivatives = rs_zero4(), lookup->per_x = lookup->per_y = rs_splat(0);
    if (read.levels) rs_cube_lookup_backward(lookup, to_at, to_derivatives, grads);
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

RS_SHARED void rs_sample_flat_with(const rs_texture_args *args, uint32_t channels, uint32_t pixel) {
    rs_sample_with(args, rs_flat_boundary(args), channels, pixel);
}

RS_SHARED void rs_sample_flat_backward_with(const rs_texture_args *args, uint32_t channels,
                                            uint32_t pixel) {
    rs_sample_backward_with(args, rs_flat_boundary(args), channels, pixel);
}

RS_SHARED void rs_sample_flat(const rs_texture_args *args, uint32_t pixel) {
    RS_WITH_CHANNELS(rs_sample_flat_with, args, args->shape.channels, pixel);
}

RS_SHARED void rs_sample_flat_backward(const rs_texture_args *args, uint32_t pixel) {
    RS_WITH_CHANNELS(rs_sample_flat_backward_with, args, args->shape.channels, pixel);
}

RS_SHARED void rs_sample_cube(const rs_texture_args *args, uint32_t pixel) {
    rs_sample_with(args, RS_CUBE, args->shape.channels, pixel);
}

RS_SHARED void rs_sample_cube_backward(const rs_texture_args *args, uint32_t pixel) {
    rs_sample_backward_with(args, RS_CUBE, args->shape.channels, pixel);
}

RS_LEAN_JOB(sample_flat, rs_texture_args, 40)
RS_LEAN_JOB(sample_flat_backward, rs_texture_args, 80)
RS_JOB(sample_cube, rs_texture_args)
RS_JOB(sample_cube_backward, rs_texture_args)

#endif
