/* The ground: an endless plane under the scene that shows nothing but the shadow on it. What it
 * loses of the environment's light is kept in a texture, which all views of a world share. */
#ifndef RS_LIGHT_GROUND_H
#define RS_LIGHT_GROUND_H

#include "kernels/light/sky_shadow.h"

RS_SHARED float rs_luminance(rs_vec3 light) {
    return rs_dot(light, rs_v3(0.2126F, 0.7152F, 0.0722F));
}

/* An axis of the texture covers an endless line, most finely within 1 of its middle. */
RS_SHARED float rs_ground_texel_to_place(int32_t texel, int32_t side) {
    const float u = (float)(2 * texel + 1) / (float)side - 1;
    return u / sqrtf(1 - u * u);
}

RS_SHARED float rs_ground_place_to_texel(float place, int32_t side) {
    place = rs_clamp(place, -1e6F, 1e6F);
    const float u = place / sqrtf(fmaf(place, place, 1));
    return rs_clamp((u + 1) * 0.5F * (float)side, RS_SHADOW_REACH, (float)(side - RS_SHADOW_REACH));
}

/* How far above `depth` a map's nearest texel is, or 0. */
RS_SHARED float rs_blocker_height(const rs_sky_map *map, int32_t side, rs_vec2 at, rs_vec2 step,
                                  float steps, float depth) {
    const float x = fmaf(step.x, steps, at.x), y = fmaf(step.y, steps, at.y);
    if (!(x > 0 && y > 0 && x < (float)side && y < (float)side)) return 0;
    const float blocker = (float)map->depths[(int32_t)y * side + (int32_t)x];
    return blocker > 0 ? rs_max(blocker - depth, 0) : 0;
}

/* Whether the ray to one point of a light's disc is blocked. The ray strays from the map's axis
 * as it rises, so where to look depends on the blocker's height. A first guess is refined twice. */
RS_SHARED bool rs_ground_ray_blocked(const rs_sky_map *map, int32_t side, rs_vec3 point,
                                     rs_vec2 on_disc) {
    const rs_vec2 at = rs_v2(rs_affine(map->x, point) + 0.5F + 0.7F * on_disc.x,
                             rs_affine(map->y, point) + 0.5F + 0.7F * on_disc.y);
    const float depth = rs_sky_depth(map, point) + 1;
    const float stray = map->spread / (map->depth_per_unit * map->texel);
    const rs_vec2 step = rs_v2(on_disc.x * stray, on_disc.y * stray);
    float height = rs_blocker_height(map, side, at, step, 0, depth);
    if (height == 0) height = rs_max(map->depth_at_center - depth, 0.125F * RS_SKY_NEAREST);
    height = rs_blocker_height(map, side, at, step, height, depth);
    return height > 0 && rs_blocker_height(map, side, at, step, height, depth) > 0;
}

/* Any 3x3 texels aim at 9 points that are spread over each light's disc, on Vogel's spiral. */
RS_SHARED rs_vec2 rs_point_on_disc(int32_t column, int32_t row) {
    const rs_vec2 spiral[9] = {{0.2357F, 0},        {-0.3010F, 0.2758F},  {0.0461F, -0.5250F},
                               {0.3794F, 0.4949F},  {-0.6963F, -0.1232F}, {0.6596F, -0.4196F},
                               {-0.2206F, 0.8207F}, {-0.4207F, -0.8101F}, {0.9129F, 0.3334F}};
    return spiral[row % 3 * 3 + column % 3];
}

/* The filter is a box three texels wide, which takes those 9 points equally wherever it lies. */
RS_SHARED float rs_ground_texture_at(const rs_ground_tables *ground, uint32_t world,
                                     rs_vec2 place) {
    const int32_t side = ground->side;
    const float x = rs_ground_place_to_texel(place.x, side);
    const float y = rs_ground_place_to_texel(place.y, side);
    const int32_t left = (int32_t)(x + 0.5F) - RS_SHADOW_REACH;
    const int32_t top = (int32_t)(y + 0.5F) - RS_SHADOW_REACH;
    const float *texels = ground->texels + (size_t)world * (size_t)(side * side);
    float sum = 0;
    for (int32_t row = top; row < top + 2 * RS_SHADOW_REACH; row++)
        for (int32_t column = left; column < left + 2 * RS_SHADOW_REACH; column++)
            sum = fmaf(texels[row * side + column],
                       rs_shadow_weight((float)column + 0.5F - x) *
                           rs_shadow_weight((float)row + 0.5F - y),
                       sum);
    return sum * (1.0F / 9);
}

#endif
