/* Integrates the table that rs_lobe_albedos reads, by the midpoint rule. The eye is in the XZ
 * plane and the normal is +Z, so half a turn of azimuth is enough. */
#ifndef RS_LIGHT_ENVIRONMENT_LOBES_H
#define RS_LIGHT_ENVIRONMENT_LOBES_H

#include "kernels/light/environment_tables.h"

enum { RS_LOBE_RINGS = 24, RS_LOBE_SPOKES = 8 };

/* Integrates one azimuth over the visible normals, which are a spherical cap once the surface is
 * stretched to roughness 1 (Dupuy and Benyoub, 2023). Masking is height-correlated Smith. */
RS_SHARED rs_vec2 rs_ggx_spoke(rs_vec3 eye, float alpha, rs_vec2 heading) {
    const rs_vec3 stretched = rs_v3(eye.x * alpha, 0, eye.z);
    const float eye_length = rs_length(stretched);
    const rs_vec3 view = rs_scale(stretched, 1 / eye_length);
    rs_vec2 sum = rs_v2(0, 0);
    for (int ring = 0; ring < RS_LOBE_RINGS; ring++) {
        /* Squared, since the lobe's long tail lies at the cap's rim. */
        const float t = ((float)ring + 0.5F) / RS_LOBE_RINGS;
        const float z = fmaf(t * t, 1 + view.z, -view.z), radius = sqrtf(1 - z * z);
        const rs_vec3 normal =
            rs_v3(fmaf(radius, heading.x, view.x) * alpha, radius * heading.y * alpha, z + view.z);
        const rs_vec3 half = rs_scale(normal, 1 / rs_length(normal));
        const float v_h = rs_dot(eye, half), n_l = rs_max(fmaf(2 * v_h, half.z, -eye.z), 0);
        const float light_length = sqrtf(rs_mix(n_l * n_l, 1, alpha * alpha));
        const float unshadowed =
            n_l * (eye.z + eye_length) / fmaf(n_l, eye_length, eye.z * light_length);
        const float weight = unshadowed * 2 * t / RS_LOBE_RINGS;
        const float away = 1 - v_h, grazing = away * away * away * away * away;
        sum = rs_v2(fmaf(weight, 1 - grazing, sum.x), fmaf(weight, grazing, sum.y));
    }
    return sum;
}

/* Charlie's distribution (Estevez and Kulla, 2017), over the light's directions. */
RS_SHARED float rs_sheen_spoke(rs_vec3 eye, float alpha, rs_vec2 heading) {
    float sum = 0;
    for (int ring = 0; ring < RS_LOBE_RINGS; ring++) {
        /* Squared, since a smooth sheen reflects only near the horizon. */
        const float t = ((float)ring + 0.5F) / RS_LOBE_RINGS;
        const float n_l = t * t, radius = sqrtf(1 - n_l * n_l);
        const rs_vec3 half = rs_add(eye, rs_v3(radius * heading.x, radius * heading.y, n_l));
        const float sine_squared = rs_saturate(1 - half.z * half.z / rs_dot(half, half));
        const float density = (2 + 1 / alpha) * powf(sine_squared, 0.5F / alpha);
        sum += density / (4 * (n_l + eye.z - n_l * eye.z)) * n_l * 2 * t / RS_LOBE_RINGS;
    }
    return sum;
}

RS_SHARED void rs_integrate_lobes(const rs_environment_tables *tables, uint32_t item) {
    const uint32_t column = item % RS_LOBE_TABLE_SIZE, row = item / RS_LOBE_TABLE_SIZE;
    const float root = (float)column / (RS_LOBE_TABLE_SIZE - 1);
    const float roughness = (float)row / (RS_LOBE_TABLE_SIZE - 1);
    /* Neither may be 0, where the lobes have no width. */
    const float n_v = rs_max(root * root, 1e-4F), alpha = rs_max(roughness * roughness, 1e-6F);
    const rs_vec3 eye = rs_v3(sqrtf(1 - n_v * n_v), 0, n_v);
    rs_vec3 sum = rs_splat(0);
    for (int spoke = 0; spoke < RS_LOBE_SPOKES; spoke++) {
        const float angle = RS_PI * ((float)spoke + 0.5F) / RS_LOBE_SPOKES;
        const rs_vec2 heading = rs_v2(cosf(angle), sinf(angle));
        const rs_vec2 ggx = rs_ggx_spoke(eye, alpha, heading);
        sum = rs_add(sum, rs_v3(ggx.x, ggx.y, rs_sheen_spoke(eye, alpha, heading)));
    }
    tables->lobes[item] = rs_extend(rs_clamp3(rs_scale(sum, 1.0F / RS_LOBE_SPOKES), 0, 1), 0);
}

#endif
