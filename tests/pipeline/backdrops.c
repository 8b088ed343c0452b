/* Pictures behind the scene. */
#include "groups.h"
#include "world_frames.h"

static rs_view over(rs_view view, const rs_backdrop *backdrop) {
    view.background = RS_BACKGROUND_IMAGE;
    view.backdrop = backdrop;
    view.tonemap = RS_TONEMAP_NEUTRAL;
    return view;
}

static void a_backdrop_of_the_same_size_shows_unchanged(void **state) {
    (void)state;
    enum { WIDTH = 37, HEIGHT = 29, PIXELS = WIDTH * HEIGHT };
    uint8_t(*pixels)[3] = test_array(PIXELS, 3);
    uint64_t seed = 1;
    for (int i = 0; i < 3 * PIXELS; i++) pixels[i / 3][i % 3] = (uint8_t)random_bits(&seed);
    const rs_backdrop backdrop = {1, WIDTH, HEIGHT, .pixels = {pixels, .type = RS_SCALAR_UINT8}};
    const rs_scene *scene = scene_of(square(), unlit(0, 0, 0));
    for (uint32_t tile_samples = 0; tile_samples <= 300; tile_samples += 300) {
        const frame image =
            draw_with(new_renderer((rs_renderer_desc){.tile_samples = tile_samples}), scene,
                      over(plain_view(WIDTH, HEIGHT), &backdrop));
        assert_in_range(covered_pixels(&image), 100, PIXELS - 100);
        for (size_t i = 0; i < PIXELS; i++) {
            assert_memory_equal(image.color[i],
                                image.ids[i].instance < 0 ? pixels[i] : (uint8_t[3]){0}, 3);
            assert_int_equal(image.color[i][3], 255);
        }
    }
}

static void a_backdrop_is_averaged_down_and_interpolated_up(void **state) {
    (void)state;
    const float row[4][3] = {{0, 0, 0}, {0.4F, 0, 0}, {1, 0, 0}, {0.6F, 0, 0}};
    const rs_backdrop backdrop = {1, 4, 1, .pixels = floats(row)};
    const frame half = draw(new_scene(), over(plain_view(2, 2), &backdrop));
    assert_int_equal(half.color[2][0], 51);
    assert_int_equal(half.color[3][0], 204);
    const frame twice = draw(new_scene(), over(plain_view(8, 1), &backdrop));
    const double expected[8] = {0, 0.1, 0.3, 0.55, 0.85, 0.9, 0.7, 0.6};
    for (int i = 0; i < 8; i++) assert_near(twice.color[i][0], 255 * expected[i], 0.51);
}

static void each_world_has_its_backdrop_behind_glass_and_blending(void **state) {
    (void)state;
    const uint8_t colors[3][3] = {{200, 40, 10}, {10, 90, 180}, {0, 0, 0}};
    rs_material_desc glass = rs_default_material();
    glass.transmission = 1;
    rs_scene *scene = scene_of(square(), glass);
    place(scene, (rs_mesh){1}, blended(1, 1, 0, 0.4F), moved(1.2, 0, 0.5));
    const rs_backdrop backdrop = {3, 1, 1, .pixels = {colors, .type = RS_SCALAR_UINT8}};
    rs_view view = over(plain_view(24, 16), &backdrop);
    const world_frames drawn = draw_worlds(new_renderer((rs_renderer_desc){.tile_samples = 4096}),
                                           scene, view, &(rs_worlds){3, .cameras_per_world = 2});
    view.background = RS_BACKGROUND_COLOR;
    for (int i = 0; i < 6; i++) {
        memcpy(view.background_color, colors[i / 2], 3);
        const frame alone = draw(scene, view);
        for (size_t pixel = 0; pixel < alone.pixels; pixel++)
            for (int k = 0; k < 4; k++)
                assert_near(drawn.views[i].color[pixel][k], alone.color[pixel][k], 1);
    }
}

static void a_bad_backdrop_is_refused(void **state) {
    (void)state;
    const float pixels[6] = {0};
    const rs_backdrop cases[] = {{1, 1, 1, .pixels = floats(NULL)},
                                 {2, 1, 1, .pixels = floats(pixels)},
                                 {1, 1 << 20, 1, .pixels = floats(pixels)},
                                 {1, 1, 1, .pixels = {pixels, .type = RS_SCALAR_INT32}}};
    for (size_t i = 0; i <= RS_COUNT_OF(cases); i++) {
        const rs_view view = over(plain_view(4, 4), i < RS_COUNT_OF(cases) ? &cases[i] : NULL);
        rs_error err;
        assert_false(rs_render(new_renderer((rs_renderer_desc){0}), new_scene(), &view, &err));
        assert_contains(err.message, "backdrop");
    }
}

int test_backdrops(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_backdrop_of_the_same_size_shows_unchanged),
        PIPELINE_TEST(a_backdrop_is_averaged_down_and_interpolated_up),
        PIPELINE_TEST(each_world_has_its_backdrop_behind_glass_and_blending),
        PIPELINE_TEST(a_bad_backdrop_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
