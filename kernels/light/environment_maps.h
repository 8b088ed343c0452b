/* Equirectangular and octahedral environment maps: from directions to texels, and back. */
#ifndef RS_LIGHT_ENVIRONMENT_MAPS_H
#define RS_LIGHT_ENVIRONMENT_MAPS_H

#include "kernels/light/environment_tables.h"

/* The horizontal unit vector, as (x, z), at `u` of a panorama. */
RS_SHARED rs_vec2 rs_heading(float u) {
    const float angle = 2 * RS_PI * (u - 0.5F);
    return rs_v2(cosf(angle), sinf(angle));
}

/* Bilinear, and closed at the seam. `direction` may have any length. */
RS_SHARED rs_vec3 rs_panorama_at(const rs_panorama *image, rs_vec3 direction) {
    const float level = sqrtf(fmaf(direction.x, direction.x, direction.z * direction.z));
    const float u = rs_saturate(fmaf(atan2f(direction.z, direction.x), 0.5F / RS_PI, 0.5F));
    const float v = rs_saturate(atan2f(level, direction.y) * (1 / RS_PI));
    const float x = fmaf(u, (float)image->width, 0.5F), y = fmaf(v, (float)image->height, 0.5F);
    const int32_t column = (int32_t)x, row = (int32_t)y;
    const int32_t left = (column ? column : image->width) - 1;
    const int32_t right = column < image->width ? column : 0;
    const int32_t above = rs_imax(row - 1, 0) * image->width;
    const int32_t below = rs_imin(row, image->height - 1) * image->width;
    const float across = x - (float)column;
    return rs_mix3(rs_mix3(image->pixels[above + left], image->pixels[above + right], across),
                   rs_mix3(image->pixels[below + left], image->pixels[below + right], across),
                   y - (float)row);
}

RS_SHARED uint32_t rs_octahedron_texels(const rs_octahedron *map) {
    return (uint32_t)((2 * map->steps + 1) * (2 * map->steps + 1));
}

RS_SHARED rs_vec3 rs_octahedron_direction(const rs_octahedron *map, uint32_t texel) {
    const int32_t side = 2 * map->steps + 1, row = (int32_t)texel / side;
    const float steps = (float)map->steps;
    const float x = (float)((int32_t)texel % side) - steps, z = (float)row - steps;
    const float y = steps - fabsf(x) - fabsf(z), fold = rs_min(y, 0);
    const rs_vec3 point = rs_v3(x < 0 ? x - fold : x + fold, y, z < 0 ? z - fold : z + fold);
    return rs_scale(point, 1 / rs_length(point));
}

/* A direction's octahedral coordinates, at any resolution. */
typedef struct rs_octant_point {
    float x, z; /* from the square's middle, 0 to 1 */
    int32_t x_sign, z_sign;
} rs_octant_point;

RS_SHARED rs_octant_point rs_octant_point_of(rs_vec3 direction) {
    const rs_vec3 size = rs_abs(direction);
    const float scale = 1 / (size.x + size.y + size.z), fold = rs_max(-direction.y, 0);
    const float last = 0.9999999F; /* keeps the far corners of a cell within the map */
    const rs_octant_point point = {rs_clamp((size.x + fold) * scale, 0, last),
                                   rs_clamp((size.z + fold) * scale, 0, last),
                                   direction.x < 0 ? -1 : 1, direction.z < 0 ? -1 : 1};
    return point;
}

/* A triangle of the subdivided octahedron, and the barycentrics of a point in it. */
typedef struct rs_facet {
    int32_t texels[3];
    rs_vec3 weights;
} rs_facet;

RS_SHARED rs_facet rs_facet_at(int32_t steps, rs_octant_point point) {
    const int32_t side = 2 * steps + 1;
    const float x = point.x * (float)steps, z = point.z * (float)steps;
    const int32_t column = (int32_t)x, row = (int32_t)z;
    const float along_x = x - (float)column, along_z = z - (float)row;
    const int32_t next_x = point.x_sign, next_z = point.z_sign * side;
    const int32_t inner = steps * (side + 1) + column * next_x + row * next_z;
    const float beyond = along_x + along_z - 1, outer = rs_max(beyond, 0);
    const rs_facet facet = {
        {inner + next_x, inner + next_z, beyond > 0 ? inner + next_x + next_z : inner},
        rs_clamp3(rs_v3(along_x - outer, along_z - outer, fabsf(beyond)), 0, 1)};
    return facet;
}

/* Linear within a facet. No facet crosses an edge, and each edge has texels on it, so three loads
 * leave neither a seam nor a crease. */
RS_SHARED rs_vec3 rs_octahedron_at(const rs_octahedron *map, rs_octant_point point) {
    const rs_facet facet = rs_facet_at(map->steps, point);
    const rs_vec4 a = map->texels[facet.texels[0]], b = map->texels[facet.texels[1]];
    const rs_vec4 c = map->texels[facet.texels[2]];
    return rs_combine(rs_xyz(a), rs_xyz(b), rs_xyz(c), facet.weights);
}

#endif
