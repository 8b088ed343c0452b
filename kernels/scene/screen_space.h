/* From the depths in keys back to distances, for the passes that compare neighbouring pixels. */
#ifndef RS_SCENE_SCREEN_SPACE_H
#define RS_SCENE_SCREEN_SPACE_H

#include "kernels/core/rays.h"
#include "kernels/scene/draw.h"

/* The screen units that a unit of the world covers, at a d of 1. Not for a lens. */
RS_SHARED float rs_screen_per_world(const rs_projection *camera) {
    return -rs_dot(rs_xyz(camera->screen_y), camera->up);
}

/* By how much `depth` changes when a point comes nearer by the size of its pixel. */
RS_SHARED float rs_depth_per_pixel(const rs_draw *draw, rs_pixel at, float depth) {
    if (rs_has_lens(&draw->target)) {
        const rs_pixel_ray ray = rs_ray_of_pixel(&draw->target, at);
        return depth * rs_max(rs_max(rs_length(ray.per_x), rs_length(ray.per_y)), 1e-9F);
    }
    const rs_projection *camera = rs_camera_of(draw, at.view);
    const float step = RS_PIXEL / (rs_screen_per_world(camera) * camera->distance_per_d);
    return draw->target.perspective ? depth * step : step;
}

#endif
