/* The reflectance of a thin film (Belcour and Barla, 2017), in the approximation of
 * KHR_materials_iridescence: no polarisation, and two orders of interference. */
#ifndef RS_LIGHT_IRIDESCENCE_H
#define RS_LIGHT_IRIDESCENCE_H

#include "kernels/light/brdf.h"

/* A film seen from one direction, whatever lies under it. */
typedef struct rs_thin_film {
    float ior;
    float outer_reflectance, inner_grazing; /* Schlick's term at its top, and weight at its base */
    rs_vec3 orders[2];                      /* in XYZ, with no phase shift */
} rs_thin_film;

/* A Gaussian in the Fourier transform of a colour matching function. `phase` is in nanometres. */
RS_SHARED float rs_spectral_lobe(float phase, float amplitude, float frequency, float variance) {
    return amplitude * cosf(frequency * phase) * expf(-variance * phase * phase);
}

/* The eye's response, in XYZ, to the interference of paths that differ by so many nanometres. */
RS_SHARED rs_vec3 rs_interference(float path_difference) {
    const float phase = 2 * RS_PI * path_difference;
    return rs_v3(rs_spectral_lobe(phase, 0.84659F, 1.6810e-3F, 4.3278e-9F) +
                     rs_spectral_lobe(phase, 0.15387F, 2.2399e-3F, 4.5282e-9F),
                 rs_spectral_lobe(phase, 1.00022F, 1.7953e-3F, 9.3046e-9F),
                 rs_spectral_lobe(phase, 1.00112F, 2.2084e-3F, 6.6121e-9F));
}

RS_SHARED float rs_f0_between(float ior, float other_ior) {
    const float root = (ior - other_ior) / (ior + other_ior);
    return root * root;
}

/* `ior` is at least 1, and `thickness` is in nanometres. */
RS_SHARED rs_thin_film rs_thin_film_at(float ior, float thickness, float cosine) {
    const float inside = sqrtf(rs_saturate(1 - (1 - cosine * cosine) / (ior * ior)));
    const float path_difference = 2 * ior * thickness * inside;
    const rs_thin_film film = {
        ior,
        rs_mix(rs_f0_between(ior, 1), 1, rs_schlick_weight(cosine)),
        rs_schlick_weight(inside),
        {rs_interference(path_difference), rs_interference(2 * path_difference)}};
    return film;
}

/* One channel's mean reflectance, the amplitudes of the two orders, and in w the sign that the
 * phase shifts at the two interfaces give the first. */
RS_SHARED rs_vec4 rs_airy_terms(const rs_thin_film *film, float base_f0) {
    const float root_f0 = sqrtf(rs_clamp(base_f0, 0, 0.9999F)); /* 1 is an infinite index */
    const float base_ior = (1 + root_f0) / (1 - root_f0);
    const float inner = rs_mix(rs_f0_between(base_ior, film->ior), 1, film->inner_grazing);
    const float round_trip = rs_clamp(film->outer_reflectance * inner, 1e-5F, 0.9999F);
    const float entering = 1 - film->outer_reflectance;
    const float returning = entering * entering * inner / (1 - round_trip);
    const float amplitude = 2 * (returning - entering);
    return rs_v4(film->outer_reflectance + returning, amplitude * sqrtf(round_trip),
                 amplitude * round_trip, base_ior < film->ior ? 1.0F : -1.0F);
}

RS_SHARED rs_vec3 rs_xyz_to_rec709(rs_vec3 xyz) {
    return rs_combine(rs_v3(3.2404542F, -0.9692660F, 0.0556434F),
                      rs_v3(-1.5371385F, 1.8760108F, -0.2040259F),
                      rs_v3(-0.4985314F, 0.0415560F, 1.0572252F), xyz);
}

/* The Fresnel term of the film on a base whose own is `base_f0` head-on. */
RS_SHARED rs_vec3 rs_iridescent_fresnel(const rs_thin_film *film, rs_vec3 base_f0) {
    const rs_vec4 r = rs_airy_terms(film, base_f0.x), g = rs_airy_terms(film, base_f0.y),
                  b = rs_airy_terms(film, base_f0.z);
    const rs_vec3 first = rs_xyz_to_rec709(rs_mul(film->orders[0], rs_v3(r.w, g.w, b.w)));
    const rs_vec3 second = rs_xyz_to_rec709(film->orders[1]);
    const rs_vec3 fringes =
        rs_add(rs_mul(first, rs_v3(r.y, g.y, b.y)), rs_mul(second, rs_v3(r.z, g.z, b.z)));
    return rs_clamp3(rs_add(rs_v3(r.x, g.x, b.x), fringes), 0, 1);
}

#endif
