/* Affine transforms in double precision. */
#ifndef RS_SCENE_TRANSFORM_H
#define RS_SCENE_TRANSFORM_H

#include "kernels/core/dvec3.h"

typedef struct rs_transform {
    double m[16]; /* column-major */
} rs_transform;

#define RS_IDENTITY ((rs_transform){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}})

static inline double rs_radians(double degrees) {
    return degrees * (M_PI / 180);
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
