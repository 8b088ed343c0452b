/* The orthonormal basis of a camera. */
#ifndef RS_CORE_AXES_H
#define RS_CORE_AXES_H

#include "kernels/core/dvec3.h"

typedef struct rs_camera_axes {
    rs_dvec3 right, up, forward;
} rs_camera_axes;

RS_SHARED bool rs_looks_along(rs_dvec3 direction, rs_dvec3 up) {
    return rs_dlength(rs_dcross(rs_dnormalize(direction), rs_dnormalize(up))) < 1e-9;
}

RS_SHARED rs_camera_axes rs_axes_towards(rs_dvec3 direction, rs_dvec3 up) {
    const rs_dvec3 forward = rs_dnormalize(direction);
    rs_dvec3 right = rs_dcross(forward, rs_dnormalize(up));
    if (rs_looks_along(direction, up)) /* from above, -Z is at the top */
        right =
            rs_dcross(forward, fabs(forward.y) > 0.5 ? rs_dv3(0, 0, forward.y) : rs_dv3(0, 1, 0));
    right = rs_dnormalize(right);
    const rs_camera_axes axes = {right, rs_dcross(right, forward), forward};
    return axes;
}

#endif
