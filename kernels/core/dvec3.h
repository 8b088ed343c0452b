/* Vectors and boxes in double precision, for positions in the world. */
#ifndef RS_CORE_DVEC3_H
#define RS_CORE_DVEC3_H

#include "kernels/core/vector.h"

typedef struct rs_dvec3 {
    double x, y, z;
} rs_dvec3;

RS_SHARED rs_dvec3 rs_dv3(double x, double y, double z) {
    const rs_dvec3 v = {x, y, z};
    return v;
}

RS_SHARED rs_dvec3 rs_dvec3_load(const double v[3]) {
    return rs_dv3(v[0], v[1], v[2]);
}

RS_SHARED void rs_dvec3_store(double out[3], rs_dvec3 v) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

RS_SHARED rs_vec3 rs_narrow(rs_dvec3 v) {
    return rs_v3((float)v.x, (float)v.y, (float)v.z);
}

RS_SHARED rs_dvec3 rs_dadd(rs_dvec3 a, rs_dvec3 b) {
    return rs_dv3(a.x + b.x, a.y + b.y, a.z + b.z);
}

RS_SHARED rs_dvec3 rs_dsub(rs_dvec3 a, rs_dvec3 b) {
    return rs_dv3(a.x - b.x, a.y - b.y, a.z - b.z);
}

RS_SHARED rs_dvec3 rs_dscale(rs_dvec3 v, double factor) {
    return rs_dv3(v.x * factor, v.y * factor, v.z * factor);
}

RS_SHARED rs_dvec3 rs_dadd_scaled(rs_dvec3 start, rs_dvec3 direction, double distance) {
    return rs_dadd(start, rs_dscale(direction, distance));
}

RS_SHARED double rs_ddot(rs_dvec3 a, rs_dvec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

RS_SHARED rs_dvec3 rs_dcross(rs_dvec3 a, rs_dvec3 b) {
    return rs_dv3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

RS_SHARED double rs_dlength(rs_dvec3 v) {
    return sqrt(rs_ddot(v, v));
}

/* A zero vector stays zero. */
RS_SHARED rs_dvec3 rs_dnormalize(rs_dvec3 v) {
    const double length = rs_dlength(v);
    return length > 0 ? rs_dscale(v, 1 / length) : v;
}

typedef struct rs_box {
    double low[3], high[3];
} rs_box;

RS_SHARED rs_box rs_empty_box(void) {
    const rs_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return box;
}

RS_SHARED void rs_box_add(rs_box *box, rs_dvec3 point) {
    const double p[3] = {point.x, point.y, point.z};
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = p[axis] < box->low[axis] ? p[axis] : box->low[axis];
        box->high[axis] = p[axis] > box->high[axis] ? p[axis] : box->high[axis];
    }
}

RS_SHARED rs_dvec3 rs_box_center(const rs_box *box) {
    return rs_dscale(rs_dadd(rs_dvec3_load(box->low), rs_dvec3_load(box->high)), 0.5);
}

RS_SHARED double rs_box_diagonal(const rs_box *box) {
    return rs_dlength(rs_dsub(rs_dvec3_load(box->high), rs_dvec3_load(box->low)));
}

RS_SHARED rs_dvec3 rs_box_corner(const rs_box *box, int index) {
    return rs_dv3((index & 1 ? box->high : box->low)[0], (index & 2 ? box->high : box->low)[1],
                  (index & 4 ? box->high : box->low)[2]);
}

#endif
