/* Materials under punctual lights, against glTF 2.0's Appendix B and KHR_lights_punctual. */
#include <string.h>

#include "groups.h"
#include "ray_cast.h"

static const double TOLERANCE = 1.5; /* steps of a byte, of which rounding takes 0.5 */

static const rs_light_desc SUN = {RS_LIGHT_DIRECTIONAL, .color = {2, 1.8F, 1.5F},
                                  .direction = {1, -2, -3}};

/* What the shader should arrive at, whatever factors and textures it comes from. */
typedef struct surface {
    double color[3], metallic, roughness;
    rs_dvec3 normal;
    double emitted[3];
} surface;

static const surface CLAY = {{0.8, 0.4, 0.2}, 0, 0.6, .normal = {0, 0, 1}};

static double mix(double a, double b, double t) {
    return a + (b - a) * t;
}

static double saturate(double x) {
    return fmin(fmax(x, 0), 1);
}

/* The BRDF of one channel, times the cosine at the light. */
static double reflected(const surface *at, int channel, rs_dvec3 v, rs_dvec3 l) {
    const rs_dvec3 n = rs_dnormalize(at->normal), h = rs_dnormalize(rs_dadd(v, l));
    const double nl = rs_ddot(n, l), nv = fabs(rs_ddot(n, v)), nh = rs_ddot(n, h);
    if (nl <= 0) return 0;
    const double a2 = pow(at->roughness, 4), color = at->color[channel];
    const double distribution = a2 / (M_PI * pow(nh * nh * (a2 - 1) + 1, 2));
    const double visibility =
        0.5 / (nv * sqrt(a2 + (1 - a2) * nl * nl) + nl * sqrt(a2 + (1 - a2) * nv * nv));
    const double specular = distribution * visibility, grazing = pow(1 - rs_ddot(v, h), 5);
    const double dielectric = mix(color / M_PI, specular, mix(0.04, 1, grazing));
    const double metal = specular * mix(color, 1, grazing);
    return mix(dielectric, metal, at->metallic) * nl;
}

/* The share of a light's colour that reaches a point, and the direction back to the light. */
static double arriving(const rs_light_desc *light, rs_dvec3 point, rs_dvec3 *towards) {
    const rs_dvec3 axis = rs_dnormalize(rs_dvec3_load(light->direction));
    *towards = rs_dscale(axis, -1);
    if (light->type == RS_LIGHT_DIRECTIONAL) return 1;
    const rs_dvec3 offset = rs_dsub(rs_dvec3_load(light->position), point);
    const double distance = rs_dlength(offset);
    *towards = rs_dnormalize(offset);
    double share = 1 / (distance * distance);
    if (light->range > 0) share *= saturate(1 - pow(distance / light->range, 4));
    if (light->type == RS_LIGHT_POINT) return share;
    const double inner = cos(rs_radians(light->inner_degrees));
    const double outer = cos(rs_radians(light->outer_degrees ? light->outer_degrees : 45));
    return share * pow(saturate((-rs_ddot(axis, *towards) - outer) / (inner - outer)), 2);
}

static rs_view oblique_view(void) {
    rs_view view = plain_view(24, 24);
    rs_dvec3_store(view.camera.eye, (rs_dvec3){0.8, -1.2, 2});
    return view;
}

/* The scene is one flat instance. */
static void check_lit_from(rs_view view, rs_scene *scene, const surface *expected,
                           const rs_light_desc *lights, size_t light_count) {
    for (size_t i = 0; i < light_count; i++) add_light(scene, lights[i]);
    const frame image = draw(scene, view);
    assert_true(covered_pixels(&image) > image.pixels / 4);
    const triangle plane = world_triangle(scene, (pixel_id){0, 0});
    for (size_t p = 0; p < image.pixels; p++) {
        if (image.ids[p].instance < 0) continue;
        const ray sight = ray_of_pixel(&view, p);
        const rs_dvec3 point =
            rs_dadd(sight.origin, rs_dscale(sight.direction, hit_plane(sight, &plane).depth));
        const rs_dvec3 to_eye = rs_dnormalize(rs_dscale(sight.direction, -1));
        double sum[3];
        memcpy(sum, expected->emitted, sizeof sum);
        for (size_t i = 0; i < light_count; i++) {
            rs_dvec3 to_light;
            const double share = arriving(&lights[i], point, &to_light);
            for (int c = 0; c < 3; c++)
                sum[c] += share * lights[i].color[c] * reflected(expected, c, to_eye, to_light);
        }
        assert_color(&image, p, rs_dvec3_load(sum), TOLERANCE);
    }
}

static void check_lit(rs_scene *scene, const surface *expected, rs_light_desc light) {
    check_lit_from(oblique_view(), scene, expected, &light, 1);
}

static rs_material_desc material_of(const surface *look) {
    rs_material_desc material = rs_default_material();
    for (int c = 0; c < 3; c++) {
        material.base_color[c] = (float)look->color[c];
        material.emissive[c] = (float)look->emitted[c];
    }
    material.metallic = (float)look->metallic;
    material.roughness = (float)look->roughness;
    return material;
}

static rs_scene *square_of(const surface *look) {
    return scene_of(square(), material_of(look));
}

static rs_texture solid(rs_scene *scene, uint8_t red, uint8_t green, uint8_t blue, bool linear) {
    const uint8_t texel[] = {red, green, blue, 255};
    return add_texture(scene, (rs_image_desc){1, 1, texel, .linear = linear});
}

static void dielectrics_metals_and_their_blends_follow_the_brdf(void **state) {
    (void)state;
    static const double roughnesses[] = {0.25, 0.6, 1}, metals[] = {0, 1, 0.5};
    for (size_t i = 0; i < 9; i++) {
        surface look = CLAY;
        look.roughness = roughnesses[i % 3];
        look.metallic = metals[i / 3];
        check_lit(square_of(&look), &look, SUN);
    }
}

/* Here Fresnel's term and the form of Smith's term matter most. */
static void the_brdf_holds_at_grazing_angles(void **state) {
    (void)state;
    rs_view view = plain_view(48, 8);
    view.camera = (rs_camera){{0, -4, 0.8}, {0, 0, 0}, {0, 0, 1}, .fov_degrees = 5};
    const rs_light_desc low = {RS_LIGHT_DIRECTIONAL, .color = {1, 1, 1},
                               .direction = {0.3, -1, -0.25}};
    check_lit_from(view, square_of(&CLAY), &CLAY, &low, 1);
}

static void an_orthographic_view_sees_every_point_from_one_direction(void **state) {
    (void)state;
    rs_view view = oblique_view();
    view.camera.ortho_height = 2;
    surface look = CLAY;
    look.metallic = 1;
    check_lit_from(view, square_of(&look), &look, &SUN, 1);
}

static void a_point_light_falls_with_the_square_of_distance_and_ends_at_its_range(void **state) {
    (void)state;
    rs_light_desc bulb = {RS_LIGHT_POINT, .color = {1, 1.2F, 0.7F}, .position = {0.3, 0.2, 0.7}};
    check_lit(square_of(&CLAY), &CLAY, bulb);
    bulb.range = 1.2F;
    check_lit(square_of(&CLAY), &CLAY, bulb);
}

static void a_spot_light_fades_between_its_cones(void **state) {
    (void)state;
    rs_light_desc spot = {RS_LIGHT_SPOT, {3, 3, 3}, {0.2, 0, 1}, .direction = {-0.4, 0.2, -2}};
    check_lit(square_of(&CLAY), &CLAY, spot);
    spot.inner_degrees = 15;
    spot.outer_degrees = 35;
    check_lit(square_of(&CLAY), &CLAY, spot);
}

static void lights_add_up_and_one_behind_the_surface_gives_nothing(void **state) {
    (void)state;
    const rs_light_desc lights[] = {
        {RS_LIGHT_DIRECTIONAL, .color = {0.5F, 0, 0}, .direction = {0, 0, -1}},
        {RS_LIGHT_DIRECTIONAL, .color = {9, 9, 9}, .direction = {1, 0, 0.2}},
        {RS_LIGHT_POINT, .color = {1, 2, 3}, .position = {-1, 1, 1}},
        {RS_LIGHT_POINT, .color = {9, 9, 9}, .position = {0, 0, -0.5}}};
    check_lit_from(oblique_view(), square_of(&CLAY), &CLAY, lights, RS_COUNT_OF(lights));
}

static void textures_and_vertex_colours_multiply_the_factors(void **state) {
    (void)state;
    static const float tint[] = {0.5F, 1, 0.8F, 1};
    float colors[4][4];
    for (int i = 0; i < 4; i++) memcpy(colors[i], tint, sizeof tint);
    rs_mesh_desc mesh = square();
    mesh.colors = (float *)colors;

    surface look = {{0.9, 0.8, 0.7}, 0.9, 0.8, {0, 0, 1}, {0.2, 0.1, 0.3}};
    rs_scene *scene = new_scene();
    rs_material_desc material = material_of(&look);
    material.textures[RS_SLOT_BASE_COLOR] = solid(scene, 200, 150, 250, false);
    material.textures[RS_SLOT_METALLIC_ROUGHNESS] = solid(scene, 10, 153, 51, true);
    material.textures[RS_SLOT_EMISSIVE] = solid(scene, 90, 255, 160, false);
    place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);

    static const double base[] = {200, 150, 250}, glow[] = {90, 255, 160};
    for (int c = 0; c < 3; c++) {
        look.color[c] *= srgb_decode(base[c]) * tint[c];
        look.emitted[c] *= srgb_decode(glow[c]);
    }
    look.roughness *= 153 / 255.0;
    look.metallic *= 51 / 255.0;
    check_lit(scene, &look, SUN);
}

static void without_lights_only_emission_shows(void **state) {
    (void)state;
    const surface look = {{1, 1, 1}, 0, 0.5, {0, 0, 1}, {0.5, 0, 0.1}};
    check_lit_from(oblique_view(), square_of(&look), &look, NULL, 0);
}

static void a_back_face_is_lit_with_its_normal_reversed(void **state) {
    (void)state;
    rs_material_desc material = material_of(&CLAY);
    material.two_sided = true;
    const rs_transform turned_away[] = {scaled(-1, 1, -1), scaled(1, 1, -1)};
    for (int i = 0; i < 4; i++) {
        rs_scene *scene = new_scene();
        rs_mesh_desc mesh = square();
        if (i >= 2) mesh.normals = NULL;
        place(scene, add_mesh(scene, mesh), material, turned_away[i % 2]);
        check_lit(scene, &CLAY, SUN);
    }
}

/* The map leans the normal towards the tangent and the bitangent, which should come out as given.
 */
static void check_normal_map(rs_mesh_desc mesh, rs_transform transform, float scale,
                             rs_dvec3 tangent, rs_dvec3 bitangent) {
    static const uint8_t bytes[] = {180, 160, 230};
    rs_scene *scene = new_scene();
    rs_material_desc material = material_of(&CLAY);
    material.textures[RS_SLOT_NORMAL] = solid(scene, bytes[0], bytes[1], bytes[2], true);
    material.normal_scale = scale;
    place(scene, add_mesh(scene, mesh), material, transform);
    surface look = CLAY;
    look.normal = rs_dadd(rs_dadd(rs_dscale(tangent, scale * (bytes[0] / 127.5 - 1)),
                                  rs_dscale(bitangent, scale * (bytes[1] / 127.5 - 1))),
                          rs_dscale(CLAY.normal, bytes[2] / 127.5 - 1));
    check_lit(scene, &look, SUN);
}

static const rs_dvec3 RIGHT = {1, 0, 0}, LEFT = {-1, 0, 0}, UP = {0, 1, 0}, DOWN = {0, -1, 0};

static void a_normal_map_follows_the_given_tangents(void **state) {
    (void)state;
    static const float right[] = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1};
    static const float up_flipped[] = {0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1};
    rs_mesh_desc mesh = square();
    mesh.tangents = right;
    check_normal_map(mesh, RS_IDENTITY, 1, RIGHT, UP);
    check_normal_map(mesh, scaled(2, 2, 2), 0.4F, RIGHT, UP);
    check_normal_map(mesh, scaled(-1, 1, 1), 1, LEFT, UP);
    mesh.tangents = up_flipped;
    check_normal_map(mesh, RS_IDENTITY, 1, UP, RIGHT);
    mesh.normals = NULL; /* glTF then ignores the tangents too */
    check_normal_map(mesh, RS_IDENTITY, 1, RIGHT, UP);
}

/* The tangent points along growing u, and the bitangent towards the image's top. */
static void a_normal_map_without_tangents_follows_the_texture_coordinates(void **state) {
    (void)state;
    static const float mirrored[] = {1, 0, 0, 0, 1, 1, 0, 1};
    static const float turned[] = {0, 1, 0, 0, 1, 1, 1, 0};
    static const float stretched[] = {0, 0, 5, 0, 0, 0.1F, 5, 0.1F};
    rs_mesh_desc mesh = square();
    check_normal_map(mesh, RS_IDENTITY, 1, RIGHT, UP);
    check_normal_map(mesh, scaled(-1, 1, 1), 1, LEFT, UP);
    mesh.uvs[0] = mirrored;
    check_normal_map(mesh, RS_IDENTITY, 1, LEFT, UP);
    mesh.uvs[0] = turned;
    check_normal_map(mesh, RS_IDENTITY, 1, DOWN, RIGHT);
    mesh.uvs[0] = stretched;
    check_normal_map(mesh, RS_IDENTITY, 1, RIGHT, UP);
}

static rs_scene *occluded_square(uint8_t red, float strength) {
    rs_scene *scene = new_scene();
    rs_material_desc material = material_of(&CLAY);
    material.textures[RS_SLOT_OCCLUSION] = solid(scene, red, 255 - red, 99, true);
    material.occlusion_strength = strength;
    place(scene, add_mesh(scene, square()), material, RS_IDENTITY);
    return scene;
}

static double red_in_studio(const rs_scene *scene, float intensity) {
    rs_view view = square_view(1);
    view.lighting = RS_LIGHTING_STUDIO;
    view.lighting_intensity = intensity;
    return srgb_decode(draw(scene, view).color[0][0]);
}

static void occlusion_dims_the_surrounding_light_but_no_punctual_one(void **state) {
    (void)state;
    check_lit(occluded_square(0, 1), &CLAY, SUN);
    const double open = red_in_studio(square_of(&CLAY), 0.5F);
    const double shut = red_in_studio(occluded_square(0, 1), 0.5F);
    assert_true(open - shut > 0.02);
    assert_near(red_in_studio(occluded_square(255, 1), 0.5F), open, 0.01);
    assert_near(red_in_studio(occluded_square(0, 0), 0.5F), open, 0.01);
    assert_near(red_in_studio(occluded_square(51, 0.5F), 0.5F), mix(shut, open, 0.6), 0.01);
}

static void the_surrounding_light_scales_with_its_intensity(void **state) {
    (void)state;
    const rs_scene *scene = square_of(&CLAY);
    const double dim = red_in_studio(scene, 0.25F);
    assert_true(dim > 0.02);
    assert_near(red_in_studio(scene, 0.5F), 2 * dim, 0.01);
}

static void a_transformed_normal_map_equals_one_on_transformed_coordinates(void **state) {
    (void)state;
    static const float turned[] = {0, 1, 0, 0, 1, 1, 1, 0}, quarter_turn[] = {0, -1, 1, 0, 0, 1};
    frame images[2];
    for (int i = 0; i < 2; i++) {
        rs_scene *scene = new_scene();
        rs_mesh_desc mesh = square();
        rs_material_desc material = material_of(&CLAY);
        rs_texture *map = &material.textures[RS_SLOT_NORMAL];
        *map = solid(scene, 200, 100, 220, true);
        if (i == 0) mesh.uvs[0] = turned;
        for (int j = 0; i == 1 && j < 6; j++) map->transform[j] = quarter_turn[j];
        place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
        add_light(scene, (rs_light_desc){.color = {2, 2, 2}, .direction = {-1, 0, -1}});
        images[i] = draw(scene, square_view(1));
    }
    assert_near(images[1].color[0][0], images[0].color[0][0], 1);
}

int test_lighting(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(dielectrics_metals_and_their_blends_follow_the_brdf),
        PIPELINE_TEST(the_brdf_holds_at_grazing_angles),
        PIPELINE_TEST(an_orthographic_view_sees_every_point_from_one_direction),
        PIPELINE_TEST(a_point_light_falls_with_the_square_of_distance_and_ends_at_its_range),
        PIPELINE_TEST(a_spot_light_fades_between_its_cones),
        PIPELINE_TEST(lights_add_up_and_one_behind_the_surface_gives_nothing),
        PIPELINE_TEST(textures_and_vertex_colours_multiply_the_factors),
        PIPELINE_TEST(without_lights_only_emission_shows),
        PIPELINE_TEST(a_back_face_is_lit_with_its_normal_reversed),
        PIPELINE_TEST(a_normal_map_follows_the_given_tangents),
        PIPELINE_TEST(a_normal_map_without_tangents_follows_the_texture_coordinates),
        PIPELINE_TEST(occlusion_dims_the_surrounding_light_but_no_punctual_one),
        PIPELINE_TEST(the_surrounding_light_scales_with_its_intensity),
        PIPELINE_TEST(a_transformed_normal_map_equals_one_on_transformed_coordinates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
