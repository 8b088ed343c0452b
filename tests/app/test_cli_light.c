/* Environments, shadows and the sizes of points and lines, from flags and from scene files. */
#include <stdio.h>
#include <stdlib.h>

#include "support/process.h"
#include "support/saved.h"

/* One pixel of the background, towards -Z. */
#define SKY "--size 1x1 --fov 1 --eye 0,5,0 --target 0,5,-1 --tonemap none"
#define DOT "{\"shape\": \"box\", \"scale\": 0.1}"

/* Radiance 0.5: red where z < 0, and blue where z > 0. */
static void write_environment(const char *name) {
    enum { WIDTH = 32, HEIGHT = 16 };
    FILE *file = fopen(scratch_text(name, ""), "wb");
    assert_non_null(file);
    assert_true(
        fprintf(file, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", HEIGHT, WIDTH) > 0);
    const uint8_t texels[2][4] = {{128, 0, 0, 128}, {0, 0, 128, 128}};
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        assert_int_equal(fwrite(texels[i % WIDTH >= WIDTH / 2], 4, 1, file), 1);
    assert_int_equal(fclose(file), 0);
}

static int write_inputs(void **state) {
    (void)state;
    write_environment("halves.hdr");
    write_environment("set/halves.hdr");
    scratch_text("dot.json", "{\"version\": 1, \"objects\": [" DOT "]}");
    scratch_text("set/turned.json",
                 "{\"version\": 1, \"objects\": [" DOT "], \"render\": {\"background\": \"env\"},"
                 " \"environment\": {\"file\": \"halves.hdr\", \"rotation\": 180}}");
    scratch_text(
        "roof.json",
        "{\"version\": 1, \"render\": {\"shadows\": true}, \"environment\": {\"source\": \"none\"},"
        " \"lights\": [{\"type\": \"directional\", \"intensity\": 3}],"
        " \"objects\": [{\"shape\": \"plane\", \"scale\": 4}, {\"shape\": \"box\", \"translate\": "
        "[0, 3, 0]}]}");
    return 0;
}

static void assert_color(const char *arguments, int red, int blue) {
    assert_status(run_rastrum("render %s -o a.png", arguments), 0);
    uint8_t *rgba = read_saved_png("a.png", 1, 1);
    assert_near(rgba[0], red, 2);
    assert_near(rgba[2], blue, 2);
    free(rgba);
}

/* In sRGB, 0.5 is 188 and 0.25 is 137. */
static void an_environment_is_shown_turned_and_scaled(void **state) {
    (void)state;
    assert_color("dot.json " SKY " --env halves.hdr --background env", 188, 0);
    assert_color("dot.json " SKY " --env halves.hdr --background env --env-rotation -180", 0, 188);
    assert_color("dot.json " SKY " --env halves.hdr --background env --env-intensity 0.5", 137, 0);
}

static void flags_override_a_scene_files_environment_one_by_one(void **state) {
    (void)state;
    assert_color("set/turned.json " SKY, 0, 188);
    assert_color("set/turned.json " SKY " --env-rotation 0", 188, 0);
    assert_color("set/turned.json " SKY " --env none", 0, 0);
}

static void a_bad_environment_is_reported_before_the_scene(void **state) {
    (void)state;
    assert_refused(run_rastrum("render absent.obj --env lost.hdr -o a.png"), 1, "lost.hdr");
    assert_refused(run_rastrum("profile absent.obj --env lost.hdr"), 1, "lost.hdr");
    assert_refused(run_rastrum("view dot.json --env studoi"), 2, "FILE.exr, studio, even or none");
    scratch_text("lost.json", "{\"version\": 1, \"environment\": {\"file\": \"lost.hdr\"}}");
    assert_refused(run_rastrum("info lost.json"), 1, "environment.file: ");
}

static void no_output_overwrites_an_environment(void **state) {
    (void)state;
    assert_refused(run_rastrum("render dot.json --env halves.hdr -o halves.hdr"), 2, "overwrite");
    write_environment("sky");
    scratch_text("sky.json",
                 "{\"version\": 1, \"environment\": {\"file\": \"sky\"}, \"objects\": [" DOT "]}");
    assert_refused(run_rastrum("render sky.json --backend cpu -o sky"), 1, "overwrite");
}

static int brightness_under_the_roof(const char *flags) {
    assert_status(
        run_rastrum("render roof.json --size 1x1 --fov 1 --eye 0,1,3 --target 0,0,0 -o a.png %s",
                    flags),
        0);
    uint8_t *rgba = read_saved_png("a.png", 1, 1);
    const int red = rgba[0];
    free(rgba);
    return red;
}

static void the_last_word_on_shadows_wins(void **state) {
    (void)state;
    assert_int_equal(brightness_under_the_roof(""), 0);
    assert_true(brightness_under_the_roof("--shadows --no-shadows") > 150);
    assert_int_equal(brightness_under_the_roof("--no-shadows --shadows"), 0);
}

static void a_sun_and_the_environment_cast_shadows(void **state) {
    (void)state;
    assert_true(brightness_under_the_roof("--sun 0,30") > 100);
    assert_int_equal(brightness_under_the_roof("--sun 0,90,5"), 0);
    scratch_text("sun.json",
                 "{\"version\": 1, \"render\": {\"sun\": {\"azimuth\": 0, \"elevation\": 30}}}");
    assert_int_equal(brightness_under_the_roof("sun.json"),
                     brightness_under_the_roof("--sun 0,30,2"));
    assert_int_equal(brightness_under_the_roof("sun.json --sun none"), 0);

    const int open = brightness_under_the_roof("--env even");
    const int shaded = brightness_under_the_roof("--env even --env-shadows");
    assert_true(shaded < open);
    scratch_text("final.json", "{\"version\": 1, \"render\": {\"env_shadows\": true}}");
    assert_int_equal(brightness_under_the_roof("final.json --env even"), shaded);
    assert_true(brightness_under_the_roof("final.json --env even --no-shadows") > open);
    assert_refused(run_rastrum("render dot.json --sun 30 -o a.png"), 2, "AZIMUTH,ELEVATION");
    assert_refused(run_rastrum("render dot.json --sun 30,91 -o a.png"), 2, "-90 to 90");
    assert_refused(run_rastrum("render dot.json --shadow-samples 4097 -o a.png"), 2, "1 to 4096");
}

/* On a transparent background, just before the foot of the dot, which is at -0.1. */
static int alpha_of_the_ground(const char *flags) {
    assert_status(
        run_rastrum("render dot.json --size 1x1 --fov 0.1 --eye 0,1,1 --target 0,-0.1,0.12 "
                    "--background transparent --shadow-samples 32 -o a.png %s",
                    flags),
        0);
    uint8_t *rgba = read_saved_png("a.png", 1, 1);
    const int alpha = rgba[3];
    free(rgba);
    return alpha;
}

static void a_ground_comes_from_flags_or_a_scene_file(void **state) {
    (void)state;
    const int under = alpha_of_the_ground("--ground");
    assert_in_range(under, 20, 200);
    assert_near(alpha_of_the_ground("--ground-height -0.1"), under, 1);
    scratch_text("ground.json", "{\"version\": 1, \"render\": {\"ground\": true}}");
    scratch_text("low.json", "{\"version\": 1, \"render\": {\"ground\": {\"height\": -5}}}");
    assert_int_equal(alpha_of_the_ground("ground.json"), under);
    assert_int_equal(alpha_of_the_ground("ground.json --no-ground"), 0);
    assert_in_range(alpha_of_the_ground("low.json --ground"), 0, 5);
    scratch_text("bad.json", "{\"version\": 1, \"render\": {\"ground\": 0}}");
    assert_refused(run_rastrum("info bad.json"), 1, "render.ground");
}

static int covered_pixels(const char *arguments) {
    assert_status(
        run_rastrum("render %s --size 16x16 --ortho 16 --eye 0,0,5 --target 0,0,0 --depth d.npy",
                    arguments),
        0);
    float *depth = read_saved_npy("d.npy", "'<f4'", "(16, 16)", 256);
    int count = 0;
    for (int i = 0; i < 256; i++) count += depth[i] > 0;
    free(depth);
    return count;
}

static void points_and_lines_are_as_wide_as_asked(void **state) {
    (void)state;
    scratch_text("point.obj", "v 0.5 0.5 0\np 1\n");
    scratch_text("line.obj", "v -20 0.5 0\nv 20 0.5 0\nl 1 2\n");
    scratch_text("wide.json",
                 "{\"version\": 1, \"render\": {\"point_size\": 3, \"line_width\": 5}}");
    assert_int_equal(covered_pixels("point.obj"), 1);
    assert_int_equal(covered_pixels("point.obj --point-size 3"), 9);
    assert_int_equal(covered_pixels("point.obj wide.json"), 9);
    assert_int_equal(covered_pixels("line.obj wide.json"), 5 * 16);
    assert_int_equal(covered_pixels("line.obj wide.json --line-width 3"), 3 * 16);
    assert_refused(run_rastrum("render point.obj --point-size 257 -o a.png"), 2, "up to 256");
}

static long brightness_of_corner(const char *arguments) {
    assert_status(run_rastrum("render corner.obj %s --size 32x32 -o a.png", arguments), 0);
    uint8_t *rgba = read_saved_png("a.png", 32, 32);
    long sum = 0;
    for (int i = 0; i < 4 * 32 * 32; i++) sum += rgba[i];
    free(rgba);
    return sum;
}

static void ambient_occlusion_is_on_in_the_studio_unless_told_otherwise(void **state) {
    (void)state;
    scratch_text("corner.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\nf 1 4 2\n");
    scratch_text("open.json", "{\"version\": 1, \"render\": {\"ao\": false}}");
    const long on = brightness_of_corner("--ao"), off = brightness_of_corner("--ao --no-ao");
    assert_true(on < off);
    assert_int_equal(brightness_of_corner(""), on);
    assert_int_equal(brightness_of_corner("open.json"), off);
    assert_int_equal(brightness_of_corner("open.json --ao"), on);
    assert_true(brightness_of_corner("--env halves.hdr --ao") <
                brightness_of_corner("--env halves.hdr"));
    assert_true(brightness_of_corner("--edges") < on);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_environment_is_shown_turned_and_scaled),
        cmocka_unit_test(flags_override_a_scene_files_environment_one_by_one),
        cmocka_unit_test(a_bad_environment_is_reported_before_the_scene),
        cmocka_unit_test(no_output_overwrites_an_environment),
        cmocka_unit_test(the_last_word_on_shadows_wins),
        cmocka_unit_test(ambient_occlusion_is_on_in_the_studio_unless_told_otherwise),
        cmocka_unit_test(a_sun_and_the_environment_cast_shadows),
        cmocka_unit_test(a_ground_comes_from_flags_or_a_scene_file),
        cmocka_unit_test(points_and_lines_are_as_wide_as_asked),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
