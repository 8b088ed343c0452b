/* The angle at a triangle's corner, which weights its share of a vertex normal. */
#ifndef RS_GEOMETRY_ANGLE_H
#define RS_GEOMETRY_ANGLE_H

#include <float.h>

#include "kernels/core/shared.h"

/* atan2(y, x) for y >= 0, within 0.00012 and with no branch. Two angles that make a right one still
 * do, and rounding leaves no needle without an angle. */
RS_SHARED float rs_corner_angle(double y, double x) {
    const float r = (float)((fabs(x) - y) / (fabs(x) + y + DBL_MIN)), square = r * r;
    const float bend = (1 - square) * (0.213809F + square * (-0.107279F + square * 0.038638F));
    const float eighth = (float)M_PI_4, least = 5e-7F;
    return 2 * eighth + least - (float)copysign(1.0, x) * (eighth + r * (eighth + bend));
}

#endif
