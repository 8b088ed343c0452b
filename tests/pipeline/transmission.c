/* Seeing through glass: KHR_materials_transmission and KHR_materials_volume. */
#include <string.h>

#include "groups.h"
#include "harness.h"

static const double TOLERANCE = 1.5; /* steps of a byte */

/* Smooth, colourless and with no reflection. */
static rs_material_desc glass(void) {
    rs_material_desc material = rs_default_material();
    for (int c = 0; c < 3; c++) material.base_color[c] = 1;
    material.roughness = material.specular = 0;
    material.transmission = 1;
    return material;
}

/* A pane at the origin. Behind it is a white wall, from x = `edge` to the right. */
static rs_scene *window(rs_mesh_desc pane, rs_material_desc material, double scale, double edge) {
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, pane), material, scaled(scale, scale, scale));
    place(scene, add_mesh(scene, square()), unlit(1, 1, 1),
          after(moved(edge + 10, 0, -1), scaled(10, 10, 1)));
    return scene;
}

static rs_view on_black(uint32_t size) {
    rs_view view = square_view(size);
    view.background = RS_BACKGROUND_COLOR;
    return view;
}

static void thin_glass_tints_what_it_does_not_reflect_and_metal_passes_nothing(void **state) {
    (void)state;
    rs_material_desc material = glass();
    material.specular = 1;
    material.transmission = 0.75F;
    material.base_color[1] = 0.5F;
    frame image = draw(window(square(), material, 1, -5), square_view(1));
    assert_color(&image, 0, rs_dscale((rs_dvec3){1, 0.5, 1}, 0.75 * 0.96), TOLERANCE);
    material.metallic = 1;
    image = draw(window(square(), material, 1, -5), square_view(1));
    assert_color(&image, 0, (rs_dvec3){0, 0, 0}, 0);
}

static void thin_clear_glass_leaves_every_pixel_where_it_is(void **state) {
    (void)state;
    rs_view view = plain_view(37, 21);
    view.camera.eye[1] = 1;
    view.camera.up[0] = view.camera.up[1] = 1;
    view.background = RS_BACKGROUND_COLOR;
    view.background_color[0] = 30;
    view.background_color[1] = 90;
    view.background_color[2] = 180;
    view.tonemap = RS_TONEMAP_NEUTRAL;
    view.exposure = 0.5F;
    const frame through = draw(window(square(), glass(), 2, 0.3), view);
    const frame bare = draw(window(square(), glass(), 1e-6, 0.3), view);
    assert_true(pixels_of_instance(&through, 0) > through.pixels / 2);
    for (size_t p = 0; p < bare.pixels; p++)
        for (int c = 0; c < 3; c++) assert_near(through.color[p][c], bare.color[p][c], 1);
}

static void a_volume_absorbs_by_beers_law_over_its_scaled_thickness(void **state) {
    (void)state;
    rs_material_desc material = glass();
    material.thickness = 1.5F;
    material.attenuation_color[0] = 0.5F;
    material.attenuation_color[1] = 0;
    frame image = draw(window(square(), material, 2, -5), square_view(1));
    assert_color(&image, 0, (rs_dvec3){1, 1, 1}, TOLERANCE);
    material.attenuation_distance = 1.2F;
    image = draw(window(square(), material, 2, -5), square_view(1));
    assert_color(&image, 0, (rs_dvec3){pow(0.5, 1.5 * 2 / 1.2), 0, 1}, TOLERANCE);
}

/* How much of the middle row is lit in a channel, in the square's units. */
static double lit_width(const frame *image, int channel) {
    const size_t row = (size_t)(image->height / 2) * image->width;
    double sum = 0;
    for (uint32_t x = 0; x < image->width; x++) sum += srgb_decode(image->color[row + x][channel]);
    return 2 * sum / image->width;
}

static const float leaning[] = {0.6F, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0.8F};

static void a_volume_bends_the_view_by_snells_law(void **state) {
    (void)state;
    static const float indices[] = {1, 1.33F, 2.4F};
    rs_mesh_desc pane = square();
    pane.normals = leaning;
    for (size_t i = 0; i < RS_COUNT_OF(indices); i++) {
        rs_material_desc material = glass();
        material.ior = indices[i];
        material.thickness = 0.8F;
        const frame image = draw(window(pane, material, 1, 0), on_black(32));
        assert_near(lit_width(&image, 0), 1 - 0.8 * sin(asin(0.6) - asin(0.6 / indices[i])), 0.005);
    }
}

/* From red to blue the index rises by (ior - 1) over the Abbe number, and is never below 1. */
static void dispersion_gives_each_channel_its_own_index(void **state) {
    (void)state;
    static const float dispersions[] = {10, 60};
    rs_mesh_desc pane = square();
    pane.normals = leaning;
    for (size_t i = 0; i < RS_COUNT_OF(dispersions); i++) {
        rs_material_desc material = glass();
        material.ior = 1.8F;
        material.thickness = 0.8F;
        material.dispersion = dispersions[i];
        const frame image = draw(window(pane, material, 1, 0), on_black(32));
        for (int c = 0; c < 3; c++) {
            const double ior = fmax(1.8 + (c - 1) * 0.5 * 0.8 / (20.0 / dispersions[i]), 1);
            assert_near(lit_width(&image, c), 1 - 0.8 * sin(asin(0.6) - asin(0.6 / ior)), 0.005);
        }
    }
}

/* The left half has nothing behind it, and the right half the wall. */
static void glass_hides_only_what_it_stops_of_a_transparent_background(void **state) {
    (void)state;
    for (size_t i = 0; i < 3 * RS_COUNT_OF(SAMPLE_COUNTS); i++) {
        rs_material_desc material = glass();
        material.specular = 1;
        material.transmission = 0.75F;
        material.base_color[3] = 0.6F;
        material.alpha_mode = (rs_alpha_mode)(i % 3);
        rs_view view = square_view(4);
        view.samples = SAMPLE_COUNTS[i / 3];
        const frame image = draw(window(square(), material, 1, 0), view);
        const double coverage = material.alpha_mode == RS_ALPHA_BLEND ? 0.6 : 1;
        assert_near(image.color[0][3], 255 * coverage * (1 - 0.75 * 0.96), 1);
        assert_int_equal(image.color[3][3], 255);
        assert_near(image.color[3][0], srgb_encode(1 - coverage * (1 - 0.75 * 0.96)), TOLERANCE);
    }
}

static void tinted_glass_on_a_transparent_background_is_right_over_white(void **state) {
    (void)state;
    static const float tint[] = {0.9F, 0.5F, 0.2F};
    rs_material_desc material = glass();
    memcpy(material.base_color, tint, sizeof tint);
    rs_view view = square_view(1);
    view.exposure = 3;
    const frame image = draw(scene_of(square(), material), view);
    const double alpha = image.color[0][3] / 255.0;
    assert_near(alpha, 0.8, 0.005);
    for (int c = 0; c < 3; c++)
        assert_near(alpha * srgb_decode(image.color[0][c]) + 1 - alpha, tint[c], 0.01);
}

static void light_on_clear_glass_survives_a_transparent_background(void **state) {
    (void)state;
    rs_material_desc material = glass();
    material.emissive[0] = 0.6F;
    material.emissive[1] = 0.3F;
    const frame image = draw(scene_of(square(), material), square_view(1));
    for (int c = 0; c < 3; c++)
        assert_near(image.color[0][3] / 255.0 * srgb_decode(image.color[0][c]),
                    material.emissive[c], 0.01);
}

static void a_blended_layer_adds_its_alpha_to_that_of_the_glass_behind_it(void **state) {
    (void)state;
    rs_material_desc material = glass();
    material.transmission = 0.5F;
    rs_scene *scene = scene_of(square(), material);
    place(scene, add_mesh(scene, square()), blended(0, 0, 0, 0.2F), moved(0, 0, 1));
    /* The glass shows the layer too, as it does whatever is in front of it. */
    assert_near(draw(scene, square_view(1)).color[0][3], 255 * (1 - 0.8 * 0.5 * 0.8), 1);
}

static void roughness_blurs_without_losing_light_unless_the_index_is_one(void **state) {
    (void)state;
    enum { SIZE = 54 }; /* its levels have odd sizes */
    const size_t dark = SIZE * SIZE / 2 + SIZE / 2 - 3;
    int last = -1;
    rs_material_desc material = glass();
    for (int tenths = 6; tenths <= 10; tenths++) {
        material.roughness = (float)tenths / 10;
        const frame image = draw(window(square(), material, 1, 0), on_black(SIZE));
        assert_near(lit_width(&image, 0), 1, 0.01);
        assert_true(image.color[dark][0] > last);
        last = image.color[dark][0];
    }
    assert_near(srgb_decode(last), 0.5, 0.01);
    material.ior = 1;
    assert_int_equal(draw(window(square(), material, 1, 0), on_black(SIZE)).color[dark][0], 0);
}

/* Straight through, D is 1 / (pi alpha^2) and V is 1/4. */
static void a_light_behind_rough_glass_glows_through_it(void **state) {
    (void)state;
    rs_material_desc material = glass();
    material.roughness = 0.8F;
    material.base_color[2] = 0.5F;
    rs_scene *scene = scene_of(square(), material);
    add_light(scene,
              (rs_light_desc){RS_LIGHT_DIRECTIONAL, .color = {2, 1, 1}, .direction = {0, 0, 1}});
    const frame image = draw(scene, on_black(1));
    assert_color(&image, 0, rs_dscale((rs_dvec3){2, 1, 0.5}, 1 / (4 * M_PI * pow(0.8, 4))),
                 TOLERANCE);
}

static void a_steady_frame_of_glass_allocates_nothing(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_scene *scene = window(square(), glass(), 1, 0);
    const frame first = draw_with(renderer, scene, square_view(16));
    const uint64_t allocations = rs_renderer_describe(renderer).allocations;
    const frame second = draw_with(renderer, scene, square_view(16));
    assert_same_frame(&first, &second);
    assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
}

int test_transmission(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(thin_glass_tints_what_it_does_not_reflect_and_metal_passes_nothing),
        PIPELINE_TEST(thin_clear_glass_leaves_every_pixel_where_it_is),
        PIPELINE_TEST(a_volume_absorbs_by_beers_law_over_its_scaled_thickness),
        PIPELINE_TEST(a_volume_bends_the_view_by_snells_law),
        PIPELINE_TEST(dispersion_gives_each_channel_its_own_index),
        PIPELINE_TEST(glass_hides_only_what_it_stops_of_a_transparent_background),
        PIPELINE_TEST(tinted_glass_on_a_transparent_background_is_right_over_white),
        PIPELINE_TEST(light_on_clear_glass_survives_a_transparent_background),
        PIPELINE_TEST(a_blended_layer_adds_its_alpha_to_that_of_the_glass_behind_it),
        PIPELINE_TEST(roughness_blurs_without_losing_light_unless_the_index_is_one),
        PIPELINE_TEST(a_light_behind_rough_glass_glows_through_it),
        PIPELINE_TEST(a_steady_frame_of_glass_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
