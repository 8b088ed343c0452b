/* From light to bytes: exposure, tone mapping, encoding, resolving and the background. */
#include <string.h>

#include "groups.h"
#include "harness.h"

enum { SWATCHES = 12 }; /* to a side */

/* A square of flat colour in each pixel. */
static frame draw_swatches(const rs_dvec3 *colors, rs_tonemap tonemap, float exposure) {
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, square());
    for (int y = 0; y < SWATCHES; y++) {
        for (int x = 0; x < SWATCHES; x++) {
            const rs_dvec3 color = colors[y * SWATCHES + x];
            place(scene, mesh, unlit(color.x, color.y, color.z),
                  moved(2 * x + 1 - SWATCHES, SWATCHES - 2 * y - 1, 0));
        }
    }
    rs_view view = square_view(SWATCHES);
    view.camera.ortho_height = 2 * SWATCHES;
    view.tonemap = tonemap;
    view.exposure = exposure;
    return draw(scene, view);
}

/* Khronos PBR Neutral, as its specification gives it. */
static rs_dvec3 pbr_neutral(rs_dvec3 color) {
    const rs_dvec3 white = {1, 1, 1};
    const double least = fmin(color.x, fmin(color.y, color.z));
    color = rs_dsub(color, rs_dscale(white, least < 0.08 ? least - 6.25 * least * least : 0.04));
    const double peak = fmax(color.x, fmax(color.y, color.z));
    if (peak < 0.76) return color;
    const double new_peak = 1 - 0.24 * 0.24 / (peak - 0.52);
    const double kept = 1 / (0.15 * (peak - new_peak) + 1);
    return rs_dadd(rs_dscale(color, kept * new_peak / peak),
                   rs_dscale(white, (1 - kept) * new_peak));
}

static void check_tonemap(rs_tonemap tonemap, float exposure) {
    rs_dvec3 colors[SWATCHES * SWATCHES];
    uint64_t seed = 1;
    for (size_t i = 0; i < RS_COUNT_OF(colors); i++) {
        const rs_dvec3 r = random_point(&seed, 1); /* squared, for many dark values */
        colors[i] = (rs_dvec3){r.x * r.x, r.y * r.y, r.z * r.z};
    }
    const frame image = draw_swatches(colors, tonemap, exposure);
    for (size_t p = 0; p < image.pixels; p++) {
        const rs_dvec3 light = rs_dscale(colors[p], exposure);
        assert_color(&image, p, tonemap == RS_TONEMAP_NEUTRAL ? pbr_neutral(light) : light, 0.6);
    }
}

static void without_tone_mapping_light_is_exposed_clamped_and_encoded(void **state) {
    (void)state;
    check_tonemap(RS_TONEMAP_NONE, 1);
    check_tonemap(RS_TONEMAP_NONE, 2.5F);
}

static void neutral_tone_mapping_follows_khronos(void **state) {
    (void)state;
    check_tonemap(RS_TONEMAP_NEUTRAL, 1);
    check_tonemap(RS_TONEMAP_NEUTRAL, 12);
}

static void aces_takes_greys_steadily_from_black_to_white(void **state) {
    (void)state;
    rs_dvec3 greys[SWATCHES * SWATCHES];
    for (size_t i = 0; i < RS_COUNT_OF(greys); i++)
        greys[i] = rs_dscale((rs_dvec3){1, 1, 1}, pow(i / (SWATCHES * SWATCHES - 1.0), 5));
    const frame image = draw_swatches(greys, RS_TONEMAP_ACES, 32);
    assert_int_equal(image.color[0][1], 0);
    assert_true(image.color[image.pixels - 1][1] >= 253);
    assert_in_range(image.color[image.pixels / 2][1], 190, 245); /* light of 1 leaves headroom */
    for (size_t p = 1; p < image.pixels; p++) {
        assert_true(image.color[p][1] >= image.color[p - 1][1]);
        assert_near(image.color[p][0], image.color[p][2], 1);
    }
}

static void unlit_shading_shows_base_colours_whatever_the_light(void **state) {
    (void)state;
    for (int by_view = 0; by_view < 2; by_view++) {
        rs_material_desc material = unlit(0.7F, 0.2F, 0.05F);
        material.unlit = !by_view;
        rs_scene *scene = scene_of(square(), material);
        add_light(scene, (rs_light_desc){.color = {5, 5, 5}, .direction = {0, 0, -1}});
        rs_view view = square_view(1);
        view.lighting = RS_LIGHTING_STUDIO;
        view.shading = by_view ? RS_SHADING_UNLIT : RS_SHADING_PBR;
        const frame image = draw(scene, view);
        assert_color(&image, 0, (rs_dvec3){0.7, 0.2, 0.05}, 0.6);
    }
}

/* A square over the left half of a one-pixel image, which is half of either pattern's samples. */
static rs_scene *half_covered(rs_material_desc material) {
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), material, moved(-1, 0, 0));
    return scene;
}

static void assert_bytes(const frame *image, double red, double green, double blue, double alpha) {
    const double expected[] = {red, green, blue, alpha};
    for (int c = 0; c < 4; c++) assert_near(image->color[0][c], expected[c], 1);
}

/* Averaging light first would leave the edge of a bright shape fully white. */
static void samples_are_encoded_before_they_are_averaged(void **state) {
    (void)state;
    rs_scene *scene = half_covered(unlit(1, 0.01F, 0));
    place(scene, add_mesh(scene, square()), unlit(0, 0, 0), moved(0, 0, -1));
    for (uint32_t samples = 4; samples <= 8; samples += 4) {
        rs_view view = square_view(1);
        view.samples = samples;
        view.exposure = 20;
        const frame image = draw(scene, view);
        assert_bytes(&image, 127.5, srgb_encode(0.2) / 2, 0, 255);
    }
}

static void a_transparent_background_gives_straight_alpha(void **state) {
    (void)state;
    rs_view view = square_view(1);
    view.samples = 4;
    const frame image = draw(half_covered(unlit(1, 0.2F, 0)), view);
    assert_bytes(&image, 255, srgb_encode(0.2), 0, 127.5);
}

static void a_background_colour_is_not_exposed_or_tone_mapped(void **state) {
    (void)state;
    rs_view view = square_view(1);
    view.samples = 4;
    view.tonemap = RS_TONEMAP_NEUTRAL;
    view.exposure = 3;
    view.background = RS_BACKGROUND_COLOR;
    memcpy(view.background_color, (uint8_t[3]){255, 128, 6}, sizeof view.background_color);
    const frame empty = draw(new_scene(), view);
    assert_memory_equal(empty.color[0], ((uint8_t[4]){255, 128, 6, 255}), 4);
    const frame edge = draw(half_covered(unlit(0, 0, 0)), view);
    assert_bytes(&edge, 127.5, 64, 3, 255);
}

int test_color(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(without_tone_mapping_light_is_exposed_clamped_and_encoded),
        PIPELINE_TEST(neutral_tone_mapping_follows_khronos),
        PIPELINE_TEST(aces_takes_greys_steadily_from_black_to_white),
        PIPELINE_TEST(unlit_shading_shows_base_colours_whatever_the_light),
        PIPELINE_TEST(samples_are_encoded_before_they_are_averaged),
        PIPELINE_TEST(a_transparent_background_gives_straight_alpha),
        PIPELINE_TEST(a_background_colour_is_not_exposed_or_tone_mapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
