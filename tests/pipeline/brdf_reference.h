/* What the tests of materials share: glTF's BRDF in doubles, and one lit point to compare it with.
 */
#ifndef RS_TESTS_BRDF_REFERENCE_H
#define RS_TESTS_BRDF_REFERENCE_H

#include <string.h>

#include "harness.h"

static const double TOLERANCE = 1.5; /* steps of a byte */
static const rs_dvec3 NORMAL = {0, 0, 1};

/* Unit vectors to the eye and to the light. */
typedef struct angles {
    rs_dvec3 v, l;
} angles;

/* Head-on, across the highlight, grazing, and back towards the light. */
static inline angles angles_of(size_t index) {
    static const angles all[] = {{{0, 0, 1}, {0.2, 0.1, 1}},
                                 {{1, 0, 1}, {-1, 0.4, 1}},
                                 {{3, 0, 1}, {-2, 1.5, 1}},
                                 {{2, 0, 1}, {2, 1, 1}}};
    return (angles){rs_dnormalize(all[index].v), rs_dnormalize(all[index].l)};
}
enum { ANGLES = 4 };

static inline double mix(double a, double b, double t) {
    return a + (b - a) * t;
}

static inline double schlick(double f0, double cosine) {
    return mix(f0, 1, pow(1 - cosine, 5));
}

static inline rs_dvec3 halfway(angles at) {
    return rs_dnormalize(rs_dadd(at.v, at.l));
}

/* Appendix B's specular BRDF, times the cosine at the light. */
static inline double microfacets(angles at, rs_dvec3 n, double roughness) {
    const double a2 = pow(roughness, 4), nh = rs_ddot(n, halfway(at));
    const double nl = rs_ddot(n, at.l), nv = rs_ddot(n, at.v);
    return nl * a2 / (M_PI * pow(mix(1, a2, nh * nh), 2)) * 0.5 /
           (nv * sqrt(mix(nl * nl, 1, a2)) + nl * sqrt(mix(nv * nv, 1, a2)));
}

/* The middle of a square, under a white light of 1 lux. */
static inline frame draw_middle(rs_scene *scene, angles at) {
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, .color = {1, 1, 1},
                                     .direction = {-at.l.x, -at.l.y, -at.l.z}});
    rs_view view = square_view(1);
    rs_dvec3_store(view.camera.eye, rs_dscale(at.v, 4));
    view.camera.ortho_height = 0.1;
    return draw(scene, view);
}

static inline void check_light(rs_scene *scene, angles at, const double light[3]) {
    const frame image = draw_middle(scene, at);
    assert_color(&image, 0, rs_dvec3_load(light), TOLERANCE);
}

static inline rs_material_desc clay(void) {
    rs_material_desc material = rs_default_material();
    memcpy(material.base_color, (float[]){0.6F, 0.3F, 0.1F}, 3 * sizeof(float));
    material.roughness = 0.6F;
    return material;
}

static inline rs_texture one_texel(rs_scene *scene, const uint8_t texel[4]) {
    return add_texture(scene, (rs_image_desc){1, 1, texel, .linear = true});
}

static inline rs_material_desc brushed_metal(float roughness, float strength, float degrees) {
    rs_material_desc material = rs_default_material();
    for (int c = 0; c < 3; c++) material.base_color[c] = 1;
    material.metallic = 1;
    material.roughness = roughness;
    material.anisotropy = strength;
    material.anisotropy_degrees = degrees;
    return material;
}

#endif
