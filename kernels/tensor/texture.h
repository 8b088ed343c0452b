/* Where a pixel reads a float texture: its coordinates, its mip level and its bilinear taps. */
#ifndef RS_TENSOR_TEXTURE_H
#define RS_TENSOR_TEXTURE_H

#include "kernels/tensor/channels.h"
#include "kernels/tensor/cube.h"

enum { RS_TENSOR_LEVELS = 17 };

/* As the API's rs_lookup_filter and rs_boundary. */
typedef enum rs_texel_filter {
    RS_NEAREST,
    RS_BILINEAR,
    RS_BILINEAR_IN_LEVEL,
    RS_TRILINEAR
} rs_texel_filter;
typedef enum rs_boundary_mode { RS_WRAPS, RS_CLAMPS, RS_ZERO_OUTSIDE, RS_CUBE } rs_boundary_mode;

/* Each level is [layer][row][column][channel]. A layer is an image, or a face of a cube map. */
typedef struct rs_texture_shape {
    uint32_t layers, height, width, channels, levels;
} rs_texture_shape;

RS_SHARED uint32_t rs_level_side(uint32_t side, uint32_t level) {
    return side >> level ? side >> level : 1;
}

/* A point of a layer, and its change over a pixel as (ds/dX, ds/dY, dt/dX, dt/dY). */
typedef struct rs_lookup {
    uint32_t face; /* 0 unless it is a cube map's */
    rs_vec2 at;
    rs_vec4 derivatives;
    rs_vec3 direction, per_x, per_y; /* for a cube map, in the face's axes */
} rs_lookup;

/* `uv_da` may be NULL. False where there is nothing to read: a zero direction, or no finite one. */
RS_SHARED bool rs_lookup_at(bool cube, const float *uv, const float *uv_da, size_t pixel,
                            rs_lookup *lookup) {
    if (!cube) {
        lookup->face = 0;
        lookup->at = ((const rs_vec2 *)uv)[pixel];
        lookup->derivatives = uv_da ? ((const rs_vec4 *)uv_da)[pixel] : rs_zero4();
        return fabsf(lookup->at.x) < INFINITY && fabsf(lookup->at.y) < INFINITY;
    }
    const rs_vec3 given = ((const rs_vec3 *)uv)[pixel];
    const uint32_t face = lookup->face = rs_cube_face(given);
    const rs_vec3 local = lookup->direction = rs_into_face(face, given);
    const float a = local.x / local.z, b = local.y / local.z, half = 0.5F / local.z;
    lookup->at = rs_v2(fmaf(a, 0.5F, 0.5F), fmaf(b, 0.5F, 0.5F));
    const float *da = uv_da ? uv_da + 6 * pixel : NULL;
    const rs_vec3 dx = lookup->per_x =
        da ? rs_into_face(face, rs_v3(da[0], da[2], da[4])) : rs_splat(0);
    const rs_vec3 dy = lookup->per_y =
        da ? rs_into_face(face, rs_v3(da[1], da[3], da[5])) : rs_splat(0);
    lookup->derivatives = rs_scale4(rs_v4(fmaf(-a, dx.z, dx.x), fmaf(-a, dy.z, dy.x),
                                          fmaf(-b, dx.z, dx.y), fmaf(-b, dy.z, dy.y)),
                                    half);
    return fabsf(a) <= 1 && fabsf(b) <= 1 && local.z < INFINITY && half < INFINITY;
}

/* From the gradients to `at` and `derivatives`, those to a cube map's direction and its own two. */
RS_SHARED void rs_cube_lookup_backward(const rs_lookup *lookup, rs_vec2 to_at,
                                       rs_vec4 to_derivatives, rs_vec3 grads[3]) {
    const rs_vec3 local = lookup->direction;
    const rs_vec4 g = to_derivatives;
    const float inverse = 1 / local.z, half = 0.5F * inverse, a = local.x * inverse,
                b = local.y * inverse;
    const float to_a = 0.5F * to_at.x - half * fmaf(g.x, lookup->per_x.z, g.y * lookup->per_y.z);
    const float to_b = 0.5F * to_at.y - half * fmaf(g.z, lookup->per_x.z, g.w * lookup->per_y.z);
    const float to_major = -rs_dot4(g, lookup->derivatives) - fmaf(to_a, a, to_b * b);
    grads[0] = rs_out_of_face(lookup->face, rs_scale(rs_v3(to_a, to_b, to_major), inverse));
    grads[1] =
        rs_out_of_face(lookup->face, rs_scale(rs_v3(g.x, g.z, -fmaf(a, g.x, b * g.z)), half));
    grads[2] =
        rs_out_of_face(lookup->face, rs_scale(rs_v3(g.y, g.w, -fmaf(a, g.y, b * g.w)), half));
}

/* log2 of the largest singular value of the derivatives in texels, and its gradient to them. */
RS_SHARED float rs_level_of_detail(const rs_texture_shape *shape, rs_vec4 derivatives,
                                   rs_vec4 *slopes) {
    const float width = (float)shape->width, height = (float)shape->height;
    const rs_vec4 size = rs_v4(width, width, height, height), j = rs_mul4(derivatives, size);
    const float xx = fmaf(j.x, j.x, j.z * j.z), yy = fmaf(j.y, j.y, j.w * j.w),
                xy = fmaf(j.x, j.y, j.z * j.w);
    const float spread = 0.5F * (xx - yy), root = sqrtf(fmaf(spread, spread, xy * xy));
    const float squared = 0.5F * (xx + yy) + root;
    const float scale =
        root > 0 && root < INFINITY ? 0.72134752F / (squared * root) : 0; /* 1 / (2 ln 2) */
    const float along_x = root + spread, along_y = root - spread;
    *slopes =
        scale == 0 || !(scale < INFINITY)
            ? rs_zero4()
            : rs_scale4(
                  rs_mul4(size, rs_v4(fmaf(along_x, j.x, xy * j.y), fmaf(along_y, j.y, xy * j.x),
                                      fmaf(along_x, j.z, xy * j.w), fmaf(along_y, j.w, xy * j.z))),
                  scale);
    return 0.5F * log2f(squared);
}

/* Four texels of a level. One of weight 0 and slopes 0 may be anywhere in it. */
typedef struct rs_taps {
    uint32_t texels[4];
    float weights[4];
    float per_s[4], per_t[4]; /* the weights' derivatives */
} rs_taps;

/* The first of the two texels around a coordinate, which may be outside, and the second's weight.
 */
RS_SHARED int32_t rs_first_tap(rs_texel_filter filter, rs_boundary_mode boundary, float coordinate,
                               int32_t size, float *blend) {
    coordinate =
        boundary == RS_WRAPS ? coordinate - floorf(coordinate) : rs_clamp(coordinate, -1, 2);
    const float position = fmaf(coordinate, (float)size, filter == RS_NEAREST ? 0 : -0.5F),
                whole = floorf(position);
    *blend = filter == RS_NEAREST ? 0 : position - whole;
    const bool stays = filter == RS_NEAREST && (boundary == RS_WRAPS || boundary == RS_CUBE);
    return stays ? rs_imin((int32_t)whole, size - 1) : (int32_t)whole;
}

RS_SHARED int32_t rs_bring_inside(rs_boundary_mode boundary, int32_t index, int32_t size) {
    if (boundary == RS_WRAPS) return index < 0 ? size - 1 : index < size ? index : 0;
    return rs_imin(rs_imax(index, 0), size - 1);
}

/* `layer` is that of the image, or of its first face. */
RS_SHARED rs_taps rs_taps_at(const rs_texture_shape *shape, rs_texel_filter filter,
                             rs_boundary_mode boundary, uint32_t layer, const rs_lookup *lookup,
                             uint32_t level) {
    const int32_t width = (int32_t)rs_level_side(shape->width, level),
                  height = (int32_t)rs_level_side(shape->height, level);
    float across, down;
    const int32_t left = rs_first_tap(filter, boundary, lookup->at.x, width, &across);
    const int32_t top = rs_first_tap(filter, boundary, lookup->at.y, height, &down);
    rs_taps taps;
    rs_vec3 corner =
        rs_splat(0); /* a third of the weight and slopes of a tap past a cube's corner */
    bool absent[4];
    RS_UNROLL
    for (int i = 0; i < 4; i++) {
        int32_t column = left + i % 2, row = top + i / 2;
        uint32_t face = lookup->face;
        const int outside =
            ((uint32_t)column >= (uint32_t)width) + ((uint32_t)row >= (uint32_t)height);
        const float x = i % 2 ? across : 1 - across, y = i / 2 ? down : 1 - down;
        taps.weights[i] = x * y;
        taps.per_s[i] = (i % 2 ? y : -y) * (float)width;
        taps.per_t[i] = (i / 2 ? x : -x) * (float)height;
        absent[i] = boundary == RS_CUBE ? outside == 2 : boundary == RS_ZERO_OUTSIDE && outside;
        if (boundary == RS_CUBE && outside == 1) rs_cross_cube_edge(width, &face, &column, &row);
        if (boundary == RS_CUBE && outside == 2)
            corner = rs_scale(rs_v3(taps.weights[i], taps.per_s[i], taps.per_t[i]), 1.0F / 3);
        taps.texels[i] =
            ((layer + face) * (uint32_t)height + (uint32_t)rs_bring_inside(boundary, row, height)) *
                (uint32_t)width +
            (uint32_t)rs_bring_inside(boundary, column, width);
    }
    RS_UNROLL
    for (int i = 0; i < 4; i++) {
        taps.weights[i] = absent[i] ? 0 : taps.weights[i] + corner.x;
        taps.per_s[i] = absent[i] ? 0 : taps.per_s[i] + corner.y;
        taps.per_t[i] = absent[i] ? 0 : taps.per_t[i] + corner.z;
    }
    return taps;
}

#endif
