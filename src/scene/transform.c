#include "scene/transform.h"

rs_transform rs_transform_multiply(const rs_transform *outer, const rs_transform *inner) {
    rs_transform product = {{0}};
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 4; row++)
            for (int k = 0; k < 4; k++)
                product.m[4 * column + row] += outer->m[4 * k + row] * inner->m[4 * column + k];
    return product;
}

rs_transform rs_transform_compose(const double translation[3], const double rotation[4],
                                  const double scale[3]) {
    const rs_dvec3 axis = rs_dvec3_load(rotation);
    const double w = rotation[3], norm = rs_ddot(axis, axis) + w * w;
    rs_transform result = RS_IDENTITY;
    for (int i = 0; i < 3; i++) {
        double *column = &result.m[4 * i];
        const rs_dvec3 basis = rs_dvec3_load(column);
        const rs_dvec3 across = rs_dscale(rs_dcross(axis, basis), norm > 0 ? 2 / norm : 0);
        const rs_dvec3 turn = rs_dadd(rs_dscale(across, w), rs_dcross(axis, across));
        rs_dvec3_store(column, rs_dscale(rs_dadd(basis, turn), scale[i]));
        result.m[12 + i] = translation[i];
    }
    return result;
}

rs_dvec3 rs_transform_direction(const rs_transform *transform, rs_dvec3 direction) {
    const double *m = transform->m;
    return (rs_dvec3){m[0] * direction.x + m[4] * direction.y + m[8] * direction.z,
                      m[1] * direction.x + m[5] * direction.y + m[9] * direction.z,
                      m[2] * direction.x + m[6] * direction.y + m[10] * direction.z};
}

rs_dvec3 rs_transform_point(const rs_transform *transform, rs_dvec3 point) {
    return rs_dadd(rs_transform_direction(transform, point), rs_dvec3_load(&transform->m[12]));
}
