/* From a point of the image to its ray. */
#ifndef RS_CORE_LENS_INVERSE_H
#define RS_CORE_LENS_INVERSE_H

#include "kernels/core/lens.h"

/* The error at which a point counts as undistorted, as a share of its larger coordinate. */
#define RS_UNDISTORT_TOLERANCE 4e-6F

RS_SHARED float rs_radius_of(rs_vec2 point) {
    return sqrtf(fmaf(point.x, point.x, point.y * point.y));
}

/* Roughly the radius that the radial terms take to `wanted`. They rise all the way to the lens's
 * limit, so bisection cannot end on a fold beyond it. */
RS_SHARED float rs_guess_radius(const rs_lens_record *lens, float wanted) {
    float low = 0, high = rs_min(wanted, lens->max_radius);
    while (high < lens->max_radius && high * rs_radial_factor(lens, high * high) < wanted) {
        low = high;
        high = rs_min(2 * high, lens->max_radius);
    }
    RS_ROLLED
    for (int step = 0; step < 7; step++) {
        const float middle = 0.5F * (low + high);
        const bool is_short = middle * rs_radial_factor(lens, middle * middle) < wanted;
        low = is_short ? middle : low;
        high = is_short ? high : middle;
    }
    return 0.5F * (low + high);
}

/* Newton's method, with differences for derivatives. False if it meets a fold, or finds nothing. */
RS_SHARED bool rs_undistort(const rs_lens_record *lens, rs_vec2 wanted, rs_vec2 *point) {
    const float radius = rs_radius_of(wanted), size = rs_max(fabsf(wanted.x), fabsf(wanted.y));
    *point = wanted;
    if (lens->distortion == RS_DISTORTION_NONE || radius < 1e-12F) return true;
    const float guess = rs_guess_radius(lens, radius), h = 5e-4F * guess;
    rs_vec2 p = rs_v2(wanted.x * (guess / radius), wanted.y * (guess / radius));
    float least = INFINITY;
    RS_ROLLED
    for (int step = 0; step < 12; step++) {
        const rs_vec2 at = rs_distort(lens, p), miss = rs_v2(wanted.x - at.x, wanted.y - at.y);
        const float error = fabsf(miss.x) + fabsf(miss.y);
        if (error < least) least = error, *point = p;
        if (error <= 3e-7F * size) break;
        const rs_vec2 right = rs_distort(lens, rs_v2(p.x + h, p.y));
        const rs_vec2 below = rs_distort(lens, rs_v2(p.x, p.y + h));
        const rs_vec2 u = rs_v2(right.x - at.x, right.y - at.y);
        const rs_vec2 v = rs_v2(below.x - at.x, below.y - at.y);
        const float determinant = u.x * v.y - u.y * v.x;
        if (!(determinant > 0)) break;
        p.x += (miss.x * v.y - miss.y * v.x) * (h / determinant);
        p.y += (miss.y * u.x - miss.x * u.y) * (h / determinant);
    }
    return least <= RS_UNDISTORT_TOLERANCE * size;
}

/* The direction, of any length, that a mapping takes to a radius: its distance from the axis, and
 * its z. */
RS_SHARED rs_vec2 rs_unmap(const rs_lens_record *lens, float radius) {
    const float *terms = lens->terms, squared = radius * radius;
    if (lens->mapping == RS_MAPPING_PERSPECTIVE) return rs_v2(radius, 1);
    if (lens->mapping == RS_MAPPING_DIVISION) return rs_v2(radius, fmaf(terms[0], squared, 1));
    if (lens->mapping == RS_MAPPING_EUCM) {
        const float alpha = terms[0], scaled = terms[1] * squared;
        const float root = sqrtf(rs_max(fmaf(1 - 2 * alpha, scaled, 1), 0));
        return rs_v2(radius, fmaf(-alpha * alpha, scaled, 1) / fmaf(alpha, root, 1 - alpha));
    }
    const bool is_fov = lens->mapping == RS_MAPPING_FOV;
    const rs_vec2 turned =
        rs_on_circle(lens->mapping == RS_MAPPING_F_THETA ? rs_f_theta_angle(terms, radius)
                     : is_fov                            ? radius * terms[0]
                                                         : radius);
    return rs_v2(is_fov ? turned.y / terms[1] : turned.y, turned.x);
}

/* The unit ray of a normalised image point, with a w of 1; or zero, if it has none. */
RS_BULKY rs_vec4 rs_lens_ray(const rs_lens_record *lens, rs_vec2 point) {
    const rs_vec4 none = {0, 0, 0, 0};
    rs_vec3 ray;
    if (rs_maps_all_directions(lens)) {
        const bool by_sine = lens->mapping == RS_MAPPING_EQUAL_AREA;
        if (fabsf(point.x) > 1.5F * RS_PI || fabsf(point.y) >= (by_sine ? 1 : RS_PI / 2))
            return none;
        const rs_vec2 around = rs_on_circle(point.x);
        const rs_vec2 down =
            by_sine ? rs_v2(sqrtf((1 - point.y) * (1 + point.y)), point.y) : rs_on_circle(point.y);
        ray = rs_v3(around.y * down.x, down.y, around.x * down.x);
    } else {
        rs_vec2 p;
        if (!rs_undistort(lens, point, &p)) return none;
        const float radius = rs_max(rs_radius_of(p), 1e-18F);
        if (!(radius <= lens->max_radius)) return none;
        const rs_vec2 side = rs_unmap(lens, radius);
        ray = rs_v3(p.x * (side.x / radius), p.y * (side.x / radius), side.y);
    }
    return rs_extend(rs_normalize_or(ray, rs_v3(0, 0, 1)), 1);
}

/* The same for a point of the screen, from the whole image's centre. */
RS_SHARED rs_vec4 rs_optics_ray(const rs_optics *optics, float x, float y) {
    const float down = (y - optics->center_y) / optics->focal_y;
    const float right = fmaf(-optics->skew, down, x - optics->center_x) / optics->focal_x;
    return rs_lens_ray(&optics->lens, rs_v2(right, down));
}

#endif
