/* The point that a pixel shows, where its surface is a splat. */
#ifndef RS_SPLAT_SURFACE_H
#define RS_SPLAT_SURFACE_H

#include "kernels/core/rays.h"
#include "kernels/scene/draw.h"

/* Optical flow is a later pass. For it, such a pixel gets this key, which has no id and is nearer
 * than any depth. Until then its flow holds the splat's depth and the bits of its instance. */
RS_SHARED uint64_t rs_splat_key(const rs_key_layout *layout) {
    return ~layout->id_mask;
}

/* From the eye to the point of a pixel's ray that is at a splat's depth. */
RS_SHARED rs_vec3 rs_offset_at_depth(const rs_draw *draw, rs_pixel at, float depth) {
    const rs_target *target = &draw->target;
    const rs_projection *camera = rs_camera_of(draw, at.view);
    rs_vec3 v;
    if (rs_has_lens(target)) {
        const rs_vec3 ray = rs_central_ray(target, at).center;
        v = rs_scale(ray, rs_optics_in(target, at.view)->spherical ? depth : depth / ray.z);
    } else if (target->perspective) {
        return rs_scale(rs_pinhole_ray(target, camera, at), depth);
    } else {
        const rs_vec3 to_x = rs_xyz(camera->screen_x), to_y = rs_xyz(camera->screen_y);
        const int32_t across = at.x * RS_PIXEL + RS_PIXEL / 2 - rs_center_x(target);
        const int32_t down = at.y * RS_PIXEL + RS_PIXEL / 2 - rs_center_y(target);
        const float up = (float)down / rs_dot(to_y, camera->up);
        v = rs_v3(((float)across - up * rs_dot(to_x, camera->up)) / rs_dot(to_x, camera->right),
                  -up, depth);
    }
    return rs_combine(camera->right, camera->up, camera->backward, rs_v3(v.x, -v.y, -v.z));
}

#endif
