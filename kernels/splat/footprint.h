/* A splat's Gaussian on the screen (EWA splatting, Zwicker et al. 2001), with the same bits on both
 * back ends. */
#ifndef RS_SPLAT_FOOTPRINT_H
#define RS_SPLAT_FOOTPRINT_H

#include "kernels/core/rays.h"
#include "kernels/splat/splat.h"

#define RS_LEAST_POWER (-7.9943534F) /* a splat shows where log2 of its alpha is this: 1/255 */
#define RS_GREATEST_ALPHA 0.99F

/* As in training, the Jacobian is taken no farther from the image's centre than this share of its
 * size. Otherwise splats beside the camera would be stretched across the image. */
#define RS_JACOBIAN_REACH 0.65F

/* With d from the centre, alpha is the opacity times
 * exp(-((d.x - slope d.y)^2 / across^2 + d.y^2 / down^2) / 2). Unlike the inverse covariance, that
 * form loses no digits for a long, thin splat. */
typedef struct rs_screen_gaussian {
    float x, y; /* in the whole image's pixels */
    float depth;
    float slope, across, down;
    float log_opacity;
} rs_screen_gaussian;

/* Of a positive, normal number, within 3e-6. */
RS_SHARED float rs_exact_log2(float value) {
    const int32_t exponent = (int32_t)(rs_float_bits(value) - rs_float_bits(0.70710678F)) >> 23;
    const float fraction = rs_bits_float(rs_float_bits(value) - ((uint32_t)exponent << 23));
    const float s = (fraction - 1) / (fraction + 1), squared = s * s;
    return fmaf(fmaf(fmaf(0.57707802F, squared, 0.96179669F), squared, 2.8853901F), s,
                (float)exponent);
}

/* Where a centre shows, from the image's centre, and how that changes with the set's space. */
typedef struct rs_linearization {
    rs_vec2 at;
    rs_vec3 per_x, per_y;
} rs_linearization;

RS_SHARED rs_vec2 rs_jacobian_reach(const rs_target *target) {
    return rs_v2(RS_JACOBIAN_REACH * (float)target->width,
                 RS_JACOBIAN_REACH * (float)target->whole_height);
}

RS_SHARED rs_linearization rs_linearize_pinhole(const rs_target *target,
                                                const rs_splat_placement *placement, rs_vec3 v) {
    rs_linearization map = {{v.x, v.y}, rs_xyz(placement->x), rs_xyz(placement->y)};
    if (!target->perspective) return map;
    const float inverse = 1 / v.z;
    const rs_vec2 reach = rs_jacobian_reach(target);
    const rs_vec3 z = rs_xyz(placement->z);
    map.at = rs_v2(v.x * inverse, v.y * inverse);
    map.per_x =
        rs_scale(rs_add_scaled(map.per_x, z, -rs_clamp(map.at.x, -reach.x, reach.x)), inverse);
    map.per_y =
        rs_scale(rs_add_scaled(map.per_y, z, -rs_clamp(map.at.y, -reach.y, reach.y)), inverse);
    return map;
}

/* The nearest to zero of the values that differ from it by whole periods. */
RS_SHARED float rs_unwrap(float value, float period) {
    return fmaf(-rintf(value / period), period, value);
}

RS_SHARED bool rs_wraps_around(const rs_target *target, uint32_t view) {
    return rs_has_lens(target) && rs_maps_all_directions(&rs_optics_in(target, view)->lens);
}

/* A panorama's poles, and the point behind a fisheye, have no one place in the image, and so no
 * Jacobian. This moves a direction that is on the z axis, or nearly, 1/256 radian from it. */
RS_SHARED rs_vec3 rs_off_axis(rs_vec3 v) {
    const float least = 0x1p-8F * fabsf(v.z);
    if (fmaf(v.x, v.x, v.y * v.y) >= least * least) return v;
    const rs_vec3 aside = rs_normalize_or(rs_v3(v.x, v.y, 0), rs_v3(0, 1, 0));
    return rs_v3(aside.x * least, aside.y * least, v.z);
}

/* By central differences across the ray, so that it serves every model. */
RS_BULKY rs_linearization rs_linearize_lens(const rs_target *target, const rs_optics *optics,
                                            const rs_splat_placement *placement, rs_vec3 v) {
    const float step = 0x1p-10F; /* radians */
    const rs_vec2 screen = rs_optics_project(optics, v), reach = rs_jacobian_reach(target);
    rs_linearization map = {{screen.x / RS_PIXEL, screen.y / RS_PIXEL}, {0, 0, 0}, {0, 0, 0}};
    if (!optics->spherical) {
        v.x *= reach.x / rs_max(fabsf(map.at.x), reach.x);
        v.y *= reach.y / rs_max(fabsf(map.at.y), reach.y);
    }
    if (rs_maps_all_directions(&optics->lens)) {
        const rs_vec3 moved = rs_off_axis(rs_v3(v.x, v.z, v.y));
        v = rs_v3(moved.x, moved.z, moved.y);
    }
    const float distance = rs_length(v);
    const rs_vec3 ray = rs_scale(v, 1 / distance);
    const rs_vec3 level = rs_normalize_or(rs_v3(ray.z, 0, -ray.x), rs_v3(1, 0, 0));
    const float scale = 1 / (2 * step * RS_PIXEL * distance);
    RS_ROLLED
    for (int i = 0; i < 2; i++) {
        const rs_vec3 aside = i ? rs_cross(ray, level) : level;
        const rs_vec2 to = rs_optics_project(optics, rs_add_scaled(ray, aside, step));
        const rs_vec2 from = rs_optics_project(optics, rs_add_scaled(ray, aside, -step));
        const float right = rs_maps_all_directions(&optics->lens)
                                ? rs_unwrap(to.x - from.x, (float)(target->width * RS_PIXEL))
                                : to.x - from.x;
        const rs_vec3 own =
            rs_combine(rs_xyz(placement->x), rs_xyz(placement->y), rs_xyz(placement->z), aside);
        map.per_x = rs_add_scaled(map.per_x, own, right * scale);
        map.per_y = rs_add_scaled(map.per_y, own, (to.y - from.y) * scale);
    }
    return map;
}

/* The columns of R S, whose product with its transpose is the covariance. */
RS_SHARED void rs_axes_of_gaussian(const rs_gaussian *gaussian, rs_vec3 axes[3]) {
    const float w = gaussian->rotation[0], x = gaussian->rotation[1], y = gaussian->rotation[2],
                z = gaussian->rotation[3];
    const float s = 2 / fmaf(w, w, fmaf(x, x, fmaf(y, y, z * z)));
    const float sx = s * x, sy = s * y, sz = s * z, wx = w * sx, wy = w * sy, wz = w * sz;
    axes[0] = rs_v3(fmaf(-y, sy, fmaf(-z, sz, 1)), fmaf(x, sy, wz), fmaf(x, sz, -wy));
    axes[1] = rs_v3(fmaf(x, sy, -wz), fmaf(-x, sx, fmaf(-z, sz, 1)), fmaf(y, sz, wx));
    axes[2] = rs_v3(fmaf(x, sz, wy), fmaf(y, sz, -wx), fmaf(-x, sx, fmaf(-y, sy, 1)));
    RS_UNROLL
    for (int i = 0; i < 3; i++) axes[i] = rs_scale(axes[i], rs_unpack_scale(gaussian->scale[i]));
}

RS_SHARED rs_vec3 rs_position_of(const rs_gaussian *gaussian) {
    return rs_v3(gaussian->position[0], gaussian->position[1], gaussian->position[2]);
}

/* False if it shows nowhere. */
RS_SHARED bool rs_project_gaussian(const rs_target *target, uint32_t view,
                                   const rs_splat_placement *placement, const rs_gaussian *gaussian,
                                   rs_screen_gaussian *out) {
    const rs_vec3 center = rs_position_of(gaussian);
    rs_vec3 v = rs_v3(rs_affine(placement->x, center), rs_affine(placement->y, center),
                      rs_affine(placement->z, center));
    const rs_optics *optics = rs_has_lens(target) ? rs_optics_in(target, view) : NULL;
    out->depth = rs_has_lens(target) && optics->spherical ? rs_length(v) : v.z;
    if (rs_has_lens(target) && v.z < 0 && !rs_maps_all_directions(&optics->lens))
        v = rs_off_axis(v);
    if (!(out->depth > placement->near_distance && out->depth < placement->far_distance) ||
        rs_affine(placement->clip, center) < 0 ||
        (rs_has_lens(target) && !rs_lens_sees(&optics->lens, rs_near_unit(v))))
        return false;
    const rs_linearization map = rs_has_lens(target)
                                     ? rs_linearize_lens(target, optics, placement, v)
                                     : rs_linearize_pinhole(target, placement, v);
    out->x = fmaf(0.5F, (float)target->width, map.at.x);
    out->y = fmaf(0.5F, (float)target->whole_height, map.at.y);

    /* The covariance on the screen is (a.a, a.b; a.b, b.b), and its determinant |a x b|^2. */
    rs_vec3 axes[3];
    rs_axes_of_gaussian(gaussian, axes);
    const rs_vec3 a =
        rs_v3(rs_dot(map.per_x, axes[0]), rs_dot(map.per_x, axes[1]), rs_dot(map.per_x, axes[2]));
    const rs_vec3 b =
        rs_v3(rs_dot(map.per_y, axes[0]), rs_dot(map.per_y, axes[1]), rs_dot(map.per_y, axes[2]));
    const float blur = placement->blur, yy = rs_dot(b, b) + blur;
    out->down = sqrtf(yy);
    const float per_down = 1 / out->down, per_yy = per_down * per_down;
    const rs_vec3 normal = rs_fused_cross(a, rs_scale(b, per_down));
    const float sharp = rs_dot(normal, normal);
    const float blurred = fmaf(blur, fmaf(rs_dot(a, a), per_yy, 1), sharp);
    out->across = sqrtf(blurred);
    out->slope = rs_dot(a, b) * per_yy;

    float opacity = (float)gaussian->opacity * (1.0F / UINT16_MAX);
    if (placement->antialiased) opacity *= sqrtf(sharp / blurred);
    out->log_opacity = rs_exact_log2(rs_max(opacity, 1e-9F));
    return out->log_opacity >= RS_LEAST_POWER &&
           fabsf(out->x) + fabsf(out->y) + out->across + out->down < 1e18F; /* so never NaN */
}

#endif
