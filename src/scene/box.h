/* Growing an axis-aligned bounding box. */
#ifndef RS_SCENE_BOX_H
#define RS_SCENE_BOX_H

#include "scene/transform.h"

#define RS_EMPTY_BOX ((rs_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void rs_box_add(rs_box *box, rs_dvec3 point) {
    const double p[3] = {point.x, point.y, point.z};
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = p[axis] < box->low[axis] ? p[axis] : box->low[axis];
        box->high[axis] = p[axis] > box->high[axis] ? p[axis] : box->high[axis];
    }
}

#endif
