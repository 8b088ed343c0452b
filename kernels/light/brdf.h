/* glTF's metallic-roughness BRDF (the specification's Appendix B). n is the normal, v points to
 * the eye, l to the light, and h is halfway between v and l. */
#ifndef RS_LIGHT_BRDF_H
#define RS_LIGHT_BRDF_H

#include "kernels/light/environment.h"

/* A point with its material's maps applied. Vectors are in world space. */
typedef struct rs_surface {
    uint32_t view;
    rs_vec3 position; /* from the eye */
    rs_vec3 normal, to_eye;
    rs_vec3 face_normal; /* only where lights cast shadows */
    rs_vec3 base_color, emissive;
    float metallic, roughness, occlusion;
    rs_vec3 f0; /* as rs_material_extensions has them */
    float specular;
} rs_surface;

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
RS_SHARED float rs_view_cosine(rs_vec3 n, rs_vec3 v) {
    return rs_clamp(rs_dot(n, v), 1e-4F, 1);
}

RS_SHARED rs_vec3 rs_mirror(rs_vec3 n, rs_vec3 v) {
    return rs_sub(rs_scale(n, 2 * rs_dot(n, v)), v);
}

/* A rough mirror's BRDF times n.l. */
RS_SHARED float rs_gloss(rs_vec3 n, rs_vec3 v, rs_vec3 l, float alpha) {
    const float n_l = rs_saturate(rs_dot(n, l));
    const rs_vec3 h = rs_normalize_or(rs_add(v, l), n);
    return rs_distribution(rs_saturate(rs_dot(n, h)), alpha) *
           rs_visibility(rs_view_cosine(n, v), n_l, alpha) * n_l;
}

/* How a surface divides light between its mirror and its body, which has the base colour. */
typedef struct rs_split {
    rs_vec3 mirror;
    float body;
} rs_split;

/* From what a dielectric and a metal would reflect. By its largest channel, so that a tinted
 * mirror does not give the body the opposite tint. */
RS_SHARED rs_split rs_split_between(const rs_surface *surface, rs_vec3 dielectric, rs_vec3 metal) {
    const rs_split split = {rs_mix3(dielectric, metal, surface->metallic),
                            (1 - surface->metallic) * (1 - rs_largest(dielectric))};
    return split;
}

RS_SHARED rs_split rs_split_ray(const rs_surface *surface, rs_vec3 l) {
    const float v_h = sqrtf(rs_saturate(fmaf(rs_dot(surface->to_eye, l), 0.5F, 0.5F)));
    const float grazing = rs_grazing(v_h);
    return rs_split_between(surface,
                            rs_scale(rs_mix3(surface->f0, rs_splat(1), grazing), surface->specular),
                            rs_mix3(surface->base_color, rs_splat(1), grazing));
}

/* A GGX lobe under white light. */
typedef struct rs_lobe {
    rs_vec3 albedos;
    float smoothness, grazing;
} rs_lobe;

/* What it reflects over all its bounces (Fdez-Aguera, 2019). As there, and in the Khronos viewer,
 * a smooth surface's f0 rises towards its rim, on top of the Fresnel term in the albedos. */
RS_SHARED float rs_all_bounces(const rs_lobe *lobe, float f0, float weight) {
    const float raised = fmaf(rs_max(lobe->smoothness - f0, 0), lobe->grazing, f0);
    const float once = weight * fmaf(raised, lobe->albedos.x, lobe->albedos.y);
    const float lost = 1 - lobe->albedos.x - lobe->albedos.y;
    const float mean_fresnel = weight * rs_saturate(rs_mix(f0, 1, 1.0F / 21));
    return once / (1 - lost * mean_fresnel);
}

RS_SHARED rs_vec3 rs_all_bounces3(const rs_lobe *lobe, rs_vec3 f0, float weight) {
    return rs_v3(rs_all_bounces(lobe, f0.x, weight), rs_all_bounces(lobe, f0.y, weight),
                 rs_all_bounces(lobe, f0.z, weight));
}

/* The BRDF times n.l. `diffuse` is the share of the body's light that comes back out. */
RS_SHARED rs_vec3 rs_reflect_ray(const rs_surface *surface, rs_vec3 l, float diffuse) {
    const float n_l = rs_dot(surface->normal, l);
    if (n_l <= 0) return rs_splat(0);
    const rs_split split = rs_split_ray(surface, l);
    const float gloss =
        rs_gloss(surface->normal, surface->to_eye, l, rs_alpha_of(surface->roughness));
    return rs_add_scaled(rs_scale(split.mirror, gloss), surface->base_color,
                         split.body * diffuse * n_l * (1 / RS_PI));
}

RS_SHARED rs_split rs_split_environment(const rs_surface *surface, float n_v, rs_vec3 albedos) {
    const rs_lobe lobe = {albedos, 1 - surface->roughness, rs_grazing(n_v)};
    return rs_split_between(surface, rs_all_bounces3(&lobe, surface->f0, surface->specular),
                            rs_all_bounces3(&lobe, surface->base_color, 1));
}

RS_SHARED rs_vec3 rs_join(const rs_surface *surface, rs_split split, rs_vec3 mirrored,
                          rs_vec3 body_light) {
    return rs_add_scaled(rs_mul(mirrored, split.mirror), rs_mul(body_light, surface->base_color),
                         split.body);
}

/* The environment's light, by the split sum (Karis, 2013). `body_light` is what a white body would
 * send to the eye. */
RS_SHARED rs_vec3 rs_reflect_environment(const rs_environment_tables *tables,
                                         const rs_surface *surface, rs_vec3 body_light) {
    const rs_vec3 n = surface->normal, v = surface->to_eye;
    const float n_v = rs_view_cosine(n, v);
    const rs_split split =
        rs_split_environment(surface, n_v, rs_lobe_albedos(tables, n_v, surface->roughness));
    const rs_vec3 mirrored = rs_environment_specular(tables, rs_mirror(n, v), surface->roughness);
    return rs_join(surface, split, mirrored, body_light);
}

#endif
