/* A camera's pose as OpenCV has it: from the world to axes that run right, down and forward. */
#ifndef RS_SCENE_CAMERA_POSE_H
#define RS_SCENE_CAMERA_POSE_H

#include "kernels/core/dvec3.h"

typedef struct rs_camera_pose {
    rs_dvec3 rows[3], translation;
} rs_camera_pose;

/* Rounded to bfloat16, whose entries are off by up to 2^-9, a rotation is still taken for one. */
RS_SHARED bool rs_is_rotation(const rs_dvec3 rows[3]) {
    const rs_dvec3 x = rows[0], y = rows[1], z = rows[2];
    const double error = fabs(rs_dlength(x) - 1) + fabs(rs_dlength(y) - 1) + fabs(rs_ddot(x, y)) +
                         rs_dlength(rs_dsub(rs_dcross(x, y), z));
    return error < 0.025;
}

/* Solves R eye + t = 0. R's transpose would magnify its rounding by the length of t. */
RS_SHARED rs_dvec3 rs_eye_of(const rs_camera_pose *pose) {
    const rs_dvec3 x = pose->rows[0], y = pose->rows[1], z = pose->rows[2], t = pose->translation;
    const rs_dvec3 sum =
        rs_dadd(rs_dadd(rs_dscale(rs_dcross(y, z), t.x), rs_dscale(rs_dcross(z, x), t.y)),
                rs_dscale(rs_dcross(x, y), t.z));
    return rs_dscale(sum, -1 / rs_ddot(x, rs_dcross(y, z)));
}

#endif
