/* Looking a point up in a light's shadow maps. Every bias is measured in texels, so none depends on
 * the scene's scale. */
#ifndef RS_LIGHT_SHADOW_H
#define RS_LIGHT_SHADOW_H

#include "kernels/light/shadow_tables.h"
#include "kernels/scene/draw.h"

enum { RS_SHADOW_REACH = 2 }; /* of the filter, in texels */

#define RS_SHADOW_LIFT 0.5F /* texels off the surface, for one that bends under the filter */
/* The limit of a slope, in texels of depth to a texel. That of a surface seen edge-on is infinite.
 */
#define RS_SHADOW_STEEPEST 64.0F

RS_SHARED bool rs_casts_shadows(const rs_shadow_tables *shadows) {
    return shadows->maps != NULL;
}

/* A box three texels wide over bilinear samples. The weights of a row sum to 3. */
RS_SHARED float rs_shadow_weight(float offset) {
    return rs_saturate(RS_SHADOW_REACH - fabsf(offset));
}

/* How many texels nearer than the point a tap may be without hiding it: as far as its own plane
 * rises, and at least 45 degrees, so that the other side of a crease casts no dark line. */
RS_SHARED float rs_shadow_rise(float offset, float slope) {
    return rs_max(offset * slope, fabsf(offset));
}

/* The share of the taps around `at`, in texels from the map's corner, that do not hide a point. */
RS_SHARED float rs_shadow_filter(const rs_shadow_map *map, rs_vec2 at, rs_vec2 slope, float depth,
                                 float depth_per_texel) {
    const int32_t width = (int32_t)(2 * map->half_width);
    const int32_t left = (int32_t)(at.x + 0.5F - RS_SHADOW_REACH);
    const int32_t top = (int32_t)(at.y + 0.5F - RS_SHADOW_REACH);
    const float *row = map->depths + (top * width + left);
    const float first_x = (float)left + 0.5F - at.x;
    float offset_y = (float)top + 0.5F - at.y, sum = 0;
    RS_ROLLED
    for (int j = 0; j < 2 * RS_SHADOW_REACH; j++) {
        const float row_depth = fmaf(rs_shadow_rise(offset_y, slope.y), depth_per_texel, depth);
        float lit = 0;
        RS_UNROLL
        for (int i = 0; i < 2 * RS_SHADOW_REACH; i++) {
            const float offset_x = first_x + (float)i;
            const float limit = fmaf(rs_shadow_rise(offset_x, slope.x), depth_per_texel, row_depth);
            lit += row[i] <= limit ? rs_shadow_weight(offset_x) : 0;
        }
        sum = fmaf(lit, rs_shadow_weight(offset_y), sum);
        offset_y += 1;
        row += width;
    }
    return sum * (1.0F / 9);
}

/* Gives the map's weight at a point, and unless that is 0, the share of the light that is `lit`. */
RS_SHARED float rs_shadow_look_up(const rs_shadow_map *map, rs_vec3 position, rs_vec3 normal,
                                  float *lit) {
    const bool perspective = map->perspective;
    const float texel = 1 / map->texels_per_unit;
    const float lift =
        fmaf(RS_SHADOW_LIFT * texel, perspective ? rs_affine(map->z, position) : 1, map->slack);
    const rs_vec3 point = rs_add_scaled(position, normal, lift);
    const float z = rs_affine(map->z, point);
    if (!(z > 0)) return 0;
    const float inverse_w = perspective ? 1 / z : 1;
    const float u = rs_affine(map->x, point) * inverse_w, v = rs_affine(map->y, point) * inverse_w;
    const float x = fmaf(u, map->texels_per_unit, -map->center_x);
    const float y = fmaf(v, map->texels_per_unit, -map->center_y);
    const float room_x = map->half_width - RS_SHADOW_REACH - fabsf(x);
    const float room_y = map->half_height - RS_SHADOW_REACH - fabsf(y);
    if (!(room_x > 0 && room_y > 0)) return 0;

    /* Depth is linear across the map in either projection, so a plane has one slope. */
    const rs_vec3 n = rs_v3(rs_dot(rs_xyz(map->x), normal), rs_dot(rs_xyz(map->y), normal),
                            rs_dot(rs_xyz(map->z), normal));
    const float per_facing = 1 / (perspective ? fmaf(n.x, u, fmaf(n.y, v, n.z)) : n.z);
    const rs_vec2 slope =
        rs_v2(rs_clamp(n.x * per_facing, -RS_SHADOW_STEEPEST, RS_SHADOW_STEEPEST),
              rs_clamp(n.y * per_facing, -RS_SHADOW_STEEPEST, RS_SHADOW_STEEPEST));
    const float d = fmaf(z, map->d_per_z, map->d_at_zero);
    const float depth = perspective ? 1 / d : rs_max(2 - d, 0); /* the ground may lie beyond it */
    *lit = rs_shadow_filter(map, rs_v2(x + map->half_width, y + map->half_height), slope, depth,
                            texel * (perspective ? depth : map->d_per_z));
    return rs_saturate(rs_min(room_x, room_y) * map->fade);
}

/* The share of a light that reaches a point, which is given from the eye. `normal` is the flat
 * triangle's, of unit length, on the side that is asked about.
 *
 * Each map takes its weight of what the maps before it have left, which blends fine maps into
 * coarse ones, and a point light's faces into each other. */
RS_BULKY float rs_light_reaching(const rs_draw *draw, const rs_shadow_tables *shadows,
                                 uint32_t view, uint32_t light, rs_vec3 position, rs_vec3 normal) {
    if (!rs_casts_shadows(shadows)) return 1;
    const rs_shadow_range range = shadows->ranges[view * draw->scene.light_count + light];
    float sum = 0, left = 1;
    RS_ROLLED
    for (uint32_t i = range.first; i < range.end && left > 0; i++) {
        float lit = 0;
        const float share = left * rs_shadow_look_up(&shadows->maps[i], position, normal, &lit);
        sum = fmaf(share, lit, sum);
        left -= share;
    }
    return sum + left;
}

/* A triangle's normal, turned to the side that the eye sees. */
RS_SHARED rs_vec3 rs_visible_side(const rs_draw *draw, uint32_t view, rs_vec3 position,
                                  rs_vec3 face_normal) {
    const float facing = draw->target.perspective
                             ? -rs_dot(face_normal, position)
                             : rs_dot(face_normal, rs_camera_of(draw, view)->backward);
    return facing < 0 ? rs_scale(face_normal, -1) : face_normal;
}

#endif
