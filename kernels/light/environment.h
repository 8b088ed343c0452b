/* Image-based light by the split sum (Karis, Real Shading in Unreal Engine 4, 2013): the mean
 * light under a lobe, times the lobe's albedo.
 *
 * Directions are unit vectors in the world. Results include the intensity, and are 0 with no
 * environment. Roughness is glTF's, whose square is alpha. */
#ifndef RS_LIGHT_ENVIRONMENT_H
#define RS_LIGHT_ENVIRONMENT_H

#include "kernels/light/environment_maps.h"
#include "kernels/material/sampler.h"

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

/* Within 0.3%, for a base from 1e-4 to 1 and an exponent from 0 to 9.
 * A GPU has instructions for it. On the CPU, powf is a call, which a loop cannot vectorise. */
RS_SHARED float rs_fast_pow(float base, float exponent) {
#ifdef __CUDACC__
    return __powf(base, exponent);
#else
    const float power = rs_log2(base) * exponent, whole = floorf(power), t = power - whole;
    const float fraction = fmaf(fmaf(fmaf(0.078024F, t, 0.226067F), t, 0.695834F), t, 1);
    return fraction * rs_bits_float((uint32_t)((int32_t)whole + 127) << 23);
#endif
}

/* The Charlie distribution times Ashikhmin's visibility and n.l, up to a factor. */
RS_SHARED float rs_sheen_weight(rs_vec3 n, rs_vec3 v, float n_v, rs_vec3 l, float exponent) {
    const float n_l = rs_dot(n, l), height = n_v + n_l;
    const rs_vec3 half = rs_add(v, l);
    const float sine_squared = rs_max(1 - height * height / rs_dot(half, half), 1e-4F);
    return rs_fast_pow(sine_squared, exponent) * n_l / fmaf(n_l, 1 - n_v, n_v);
}

/* The mean light under the sheen's lobe. The lobe is an arc along the surface's horizon, which a
 * map that is blurred around an axis cannot represent, so this sums a table of lights. */
RS_BULKY rs_vec3 rs_environment_sheen(const rs_environment_tables *tables, rs_vec3 normal,
                                      rs_vec3 to_eye, float roughness) {
    if (tables->intensity == 0) return rs_splat(0);
    const rs_sheen_lights *lights = tables->sheen;
    const rs_vec3 n = rs_into_environment(tables, normal), v = rs_into_environment(tables, to_eye);
    const float n_v = rs_saturate(rs_dot(n, v));
    const float least_alpha = 0.06F; /* a thinner lobe would fall between the lights */
    const float exponent = 0.5F / rs_max(roughness * roughness, least_alpha);
    float red[RS_LANES] = {0}, green[RS_LANES] = {0}, blue[RS_LANES] = {0}, area[RS_LANES] = {0};
    RS_ROLLED
    for (int first = 0; first < RS_SHEEN_LIGHTS; first += RS_LANES) {
        RS_IN_LANES
        for (int lane = 0; lane < RS_LANES; lane++) {
            const int i = first + lane;
            const rs_vec3 l = rs_v3(lights->x[i], lights->y[i], lights->z[i]);
            const bool above = rs_dot(n, l) > 0;
            if (RS_LANES == 1 && !above) continue; /* a GPU can skip what a vector must mask */
            const float lit = rs_sheen_weight(n, v, n_v, l, exponent), weight = above ? lit : 0;
            red[lane] = fmaf(lights->red[i], weight, red[lane]);
            green[lane] = fmaf(lights->green[i], weight, green[lane]);
            blue[lane] = fmaf(lights->blue[i], weight, blue[lane]);
            area[lane] = fmaf(lights->area[i], weight, area[lane]);
        }
    }
    rs_vec4 sum = rs_v4(0, 0, 0, 1e-30F); /* w is a divisor */
    for (int lane = 0; lane < RS_LANES; lane++)
        sum = rs_add_scaled4(sum, rs_v4(red[lane], green[lane], blue[lane], area[lane]), 1);
    return rs_scale(rs_xyz(sum), tables->intensity / sum.w);
}

/* The light from one direction, at the image's own resolution. */
RS_BULKY rs_vec3 rs_environment_background(const rs_environment_tables *tables, rs_vec3 direction) {
    if (tables->intensity == 0) return rs_splat(0);
    return rs_scale(rs_panorama_at(&tables->image, rs_into_environment(tables, direction)),
                    tables->intensity);
}

/* The BRDF integration table (DFG), which exists with no environment too. GGX's single-scattering
 * albedo is f0 * x + f90 * y, and the sheen's albedo is z. */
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
