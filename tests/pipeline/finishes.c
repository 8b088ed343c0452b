/* Iridescence, anisotropy and diffuse transmission, against their specifications. */
#include "brdf_reference.h"
#include "groups.h"

/* ---- Iridescence ---------------------------------------------------------------------------- */

/* A lobe of Wyman, Sloan and Shirley's fit (2013) to the CIE 1931 observer. */
static double cie_lobe(double wavelength, double peak, double below, double above) {
    return exp(-0.5 * pow((wavelength - peak) / (wavelength < peak ? below : above), 2));
}

/* Airy's reflectance of a film at normal incidence, summed over the spectrum. It shares no formula
 * with the specification's closed form. */
static rs_dvec3 airy_reflectance(double film_ior, double base_ior, double thickness) {
    const double top = (1 - film_ior) / (1 + film_ior);
    const double bottom = (film_ior - base_ior) / (film_ior + base_ior);
    rs_dvec3 sum = {0, 0, 0}, white = {0, 0, 0};
    for (int w = 380; w <= 780; w++) {
        const rs_dvec3 eye = {
            1.056 * cie_lobe(w, 599.8, 37.9, 31.0) + 0.362 * cie_lobe(w, 442.0, 16.0, 26.7) -
                0.065 * cie_lobe(w, 501.1, 20.4, 26.2),
            0.821 * cie_lobe(w, 568.8, 46.9, 40.5) + 0.286 * cie_lobe(w, 530.9, 16.3, 31.1),
            1.217 * cie_lobe(w, 437.0, 11.8, 36.0) + 0.681 * cie_lobe(w, 459.0, 26.0, 13.8)};
        const double cross = 2 * top * bottom * cos(4 * M_PI * film_ior * thickness / w);
        const double reflectance =
            (top * top + bottom * bottom + cross) / (1 + pow(top * bottom, 2) + cross);
        sum = rs_dadd(sum, rs_dscale(eye, reflectance));
        white = rs_dadd(white, eye);
    }
    /* The model keeps the mean grey, and converts only the fringes. */
    const double mean = 1 - (1 - top * top) * (1 - bottom * bottom) / (1 - pow(top * bottom, 2));
    const rs_dvec3 fringes = {sum.x / white.x - mean, sum.y / white.y - mean,
                              sum.z / white.z - mean};
    return (rs_dvec3){mean + rs_ddot((rs_dvec3){3.2406, -1.5372, -0.4986}, fringes),
                      mean + rs_ddot((rs_dvec3){-0.9689, 1.8758, 0.0415}, fringes),
                      mean + rs_ddot((rs_dvec3){0.0557, -0.2040, 1.0570}, fringes)};
}

/* The middle of a square, under an environment that is `width` texels around. */
static frame draw_under(rs_material_desc material, rs_dvec3 eye, uint32_t width, const float *rgb) {
    rs_error err;
    rs_environment *environment = rs_environment_create(width, rs_umax(width / 2, 1), rgb, &err);
    assert_ok(environment, &err);
    rs_view view = square_view(1);
    rs_dvec3_store(view.camera.eye, rs_dscale(eye, 4));
    view.camera.ortho_height = 0.1;
    view.environment = environment;
    const frame image = draw(scene_of(square(), material), view);
    rs_environment_destroy(environment);
    return image;
}

static void a_film_reflects_as_the_airy_sum_over_the_spectrum_does(void **state) {
    (void)state;
    static const float cases[][3] = {/* the film's index, the base's, nanometres */
                                     {1.3F, 2.4F, 100}, {1.3F, 2.4F, 300}, {1.3F, 2.4F, 400},
                                     {2, 1.2F, 70},     {2, 1.2F, 200},    {2, 1.2F, 270}};
    for (size_t i = 0; i < 2 * RS_COUNT_OF(cases); i++) {
        const float *row = cases[i / 2];
        rs_material_desc material = rs_default_material();
        material.metallic = (float)(i % 2);
        material.ior = row[1];
        for (int c = 0; c < 3; c++)
            material.base_color[c] = material.metallic * powf((row[1] - 1) / (row[1] + 1), 2);
        material.iridescence = 1;
        material.iridescence_ior = row[0];
        material.iridescence_thickness = row[2];
        const frame image = draw_under(material, NORMAL, 1, (float[]){1, 1, 1});
        double expected[3];
        rs_dvec3_store(expected, airy_reflectance(row[0], row[1], row[2]));
        for (int c = 0; c < 3; c++)
            assert_near(srgb_decode(image.color[0][c]), fmax(expected[c], 0), 0.02);
    }
}

/* A film of many wavelengths has no fringes, and reflects the mean that the specification calls
 * C0. One of no thickness is not there. */
static void a_film_takes_the_place_of_the_fresnel_term(void **state) {
    (void)state;
    for (size_t i = 0; i < (size_t)2 * ANGLES; i++) {
        const angles at = angles_of(i % ANGLES);
        rs_material_desc material = clay();
        material.iridescence = 0.7F;
        material.iridescence_ior = 3;
        material.iridescence_thickness = i < ANGLES ? 20000 : 0;
        const double top = schlick(0.25, at.v.z);
        const double bottom = schlick(1.0 / 9, sqrt(1 - (1 - at.v.z * at.v.z) / 9));
        const double film = top + pow(1 - top, 2) * bottom / (1 - top * bottom);
        const double fresnel =
            mix(schlick(0.04, rs_ddot(at.v, halfway(at))), film, i < ANGLES ? 0.7 : 0);
        double light[3];
        for (int c = 0; c < 3; c++)
            light[c] =
                mix(material.base_color[c] / M_PI * at.l.z, microfacets(at, NORMAL, 0.6), fresnel);
        check_light(scene_of(square(), material), at, light);
    }
}

/* ---- Anisotropy ----------------------------------------------------------------------------- */

static double stretched_microfacets(angles at, double radians, double alpha_t, double alpha_b) {
    const rs_dvec3 t = {cos(radians), sin(radians), 0}, b = {-t.y, t.x, 0}, h = halfway(at);
    const double d = pow(rs_ddot(h, t) / alpha_t, 2) + pow(rs_ddot(h, b) / alpha_b, 2) + h.z * h.z;
    const rs_dvec3 v = {alpha_t * rs_ddot(at.v, t), alpha_b * rs_ddot(at.v, b), at.v.z};
    const rs_dvec3 l = {alpha_t * rs_ddot(at.l, t), alpha_b * rs_ddot(at.l, b), at.l.z};
    return at.l.z / (M_PI * alpha_t * alpha_b * d * d) * 0.5 /
           (l.z * rs_dlength(v) + v.z * rs_dlength(l));
}

/* By its factors, with a map, and on a mesh whose own tangents run along Y. */
static void anisotropy_roughens_the_lobe_along_its_direction(void **state) {
    (void)state;
    static const float forwards[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
    static const float upwards[] = {0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
    for (size_t i = 0; i < (size_t)3 * ANGLES; i++) {
        const angles at = angles_of(i % ANGLES);
        rs_scene *scene = new_scene();
        rs_mesh_desc mesh = square();
        rs_material_desc material = brushed_metal(0.55F, 0.8F, 30);
        double strength = 0.8, radians = M_PI / 6;
        if (i / ANGLES == 1) {
            material.textures[RS_SLOT_ANISOTROPY] =
                one_texel(scene, (uint8_t[]){153, 204, 204, 255});
            strength *= 0.8;
            radians += atan2(0.6, 0.2);
        } else if (i / ANGLES == 2) {
            mesh.normals = forwards;
            mesh.tangents = upwards;
            radians += M_PI / 2;
        }
        place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
        const double alpha = 0.55 * 0.55;
        const double light =
            stretched_microfacets(at, radians, mix(alpha, 1, strength * strength), alpha);
        check_light(scene, at, (double[]){light, light, light});
    }
}

/* The sky is white and the ground black, and a mirror seen from above shows the ground. */
static void anisotropy_stretches_the_environment_along_its_direction(void **state) {
    (void)state;
    float sky[16 * 8 * 3] = {0};
    for (size_t i = 0; i < RS_COUNT_OF(sky) / 2; i++) sky[i] = 1;
    const rs_dvec3 eye = {0, 0.6, 0.8};
    assert_in_range(draw_under(brushed_metal(0, 1, 0), eye, 16, sky).color[0][0], 0, 20);
    assert_in_range(draw_under(brushed_metal(0, 1, 90), eye, 16, sky).color[0][0], 235, 255);
}

/* ---- Diffuse transmission ------------------------------------------------------------------- */

static rs_material_desc leaf(void) {
    rs_material_desc material = clay();
    material.specular = 0;
    material.diffuse_transmission = 0.6F;
    memcpy(material.diffuse_transmission_color, (float[]){0.2F, 0.9F, 0.5F}, 3 * sizeof(float));
    return material;
}

static void diffuse_transmission_moves_diffuse_light_to_the_far_side(void **state) {
    (void)state;
    for (size_t i = 0; i < ANGLES; i++) {
        angles at = angles_of(i);
        rs_material_desc material = leaf();
        double light[3];
        for (int c = 0; c < 3; c++) light[c] = 0.4 * material.base_color[c] / M_PI * at.l.z;
        check_light(scene_of(square(), material), at, light);

        material.specular = 1;
        material.metallic = 0.25F;
        material.thickness = 2;
        material.attenuation_distance = 1;
        material.attenuation_color[1] = 0.5F;
        const double entering = 0.75 * (1 - schlick(0.04, rs_ddot(at.v, halfway(at))));
        for (int c = 0; c < 3; c++)
            light[c] = entering * 0.6 * material.diffuse_transmission_color[c] / M_PI * at.l.z *
                       pow(material.attenuation_color[c], 2);
        at.l.z = -at.l.z;
        check_light(scene_of(square(), material), at, light);
    }
}

/* Half of the sphere is white, around +Z or -Z. */
static void a_translucent_sheet_shows_the_environment_behind_it(void **state) {
    (void)state;
    enum { WIDTH = 64, TEXELS = WIDTH * WIDTH / 2 };
    rs_material_desc material = leaf();
    material.two_sided = true;
    float *half = test_array(TEXELS, 3 * sizeof(float));
    for (size_t i = 0; i < (size_t)3 * TEXELS; i++) half[i] = i / 3 % WIDTH < WIDTH / 2 ? 1 : 0;
    frame sides[] = {draw_under(material, NORMAL, WIDTH, half),
                     draw_under(material, (rs_dvec3){0, 0, -1}, WIDTH, half)};
    const size_t lit = sides[0].color[0][0] > sides[1].color[0][0] ? 0 : 1;
    for (int c = 0; c < 3; c++) {
        assert_near(srgb_decode(sides[lit].color[0][c]), 0.4 * material.base_color[c], 0.02);
        assert_near(srgb_decode(sides[1 - lit].color[0][c]),
                    0.6 * material.diffuse_transmission_color[c], 0.02);
    }
}

static void a_translucent_sheet_is_shadowed_by_others_but_not_by_itself(void **state) {
    (void)state;
    rs_material_desc material = leaf();
    material.two_sided = true;
    rs_scene *scene = scene_of(square(), material);
    place(scene, add_mesh(scene, square()), two_sided(), moved(1, 0, -1));
    add_light(scene,
              (rs_light_desc){RS_LIGHT_DIRECTIONAL, .color = {1, 1, 1}, .direction = {0, 0, 1}});
    rs_view view = square_view(32);
    view.shadows = true;
    const frame image = draw(scene, view);
    assert_color(&image, 16 * 32 + 4, rs_dscale((rs_dvec3){0.2, 0.9, 0.5}, 0.6 / M_PI), TOLERANCE);
    assert_color(&image, 16 * 32 + 27, (rs_dvec3){0, 0, 0}, TOLERANCE);
}

int test_finishes(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_film_reflects_as_the_airy_sum_over_the_spectrum_does),
        PIPELINE_TEST(a_film_takes_the_place_of_the_fresnel_term),
        PIPELINE_TEST(anisotropy_roughens_the_lobe_along_its_direction),
        PIPELINE_TEST(anisotropy_stretches_the_environment_along_its_direction),
        PIPELINE_TEST(diffuse_transmission_moves_diffuse_light_to_the_far_side),
        PIPELINE_TEST(a_translucent_sheet_shows_the_environment_behind_it),
        PIPELINE_TEST(a_translucent_sheet_is_shadowed_by_others_but_not_by_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
