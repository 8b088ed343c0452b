/* Image-based light by the split sum (Karis, Real Shading in Unreal Engine 4, 2013): the mean
 * light under a lobe, times the lobe's albedo.
 *
 * Directions are unit vectors in the world. Results include the intensity, and are 0 with no
 * environment. Roughness is glTF's, whose square is alpha. */
#ifndef RS_SHADE_ENVIRONMENT_H
#define RS_SHADE_ENVIRONMENT_H

#include "frame.h"
#include "shade/environment_maps.h"

RS_SHARED rs_vec3 rs_into_environment(const rs_environment_tables *tables, rs_vec3 direction) {
    return rs_v3(fmaf(direction.x, tables->turn_cosine, -direction.z * tables->turn_sine),
                 direction.y,
                 fmaf(direction.z, tables->turn_cosine, direction.x * tables->turn_sine));
}

/* Irradiance over pi: what a white Lambertian surface reflects. At roughness 1 GGX is uniform,
 * which leaves the cosine, so the last level is this too. */
RS_SHARED rs_vec3 rs_environment_diffuse(const rs_frame *frame, rs_vec3 normal) {
    const rs_environment_tables *tables = &frame->environment;
    if (tables->intensity == 0) return rs_splat(0);
    const rs_octant_point point = rs_octant_point_of(rs_into_environment(tables, normal));
    return rs_scale(rs_octahedron_at(&tables->levels[RS_ENVIRONMENT_LEVELS - 1], point),
                    tables->intensity);
}

/* The mean light under a GGX lobe around a direction. */
RS_BULKY rs_vec3 rs_environment_specular(const rs_frame *frame, rs_vec3 direction,
                                         float roughness) {
    const rs_environment_tables *tables = &frame->environment;
    if (tables->intensity == 0) return rs_splat(0);
    const rs_octant_point point = rs_octant_point_of(rs_into_environment(tables, direction));
    const float place = rs_saturate(roughness) * (RS_ENVIRONMENT_LEVELS - 1);
    const int32_t level = rs_imin((int32_t)place, RS_ENVIRONMENT_LEVELS - 2);
    const float rougher = (place - (float)level) * tables->intensity;
    return rs_add_scaled(
        rs_scale(rs_octahedron_at(&tables->levels[level], point), tables->intensity - rougher),
        rs_octahedron_at(&tables->levels[level + 1], point), rougher);
}

/* The same under the sheen's lobe, which is about as wide as the cosine's at any roughness. */
RS_SHARED rs_vec3 rs_environment_sheen(const rs_frame *frame, rs_vec3 direction, float roughness) {
    (void)roughness;
    return rs_environment_diffuse(frame, direction);
}

/* The light from one direction, at the image's own resolution. */
RS_BULKY rs_vec3 rs_environment_background(const rs_frame *frame, rs_vec3 direction) {
    const rs_environment_tables *tables = &frame->environment;
    if (tables->intensity == 0) return rs_splat(0);
    return rs_scale(rs_panorama_at(&tables->image, rs_into_environment(tables, direction)),
                    tables->intensity);
}

/* The lobes' integrals under white light, which are there with no environment too. GGX reflects
 * f0 * x + f90 * y in one bounce, and the sheen reflects z. */
RS_SHARED rs_vec3 rs_lobe_albedos(const rs_frame *frame, float n_v, float roughness) {
    const int32_t size = RS_LOBE_TABLE_SIZE;
    const float x = sqrtf(rs_saturate(n_v)) * (float)(size - 1);
    const float y = rs_saturate(roughness) * (float)(size - 1);
    const int32_t column = rs_imin((int32_t)x, size - 2), row = rs_imin((int32_t)y, size - 2);
    const rs_vec4 *cell = &frame->environment.lobes[row * size + column];
    const float across = x - (float)column;
    return rs_mix3(rs_mix3(rs_xyz(cell[0]), rs_xyz(cell[1]), across),
                   rs_mix3(rs_xyz(cell[size]), rs_xyz(cell[size + 1]), across), y - (float)row);
}

#endif
