/* The view's clipping plane. A frame that has one draws its opaque geometry in the masked pass,
 * whose test then drops the samples behind the plane. */
#ifndef RS_MATERIAL_CLIP_PLANE_H
#define RS_MATERIAL_CLIP_PLANE_H

#include "kernels/material/interpolate.h"

/* The signed distances of a triangle's vertices from the plane. */
RS_SHARED rs_vec3 rs_clip_distances(const rs_draw *draw, const rs_source *source) {
    const rs_instance_record *instance = source->instance;
    const rs_vec3 normal = draw->clip_normal, *axes = instance->axes;
    const double at_origin = normal.x * (instance->origin[0] - draw->clip_point[0]) +
                             normal.y * (instance->origin[1] - draw->clip_point[1]) +
                             normal.z * (instance->origin[2] - draw->clip_point[2]);
    const rs_vec4 row = rs_v4(rs_dot(normal, axes[0]), rs_dot(normal, axes[1]),
                              rs_dot(normal, axes[2]), (float)at_origin);
    return rs_v3(rs_affine(row, source->positions[0]), rs_affine(row, source->positions[1]),
                 rs_affine(row, source->positions[2]));
}

RS_SHARED bool rs_is_clipped(rs_vec3 distances, const rs_barycentrics *barycentrics) {
    return rs_dot(distances, barycentrics->at) < 0;
}

#endif
