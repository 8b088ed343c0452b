/* Seeing through glass: KHR_materials_transmission and KHR_materials_volume. */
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

/* How much of the middle row is white, in the square's units. */
static double lit_width(const frame *image) {
    const size_t row = (size_t)(image->height / 2) * image->width;
    double sum = 0;
    for (uint32_t x = 0; x < image->width; x++) sum += srgb_decode(image->color[row + x][0]);
    return 2 * sum / image->width;
}

static void a_volume_bends_the_view_by_snells_law(void **state) {
    (void)state;
    static const float leaning[] = {0.6F, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0.8F};
    static const float indices[] = {1, 1.33F, 2.4F};
    rs_mesh_desc pane = square();
    pane.normals = leaning;
    for (size_t i = 0; i < RS_COUNT_OF(indices); i++) {
        rs_material_desc material = glass();
        material.ior = indices[i];
        material.thickness = 0.8F;
        const frame image = draw(window(pane, material, 1, 0), square_view(32));
        assert_near(lit_width(&image), 1 - 0.8 * sin(asin(0.6) - asin(0.6 / indices[i])), 0.005);
    }
}

static void roughness_blurs_without_losing_light_unless_the_index_is_one(void **state) {
    (void)state;
    enum { SIZE = 54 }; /* its levels have odd sizes */
    const size_t dark = SIZE * SIZE / 2 + SIZE / 2 - 3;
    int last = -1;
    rs_material_desc material = glass();
    for (int tenths = 6; tenths <= 10; tenths++) {
        material.roughness = (float)tenths / 10;
        const frame image = draw(window(square(), material, 1, 0), square_view(SIZE));
        assert_near(lit_width(&image), 1, 0.01);
        assert_true(image.color[dark][0] > last);
        last = image.color[dark][0];
    }
    assert_near(srgb_decode(last), 0.5, 0.01);
    material.ior = 1;
    assert_int_equal(draw(window(square(), material, 1, 0), square_view(SIZE)).color[dark][0], 0);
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
    const frame image = draw(scene, square_view(1));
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
        PIPELINE_TEST(roughness_blurs_without_losing_light_unless_the_index_is_one),
        PIPELINE_TEST(a_light_behind_rough_glass_glows_through_it),
        PIPELINE_TEST(a_steady_frame_of_glass_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
