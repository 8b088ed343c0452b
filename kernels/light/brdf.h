/* glTF's metallic-roughness BRDF (the specification's Appendix B). n is the normal, v points to
 * the eye, l to the light, and h is halfway between v and l. */
#ifndef RS_LIGHT_BRDF_H
#define RS_LIGHT_BRDF_H

#include "kernels/light/environment.h"
#include "kernels/light/shadow_tables.h"

/* A point with its material's maps applied. Vectors are in world space. */
typedef struct rs_surface {
    uint32_t view;
    rs_vec3 position; /* from the eye */
    rs_vec3 normal, to_eye;
    rs_vec3 face_normal; /* only where lights cast shadows */
    rs_vec3 base_color, emissive;
    float metallic, roughness, occlusion;
    rs_vec3 f0; /* f0 and specular are as in rs_material_extensions */
    float specular;
    rs_sky_shadow sky_shadow;
} rs_surface;

/* The lower bound keeps the highlight of a punctual light finite at roughness 0. */
RS_SHARED float rs_alpha_of(float roughness) {
    return rs_max(roughness * roughness, 0.002F);
}

/* Trowbridge and Reitz's distribution of normals, known as GGX. */
RS_SHARED float rs_ggx_distribution(float n_h, float alpha) {
    const float root = alpha / fmaf(n_h * n_h, alpha * alpha, rs_max(1 - n_h * n_h, 0));
    return root * root * (1 / RS_PI);
}

/* Height-correlated Smith masking (Heitz, 2014), divided by 4 (n.l) (n.v). */
RS_SHARED float rs_smith_visibility(float n_v, float n_l, float alpha) {
    const float alpha2 = alpha * alpha;
    return 0.5F /
           (n_l * sqrtf(rs_mix(n_v * n_v, 1, alpha2)) + n_v * sqrtf(rs_mix(n_l * n_l, 1, alpha2)));
}

/* The (1 - cosine)^5 of Schlick's Fresnel term. */
RS_SHARED float rs_schlick_weight(float cosine) {
    const float t = 1 - cosine, t2 = t * t;
    return t2 * t2 * t;
}

/* n.v, kept above zero because terms divide by it. A mapped normal may face away. */
RS_SHARED float rs_view_cosine(rs_vec3 n, rs_vec3 v) {
    return rs_clamp(rs_dot(n, v), 1e-4F, 1);
}

RS_SHARED rs_vec3 rs_reflect(rs_vec3 n, rs_vec3 v) {
    return rs_sub(rs_scale(n, 2 * rs_dot(n, v)), v);
}

/* The GGX specular BRDF times n.l, without the Fresnel term. */
RS_SHARED float rs_specular_brdf(rs_vec3 n, rs_vec3 v, rs_vec3 l, float alpha) {
    const float n_l = rs_saturate(rs_dot(n, l));
    const rs_vec3 h = rs_normalize_or(rs_add(v, l), n);
    return rs_ggx_distribution(rs_saturate(rs_dot(n, h)), alpha) *
           rs_smith_visibility(rs_view_cosine(n, v), n_l, alpha) * n_l;
}

/* The weights of the specular lobe and of the diffuse lobe, which has the base colour. */
typedef struct rs_lobe_weights {
    rs_vec3 specular;
    float diffuse;
} rs_lobe_weights;

/* The Fresnel reflectance of each kind of surface. */
typedef struct rs_reflectances {
    rs_vec3 dielectric, metal;
} rs_reflectances;

/* The diffuse weight uses the largest channel, so that a tinted specular lobe does not give the
 * diffuse lobe the opposite tint. */
RS_SHARED rs_lobe_weights rs_mix_metallic(const rs_surface *surface, rs_reflectances fresnel) {
    const rs_lobe_weights weights = {rs_mix3(fresnel.dielectric, fresnel.metal, surface->metallic),
                                     (1 - surface->metallic) *
                                         (1 - rs_largest(fresnel.dielectric))};
    return weights;
}

RS_SHARED rs_reflectances rs_punctual_fresnel(const rs_surface *surface, rs_vec3 l) {
    const float v_h = sqrtf(rs_saturate(fmaf(rs_dot(surface->to_eye, l), 0.5F, 0.5F)));
    const float grazing = rs_schlick_weight(v_h);
    const rs_reflectances fresnel = {
        rs_scale(rs_mix3(surface->f0, rs_splat(1), grazing), surface->specular),
        rs_mix3(surface->base_color, rs_splat(1), grazing)};
    return fresnel;
}

/* A GGX lobe under white light. */
typedef struct rs_ggx_lobe {
    rs_vec3 albedos;
    float smoothness, grazing;
} rs_ggx_lobe;

/* The lobe's albedo with multiple scattering (Fdez-Aguera, 2019). As there and in the Khronos
 * viewer, a smooth surface's f0 rises at grazing angles, on top of the albedos' Fresnel term. */
RS_SHARED float rs_multiple_scattering(const rs_ggx_lobe *lobe, float f0, float weight) {
    const float raised = fmaf(rs_max(lobe->smoothness - f0, 0), lobe->grazing, f0);
    const float single_scattering = weight * fmaf(raised, lobe->albedos.x, lobe->albedos.y);
    const float lost = 1 - lobe->albedos.x - lobe->albedos.y;
    const float mean_fresnel = weight * rs_saturate(rs_mix(f0, 1, 1.0F / 21));
    return single_scattering / (1 - lost * mean_fresnel);
}

RS_SHARED rs_vec3 rs_multiple_scattering3(const rs_ggx_lobe *lobe, rs_vec3 f0, float weight) {
    return rs_v3(rs_multiple_scattering(lobe, f0.x, weight),
                 rs_multiple_scattering(lobe, f0.y, weight),
                 rs_multiple_scattering(lobe, f0.z, weight));
}

/* The BRDF times n.l. */
RS_SHARED rs_vec3 rs_brdf(const rs_surface *surface, rs_vec3 l) {
    const float n_l = rs_dot(surface->normal, l);
    if (n_l <= 0) return rs_splat(0);
    const rs_lobe_weights weights = rs_mix_metallic(surface, rs_punctual_fresnel(surface, l));
    const float specular =
        rs_specular_brdf(surface->normal, surface->to_eye, l, rs_alpha_of(surface->roughness));
    return rs_add_scaled(rs_scale(weights.specular, specular), surface->base_color,
                         weights.diffuse * n_l * (1 / RS_PI));
}

/* For the split sum (Karis, 2013). */
RS_SHARED rs_reflectances rs_environment_fresnel(const rs_surface *surface, float n_v,
                                                 rs_vec3 albedos) {
    const rs_ggx_lobe lobe = {albedos, 1 - surface->roughness, rs_schlick_weight(n_v)};
    const rs_reflectances fresnel = {rs_multiple_scattering3(&lobe, surface->f0, surface->specular),
                                     rs_multiple_scattering3(&lobe, surface->base_color, 1)};
    return fresnel;
}

/* `diffuse_light` is what a white diffuse surface would reflect. */
RS_SHARED rs_vec3 rs_sum_lobes(const rs_surface *surface, rs_lobe_weights weights,
                               rs_vec3 specular_light, rs_vec3 diffuse_light) {
    return rs_add_scaled(rs_mul(specular_light, weights.specular),
                         rs_mul(diffuse_light, surface->base_color), weights.diffuse);
}

#endif
