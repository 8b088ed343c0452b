/* Shadows from the environment. Each of its lights has a shadow map, and the share of their light
 * that a lobe loses scales that lobe's prefiltered light (Heitz et al., Combining Analytic Direct
 * Illumination and Stochastic Shadows, 2018). So a surface that nothing shades is as it was. */
#ifndef RS_LIGHT_SKY_SHADOW_H
#define RS_LIGHT_SKY_SHADOW_H

#include "kernels/light/brdf.h"
#include "kernels/light/shadow.h"
#include "kernels/light/shadow_frustum.h"

RS_SHARED float rs_sky_depth(const rs_sky_map *map, rs_vec3 point) {
    return fmaf(rs_dot(map->towards, point), map->depth_per_unit, map->depth_at_center);
}

RS_SHARED rs_vec3 rs_eye_from_center(const rs_projection *camera, const rs_sky_world *world) {
    return rs_narrow(rs_dsub(rs_dvec3_load(camera->eye), world->center));
}

/* The share of one light that is hidden from a point of a plane, which faces it with a cosine of
 * `facing`. As for a lamp, each of the 2x2 texels is compared with that plane. */
RS_SHARED float rs_sky_light_hidden(const rs_sky_map *map, int32_t side, rs_vec3 position,
                                    rs_vec3 normal, float facing, float slack) {
    const rs_vec3 point = rs_add_scaled(position, normal, fmaf(RS_SHADOW_LIFT, map->texel, slack));
    const float x = rs_affine(map->x, point), y = rs_affine(map->y, point);
    if (!(x > 0 && y > 0 && x < (float)(side - 1) && y < (float)(side - 1))) return 0;
    const int32_t column = (int32_t)x, row = (int32_t)y;
    const uint16_t *taps = map->depths + (row * side + column);
    const float right = x - (float)column, down = y - (float)row;

    const float steepness =
        map->depth_per_unit * map->texel * map->texel / rs_max(facing, 1 / RS_SHADOW_STEEPEST);
    const float fall_x = rs_dot(rs_xyz(map->x), normal) * steepness;
    const float fall_y = rs_dot(rs_xyz(map->y), normal) * steepness;
    const float depth = rs_sky_depth(map, point) + 1; /* for the rounding of stored depths */
    const float west = rs_max(right * fall_x, 0), east = rs_max((right - 1) * fall_x, 0);
    const float north = depth + rs_max(down * fall_y, 0);
    const float south = depth + rs_max((down - 1) * fall_y, 0);
    const float upper = ((float)taps[0] > north + west ? 1 - right : 0) +
                        ((float)taps[1] > north + east ? right : 0);
    const float lower = ((float)taps[side] > south + west ? 1 - right : 0) +
                        ((float)taps[side + 1] > south + east ? right : 0);
    return rs_mix(upper, lower, down);
}

/* GGX times n.l, up to a factor, with Hammon's approximation of the masking (2017). The lobe is
 * widened by the light's spread, so that a mirror too lies under some light. */
RS_SHARED float rs_sky_specular_weight(const rs_sky_map *map, const rs_surface *surface, float n_v,
                                       float n_l) {
    const float alpha = rs_alpha_of(surface->roughness);
    const float widened = rs_min(fmaf(alpha, alpha, 0.08F * map->spread * map->spread), 1);
    const float length_squared = rs_max(fmaf(rs_dot(surface->to_eye, map->towards), 2, 2), 1e-6F);
    const float n_h_squared = rs_min((n_v + n_l) * (n_v + n_l) / length_squared, 1);
    const float root = fmaf(n_h_squared, widened, 1 - n_h_squared);
    return widened * n_l / (root * root * rs_mix(2 * n_l * n_v, n_l + n_v, alpha));
}

RS_SHARED rs_vec3 rs_share_of(rs_vec3 part, rs_vec3 whole) {
    return rs_v3(whole.x > 1e-30F ? part.x / whole.x : 0, whole.y > 1e-30F ? part.y / whole.y : 0,
                 whole.z > 1e-30F ? part.z / whole.z : 0);
}

/* `face_normal` must be on the side that is seen. */
RS_BULKY rs_sky_shadow rs_sky_shadow_at(const rs_draw *draw, const rs_sky_shadow_tables *tables,
                                        const rs_surface *surface, rs_vec3 face_normal) {
    const rs_projection *camera = rs_camera_of(draw, surface->view);
    const rs_sky_map *maps = tables->maps + (size_t)camera->world * tables->count;
    const rs_vec3 position =
        rs_add(surface->position, rs_eye_from_center(camera, &tables->worlds[camera->world]));
    const float slack = 2 * (float)RS_SHADOW_ROUNDING * rs_largest(rs_abs(surface->position));
    const float n_v = rs_view_cosine(surface->normal, surface->to_eye);
    rs_vec3 diffuse = rs_splat(0), specular = rs_splat(0);
    rs_sky_shadow lost = {{0, 0, 0}, {0, 0, 0}};
    RS_ROLLED
    for (const rs_sky_map *map = maps; map < maps + tables->count; map++) {
        const float n_l = rs_dot(surface->normal, map->towards);
        if (!(n_l > 0)) continue;
        const float facing = rs_dot(face_normal, map->towards);
        const float hidden = facing > 0 ? rs_sky_light_hidden(map, tables->side, position,
                                                              face_normal, facing, slack)
                                        : 1;
        const float weight = rs_sky_specular_weight(map, surface, n_v, n_l);
        diffuse = rs_add_scaled(diffuse, map->power, n_l);
        specular = rs_add_scaled(specular, map->power, weight);
        lost.diffuse = rs_add_scaled(lost.diffuse, map->power, n_l * hidden);
        lost.specular = rs_add_scaled(lost.specular, map->power, weight * hidden);
    }
    lost.diffuse = rs_share_of(lost.diffuse, diffuse);
    lost.specular = rs_share_of(lost.specular, specular);
    return lost;
}

#endif
