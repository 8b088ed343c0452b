/* Small vectors of floats. */
#ifndef RS_CORE_VECTOR_H
#define RS_CORE_VECTOR_H

#include "kernels/core/shared.h"

typedef struct __attribute__((aligned(8))) rs_vec2 {
    float x, y;
} rs_vec2;

typedef struct rs_vec3 {
    float x, y, z;
} rs_vec3;

typedef struct RS_ALIGNED rs_vec4 {
    float x, y, z, w;
} rs_vec4;

RS_SHARED rs_vec2 rs_v2(float x, float y) {
    const rs_vec2 v = {x, y};
    return v;
}

RS_SHARED rs_vec3 rs_v3(float x, float y, float z) {
    const rs_vec3 v = {x, y, z};
    return v;
}

RS_SHARED rs_vec4 rs_v4(float x, float y, float z, float w) {
    const rs_vec4 v = {x, y, z, w};
    return v;
}

RS_SHARED rs_vec3 rs_splat(float value) {
    return rs_v3(value, value, value);
}

RS_SHARED rs_vec3 rs_xyz(rs_vec4 v) {
    return rs_v3(v.x, v.y, v.z);
}

RS_SHARED rs_vec4 rs_extend(rs_vec3 v, float w) {
    return rs_v4(v.x, v.y, v.z, w);
}

RS_SHARED rs_vec3 rs_add(rs_vec3 a, rs_vec3 b) {
    return rs_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

RS_SHARED rs_vec3 rs_sub(rs_vec3 a, rs_vec3 b) {
    return rs_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

RS_SHARED rs_vec3 rs_mul(rs_vec3 a, rs_vec3 b) {
    return rs_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

RS_SHARED rs_vec4 rs_mul4(rs_vec4 a, rs_vec4 b) {
    return rs_v4(a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w);
}

RS_SHARED rs_vec3 rs_scale(rs_vec3 v, float factor) {
    return rs_v3(v.x * factor, v.y * factor, v.z * factor);
}

/* sum + v * factor */
RS_SHARED rs_vec3 rs_add_scaled(rs_vec3 sum, rs_vec3 v, float factor) {
    return rs_v3(fmaf(v.x, factor, sum.x), fmaf(v.y, factor, sum.y), fmaf(v.z, factor, sum.z));
}

RS_SHARED rs_vec4 rs_add_scaled4(rs_vec4 sum, rs_vec4 v, float factor) {
    return rs_extend(rs_add_scaled(rs_xyz(sum), rs_xyz(v), factor), fmaf(v.w, factor, sum.w));
}

RS_SHARED rs_vec3 rs_mix3(rs_vec3 a, rs_vec3 b, float t) {
    return rs_add_scaled(a, rs_sub(b, a), t);
}

RS_SHARED rs_vec4 rs_mix4(rs_vec4 a, rs_vec4 b, float t) {
    return rs_extend(rs_mix3(rs_xyz(a), rs_xyz(b), t), rs_mix(a.w, b.w, t));
}

RS_SHARED rs_vec3 rs_abs(rs_vec3 v) {
    return rs_v3(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

RS_SHARED rs_vec3 rs_clamp3(rs_vec3 v, float low, float high) {
    return rs_v3(rs_clamp(v.x, low, high), rs_clamp(v.y, low, high), rs_clamp(v.z, low, high));
}

RS_SHARED float rs_largest(rs_vec3 v) {
    return rs_max(rs_max(v.x, v.y), v.z);
}

RS_SHARED float rs_smallest(rs_vec3 v) {
    return rs_min(rs_min(v.x, v.y), v.z);
}

RS_SHARED float rs_dot(rs_vec3 a, rs_vec3 b) {
    return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
}

/* One row of an affine transform, applied to a point. */
RS_SHARED float rs_affine(rs_vec4 row, rs_vec3 point) {
    return fmaf(row.x, point.x, fmaf(row.y, point.y, fmaf(row.z, point.z, row.w)));
}

RS_SHARED rs_vec3 rs_cross(rs_vec3 a, rs_vec3 b) {
    return rs_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

RS_SHARED float rs_length(rs_vec3 v) {
    return sqrtf(rs_dot(v, v));
}

/* `fallback` stands in where there is no direction: for zero, infinity and NaN. */
RS_SHARED rs_vec3 rs_normalize_or(rs_vec3 v, rs_vec3 fallback) {
    const float squared = rs_dot(v, v);
    return squared > 1e-36F && squared < 1e36F ? rs_scale(v, 1 / sqrtf(squared)) : fallback;
}

/* The same direction with a length near one, so that products of it neither overflow nor vanish. */
RS_SHARED rs_vec3 rs_rescale(rs_vec3 v) {
    return rs_scale(v, 1 / rs_max(rs_largest(rs_abs(v)), 1e-36F));
}

/* a, b and c in the proportions of `weights`. */
RS_SHARED rs_vec3 rs_combine(rs_vec3 a, rs_vec3 b, rs_vec3 c, rs_vec3 weights) {
    return rs_add_scaled(rs_add_scaled(rs_scale(a, weights.x), b, weights.y), c, weights.z);
}

#endif
