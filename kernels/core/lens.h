/* Lenses: from a direction to a point of the image, and back. docs/lenses.md has the formulas.
 *
 * Directions are in view space, where x is right, y down and z forward. Image points are
 * normalised: they count focal lengths from the principal point. Every model is a mapping of
 * directions to the plane, and then a distortion of the plane. */
#ifndef RS_CORE_LENS_H
#define RS_CORE_LENS_H

#include "kernels/core/trigonometry.h"

typedef enum rs_mapping {
    RS_MAPPING_NONE, /* a pinhole, which is drawn without any of this */
    RS_MAPPING_PERSPECTIVE,
    RS_MAPPING_EQUIDISTANT,
    RS_MAPPING_FOV,      /* its `terms` are omega, and 2 tan(omega / 2) */
    RS_MAPPING_DIVISION, /* k */
    RS_MAPPING_EUCM,     /* alpha and beta */
    RS_MAPPING_F_THETA,  /* p1 to p4 */
    RS_MAPPING_EQUIRECTANGULAR,
    RS_MAPPING_EQUAL_AREA
} rs_mapping;

typedef enum rs_distortion {
    RS_DISTORTION_NONE,
    RS_DISTORTION_RADIAL,
    RS_DISTORTION_SUMMED, /* the tangential and prism terms are added to the radial ones */
    RS_DISTORTION_CHAINED /* they are applied to the radial ones' result */
} rs_distortion;

/* Where a lens is smooth, a straight line's image accelerates by no more than this, in normalised
 * units and at unit speed. That bounds its curvature. */
#define RS_SMOOTH_CURVATURE 8.0F

typedef struct rs_lens_record {
    rs_mapping mapping;
    rs_distortion distortion;
    float terms[4];
    float numerator[6], denominator[3]; /* of the radial factor, from r^2 on */
    float tangential[2], prism[4];      /* OpenCV's p1 and p2, and s1 to s4 */
    float max_radius;    /* before distortion. Beyond it the lens folds back, or ends */
    float least_cosine;  /* of the angle from the axis there */
    float smooth_cosine; /* likewise, where it stops being smooth; a panorama's is from a pole */
    float right_angle_radius; /* in the image, of rays at 90 degrees; infinite if it has none */
} rs_lens_record;

RS_SHARED bool rs_maps_all_directions(const rs_lens_record *lens) {
    return lens->mapping >= RS_MAPPING_EQUIRECTANGULAR;
}

/* The power of two that brings a positive number to between 1 and 2. Scaling by it is exact. */
RS_SHARED float rs_inverse_binade(float size) {
    return rs_bits_float(0x7F000000U -
                         (rs_float_bits(rs_clamp(size, 1e-30F, 1e37F)) & 0x7F800000U));
}

/* The same direction, at a length whose square is in range. */
RS_SHARED rs_vec3 rs_near_unit(rs_vec3 v) {
    return rs_scale(v, rs_inverse_binade(rs_largest(rs_abs(v))));
}

/* Whether the cosine of a direction's angle from an axis is above a limit. `along` is its
 * coordinate on that axis. False for a zero vector, and for NaN. */
RS_SHARED bool rs_cosine_exceeds(rs_vec3 direction, float along, float limit) {
    return along * fabsf(along) > limit * fabsf(limit) * rs_dot(direction, direction);
}

/* These, and rs_lens_project, take a direction whose length is near one. */
RS_SHARED bool rs_lens_sees(const rs_lens_record *lens, rs_vec3 direction) {
    return rs_cosine_exceeds(direction, direction.z, lens->least_cosine);
}

RS_SHARED bool rs_lens_is_smooth(const rs_lens_record *lens, rs_vec3 direction) {
    return rs_maps_all_directions(lens)
               ? rs_cosine_exceeds(direction, -fabsf(direction.y), -lens->smooth_cosine)
               : rs_cosine_exceeds(direction, direction.z, lens->smooth_cosine);
}

RS_SHARED float rs_f_theta_angle(const float p[4], float radius) {
    return fmaf(fmaf(fmaf(p[3], radius, p[2]), radius, p[1]), radius, p[0]) * radius;
}

/* Newton's method, kept within a bracket. */
RS_SHARED float rs_f_theta_radius(const rs_lens_record *lens, float angle) {
    const float *p = lens->terms;
    float low = 0, high = lens->max_radius, radius = rs_min(rs_exact_quotient(angle, p[0]), high);
    RS_ROLLED
    for (int step = 0; step < 24; step++) {
        const float error =
            fmaf(fmaf(fmaf(fmaf(p[3], radius, p[2]), radius, p[1]), radius, p[0]), radius, -angle);
        if (fabsf(error) <= 2e-7F * angle) break;
        if (error < 0) low = radius;
        if (error > 0) high = radius;
        const float slope =
            fmaf(fmaf(fmaf(4 * p[3], radius, 3 * p[2]), radius, 2 * p[1]), radius, p[0]);
        const float next = radius - rs_exact_quotient(error, slope);
        radius = next >= low && next <= high ? next : 0.5F * (low + high);
    }
    return radius;
}

/* What x and y are multiplied by, for a mapping that is symmetric about the axis. */
RS_SHARED float rs_mapping_factor(const rs_lens_record *lens, rs_vec3 v) {
    if (lens->mapping == RS_MAPPING_PERSPECTIVE) return rs_exact_quotient(1, v.z);
    const float *terms = lens->terms, squared = fmaf(v.x, v.x, fmaf(v.y, v.y, 1e-30F));
    if (lens->mapping == RS_MAPPING_DIVISION)
        return rs_exact_quotient(2, v.z + rs_exact_sqrt(fmaf(-4 * terms[0], squared, v.z * v.z)));
    if (lens->mapping == RS_MAPPING_EUCM) {
        const float distance = rs_exact_sqrt(fmaf(terms[1], squared, v.z * v.z));
        return rs_exact_quotient(1, rs_mix(v.z, distance, terms[0]));
    }
    const bool is_fov = lens->mapping == RS_MAPPING_FOV;
    const float aside = rs_exact_sqrt(squared);
    float radius = rs_atan2(is_fov ? aside * terms[1] : aside, v.z);
    if (lens->mapping == RS_MAPPING_F_THETA) radius = rs_f_theta_radius(lens, radius);
    return rs_exact_quotient(radius, is_fov ? aside * terms[0] : aside);
}

RS_SHARED float rs_radial_factor(const rs_lens_record *lens, float squared) {
    const float *n = lens->numerator, *d = lens->denominator, s = squared;
    const float high = fmaf(fmaf(fmaf(n[5], s, n[4]), s, n[3]), s, n[2]);
    return rs_exact_quotient(fmaf(fmaf(fmaf(high, s, n[1]), s, n[0]), s, 1),
                             fmaf(fmaf(fmaf(d[2], s, d[1]), s, d[0]), s, 1));
}

RS_SHARED rs_vec2 rs_distort(const rs_lens_record *lens, rs_vec2 point) {
    if (lens->distortion == RS_DISTORTION_NONE) return point;
    const float factor = rs_radial_factor(lens, fmaf(point.x, point.x, point.y * point.y));
    const rs_vec2 radial = rs_v2(point.x * factor, point.y * factor);
    if (lens->distortion == RS_DISTORTION_RADIAL) return radial;
    const rs_vec2 v = lens->distortion == RS_DISTORTION_CHAINED ? radial : point;
    const float *p = lens->tangential, *s = lens->prism;
    const float squared = fmaf(v.x, v.x, v.y * v.y), common = 2 * fmaf(p[1], v.x, p[0] * v.y);
    return rs_v2(fmaf(common, v.x, fmaf(fmaf(s[1], squared, s[0] + p[1]), squared, radial.x)),
                 fmaf(common, v.y, fmaf(fmaf(s[3], squared, s[2] + p[0]), squared, radial.y)));
}

/* Where a direction shows, if the lens sees it. A panorama's x is the longitude, and its y the
 * latitude or the sine of that. */
RS_BULKY rs_vec2 rs_lens_project(const rs_lens_record *lens, rs_vec3 v) {
    if (rs_maps_all_directions(lens)) {
        const float level = fmaf(v.x, v.x, v.z * v.z);
        return rs_v2(rs_atan2(v.x, v.z),
                     lens->mapping == RS_MAPPING_EQUIRECTANGULAR
                         ? rs_atan2(v.y, rs_exact_sqrt(level))
                         : rs_exact_quotient(v.y, rs_exact_sqrt(fmaf(v.y, v.y, level))));
    }
    const float factor = rs_mapping_factor(lens, v);
    return rs_distort(lens, rs_v2(v.x * factor, v.y * factor));
}

/* A lens and its intrinsics. They give screen coordinates from the whole image's centre. */
typedef struct rs_optics {
    rs_lens_record lens;
    float focal_x, focal_y, skew, center_x, center_y;
    float curvature; /* RS_SMOOTH_CURVATURE on the screen */
    float slack;     /* a bound on how far from its pixel rounding projects a pixel's ray */
    bool spherical;  /* it sees 180 degrees, so depth, near and far are along the ray */
} rs_optics;

/* Where a point of view space shows, if the lens sees it. */
RS_SHARED rs_vec2 rs_optics_project(const rs_optics *optics, rs_vec3 point) {
    const rs_vec2 p = rs_lens_project(&optics->lens, rs_near_unit(point));
    return rs_v2(fmaf(optics->focal_x, p.x, fmaf(optics->skew, p.y, optics->center_x)),
                 fmaf(optics->focal_y, p.y, optics->center_y));
}

#endif
