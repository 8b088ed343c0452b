/* Times, numbered frames and variants on the command line. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "support/gltf_arrays.h"
#include "support/moving_model.h"
#include "support/process.h"
#include "support/saved.h"

/* The one pixel's depth is 5 minus the triangle's z. */
#define AXIS "moving.gltf --size 1x1 --eye 0,0,5 --target 0,0,0"

static int write_inputs(void **state) {
    (void)state;
    write_moving_model();
    scratch_text("still.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2 3\np 1 2 3\n");
    return 0;
}

static double saved_depth(const char *name) {
    float *depth = read_saved_npy(name, "'<f4'", "(1, 1)", 1);
    const double value = *depth;
    free(depth);
    return value;
}

static double z_with(const char *flags) {
    assert_status(run_rastrum("render " AXIS " --depth d.npy %s", flags), 0);
    return 5 - saved_depth("d.npy");
}

static void time_and_animation_choose_the_pose(void **state) {
    (void)state;
    assert_near(z_with(""), -1, 1e-5);
    assert_near(z_with("--time 0"), 0, 1e-5);
    assert_near(z_with("--time 0.5"), 0.5, 1e-5);
    assert_near(z_with("--time 9"), 2, 1e-5);
    assert_near(z_with("--animation far"), 0, 1e-5);
    assert_near(z_with("--animation far --time 0.5"), -2, 1e-5);
    assert_near(z_with("--animation 1 --time 0.25"), -1, 1e-5);
}

static void frames_start_at_the_time_and_are_numbered_from_0(void **state) {
    (void)state;
    scratch_text("three/keep", "");
    assert_status(run_rastrum("render " AXIS " --frames 3 --fps 4 --time 1 --depth "
                              "three/{frame:03}.npy -o three/{x}{frame}.png"),
                  0);
    assert_int_equal(count_saved("three"), 7);
    assert_near(saved_depth("three/000.npy"), 4, 1e-5);
    assert_near(saved_depth("three/001.npy"), 3.75, 1e-5);
    assert_near(saved_depth("three/002.npy"), 3.5, 1e-5);
    free(read_saved_png("three/{x}2.png", 1, 1));
}

static void a_rate_alone_gives_frames_that_last_as_long_as_the_animation(void **state) {
    (void)state;
    scratch_text("all/keep", "");
    assert_status(run_rastrum("render " AXIS " --fps 5 --depth all/{frame}.npy"), 0);
    assert_int_equal(count_saved("all"), 1 + 10);
    assert_near(saved_depth("all/9.npy"), 5 - 1.8, 1e-5);
}

static void one_framing_serves_every_time(void **state) {
    (void)state;
#define FRAMED "render moving.gltf --size 1x1 --azimuth 0 --elevation 0 --animation far "
    assert_status(run_rastrum(FRAMED "--frames 2 --fps 1 --depth f{frame}.npy"), 0);
    assert_near(saved_depth("f1.npy") - saved_depth("f0.npy"), 4, 1e-4);
    assert_status(run_rastrum(FRAMED "--time 1 --depth late.npy"), 0);
    assert_near(saved_depth("late.npy"), saved_depth("f1.npy"), 0);
}

static void frames_follow_each_other_on_standard_output(void **state) {
    (void)state;
    const size_t one = run_rastrum("render " AXIS " --depth -").out_size;
    assert_true(one > 0);
    assert_int_equal(run_rastrum("render " AXIS " --frames 3 --depth -").out_size, 3 * one);
}

static void no_frame_is_written_if_a_later_one_would_spoil_an_input(void **state) {
    (void)state;
    scratch_text("clash/model.obj", "mtllib 2.png\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    scratch_text("clash/2.png", "newmtl paint\n");
    const outcome result = run_rastrum("render clash/model.obj --frames 3 -o clash/{frame}.png");
    assert_status(result, 1);
    assert_contains(result.err, "would overwrite the input clash/2.png");
    assert_int_equal(count_saved("clash"), 2);
}

static void what_cannot_be_done_is_refused(void **state) {
    (void)state;
    assert_refused(run_rastrum("render " AXIS " --frames 2 -o a.png"), 2, "{frame:04}");
    assert_refused(run_rastrum("render " AXIS " --fps 0 -o {frame}.png"), 2, "--fps");
    assert_refused(run_rastrum("render " AXIS " --time -1 -o a.png"), 2, "--time");
    assert_refused(run_rastrum("render " AXIS " --fps 2 -o {frame:9999}.png"), 2, "too long");
    assert_refused(run_rastrum("render " AXIS " --animation 2 -o a.png"), 1, "no animation '2'");
    assert_refused(run_rastrum("render still.obj --animation run -o a.png"), 1, "no animations");
    assert_refused(run_rastrum("render " AXIS " --backend cpu --fps 1e6 -o {frame}.png"), 1,
                   "limit");
}

static void a_time_in_a_still_scene_is_a_warning(void **state) {
    (void)state;
    const outcome result = run_rastrum("render still.obj --size 1x1 --time 1 -o a.png");
    assert_status(result, 0);
    assert_contains(result.err, "warning: the scene has no animations");
}

static void a_variant_changes_the_material(void **state) {
    (void)state;
    assert_status(run_rastrum("render " AXIS " --samples 1 --tonemap none --variant jo's -o a.png"),
                  0);
    uint8_t *rgba = read_saved_png("a.png", 1, 1);
    assert_memory_equal(rgba, ((uint8_t[]){255, 0, 0, 255}), 4);
    free(rgba);
}

static double profiled_pixels(const char *flags) {
    const outcome result = run_rastrum("profile moving.gltf --size 32x32 --eye 0,0,5 --target "
                                       "0,0,0 --frames 60 --json - %s",
                                       flags);
    assert_status(result, 0);
    const char *key = strstr(result.out, "\"pixels\":");
    assert_non_null(key);
    return strtod(key + strlen("\"pixels\":"), NULL);
}

static void a_played_triangle_that_recedes_covers_fewer_pixels(void **state) {
    (void)state;
    assert_true(profiled_pixels("--animation far --play") <
                0.8 * profiled_pixels("--animation far"));
}

static void info_lists_animations_variants_lines_and_points(void **state) {
    (void)state;
    const outcome text = run_rastrum("info moving.gltf");
    assert_contains(text.out, "0\t2\tnear\n1\t1\tfar\n");
    assert_contains(text.out, "\nvariant\njo's\n");
    json_t *info = json_loads(run_rastrum("info moving.gltf still.obj --json").out, 0, NULL);
    int triangles, lines, points;
    const char *animation, *variant;
    double seconds;
    assert_int_equal(json_unpack(info, "{si si si s[{ss sF}] s[s]}", "triangles", &triangles,
                                 "lines", &lines, "points", &points, "animation_list", "name",
                                 &animation, "seconds", &seconds, "variant_names", &variant),
                     0);
    assert_true(triangles == 2 && lines == 2 && points == 3 && seconds == 2);
    assert_string_equal(animation, "near");
    assert_string_equal(variant, "jo's");
    json_decref(info);
}

/* It rests 9 above the triangle, and rises from 1 to 3 in a second. */
static void a_files_camera_follows_its_animation(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 3, 0.25F, 0.25F, 1, 0.25F, 0.25F, 3);
    const char *model = write_with_arrays(
        &arrays, "'cameras':[{'type':'perspective','perspective':{'yfov':1,'znear':0.1}}],"
                 "'nodes':[{'mesh':0},{'camera':0,'translation':[0.25,0.25,9]}],"
                 "'animations':[" ANIMATION(1, translation, LINEAR, 1, 2) "]");
#define FILMED "render %s --size 1x1 --camera 0 "
    assert_status(run_rastrum(FILMED "--depth d.npy", model), 0);
    assert_near(saved_depth("d.npy"), 9, 1e-4);
    assert_status(run_rastrum(FILMED "--time 0.25 --depth d.npy", model), 0);
    assert_near(saved_depth("d.npy"), 1.5, 1e-4);
    assert_status(
        run_rastrum(FILMED "--frames 3 --fps 2 --depth rise/{frame}.npy --save-cameras rise.json",
                    model),
        0);
    assert_status(run_rastrum("render %s --views rise.json --depth again/{view}.npy", model), 0);
    assert_near(saved_depth("rise/1.npy"), 2, 1e-4);
    assert_near(saved_depth("rise/2.npy"), 3, 1e-4);
    assert_near(saved_depth("again/0.npy"), 1, 1e-4);
    assert_near(saved_depth("again/2.npy"), 3, 1e-4);

    /* From twice as high, a point that was a pixel right of the centre is half a pixel from it. */
    assert_status(run_rastrum(FILMED "--size 3x3 --flow-to 0.5 --flow f.npy", model), 0);
    float(*flow)[2] = read_saved_npy("f.npy", "'<f4'", "(3, 3, 2)", 18);
    assert_near(flow[5][0], -0.5, 1e-4);
    free(flow);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_and_animation_choose_the_pose),
        cmocka_unit_test(frames_start_at_the_time_and_are_numbered_from_0),
        cmocka_unit_test(a_rate_alone_gives_frames_that_last_as_long_as_the_animation),
        cmocka_unit_test(one_framing_serves_every_time),
        cmocka_unit_test(frames_follow_each_other_on_standard_output),
        cmocka_unit_test(no_frame_is_written_if_a_later_one_would_spoil_an_input),
        cmocka_unit_test(what_cannot_be_done_is_refused),
        cmocka_unit_test(a_time_in_a_still_scene_is_a_warning),
        cmocka_unit_test(a_variant_changes_the_material),
        cmocka_unit_test(a_played_triangle_that_recedes_covers_fewer_pixels),
        cmocka_unit_test(info_lists_animations_variants_lines_and_points),
        cmocka_unit_test(a_files_camera_follows_its_animation),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
