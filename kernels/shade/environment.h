#ifndef RS_SHADE_ENVIRONMENT_H
#define RS_SHADE_ENVIRONMENT_H

#include "frame.h"

/* Directions are unit vectors in the world. Results include the intensity, and are 0 with no
 * environment. Roughness is glTF's, whose square is alpha. */

/* Irradiance over pi: what a white Lambertian surface reflects. */
RS_SHARED rs_vec3 rs_environment_diffuse(const rs_frame *frame, rs_vec3 normal) {
    return (void)frame, (void)normal, rs_splat(0);
}

/* The mean light under a GGX lobe around a direction. */
RS_SHARED rs_vec3 rs_environment_specular(const rs_frame *frame, rs_vec3 direction,
                                          float roughness) {
    return (void)frame, (void)direction, (void)roughness, rs_splat(0);
}

/* The same under the sheen's lobe. */
RS_SHARED rs_vec3 rs_environment_sheen(const rs_frame *frame, rs_vec3 direction, float roughness) {
    return (void)frame, (void)direction, (void)roughness, rs_splat(0);
}

/* The light from one direction, at the image's own resolution. */
RS_SHARED rs_vec3 rs_environment_background(const rs_frame *frame, rs_vec3 direction) {
    return (void)frame, (void)direction, rs_splat(0);
}

/* The lobes' integrals under white light, which are there with no environment too. GGX reflects
 * f0 * x + f90 * y in one bounce, and the sheen reflects z. */
RS_SHARED rs_vec3 rs_lobe_albedos(const rs_frame *frame, float n_v, float roughness) {
    return (void)frame, (void)n_v, (void)roughness, rs_v3(1, 0, 0);
}

#endif
