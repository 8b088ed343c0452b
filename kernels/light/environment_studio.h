/* The built-in environment: a grey photo studio with soft boxes, set up for a camera near +Z. */
#ifndef RS_LIGHT_ENVIRONMENT_STUDIO_H
#define RS_LIGHT_ENVIRONMENT_STUDIO_H

#include "kernels/light/environment_maps.h"

enum { RS_STUDIO_WIDTH = 256, RS_STUDIO_HEIGHT = 128 };

/* The key is a soft box in the image, and so costs a frame nothing. Where it must cast shadows, it
 * is left out of the image, and a directional light takes its place. */
typedef enum rs_studio { RS_STUDIO_WITH_KEY, RS_STUDIO_WITHOUT_KEY, RS_STUDIO_EVEN } rs_studio;

#define RS_KEY_LUX 2.31F /* on a surface that faces it */

/* A unit vector, in the environment's axes. */
RS_EVERYWHERE rs_vec3 rs_towards_key(void) {
    const rs_vec3 direction = {-0.35928215F, 0.69860419F, 0.61876371F};
    return direction;
}

RS_SHARED float rs_smoothstep(float from, float to, float value) {
    const float t = rs_saturate((value - from) / (to - from));
    return t * t * (3 - 2 * t);
}

/* The relative radiance in a direction of an upright rectangular light with rounded corners. It
 * faces the origin from `place`, and its half sizes are tangents of angles. */
RS_SHARED float rs_soft_box(rs_vec3 direction, rs_vec3 place, float half_width, float half_height) {
    const float corner = 0.08F, edge = 0.035F;
    const rs_vec3 axis = rs_normalize_or(place, place);
    const float distance = rs_dot(direction, axis);
    if (distance < 0.5F) return 0;
    const rs_vec3 side = rs_normalize_or(rs_v3(axis.z, 0, -axis.x), rs_v3(1, 0, 0));
    const float x = fabsf(rs_dot(direction, side)) / distance;
    const float y = fabsf(rs_dot(direction, rs_cross(axis, side))) / distance;
    const rs_vec3 outside =
        rs_v3(rs_max(x - half_width + corner, 0), rs_max(y - half_height + corner, 0), 0);
    const rs_vec3 from_bulb = rs_v3(x / half_width, y / half_height, 0);
    return rs_smoothstep(corner + edge, corner - edge, rs_length(outside)) /
           fmaf(0.4F, rs_dot(from_bulb, from_bulb), 1);
}

/* A floor that is brightest under the model, and walls that lighten towards the ceiling. */
RS_SHARED float rs_studio_room(float height) {
    const float ground = rs_mix(0.13F, 0.30F, rs_smoothstep(0, -0.9F, height));
    const float wall = rs_mix(0.26F, 0.42F, rs_smoothstep(0, 0.8F, height));
    return rs_mix(ground, wall, rs_smoothstep(-0.08F, 0.08F, height));
}

/* With the key, neighbouring faces of a box differ by a quarter or more, from every side. */
RS_SHARED float rs_keyed_studio(rs_vec3 direction, bool has_key) {
    const float key = has_key ? 11.0F * rs_soft_box(direction, rs_towards_key(), 0.3F, 0.24F) : 0;
    const float fill = 0.55F * rs_soft_box(direction, rs_v3(0.95F, 0.25F, 0.3F), 0.26F, 0.42F);
    const float rim = 6.2F * rs_soft_box(direction, rs_v3(0.25F, 0.4F, -0.88F), 0.22F, 0.42F);
    const float kicker = 0.3F * rs_soft_box(direction, rs_v3(-0.9F, 0.2F, -0.45F), 0.16F, 0.46F);
    return 0.64F * rs_studio_room(direction.y) + key + fill + rim + kicker;
}

RS_SHARED float rs_even_studio(rs_vec3 direction) {
    const float key = 6.0F * rs_soft_box(direction, rs_v3(-0.45F, 0.6F, 0.75F), 0.36F, 0.28F);
    const float fill = 2.2F * rs_soft_box(direction, rs_v3(0.95F, 0.25F, 0.3F), 0.26F, 0.42F);
    const float rim = 4.6F * rs_soft_box(direction, rs_v3(0.45F, 0.45F, -0.85F), 0.18F, 0.42F);
    const float kicker = 2.8F * rs_soft_box(direction, rs_v3(-0.9F, 0.2F, -0.45F), 0.16F, 0.46F);
    const float top = 1.2F * rs_soft_box(direction, rs_v3(0, 1, 0), 0.45F, 0.22F);
    return rs_studio_room(direction.y) + key + fill + rim + kicker + top;
}

typedef struct rs_studio_args {
    rs_panorama image;
    rs_studio studio;
} rs_studio_args;

RS_SHARED void rs_paint_studio(const rs_studio_args *args, uint32_t item) {
    const uint32_t column = item % RS_STUDIO_WIDTH, row = item / RS_STUDIO_WIDTH;
    const rs_vec2 heading = rs_heading(((float)column + 0.5F) / RS_STUDIO_WIDTH);
    const float down = RS_PI * ((float)row + 0.5F) / RS_STUDIO_HEIGHT, level = sinf(down);
    const rs_vec3 direction = rs_v3(heading.x * level, cosf(down), heading.y * level);
    args->image.pixels[item] =
        rs_splat(args->studio == RS_STUDIO_EVEN
                     ? rs_even_studio(direction)
                     : rs_keyed_studio(direction, args->studio == RS_STUDIO_WITH_KEY));
}

#endif
