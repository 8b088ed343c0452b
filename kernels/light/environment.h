/* Image-based light by the split sum (Karis, Real Shading in Unreal Engine 4, 2013): the mean
 * light under a lobe, times the lobe's albedo.
 *
 * Directions are unit vectors in the world. Results include the intensity, and are 0 with no
 * environment. Roughness is glTF's, whose square is alpha. */
#ifndef RS_LIGHT_ENVIRONMENT_H
#define RS_LIGHT_ENVIRONMENT_H

#include "kernels/light/environment_maps.h"

RS_SHARED rs_vec3 rs_into_environment(const rs_environment_tables *tables, rs_vec3 direction) {
    return rs_v3(rs_dot(tables->axes[0], direction), rs_dot(tables->axes[1], direction),
                 rs_dot(tables->axes[2], direction));
}

/* Irradiance over pi: what a white Lambertian surface reflects. At roughness 1 GGX is uniform,
 * which leaves the cosine, so the last level is this too. */
RS_SHARED rs_vec3 rs_environment_diffuse(const rs_environment_tables *tables, rs_vec3 normal) {
    if (tables->intensity == 0) return rs_splat(0);
    const rs_octant_point point = rs_octant_point_of(rs_into_environment(tables, normal));
    return rs_scale(rs_octahedron_at(&tables->levels[RS_ENVIRONMENT_LEVELS - 1], point),
                    tables->intensity);
}

/* The mean light under a GGX lobe around a direction. */
RS_BULKY rs_vec3 rs_environment_specular(const rs_environment_tables *tables, rs_vec3 direction,
                                         float roughness) {
    if (tables->intensity == 0) return rs_splat(0);
    const rs_octant_point point = rs_octant_point_of(rs_into_environment(tables, direction));
    const float place = rs_saturate(roughness) * (RS_ENVIRONMENT_LEVELS - 1);
    const int32_t level = rs_imin((int32_t)place, RS_ENVIRONMENT_LEVELS - 2);
    const float rougher = (place - (float)level) * tables->intensity;
    return rs_add_scaled(
        rs_scale(rs_octahedron_at(&tables->levels[level], point), tables->intensity - rougher),
        rs_octahedron_at(&tables->levels[level + 1], point), rougher);
}

/* Charlie's distribution times Ashikhmin's visibility and n.l, up to a factor. */
RS_SHARED float rs_sheen_weight(rs_vec3 n, rs_vec3 v, float n_v, rs_vec3 l, float exponent) {
    const float n_l = rs_dot(n, l);
    if (!(n_l > 0)) return 0;
    const rs_vec3 half = rs_add(v, l);
    const float height = rs_dot(n, half);
    const float sine_squared = rs_max(1 - height * height / rs_dot(half, half), 1e-6F);
    return powf(sine_squared, exponent) * n_l / (n_l + n_v - n_l * n_v);
}

/* The mean light under the sheen's lobe. That is an arc along the surface's horizon, which no map
 * that is blurred around an axis can stand for, so it is summed over the patches. */
RS_BULKY rs_vec3 rs_environment_sheen(const rs_environment_tables *tables, rs_vec3 normal,
                                      rs_vec3 to_eye, float roughness) {
    if (tables->intensity == 0) return rs_splat(0);
    const rs_vec3 n = rs_into_environment(tables, normal), v = rs_into_environment(tables, to_eye);
    const float n_v = rs_saturate(rs_dot(n, v));
    const float thinnest = 0.06F; /* a lobe of less alpha would fall between the patches */
    const float exponent = 0.5F / rs_max(roughness * roughness, thinnest);
    rs_vec3 light = rs_splat(0);
    float area = 1e-30F; /* not 0, by which it divides */
    RS_ROLLED
    for (int32_t i = 0; i < RS_ROOT_PATCHES; i++) {
        const rs_sky_patch *patch = &tables->patches[i];
        light =
            rs_add_scaled(light, patch->power, rs_sheen_weight(n, v, n_v, patch->source, exponent));
        area = fmaf(patch->area, rs_sheen_weight(n, v, n_v, patch->center, exponent), area);
    }
    return rs_scale(light, tables->intensity / area);
}

/* The light from one direction, at the image's own resolution. */
RS_BULKY rs_vec3 rs_environment_background(const rs_environment_tables *tables, rs_vec3 direction) {
    if (tables->intensity == 0) return rs_splat(0);
    return rs_scale(rs_panorama_at(&tables->image, rs_into_environment(tables, direction)),
                    tables->intensity);
}

/* The lobes' integrals under white light, which are there with no environment too. GGX reflects
 * f0 * x + f90 * y in one bounce, and the sheen reflects z. */
RS_SHARED rs_vec3 rs_lobe_albedos(const rs_environment_tables *tables, float n_v, float roughness) {
    const int32_t size = RS_LOBE_TABLE_SIZE;
    const float x = sqrtf(rs_saturate(n_v)) * (float)(size - 1);
    const float y = rs_saturate(roughness) * (float)(size - 1);
    const int32_t column = rs_imin((int32_t)x, size - 2), row = rs_imin((int32_t)y, size - 2);
    const rs_vec4 *cell = &tables->lobes[row * size + column];
    const float across = x - (float)column;
    return rs_mix3(rs_mix3(rs_xyz(cell[0]), rs_xyz(cell[1]), across),
                   rs_mix3(rs_xyz(cell[size]), rs_xyz(cell[size + 1]), across), y - (float)row);
}

#endif
