/* The outputs that a data set needs, and their inputs, in rastrum render and batch. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/batch.h"
#include "support/moving_model.h"
#include "support/saved_exr.h"

/* Pixel (x, y) shows the point (x - 1.5, 1.5 - y) / 2. */
#define FRONT QUICK "--backend cpu --size 4x4 --ortho 2 --eye 0,0,5 --target 0,0,0 "

enum { SIDE = 4, PIXELS = SIDE * SIDE, FAILED = 1 };

/* The left and right halves of the view. The second's vertices come first. */
static const char halves_obj[] = "v 0 -1 0\nv 1 -1 0\nv 1 1 0\nv 0 1 0\nv -1 1 0\nv -1 -1 0\n"
                                 "o left\nf 6 1 4 5\no right\nf 1 2 3 4\n";
static const float halves_xy[6][2] = {{0, -1}, {1, -1}, {1, 1}, {0, 1}, {-1, 1}, {-1, -1}};

static double x_at(int pixel) {
    return (pixel % SIDE - 1.5) / 2;
}

static double y_at(int pixel) {
    const int row = pixel / SIDE;
    return (1.5 - row) / 2;
}

static void write_npy(const char *name, const char *type, const char *order, const char *shape,
                      const void *values, size_t size) {
    char file[256] = "\x93NUMPY\1\0\166";
    char text[118];
    (void)snprintf(text, sizeof text, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", type,
                   order, shape);
    (void)snprintf(file + 10, 119, "%-117s\n", text);
    memcpy(file + 128, values, size);
    scratch_file(name, file, 128 + size);
}

/* Pixel i is a red of `first` + i. */
static void write_photograph(const char *name, uint32_t width, uint32_t height, int first) {
    uint8_t rgba[PIXELS][4];
    for (int i = 0; i < PIXELS; i++)
        memcpy(rgba[i], (uint8_t[]){(uint8_t)(first + i), 9, 0, 255}, 4);
    rs_error err;
    assert_ok(
        rs_buffer_save(&(rs_buffer){rgba, (size_t)4 * width * height, width, .height = height},
                       RS_OUTPUT_COLOR, scratch_path(name), NULL, &err),
        &err);
}

static int write_inputs(void **state) {
    (void)state;
    scratch_text("halves.obj", halves_obj);
    scratch_text("models/halves.obj", halves_obj);
    scratch_text(
        "wall.json",
        "{\"version\": 1, \"materials\": {\"m\": {\"roughness\": 0.25, \"metallic\": 0.75,"
        "\"emissive\": [0.5, 0.25, 1]}}, \"objects\": [{\"shape\": \"plane\", \"material\":"
        "\"m\", \"rotate\": [90, 0, 0]}]}");
    write_npy("xy.npy", "<f4", "False", "6, 2", halves_xy, sizeof halves_xy);
    write_moving_model();
    return 0;
}

static float *read_floats(const char *name, int channels) {
    char shape[32];
    (void)snprintf(shape, sizeof shape, channels ? "(4, 4, %d)" : "(4, 4)", channels);
    return read_saved_npy(name, "'<f4'", shape, (size_t)PIXELS * (channels ? channels : 1));
}

/* 0 channels is one, with no axis. */
static void assert_pixel(const char *name, int pixel, int channels, const double *expected) {
    float *values = read_floats(name, channels);
    const int count = channels ? channels : 1;
    for (int c = 0; c < count; c++) assert_near(values[pixel * count + c], expected[c], 1e-3);
    free(values);
}

static void assert_shows_xy(const char *name) {
    for (int i = 0; i < PIXELS; i++) assert_pixel(name, i, 2, (double[]){x_at(i), y_at(i)});
}

static void each_flag_gives_the_output_of_its_name(void **state) {
    (void)state;
    assert_status(run_rastrum("render wall.json" FRONT "--position p.npy --uv uv.npy --roughness "
                              "r.npy --metallic m.npy --emission e.npy --barycentrics b.npy"),
                  0);
    assert_pixel("p.npy", 1, 3, (double[]){-0.25, 0.75, 0});
    assert_pixel("uv.npy", 1, 2, (double[]){0.375, 0.125});
    assert_pixel("r.npy", 1, 0, (double[]){0.25});
    assert_pixel("m.npy", 1, 0, (double[]){0.75});
    assert_pixel("e.npy", 1, 3, (double[]){0.5, 0.25, 1});
    float *weights = read_floats("b.npy", 3);
    assert_near(weights[3] + weights[4] + weights[5], 1, 1e-5);
    free(weights);

    assert_status(run_rastrum("render wall.json" FRONT "--eye 3,0,4 --mapped-normals n.npy "
                              "--camera-normals c.npy --camera-mapped-normals cn.npy"),
                  0);
    assert_pixel("n.npy", 5, 3, (double[]){0, 0, 1});
    assert_pixel("c.npy", 5, 3, (double[]){-0.6, 0, 0.8});
    assert_pixel("cn.npy", 5, 3, (double[]){-0.6, 0, 0.8});
}

static void assert_columns(const char *name, int left, int right) {
    uint16_t *ids = read_saved_depth_png(name, SIDE, SIDE);
    for (int i = 0; i < PIXELS; i++) assert_int_equal(ids[i], x_at(i) < 0 ? left : right);
    free(ids);
}

static void hidden_instances_are_named_or_numbered_and_the_rest_keep_their_ids(void **state) {
    (void)state;
    const struct {
        const char *flags;
        int left, right;
    } cases[] = {{"", 1, 2},           {"--hide left", 0, 2}, {"--hide 1", 1, 0},
                 {"--hide 0,1", 0, 0}, {"--hide 0-1", 0, 0},  {"--hide right --hide 0", 0, 0}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        assert_status(run_rastrum("render halves.obj" FRONT "--ids ids.png --mask mask.png %s",
                                  cases[i].flags),
                      0);
        assert_columns("ids.png", cases[i].left, cases[i].right);
        uint8_t *mask = read_saved_mask_png("mask.png", SIDE, SIDE);
        assert_int_equal(mask[0], cases[i].left ? 255 : 0);
        free(mask);
    }
    const char *const wrong[] = {"2", "0-2", "1-0", "0,", "Left"};
    for (size_t i = 0; i < RS_COUNT_OF(wrong); i++)
        assert_refused(run_rastrum("render halves.obj" FRONT "-o x.png --hide %s", wrong[i]),
                       FAILED, "there is no instance");
}

static void normalizing_leaves_out_what_is_hidden(void **state) {
    (void)state;
    assert_status(run_rastrum("render halves.obj" FRONT "--hide left --normalize --ortho 0.4 "
                              "--ids ids.png"),
                  0);
    assert_columns("ids.png", 2, 2);
}

static void vertex_values_follow_the_files_vertices_in_any_type_and_order(void **state) {
    (void)state;
    double by_columns[2][6];
    uint8_t big_shorts[6][2][2], halves[6][2][2];
    for (int i = 0; i < 12; i++) {
        const int value = (int)halves_xy[i / 2][i % 2];
        by_columns[i % 2][i / 2] = value;
        memcpy(big_shorts[i / 2][i % 2], (uint8_t[]){value < 0 ? 255 : 0, (uint8_t)value}, 2);
        memcpy(halves[i / 2][i % 2], (uint8_t[]){0, value ? 0x3c | (value < 0) << 7 : 0}, 2);
    }
    write_npy("f8.npy", "<f8", "True", "6, 2", by_columns, sizeof by_columns);
    write_npy("i2.npy", ">i2", "False", "6L, 2L", big_shorts, sizeof big_shorts);
    write_npy("f2.npy", "<f2", "False", "6, 2", halves, sizeof halves);
    const char *const names[] = {"xy", "f8", "i2", "f2"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        assert_status(run_rastrum("render halves.obj" FRONT "--attribute a.npy --vertex-values "
                                  "%s.npy",
                                  names[i]),
                      0);
        assert_shows_xy("a.npy");
    }
}

static void vertex_values_of_several_files_follow_one_another(void **state) {
    (void)state;
    scratch_text("front.obj", "v 0 -9 1\nv 9 0 1\nv 0 9 1\nf 1 2 3\n");
    write_npy("flags.npy", "|b1", "False", "9,", (uint8_t[9]){[6] = 1, 1, 1}, 9);
    assert_status(run_rastrum("render halves.obj front.obj" FRONT "--attribute a.npy "
                              "--vertex-values flags.npy"),
                  0);
    assert_pixel("a.npy", 0, 1, (double[]){0});
    assert_pixel("a.npy", 3, 1, (double[]){1});
}

static void vertex_values_that_do_not_fit_name_the_cause(void **state) {
    (void)state;
    const double values[6] = {[4] = 1e300};
    const char *const cases[][3] = {{"<f4", "5,", "has 5 rows, and the scene has 6 vertices"},
                                    {"<f4", "6, 1, 2", "has the shape (6, 1, 2)"},
                                    {"<f4", "", "has the shape ()"},
                                    {"<f4", "6, 0", "holds no numbers"},
                                    {"<f4", "6, 3", "is truncated"},
                                    {"<f4", "99999999999, 99999999999", "is truncated"},
                                    {"<f8", "6,", "row 4 has a number that is too large"},
                                    {"<c8", "6,", "does not hold plain numbers"},
                                    {"|O", "6,", "does not hold plain numbers"}};
    const char *start = "render halves.obj" FRONT "--attribute unmade.npy --vertex-values";
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        write_npy("bad.npy", cases[i][0], "False", cases[i][1], values, sizeof values);
        assert_refused(run_rastrum("%s bad.npy", start), FAILED, cases[i][2]);
    }
    assert_refused(run_rastrum("%s wall.json", start), FAILED, "wall.json is not a .npy file");
    assert_refused(run_rastrum("%s models", start), FAILED, "not a regular file");
    assert_refused(run_rastrum("%s missing.npy", start), FAILED, "cannot read missing.npy");
    assert_int_not_equal(access(scratch_path("unmade.npy"), F_OK), 0);
}

/* The triangle comes nearer by a unit each second, which this camera sees as 2 pixels to the left.
 */
#define SIDEWAYS QUICK "--backend cpu --size 4x4 --ortho 1.2 --eye 3,0,5 --target 0,0,1 "

static void flow_leads_to_another_time_or_frame(void **state) {
    (void)state;
    const struct {
        const char *flags, *file;
        double right;
    } cases[] = {{"--time 1 --flow-to 1.5", "flow/0.npy", -1},
                 {"--time 1 --flow-to 0", "flow/0.npy", 2},
                 {"--time 0.75 --fps 4 --frames 2", "flow/1.npy", -0.5},
                 {"--time 0.75 --fps 4 --frames 2 --flow-to previous-frame", "flow/1.npy", 0.5}};
    scratch_text("flow/0.npy", "");
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        assert_status(run_rastrum("render moving.gltf" SIDEWAYS
                                  "--flow flow/{frame}.npy --position "
                                  "flow/p{frame}.npy %s",
                                  cases[i].flags),
                      0);
        assert_pixel(cases[i].file, 9, 2, (double[]){cases[i].right, 0});
    }
    float *position = read_floats("flow/p1.npy", 3);
    assert_near(position[3 * 9 + 2], 1, 1e-4); /* the frame itself is at its own time */
    free(position);
}

static void flow_leads_round_the_views_even_across_batches(void **state) {
    (void)state;
    scratch_text("steps.json", "{\"version\": 1, \"ortho\": 1, \"views\": [{\"eye\": [0, 0, 5]},"
                               "{\"eye\": [0.25, 0, 5], \"target\": [0.25, 0, 0]},"
                               "{\"eye\": [0, 0.5, 5], \"target\": [0, 0.5, 0]}]}");
    const char *start = "render halves.obj --backend cpu --views steps.json --flow v/{view}.npy";
    assert_status(run_rastrum("%s --size 4x4", start), 0);
    assert_pixel("v/0.npy", 5, 2, (double[]){-1, 0});
    assert_pixel("v/2.npy", 5, 2, (double[]){0, -2});
    assert_status(run_rastrum("%s --size 4x4 --flow-to previous-view", start), 0);
    assert_pixel("v/1.npy", 5, 2, (double[]){1, 0});

    /* A worker holds two views of this size. */
    assert_status(
        run_rastrum("batch models -o wide --backend cpu --views steps.json --size 1500x1000 "
                    "--outputs flow"),
        0);
    float *flow =
        read_saved_npy("wide/halves.obj/flow_002.npy", "'<f4'", "(1000, 1500, 2)", 3000000);
    assert_near(flow[2 * (500 * 1500 + 700) + 1], -500, 1e-2);
    free(flow);
}

static void a_photograph_shows_unchanged_and_gives_the_size(void **state) {
    (void)state;
    write_photograph("photo.png", 5, 3, 100);
    assert_status(run_rastrum("render halves.obj" QUICK "--eye 0,0,5 --target 0,0,9 --background "
                              "photo.png -o over.png"),
                  0);
    assert_same_file("over.png", "photo.png");
    assert_refused(run_rastrum("render halves.obj --background missing.jpg -o x.png"), FAILED,
                   "missing.jpg");
    assert_status(run_rastrum("profile halves.obj" FRONT "--frames 1 --background photo.png"), 0);
}

static void blenders_cameras_are_read_turned_and_saved(void **state) {
    (void)state;
#define FROM_BLENDER "[[1,0,0,0],[0,0,-1,-2],[0,1,0,0],[0,0,0,1]]"
    scratch_text("own.json",
                 "{\"version\": 1, \"lens\": 36, \"views\": [{\"matrix_world\": " FROM_BLENDER
                 "}]}");
    scratch_text("nerf.json",
                 "{\"fl_x\": 4, \"frames\": [{\"transform_matrix\": " FROM_BLENDER "}]}");
    const char *const views[] = {"own.json", "nerf.json --views-up z", "saved_cameras.json"};
    const char *start = "render halves.obj --backend cpu --size 4x4 --blender-cameras --views";
    for (size_t i = 0; i < RS_COUNT_OF(views); i++) {
        assert_status(run_rastrum("%s %s --position saved.npy", start, views[i]), 0);
        assert_pixel("saved.npy", 1, 3, (double[]){-0.25, 0.75, 0});
        char *saved = read_saved("saved_cameras.json", NULL);
        assert_contains(
            saved, "\"matrix_world\": [[1.0, 0.0, 0.0, 0.0], [0.0, 0.0, -1.0, -2.0], [0.0, 1.0,");
        free(saved);
    }
    assert_refused(run_rastrum("%s own.json --views-up z -o x.png", start), FAILED,
                   "always turned");
}

#define EVERY_OUTPUT                                                                               \
    "--vertex-values xy.npy --flow-to next-view --turntable 1 --outputs color,depth,normals,ids,"  \
    "linear,albedo,position,uv,barycentrics,roughness,metallic,emission,mask,mapped-normals,"      \
    "camera_normals,camera_mapped_normals,flow,attribute "

static void batch_gives_every_output_resumes_and_replaces_them(void **state) {
    (void)state;
    const char *start = "batch models -o all" FRONT EVERY_OUTPUT;
    assert_sums(run_rastrum("%s", start), 0, "1 rendered");
    assert_int_equal(count_saved("all/halves.obj"), 18 + 3);
    assert_shows_xy("all/halves.obj/attribute_000.npy");
    assert_pixel("all/halves.obj/mapped_normals_000.npy", 0, 3, (double[]){0, 0, 1});
    assert_sums(run_rastrum("%s", start), 0, "0 rendered, 1 done before");
    assert_int_equal(unlink(scratch_path("all/halves.obj/camera_mapped_normals_000.npy")), 0);
    assert_sums(run_rastrum("%s", start), 0, "1 rendered");

    assert_sums(run_rastrum("%s --format png", start), 0, "1 rendered");
    assert_columns("all/halves.obj/ids_000.png", 1, 2);
    assert_shows_xy("all/halves.obj/attribute_000.npy");
    skip_without_exr();
    assert_sums(run_rastrum("%s --format exr", start), 0, "1 rendered");
    assert_int_equal(count_saved("all/halves.obj"), 18 + 3);
    free(read_saved_mask_png("all/halves.obj/mask_000.png", SIDE, SIDE));
    float *depth = read_saved_exr("all/halves.obj/depth_000.exr", SIDE, SIDE, "Y", EXR_FLOAT);
    assert_near(depth[5], 5, 1e-5);
    free(depth);
}

static void a_mask_of_any_length_leaves_the_next_output_whole(void **state) {
    (void)state;
    assert_sums(run_rastrum("batch models -o odd" FRONT "--size 3x1 --ortho 0.1 --format png "
                            "--outputs mask,camera_normals"),
                0, "1 rendered");
    uint16_t *normals = read_saved_normals_png("odd/halves.obj/camera_normals_000.png", 3, 1);
    assert_int_equal(normals[2], 65535);
    free(normals);
}

static void batch_is_stale_when_its_photograph_or_what_it_hides_changes(void **state) {
    (void)state;
    const char *start = "batch models -o over" FRONT "--background wall.png";
    write_photograph("wall.png", SIDE, SIDE, 10);
    assert_sums(run_rastrum("%s --hide 1 --hide left", start), 0, "1 rendered");
    assert_sums(run_rastrum("%s --hide left --hide 1", start), 0, "0 rendered, 1 done before");
    write_photograph("wall.png", SIDE, SIDE, 20);
    assert_sums(run_rastrum("%s --hide left --hide 1", start), 0, "1 rendered");
    assert_same_file("over/halves.obj/color_000.png", "wall.png");
    assert_sums(run_rastrum("%s --hide 1", start), 0, "1 rendered");

    const outcome onto_itself = run_rastrum("%s --background over/halves.obj/color_000.png", start);
    assert_sums(onto_itself, FAILED, "0 rendered");
    assert_contains(onto_itself.err, "holds the input");
}

static void batch_takes_each_models_own_values_and_follows_their_changes(void **state) {
    (void)state;
    scratch_text("set/a.obj", halves_obj);
    scratch_text("set/deep/b.obj", halves_obj);
    write_npy("labels/a.npy", "<f4", "False", "6, 2", halves_xy, sizeof halves_xy);
    const char *start =
        "batch set -o labelled" FRONT "--outputs attribute --vertex-values labels/{stem}.npy";
    assert_sums(run_rastrum("%s", start), FAILED, "1 rendered");
    assert_listed("labelled", "deep/b.obj", "error", "labels/deep/b.npy");
    assert_shows_xy("labelled/a.obj/attribute_000.npy");

    write_npy("labels/deep/b.npy", "|u1", "False", "6,", "\7\7\7\7\7\7", 6);
    assert_sums(run_rastrum("%s", start), 0, "1 rendered, 1 done before");
    write_npy("labels/a.npy", "|u1", "False", "6,", "\3\3\3\3\3\3", 6);
    assert_sums(run_rastrum("%s", start), 0, "1 rendered, 1 done before");
    assert_pixel("labelled/a.obj/attribute_000.npy", 0, 1, (double[]){3});
    assert_pixel("labelled/deep/b.obj/attribute_000.npy", 0, 1, (double[]){7});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flag_gives_the_output_of_its_name),
        cmocka_unit_test(hidden_instances_are_named_or_numbered_and_the_rest_keep_their_ids),
        cmocka_unit_test(normalizing_leaves_out_what_is_hidden),
        cmocka_unit_test(vertex_values_follow_the_files_vertices_in_any_type_and_order),
        cmocka_unit_test(vertex_values_of_several_files_follow_one_another),
        cmocka_unit_test(vertex_values_that_do_not_fit_name_the_cause),
        cmocka_unit_test(flow_leads_to_another_time_or_frame),
        cmocka_unit_test(flow_leads_round_the_views_even_across_batches),
        cmocka_unit_test(a_photograph_shows_unchanged_and_gives_the_size),
        cmocka_unit_test(blenders_cameras_are_read_turned_and_saved),
        cmocka_unit_test(batch_gives_every_output_resumes_and_replaces_them),
        cmocka_unit_test(a_mask_of_any_length_leaves_the_next_output_whole),
        cmocka_unit_test(batch_is_stale_when_its_photograph_or_what_it_hides_changes),
        cmocka_unit_test(batch_takes_each_models_own_values_and_follows_their_changes),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
