/* The frustum of one shadow map, the camera that draws it, and the form that the shader reads. */
#ifndef RS_LIGHT_SHADOW_FRUSTUM_H
#define RS_LIGHT_SHADOW_FRUSTUM_H

#include "kernels/light/shadow_tables.h"
#include "kernels/scene/projection.h"

#define RS_SHADOW_NEAR 1e-6        /* a lamp's near plane, as a share of the scene's size */
#define RS_SHADOW_ROUNDING 0x1p-21 /* the relative error of a few operations in floats */

/* A grid of texels in the plane that rs_shadow_map describes. */
typedef struct rs_shadow_frustum {
    rs_camera_axes axes;
    rs_dvec3 origin; /* of the light's space: the light, or the world's origin for a sun */
    double texel;
    double center_x, center_y; /* in whole texels */
    uint32_t width, height;    /* 0 for an empty frustum */
    bool perspective;
} rs_shadow_frustum;

/* The memory of one map, and what it holds now. */
typedef struct rs_shadow_slot {
    float *depths;
    rs_shadow_frustum frustum; /* zero until it is first drawn */
    rs_dvec3 eye;              /* of the camera that drew it */
    float d_per_z, d_at_zero;
} rs_shadow_slot;

/* A point of the world in the light's space. */
RS_SHARED rs_dvec3 rs_shadow_local(const rs_shadow_frustum *frustum, rs_dvec3 point) {
    const rs_dvec3 offset = rs_dsub(point, frustum->origin);
    return rs_dv3(rs_ddot(offset, frustum->axes.right), -rs_ddot(offset, frustum->axes.up),
                  rs_ddot(offset, frustum->axes.forward));
}

/* Projects a point of the light's space onto the frustum's plane, and keeps its z. */
RS_SHARED rs_dvec3 rs_shadow_on_plane(const rs_shadow_frustum *frustum, rs_dvec3 local) {
    const double w = frustum->perspective ? fmax(local.z, 1e-100) : 1;
    return rs_dv3(local.x / w, local.y / w, local.z);
}

/* Both must be of one light, in one state of the scene. */
RS_SHARED bool rs_same_frustum(const rs_shadow_frustum *a, const rs_shadow_frustum *b) {
    const rs_dvec3 u = a->axes.forward, v = b->axes.forward;
    return a->texel == b->texel && a->center_x == b->center_x && a->center_y == b->center_y &&
           u.x == v.x && u.y == v.y && u.z == v.z;
}

/* A sun's camera is outside the scene, over the frustum's centre. A lamp's looks along the
 * frustum's axis, with a lens shift. A `range` of 0 is unlimited. */
RS_SHARED rs_view_volume rs_shadow_camera(const rs_shadow_frustum *frustum, const rs_box *bounds,
                                          double range) {
    const double size = rs_box_diagonal(bounds);
    const rs_camera_axes *axes = &frustum->axes;
    rs_view_volume camera;
    memset(&camera, 0, sizeof camera);
    rs_dvec3 eye = frustum->origin;
    if (frustum->perspective) {
        camera.tan_half_fov = frustum->height * frustum->texel / 2;
        camera.near_distance = RS_SHADOW_NEAR * (range > 0 ? fmin(size, range) : size);
        camera.far_distance = range;
        camera.shift[0] = -frustum->center_x / frustum->width;
        camera.shift[1] = -frustum->center_y / frustum->height;
    } else {
        camera.ortho_height = frustum->height * frustum->texel;
        eye = rs_dadd_scaled(eye, axes->right, frustum->center_x * frustum->texel);
        eye = rs_dadd_scaled(eye, axes->up, -frustum->center_y * frustum->texel);
        eye = rs_dadd_scaled(eye, axes->forward,
                             rs_shadow_local(frustum, rs_box_center(bounds)).z - size);
    }
    camera.eye = eye;
    /* The target is far enough for the direction to survive rounding, wherever the eye is. */
    camera.target = rs_dadd_scaled(eye, axes->forward, size + rs_dlength(eye) / 4);
    camera.up = axes->up;
    camera.stretch = 1;
    camera.width = frustum->width;
    camera.height = frustum->height;
    return camera;
}

RS_SHARED rs_vec4 rs_shadow_row(rs_dvec3 axis, rs_dvec3 offset) {
    return rs_extend(rs_narrow(axis), (float)rs_ddot(axis, offset));
}

/* A slot as the shader reads it from `eye`. It fades out over `border` texels. */
RS_SHARED rs_shadow_map rs_shadow_map_of(const rs_shadow_slot *slot, const rs_box *bounds,
                                         rs_dvec3 eye, double border) {
    const rs_shadow_frustum *frustum = &slot->frustum;
    const rs_dvec3 offset = rs_dsub(eye, slot->eye), center = rs_box_center(bounds);
    const double longest =
        rs_box_diagonal(bounds) / 2 +
        fmax(rs_dlength(rs_dsub(eye, center)), rs_dlength(rs_dsub(slot->eye, center)));
    rs_shadow_map map;
    map.x = rs_shadow_row(frustum->axes.right, offset);
    map.y = rs_shadow_row(rs_dscale(frustum->axes.up, -1), offset);
    map.z = rs_shadow_row(frustum->axes.forward, offset);
    map.texels_per_unit = (float)(1 / frustum->texel);
    map.center_x = frustum->perspective ? (float)frustum->center_x : 0;
    map.center_y = frustum->perspective ? (float)frustum->center_y : 0;
    map.fade = (float)(1 / border);
    map.half_width = (float)frustum->width / 2;
    map.half_height = (float)frustum->height / 2;
    map.d_per_z = slot->d_per_z;
    map.d_at_zero = slot->d_at_zero;
    map.depths = slot->depths;
    map.slack = (float)(RS_SHADOW_ROUNDING * longest);
    map.perspective = frustum->perspective;
    return map;
}

#endif
