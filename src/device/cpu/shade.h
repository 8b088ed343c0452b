/* Shading fragments that are not in the visibility buffer. */
#ifndef RS_DEVICE_CPU_SHADE_H
#define RS_DEVICE_CPU_SHADE_H

#include "device/cpu/passes.h"
#include "kernels/shade/fragment.h"

typedef struct rs_shading_point {
    uint64_t key;
    rs_point at;
    rs_vec4 color; /* the result: light, and alpha */
} rs_shading_point;

void rs_shade_points(const rs_shade_args *shade, rs_shading_point *points, size_t count);

#endif
