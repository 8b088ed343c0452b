/* KHR_materials_anisotropy: a GGX lobe that is rougher along one direction (Burley, 2012). */
#ifndef RS_LIGHT_ANISOTROPY_H
#define RS_LIGHT_ANISOTROPY_H

#include "kernels/light/brdf.h"

typedef struct rs_anisotropy {
    float strength;
    rs_vec3 direction; /* in which highlights stretch: a unit vector at right angles to n */
} rs_anisotropy;

/* As rs_specular_brdf. */
RS_SHARED float rs_anisotropic_brdf(const rs_surface *surface, rs_anisotropy anisotropy,
                                    rs_vec3 l) {
    const rs_vec3 n = surface->normal, v = surface->to_eye;
    const rs_vec3 t = anisotropy.direction, b = rs_cross(n, t);
    const rs_vec3 h = rs_normalize_or(rs_add(v, l), n);
    const float alpha_b = rs_alpha_of(surface->roughness);
    const float alpha_t = rs_mix(alpha_b, 1, anisotropy.strength * anisotropy.strength);
    const rs_vec3 stretched = rs_v3(rs_dot(t, h) / alpha_t, rs_dot(b, h) / alpha_b, rs_dot(n, h));
    const float squared = rs_dot(stretched, stretched);
    const float distribution = 1 / (RS_PI * alpha_t * alpha_b * squared * squared);

    const float n_v = rs_view_cosine(n, v), n_l = rs_saturate(rs_dot(n, l));
    const float masking = rs_length(rs_v3(alpha_t * rs_dot(t, v), alpha_b * rs_dot(b, v), n_v));
    const float shadowing = rs_length(rs_v3(alpha_t * rs_dot(t, l), alpha_b * rs_dot(b, l), n_l));
    return distribution * 0.5F / (n_l * masking + n_v * shadowing) * n_l;
}

/* The normal whose mirror direction stands for the stretched lobe under an environment. It leans
 * towards the eye, along the direction of the stretch. */
RS_SHARED rs_vec3 rs_bent_normal(const rs_surface *surface, rs_anisotropy anisotropy) {
    const rs_vec3 n = surface->normal, v = surface->to_eye, b = rs_cross(n, anisotropy.direction);
    const rs_vec3 bent = rs_normalize_or(rs_add_scaled(v, b, -rs_dot(v, b)), n);
    const float kept = 1 - anisotropy.strength * (1 - surface->roughness), squared = kept * kept;
    return rs_normalize_or(rs_mix3(bent, n, squared * squared), n);
}

#endif
