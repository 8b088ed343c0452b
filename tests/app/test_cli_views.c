/* rastrum render with many views, and the files beside the images. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/process.h"
#include "support/saved.h"

#define BOX "render box.json --env none --size 32x24 "

enum { WIDTH = 32, HEIGHT = 24, PIXELS = WIDTH * HEIGHT };

static const double CENTER[3] = {10, 20, 30}, HALF[3] = {1, 2, 4};

static int write_inputs(void **state) {
    (void)state;
    scratch_text(
        "box.json",
        "{\"version\": 1, \"materials\": {\"paint\": {\"base_color\": [0.5, 0.25, 1]}},"
        "\"lights\": [{\"type\": \"point\", \"position\": [14, 26, 39], \"intensity\": 200}],"
        "\"objects\": [{\"shape\": \"box\", \"material\": \"paint\", \"scale\": [1, 2, 4],"
        "\"translate\": [10, 20, 30]}]}");
    return 0;
}

static float *read_depth(const char *name) {
    return read_saved_npy(name, "'<f4'", "(24, 32)", PIXELS);
}

static double number(const json_t *view, const char *key) {
    return json_number_value(json_object_get(view, key));
}

/* As a user of OpenCV would do it. */
static void project_back(const json_t *view, int u, int v, double depth, double world[3]) {
    const double spread = json_object_get(view, "ortho") ? 1 : depth;
    const double seen[3] = {(u - number(view, "cx")) / number(view, "fx") * spread,
                            (v - number(view, "cy")) / number(view, "fy") * spread, depth};
    memset(world, 0, 3 * sizeof *world);
    for (size_t i = 0; i < 3; i++) {
        const json_t *row = json_array_get(json_object_get(view, "world_to_camera"), i);
        const double moved = seen[i] - json_number_value(json_array_get(row, 3));
        for (size_t j = 0; j < 3; j++)
            world[j] += json_number_value(json_array_get(row, j)) * moved;
    }
}

/* Returns how many covered pixels are on the border of an image. */
static int assert_depth_lands_on_the_box(const char *folder, size_t count) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s/cameras.json", folder);
    json_t *cameras = json_load_file(scratch_path(name), 0, NULL);
    const json_t *views = json_object_get(cameras, "views");
    assert_int_equal(json_array_size(views), count);
    int on_border = 0;
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "%s/%zu.npy", folder, i);
        float *depth = read_depth(name);
        int covered = 0;
        for (int p = 0; p < PIXELS; p++) {
            if (depth[p] == 0) continue;
            double world[3], outside = -INFINITY;
            project_back(json_array_get(views, i), p % WIDTH, p / WIDTH, depth[p], world);
            for (int j = 0; j < 3; j++)
                outside = fmax(outside, fabs(world[j] - CENTER[j]) - HALF[j]);
            assert_near(outside, 0, 3e-3); /* a pixel is some 0.4 across */
            covered++;
            on_border += p % WIDTH % (WIDTH - 1) == 0 || p / WIDTH % (HEIGHT - 1) == 0;
        }
        assert_true(covered > 15);
        free(depth);
    }
    json_decref(cameras);
    return on_border;
}

static void turntable_frames_the_scene_from_all_sides_and_depth_lands_on_it(void **state) {
    (void)state;
    assert_status(run_rastrum(BOX "--turntable 16 --azimuth 0 --depth ring/{view}.npy"), 0);
    assert_int_equal(count_saved("ring"), 17);
    assert_int_equal(assert_depth_lands_on_the_box("ring", 16), 0);
    assert_status(run_rastrum(BOX "--turntable 3 --ortho 12 --depth flat/{view}.npy"), 0);
    assert_depth_lands_on_the_box("flat", 3);
}

static void depth_lands_on_the_mesh_through_opencv_and_nerf_cameras(void **state) {
    (void)state;
    scratch_text(
        "cv.json",
        "{\"version\": 1, \"width\": 32, \"height\": 24, \"views\": [{\"fx\": 30, \"fy\": 45,"
        "\"cx\": 9.25, \"cy\": 14, \"camera_to_world\": "
        "[[0.8,0,0.6,1],[0,1,0,19],[-0.6,0,0.8,18]]}]}");
    assert_status(run_rastrum("render box.json --views cv.json --depth cv/{view}.npy"), 0);
    assert_depth_lands_on_the_box("cv", 1);
    json_t *cameras = json_load_file(scratch_path("cv/cameras.json"), 0, NULL);
    const json_t *view = json_array_get(json_object_get(cameras, "views"), 0);
    assert_near(number(view, "fy"), 45, 1e-9);
    assert_near(number(view, "cx"), 9.25, 1e-9);
    json_decref(cameras);

    scratch_text("transforms.json",
                 "{\"camera_angle_x\": 0.7, \"k1\": 0, \"frames\": [{\"transform_matrix\":"
                 "[[0,0,1,25],[1,0,0,20],[0,1,0,30],[0,0,0,1]]}]}");
    const outcome result = run_rastrum(BOX "--views transforms.json --depth nerf/{view}.npy");
    assert_status(result, 0);
    assert_depth_lands_on_the_box("nerf", 1);
}

static void written_cameras_give_the_same_images_and_are_not_overwritten(void **state) {
    (void)state;
    assert_status(run_rastrum(BOX "--turntable 3 -o a/{view:03}.png"), 0);
    assert_status(
        run_rastrum("render box.json --env none --views a/cameras.json -o a/{view}/b.png"), 0);
    assert_same_file("a/002.png", "a/2/b.png");
    assert_same_file("a/cameras.json", "a/cameras_used.json");
    assert_status(run_rastrum(BOX "-o one.png --save-cameras one.json"), 0);
    assert_status(run_rastrum(BOX "--views one.json -o two.png"), 0);
    assert_same_file("one.png", "two.png");
    assert_refused(run_rastrum(BOX "--views a/cameras.json -o two.png"), 2, "{view}");
    assert_refused(run_rastrum(BOX "--views one.json -o two.png --save-cameras one.json"), 2,
                   "overwrite the input");
}

static void numbers_that_would_give_two_images_one_name_are_refused(void **state) {
    (void)state;
#define TWELVE BOX "--backend cpu --turntable 12 "
    assert_refused(run_rastrum(TWELVE "-o same/{view}.npy --depth same/1{view}.npy"), 1,
                   "would both be same/1");
    const outcome animated = run_rastrum(TWELVE "--frames 12 -o same/{view:01}{frame}.png");
    assert_status(animated, 1);
    assert_contains(animated.err, "would both be same/110.png");
    assert_int_not_equal(access(scratch_path("same"), F_OK), 0);
    assert_status(run_rastrum(TWELVE "-o apart/{frame}{view:02d}.png"), 0);
    assert_int_equal(access(scratch_path("apart/011.png"), F_OK), 0);
}

static void views_keep_their_numbers_when_they_are_too_many_for_one_batch(void **state) {
    (void)state;
    /* 128 MiB holds 32 views of this size. */
    const char *start = "render box.json --size 512x512 --samples 1 --shading unlit "
                        "--albedo /dev/null";
    assert_status(run_rastrum("%s --turntable 36 -o many/{view}.png", start), 0);
    assert_status(run_rastrum("%s --turntable 9 -o few/{view}.png", start), 0);
    assert_same_file("many/32.png", "few/8.png");
}

static void ids_come_with_their_table_and_albedo_is_the_base_colour(void **state) {
    (void)state;
    assert_status(
        run_rastrum(BOX "--ids ids.npy --albedo albedo.npy --linear linear.npy --shading unlit"),
        0);
    char *table = read_saved("ids_instances.json", NULL);
    assert_contains(table, "{\"id\": 0, \"triangles\": 12, \"file\": \"box.json\"");
    assert_contains(table, "\"material\": \"paint\"");
    free(table);
    float *albedo = read_saved_npy("albedo.npy", "'<f4'", "(24, 32, 3)", (size_t)3 * PIXELS);
    float *linear = read_saved_npy("linear.npy", "'<f4'", "(24, 32, 4)", (size_t)4 * PIXELS);
    const size_t middle = PIXELS / 2 + WIDTH / 2;
    assert_near(albedo[3 * middle + 1], 0.25, 1e-6);
    assert_near(linear[4 * middle], 0.5, 1e-6);
    free(albedo);
    free(linear);
}

static void depth_png_counts_in_steps_and_never_wraps(void **state) {
    (void)state;
    const char *start = BOX "--target 10,20,30 --depth steps.png --eye 10,20,";
    const struct {
        const char *flags;
        int steps;
    } cases[] = {{"99.535", 65535}, {"134 --depth-scale 10", 1000}, {"44 --depth-scale 0.001", 1}};
    for (int i = 0; i < 3; i++) {
        assert_status(run_rastrum("%s%s --fov 20", start, cases[i].flags), 0);
        uint16_t *steps = read_saved_depth_png("steps.png", WIDTH, HEIGHT);
        assert_int_equal(steps[PIXELS / 2 + WIDTH / 2], cases[i].steps);
        if (i < 2) assert_int_equal(steps[0], 0);
        free(steps);
    }
    assert_refused(run_rastrum("%s100 --fov 20 --backend cpu", start), 1,
                   "use a depth scale of 100,");
}

static void jpeg_shows_the_same_picture(void **state) {
    (void)state;
    assert_status(run_rastrum(BOX "-o exact.png"), 0);
    assert_status(run_rastrum(BOX "-o lossy.JPG --quality 100"), 0);
    uint8_t *exact = read_saved_png("exact.png", WIDTH, HEIGHT);
    uint8_t *lossy = read_saved_jpeg("lossy.JPG", WIDTH, HEIGHT);
    for (int i = 0; i < 4 * PIXELS; i++) assert_near(lossy[i], exact[i], 4);
    free(exact);
    free(lossy);
}

static void normalizing_changes_the_units_and_not_the_look(void **state) {
    (void)state;
    assert_status(run_rastrum(BOX "-o large.png --depth large.npy"), 0);
    assert_status(run_rastrum(BOX "-o small.png --depth small.npy --normalize"), 0);
    float *large = read_depth("large.npy"), *small = read_depth("small.npy");
    uint8_t *before = read_saved_png("large.png", WIDTH, HEIGHT);
    uint8_t *after = read_saved_png("small.png", WIDTH, HEIGHT);
    assert_true(before[4 * (PIXELS / 2 + WIDTH / 2) + 2] > 80);
    for (int i = 0; i < PIXELS; i++) assert_near(small[i] * 8, large[i], 1e-3);
    for (int i = 0; i < 4 * PIXELS; i++) assert_near(after[i], before[i], 1);
    free(large);
    free(small);
    free(before);
    free(after);
    assert_status(run_rastrum(BOX "--normalize --eye 0,0,2 --target 0,0,0 --depth unit.npy"), 0);
    float *unit = read_depth("unit.npy");
    assert_near(unit[PIXELS / 2 + WIDTH / 2], 1.5, 1e-5);
    free(unit);
}

static void up_lights_a_model_as_turning_the_model_does(void **state) {
    (void)state;
#define STUDIO "render box.json --size 32x24 --turntable 3 "
    assert_status(run_rastrum(STUDIO "--up 0,0,1 -o up/{view}.png"), 0);
    assert_status(run_rastrum(STUDIO "--model-up z -o turned/{view}.png"), 0);
    uint8_t *up = read_saved_png("up/1.png", WIDTH, HEIGHT);
    uint8_t *turned = read_saved_png("turned/1.png", WIDTH, HEIGHT);
    for (int i = 0; i < 4 * PIXELS; i++) assert_near(up[i], turned[i], 1);
    free(up);
    free(turned);
}

static void written_cameras_keep_the_environments_up(void **state) {
    (void)state;
    static const char *const flags[] = {"--up 0,0,1", "--up 1,2,3", "--up 0,0,1 --env-up 0,1,0"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        assert_status(run_rastrum(STUDIO "%s -o first%zu/{view}.png", flags[i], i), 0);
        assert_status(
            run_rastrum("render box.json --views first%zu/cameras.json -o again%zu/{view}.png", i,
                        i),
            0);
        char first[32], again[32];
        (void)snprintf(first, sizeof first, "first%zu/1.png", i);
        (void)snprintf(again, sizeof again, "again%zu/1.png", i);
        assert_same_file(first, again);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turntable_frames_the_scene_from_all_sides_and_depth_lands_on_it),
        cmocka_unit_test(depth_lands_on_the_mesh_through_opencv_and_nerf_cameras),
        cmocka_unit_test(written_cameras_give_the_same_images_and_are_not_overwritten),
        cmocka_unit_test(numbers_that_would_give_two_images_one_name_are_refused),
        cmocka_unit_test(views_keep_their_numbers_when_they_are_too_many_for_one_batch),
        cmocka_unit_test(ids_come_with_their_table_and_albedo_is_the_base_colour),
        cmocka_unit_test(depth_png_counts_in_steps_and_never_wraps),
        cmocka_unit_test(jpeg_shows_the_same_picture),
        cmocka_unit_test(normalizing_changes_the_units_and_not_the_look),
        cmocka_unit_test(up_lights_a_model_as_turning_the_model_does),
        cmocka_unit_test(written_cameras_keep_the_environments_up),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
