/* What a blended surface's alpha is, and what it does to backgrounds and to the other outputs. */
#include <string.h>

#include "groups.h"
#include "random_scene.h"

static rs_dvec3 mix(rs_dvec3 under, rs_dvec3 over, double alpha) {
    return rs_dadd(rs_dscale(under, 1 - alpha), rs_dscale(over, alpha));
}

static rs_dvec3 decoded(const uint8_t *bytes) {
    return (rs_dvec3){srgb_decode(bytes[0]), srgb_decode(bytes[1]), srgb_decode(bytes[2])};
}

static void blended_alpha_is_factor_times_texture_times_vertex(void **state) {
    (void)state;
    enum { SIZE = 16 };
    static const float colors[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0.25F, 1, 1, 1, 0.25F};
    rs_scene *scene = new_scene();
    rs_material_desc material = blended(1, 1, 1, 0.8F);
    material.textures[RS_SLOT_BASE_COLOR] = alpha_ramp(scene);
    rs_mesh_desc mesh = square();
    mesh.colors = colors;
    place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
    const frame image = draw(scene, square_view(SIZE));
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            const double alpha = 0.8 * ramp_at((x + 0.5) / SIZE) * (1 - 0.75 * (y + 0.5) / SIZE);
            assert_near(image.color[y * SIZE + x][3], 255 * alpha, 1);
            assert_int_equal(image.ids[y * SIZE + x].instance, alpha >= 0.5 ? 0 : -1);
        }
    }
}

/* One sample of four is halfway across it. At the pixel's centre, alpha would be far past 0 or 1.
 */
static void a_slivers_alpha_is_taken_from_within_it(void **state) {
    (void)state;
    static const float colors[] = {1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1};
    rs_mesh_desc mesh = square();
    mesh.colors = colors;
    rs_view view = square_view(1);
    view.samples = 4;
    for (int side = -1; side <= 1; side += 2) {
        rs_scene *scene = new_scene();
        place(scene, add_mesh(scene, mesh), blended(1, 1, 1, 1),
              after(moved(0.75 * side, 0, 0), scaled(0.1, 1, 1)));
        assert_near(draw(scene, view).color[0][3], 255 * 0.5 / 4, 1);
    }
}

static void a_layer_is_tone_mapped_and_then_laid_over_the_background_colour(void **state) {
    (void)state;
    rs_view view = square_view(2);
    view.exposure = 4;
    view.background = RS_BACKGROUND_COLOR;
    memcpy(view.background_color, (uint8_t[3]){40, 120, 250}, sizeof view.background_color);
    for (rs_tonemap curve = RS_TONEMAP_ACES; curve <= RS_TONEMAP_NEUTRAL; curve++) {
        view.tonemap = curve;
        const frame solid = draw(scene_of(square(), unlit(1, 0.4F, 0.05F)), view);
        const frame faint = draw(scene_of(square(), blended(1, 0.4F, 0.05F, 0.3F)), view);
        assert_color(&faint, 0, mix(decoded(view.background_color), decoded(solid.color[0]), 0.3),
                     1);
        assert_int_equal(faint.color[0][3], 255);
    }
}

/* A tenth of a light of 4 is 0.4, where a tenth of its clamped value would be 0.1. */
static void a_layer_over_an_opaque_surface_blends_before_tone_mapping(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), blended(1, 0, 0, 0.1F));
    place(scene, add_mesh(scene, square()), unlit(0, 0.1F, 0), moved(0, 0, -1));
    rs_view view = square_view(2);
    view.exposure = 4;
    const frame image = draw(scene, view);
    assert_color(&image, 0, (rs_dvec3){0.4, 0.36, 0}, 0.75);
    assert_int_equal(image.color[0][3], 255);
}

static void layers_on_a_transparent_background_have_no_dark_fringe(void **state) {
    (void)state;
    uint64_t seed = 1;
    const rs_scene *scene =
        scene_of(random_triangles(&seed, 9, 1, 1), blended(0.9F, 0.5F, 0.1F, 0.15F));
    rs_view view = plain_view(40, 40);
    view.samples = 8;
    const frame image = draw(scene, view);
    size_t fringe = 0;
    for (size_t p = 0; p < image.pixels; p++) {
        if (image.color[p][3] == 0) continue;
        assert_color(&image, p, (rs_dvec3){0.9, 0.5, 0.1}, 0.75);
        fringe += image.color[p][3] < 0.14 * 255;
    }
    assert_true(fringe > 20);
}

static void the_environment_shows_through_a_layer(void **state) {
    (void)state;
    const rs_dvec3 sky = {0.125, 0.25, 0.5};
    float texels[4 * 2][3];
    for (size_t i = 0; i < RS_COUNT_OF(texels); i++)
        memcpy(texels[i], (float[3]){sky.x, sky.y, sky.z}, sizeof texels[i]);
    rs_error err;
    rs_environment *environment = rs_environment_create(4, 2, (float *)texels, &err);
    assert_ok(environment, &err);
    rs_view view = plain_view(9, 9);
    view.samples = 4;
    view.environment = environment;
    view.background = RS_BACKGROUND_ENVIRONMENT;
    const frame image = draw(scene_of(square(), blended(1, 0, 0, 0.25F)), view);
    rs_environment_destroy(environment);
    assert_color(&image, 0, sky, 1);
    assert_color(&image, image.pixels / 2, mix(sky, (rs_dvec3){1, 0, 0}, 0.25), 1);
    for (size_t p = 0; p < image.pixels; p++) assert_int_equal(image.color[p][3], 255);
}

/* Side by side: a surface is shaded amid its unhidden samples, and only opaque ones hide any. */
static frame draw_lit_ball(rs_renderer *renderer, rs_alpha_mode mode, float alpha) {
    static const uint8_t texels[] = {250, 40, 90, 255, 30, 200, 60, 255};
    rs_scene *scene = new_scene();
    rs_material_desc material = rs_default_material();
    material.alpha_mode = mode;
    material.base_color[3] = alpha;
    place(scene, add_dense_sphere(scene, 4), material,
          after(moved(-0.8, -0.8, 0), scaled(0.7, 0.7, 0.7)));
    material.textures[RS_SLOT_BASE_COLOR] =
        add_texture(scene, (rs_image_desc){2, 1, .rgba = texels});
    place(scene, add_mesh(scene, square()), material, moved(1, 1, 0));
    add_light(scene, (rs_light_desc){.color = {2, 2, 2}, .direction = {1, -1, -1}});
    rs_view view = plain_view(31, 31);
    view.samples = 4;
    view.time_kernels = true;
    return draw_with(renderer, scene, view);
}

static void an_opaque_material_tagged_blend_is_drawn_as_opaque_by_the_same_kernels(void **state) {
    (void)state;
    rs_renderer *first = new_renderer((rs_renderer_desc){0});
    rs_renderer *second = new_renderer((rs_renderer_desc){0});
    const frame opaque = draw_lit_ball(first, RS_ALPHA_OPAQUE, 1);
    const frame tagged = draw_lit_ball(second, RS_ALPHA_BLEND, 1);
    assert_same_frame(&opaque, &tagged);
    const rs_frame_report wanted = rs_renderer_report(first), got = rs_renderer_report(second);
    assert_int_equal(got.kernel_count, wanted.kernel_count);
    for (uint32_t i = 0; i < got.kernel_count; i++)
        assert_string_equal(got.kernels[i].name, wanted.kernels[i].name);
}

static void a_blended_surface_is_lit_like_an_opaque_one(void **state) {
    (void)state;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const frame opaque = draw_lit_ball(renderer, RS_ALPHA_OPAQUE, 1);
    const frame nearly = draw_lit_ball(renderer, RS_ALPHA_BLEND, 0.9999F);
    assert_same_geometry(&opaque, &nearly);
    for (size_t p = 0; p < opaque.pixels; p++)
        for (int c = 0; c < 4; c++) assert_near(nearly.color[p][c], opaque.color[p][c], 1);
}

/* Squares at z = 0, 1 and 2, of which only the middle one's normals lean. */
static void check_nearest_half_opaque(float middle_alpha, float front_alpha, int32_t wanted) {
    static const float leaning[] = {0.6F, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0.8F};
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    rs_mesh_desc middle = square();
    middle.normals = leaning;
    place(scene, add_mesh(scene, middle), blended(1, 0, 0, middle_alpha), moved(0, 0, 1));
    place(scene, add_mesh(scene, square()), blended(0, 1, 0, front_alpha), moved(0, 0, 2));
    for (size_t s = 0; s < 2 * RS_COUNT_OF(SAMPLE_COUNTS); s++) {
        rs_view view = square_view(s % 2 ? 3 : 40);
        view.samples = SAMPLE_COUNTS[s / 2];
        if (s % 4 == 3) view.outputs &= ~(uint32_t)RS_OUTPUT_COLOR;
        const frame image = draw(scene, view);
        for (size_t p = 0; p < image.pixels; p++) {
            assert_int_equal(image.ids[p].instance, wanted);
            assert_near(image.depth[p], 4 - wanted, 1e-5);
            assert_near(image.normals[p][0], wanted == 1 ? 0.6 : 0, 1e-3);
            const rs_dvec3 behind = mix((rs_dvec3){1, 1, 1}, (rs_dvec3){1, 0, 0}, middle_alpha);
            if (image.color)
                assert_color(&image, p, mix(behind, (rs_dvec3){0, 1, 0}, front_alpha), 0.75);
        }
    }
}

static void depth_normals_and_ids_take_the_nearest_surface_with_half_alpha(void **state) {
    (void)state;
    check_nearest_half_opaque(0.49F, 0.49F, 0); /* though the two hide most of it together */
    check_nearest_half_opaque(0.5F, 0.49F, 1);
    check_nearest_half_opaque(0.9F, 0.5F, 2);
    check_nearest_half_opaque(0.9F, 0, 1);
}

int test_blend_alpha(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(blended_alpha_is_factor_times_texture_times_vertex),
        PIPELINE_TEST(a_slivers_alpha_is_taken_from_within_it),
        PIPELINE_TEST(a_layer_is_tone_mapped_and_then_laid_over_the_background_colour),
        PIPELINE_TEST(a_layer_over_an_opaque_surface_blends_before_tone_mapping),
        PIPELINE_TEST(layers_on_a_transparent_background_have_no_dark_fringe),
        PIPELINE_TEST(the_environment_shows_through_a_layer),
        PIPELINE_TEST(an_opaque_material_tagged_blend_is_drawn_as_opaque_by_the_same_kernels),
        PIPELINE_TEST(a_blended_surface_is_lit_like_an_opaque_one),
        PIPELINE_TEST(depth_normals_and_ids_take_the_nearest_surface_with_half_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
