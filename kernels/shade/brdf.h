/* glTF's metallic-roughness BRDF (the specification's Appendix B). n is the normal, v points to
 * the eye, l to the light, and h is halfway between v and l. */
#ifndef RS_SHADE_BRDF_H
#define RS_SHADE_BRDF_H

#include "shade/surface.h"

#define RS_DIELECTRIC_F0 0.04F

/* The floor keeps a mirror's highlight from a punctual light finite. */
RS_SHARED float rs_alpha_of(float roughness) {
    return rs_max(roughness * roughness, 0.002F);
}

/* Trowbridge and Reitz's distribution of normals, known as GGX. */
RS_SHARED float rs_distribution(float n_h, float alpha) {
    const float root = alpha / fmaf(n_h * n_h, alpha * alpha, rs_max(1 - n_h * n_h, 0));
    return root * root * (1 / RS_PI);
}

/* Height-correlated Smith masking (Heitz, 2014), divided by 4 (n.l) (n.v). */
RS_SHARED float rs_visibility(float n_v, float n_l, float alpha) {
    const float alpha2 = alpha * alpha;
    return 0.5F /
           (n_l * sqrtf(rs_mix(n_v * n_v, 1, alpha2)) + n_v * sqrtf(rs_mix(n_l * n_l, 1, alpha2)));
}

/* Schlick's weight of total reflection. */
RS_SHARED float rs_grazing(float cosine) {
    const float t = 1 - cosine, t2 = t * t;
    return t2 * t2 * t;
}

/* Not zero, by which terms divide; a bent normal may even face away. */
RS_SHARED float rs_view_cosine(const rs_surface *surface) {
    return rs_clamp(rs_dot(surface->normal, surface->to_eye), 1e-4F, 1);
}

RS_SHARED rs_vec3 rs_reflectance(const rs_surface *surface) {
    return rs_mix3(rs_splat(RS_DIELECTRIC_F0), surface->base_color, surface->metallic);
}

/* The BRDF times n.l. */
RS_SHARED rs_vec3 rs_reflect_light(const rs_surface *surface, rs_vec3 l) {
    const float n_l = rs_min(rs_dot(surface->normal, l), 1);
    if (n_l <= 0) return rs_splat(0);
    const rs_vec3 h = rs_normalize_or(rs_add(surface->to_eye, l), surface->normal);
    const float alpha = rs_alpha_of(surface->roughness);
    const float grazing = rs_grazing(rs_saturate(rs_dot(surface->to_eye, h)));
    const float specular = rs_distribution(rs_saturate(rs_dot(surface->normal, h)), alpha) *
                           rs_visibility(rs_view_cosine(surface), n_l, alpha);
    const float diffuse =
        (1 - surface->metallic) * (1 - rs_mix(RS_DIELECTRIC_F0, 1, grazing)) * (1 / RS_PI);
    const rs_vec3 fresnel = rs_mix3(rs_reflectance(surface), rs_splat(1), grazing);
    return rs_add_scaled(rs_scale(surface->base_color, diffuse * n_l), fresnel, specular * n_l);
}

#endif
