/* Axis-aligned bounding boxes in double precision. */
#ifndef RS_SCENE_BOX_H
#define RS_SCENE_BOX_H

#include "scene/transform.h"

typedef struct rs_box {
    double low[3], high[3];
} rs_box;

#define RS_EMPTY_BOX ((rs_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void rs_box_add(rs_box *box, rs_dvec3 point) {
    const double p[3] = {point.x, point.y, point.z};
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = p[axis] < box->low[axis] ? p[axis] : box->low[axis];
        box->high[axis] = p[axis] > box->high[axis] ? p[axis] : box->high[axis];
    }
}

static inline rs_dvec3 rs_box_center(const rs_box *box) {
    return rs_dscale(rs_dadd(rs_dvec3_load(box->low), rs_dvec3_load(box->high)), 0.5);
}

static inline double rs_box_diagonal(const rs_box *box) {
    return rs_dlength(rs_dsub(rs_dvec3_load(box->high), rs_dvec3_load(box->low)));
}

static inline rs_dvec3 rs_box_corner(const rs_box *box, int index) {
    return (rs_dvec3){(index & 1 ? box->high : box->low)[0], (index & 2 ? box->high : box->low)[1],
                      (index & 4 ? box->high : box->low)[2]};
}

#endif
