/* Vectors and affine transforms in double precision. */
#ifndef RS_SCENE_TRANSFORM_H
#define RS_SCENE_TRANSFORM_H

#include <math.h>
#include <stdbool.h>

typedef struct rs_dvec3 {
    double x, y, z;
} rs_dvec3;

typedef struct rs_transform {
    double m[16]; /* column-major */
} rs_transform;

#define RS_IDENTITY ((rs_transform){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}})

static inline double rs_radians(double degrees) {
    return degrees * (M_PI / 180);
}

static inline rs_dvec3 rs_dvec3_load(const double v[3]) {
    return (rs_dvec3){v[0], v[1], v[2]};
}

static inline void rs_dvec3_store(double out[3], rs_dvec3 v) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline rs_dvec3 rs_dadd(rs_dvec3 a, rs_dvec3 b) {
    return (rs_dvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline rs_dvec3 rs_dsub(rs_dvec3 a, rs_dvec3 b) {
    return (rs_dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline rs_dvec3 rs_dscale(rs_dvec3 v, double factor) {
    return (rs_dvec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double rs_ddot(rs_dvec3 a, rs_dvec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline rs_dvec3 rs_dcross(rs_dvec3 a, rs_dvec3 b) {
    return (rs_dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double rs_dlength(rs_dvec3 v) {
    return sqrt(rs_ddot(v, v));
}

/* A zero vector stays zero. */
static inline rs_dvec3 rs_dnormalize(rs_dvec3 v) {
    const double length = rs_dlength(v);
    return length > 0 ? rs_dscale(v, 1 / length) : v;
}

/* Applies `inner`, then `outer`. */
rs_transform rs_transform_multiply(const rs_transform *outer, const rs_transform *inner);

/* Scales, rotates by the quaternion (x, y, z, w), which need not have unit length, and moves. */
rs_transform rs_transform_compose(const double translation[3], const double rotation[4],
                                  const double scale[3]);

rs_dvec3 rs_transform_point(const rs_transform *transform, rs_dvec3 point);
rs_dvec3 rs_transform_direction(const rs_transform *transform, rs_dvec3 direction);

/* Where it turns -Z, along which cameras look and lights shine: of unit length, or zero. */
static inline rs_dvec3 rs_transform_forward(const rs_transform *transform) {
    return rs_dscale(rs_dnormalize(rs_dvec3_load(transform->m + 8)), -1);
}

#endif
