/* OpenCV's cameras, turntables and views files, against geometry worked out by hand. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "support/test.h"

#define IDENTITY "[[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]"
#define AT_Z_4 "[[1,0,0,0],[0,1,0,0],[0,0,1,4],[0,0,0,1]]"
#define OWN(rest) "{\"version\": 1, " rest "}"
#define SIZED(view) OWN("\"width\": 8, \"height\": 6, \"views\": [{" view "}]")
#define LENS "\"fx\": 9, \"fy\": 9, \"cx\": 3.5, \"cy\": 2.5, "
/* In Blender: at (1, -4, 2), level, and looking along +Y. */
#define FRONT "\"matrix_world\": [[1,0,0,1],[0,0,-1,-4],[0,1,0,2],[0,0,0,1]]"
#define NERF(shared, own) "{" shared "\"frames\": [{" own "\"transform_matrix\": " AT_Z_4 "}]}"

static void assert_point(const double point[3], double x, double y, double z) {
    assert_near(point[0], x, 1e-9);
    assert_near(point[1], y, 1e-9);
    assert_near(point[2], z, 1e-9);
}

static rs_opencv_camera opencv_of(const rs_camera *camera, uint32_t width, uint32_t height) {
    rs_error err;
    rs_opencv_camera opencv;
    assert_ok(rs_camera_to_opencv(camera, width, height, &opencv, &err), &err);
    return opencv;
}

static rs_camera_list load(const char *text, uint32_t width, uint32_t height) {
    rs_error err;
    rs_camera_list list;
    assert_ok(rs_camera_list_load(scratch_text("views.json", text), width, height, &list, &err),
              &err);
    return list;
}

static void opencv_has_y_down_z_forward_and_whole_pixel_centres(void **state) {
    (void)state;
    const rs_opencv_camera opencv =
        opencv_of(&(rs_camera){.eye = {1, 2, 3}, .target = {1, 2, 0}, .fov_degrees = 90}, 40, 20);
    assert_point((double[]){opencv.fx, opencv.cx, opencv.cy}, 10, 19.5, 9.5);
    const double expected[16] = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, -1, 2, 3, 1};
    for (int i = 0; i < 16; i++) assert_near(opencv.world_to_camera[i], expected[i], 1e-12);
}

static void any_camera_survives_the_way_through_opencv_and_a_file(void **state) {
    (void)state;
    uint64_t seed = 3;
    rs_error err;
    rs_camera cameras[40] = {0};
    for (rs_camera *camera = cameras; camera < cameras + 40; camera++) {
        for (int i = 0; i < 3; i++) {
            camera->eye[i] = random_between(&seed, -9, 9);
            camera->up[i] = random_between(&seed, -1, 1);
            camera->environment_up[i] = random_between(&seed, -1, 1);
        }
        const bool flat = random_bits(&seed) % 3 == 0;
        camera->fov_degrees = flat ? 45 : random_between(&seed, 5, 150);
        camera->ortho_height = flat ? random_between(&seed, 1, 9) : 0;
        camera->shift[1] = flat ? 0 : random_between(&seed, -1, 1);
        camera->stretch = random_between(&seed, 0.5, 2);
        camera->skew = random_bits(&seed) % 2 ? random_between(&seed, -1, 1) : 0;
        const rs_opencv_camera there = opencv_of(camera, 64, 48);
        rs_camera back;
        assert_ok(rs_camera_from_opencv(&there, &back, &err), &err);
        const rs_opencv_camera again = opencv_of(&back, 64, 48);
        assert_point(back.eye, camera->eye[0], camera->eye[1], camera->eye[2]);
        assert_point((double[]){again.fx, again.fy, again.cy}, there.fx, there.fy, there.cy);
        for (int i = 0; i < 16; i++)
            assert_near(again.world_to_camera[i], there.world_to_camera[i], 1e-9);
    }
    rs_camera_list list = {cameras, 40, 64, .height = 48};
    assert_ok(rs_camera_list_save(&list, scratch_path("saved.json"), &err), &err);
    assert_ok(rs_camera_list_load(scratch_path("saved.json"), 0, 0, &list, &err), &err);
    assert_point((double[]){list.count, list.width, list.height}, 40, 64, 48);
    assert_memory_equal(list.cameras, cameras, sizeof cameras);
    assert_int_equal(list.convention, RS_CONVENTION_OPENCV);
    rs_camera_list_free(&list);

    /* Loading checks that Blender's terms give the same cameras as the others. */
    for (int i = 0; i < 40; i++) cameras[i].skew = 0;
    list = (rs_camera_list){cameras, 40, 64, 48, .convention = RS_CONVENTION_BLENDER};
    assert_ok(rs_camera_list_save(&list, scratch_path("saved.json"), &err), &err);
    assert_ok(rs_camera_list_load(scratch_path("saved.json"), 0, 0, &list, &err), &err);
    assert_memory_equal(list.cameras, cameras, sizeof cameras);
    assert_int_equal(list.convention, RS_CONVENTION_BLENDER);
    rs_camera_list_free(&list);
}

static void turntable_goes_from_z_towards_x_and_turns_even_from_above(void **state) {
    (void)state;
    rs_error err;
    rs_camera ring[4];
    assert_ok(
        rs_camera_turntable(&(rs_camera){.eye = {1, 2, 3}, .target = {1, 0, 0}}, 4, ring, &err),
        &err);
    assert_point(ring[0].eye, 1, 2, 3);
    assert_point(ring[1].eye, 4, 2, 0);
    assert_point(ring[2].eye, 1, 2, -3);
    assert_ok(rs_camera_turntable(&(rs_camera){.eye = {0, 2, 0}}, 4, ring, &err), &err);
    assert_point(ring[1].up, -1, 0, 0);
    assert_false(rs_camera_turntable(&(rs_camera){0}, 4, ring, NULL));
}

static void own_file_mixes_kinds_of_camera_that_share_a_lens(void **state) {
    (void)state;
    rs_camera_list list = load(
        "\xEF\xBB\xBF" OWN("\"fov\": 30, \"near\": 0.5,\r\n\"views\": [{\"eye\": [1,2,3]}, "
                           "{\"distance\": 2, \"azimuth\": 90, \"elevation\": 0, \"ortho\": 3}]"),
        0, 0);
    assert_point((double[]){list.count, list.width, list.cameras[0].fov_degrees}, 2, 0, 30);
    assert_point(list.cameras[1].eye, 2, 0, 0);
    assert_near(list.cameras[1].near_distance, 0.5, 0);
    rs_camera_list_free(&list);

    const char *const poses[] = {
        SIZED(LENS "\"camera_to_world\": [[0,0,1,-4],[0,1,0,0],[-1,0,0,0]]"),
        SIZED(LENS "\"world_to_camera\": [[0,0,-1,0],[0,1,0,0],[1,0,0,4]]")};
    for (int i = 0; i < 2; i++) {
        list = load(poses[i], 0, 0);
        assert_point(list.cameras[0].eye, -4, 0, 0);
        assert_point(list.cameras[0].target, -3, 0, 0);
        assert_point(list.cameras[0].up, 0, -1, 0);
        rs_camera_list_free(&list);
    }
}

static void nerf_files_are_read_as_their_tools_write_them(void **state) {
    (void)state;
    const struct {
        const char *text;
        uint32_t asked[2], size[2];
        double fx, fy, cx;
    } cases[] = {
        {NERF("\"camera_angle_x\": 1.5707963267948966, ",
              "\"file_path\": \"./r_0\", \"rotation\": 0.01, "),
         {0, 0},
         {800, 800},
         400,
         400,
         399.5},
        {NERF("\"camera_angle_x\": 1.5707963267948966, ", ""), {40, 20}, {40, 20}, 20, 20, 19.5},
        {NERF("\"camera_angle_x\": 1, \"fl_x\": 50, \"fl_y\": 60, \"cx\": 30, \"cy\": 20, \"w\": "
              "80.0, "
              "\"h\": 40.0, \"aabb_scale\": 4, \"is_fisheye\": false, \"k1\": 0, "
              "\"distortion_params\": [0, 0, 0, 0, 0, 0], ",
              "\"sharpness\": 9, \"file_path\": \"tr\xe8s \\udce8\\u0000\", "),
         {0, 0},
         {80, 40},
         50,
         60,
         29.5},
        {NERF("\"camera_model\": \"OPENCV\", ",
              "\"fl_x\": 50, \"fl_y\": 60, \"cx\": 30, \"w\": 80, \"h\": 40, "),
         {40, 20},
         {40, 20},
         25,
         30,
         14.5},
        {NERF("\"fl_x\": 7, \"w\": 80, \"h\": 40, ", "\"x_fov\": 90, "),
         {0, 0},
         {80, 40},
         40,
         40,
         39.5}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_camera_list list = load(cases[i].text, cases[i].asked[0], cases[i].asked[1]);
        assert_point((double[]){list.width, list.height, list.distorted}, cases[i].size[0],
                     cases[i].size[1], 0);
        const rs_opencv_camera opencv = opencv_of(list.cameras, list.width, list.height);
        assert_point((double[]){opencv.fx, opencv.fy, opencv.cx}, cases[i].fx, cases[i].fy,
                     cases[i].cx);
        assert_point(list.cameras->eye, 0, 0, 4);
        assert_point(list.cameras->target, 0, 0, 3);
        assert_point(list.cameras->up, 0, 1, 0);
        rs_camera_list_free(&list);
    }
}

static void skew_is_opencvs_and_is_scaled_with_the_image(void **state) {
    (void)state;
    const char *const files[] = {SIZED(LENS "\"skew\": 1.5, \"world_to_camera\": " IDENTITY),
                                 SIZED(LENS "\"skew\": 1.5, " FRONT),
                                 NERF("\"fl_x\": 9, \"w\": 8, \"h\": 6, \"skew\": 1.5, ", "")};
    for (size_t i = 0; i < RS_COUNT_OF(files); i++) {
        rs_camera_list list = load(files[i], 17, 12);
        assert_near(opencv_of(list.cameras, 17, 12).skew, 1.5 * 17 / 8, 1e-9);
        list.convention = RS_CONVENTION_BLENDER;
        rs_error err;
        assert_false(rs_camera_list_save(&list, scratch_path("skewed.json"), &err));
        assert_contains(err.message, "has skew");
        rs_camera_list_free(&list);
    }
}

static void blenders_world_is_turned_as_its_gltf_exporter_turns_it(void **state) {
    (void)state;
    rs_camera_list list =
        load(OWN("\"lens\": 36, \"clip_start\": 0.1, \"clip_end\": 100, \"views\": [{" FRONT "}]"),
             0, 0);
    assert_int_equal(list.convention, RS_CONVENTION_BLENDER);
    assert_point(list.cameras->eye, 1, 2, 4);
    assert_point(list.cameras->target, 1, 2, 3);
    assert_point(list.cameras->up, 0, 1, 0);
    assert_point(list.cameras->environment_up, 0, 1, 0);
    assert_point((double[]){list.width, list.cameras->near_distance, list.cameras->far_distance},
                 1920, 0.1, 100);
    rs_camera_list_free(&list);
}

static void blenders_sensor_spans_the_side_that_its_fit_names(void **state) {
    (void)state;
    const struct {
        const char *keys;
        uint32_t width, height;
        double fx, fy, cx, cy;
    } cases[] = {
        {"\"shift_x\": 0.25, \"shift_y\": 0.125", 80, 40, 160, 160, 19.5, 29.5},
        {"\"shift_x\": 0.25, \"sensor_height\": 1", 40, 80, 160, 160, -0.5, 39.5},
        {"\"sensor_fit\": \"HORIZONTAL\", \"sensor_width\": 18", 40, 80, 160, 160, 19.5, 39.5},
        {"\"sensor_fit\": \"VERTICAL\", \"shift_y\": 0.5", 80, 40, 120, 120, 39.5, 39.5},
        {"\"pixel_aspect_y\": 4, \"shift_y\": 0.5", 80, 40, 320, 80, 39.5, 39.5},
        {"\"type\": \"PERSP\", \"ortho_scale\": 8", 80, 40, 160, 160, 39.5, 19.5},
        {"\"type\": \"ORTHO\", \"ortho_scale\": 8", 80, 40, 10, 10, 39.5, 19.5}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        char text[256];
        (void)snprintf(text, sizeof text, OWN("\"views\": [{\"lens\": 72, %s, " FRONT "}]"),
                       cases[i].keys);
        rs_camera_list list = load(text, cases[i].width, cases[i].height);
        const rs_opencv_camera opencv = opencv_of(list.cameras, list.width, list.height);
        assert_point((double[]){opencv.fx, opencv.fy, 0}, cases[i].fx, cases[i].fy, 0);
        assert_point((double[]){opencv.cx, opencv.cy, 0}, cases[i].cx, cases[i].cy, 0);
        rs_camera_list_free(&list);
    }
}

static void a_pose_rounded_to_bfloat16_is_accepted_under_every_key(void **state) {
    (void)state;
#define ROUNDED                                                                                    \
    "[[0.6875,-0.32421875,0.65234375,7.34375],[0.7265625,0.3046875,-0.61328125,-6.9375],"          \
    "[0,0.89453125,0.4453125,4.96875]]"
    rs_camera_list list =
        load(OWN(LENS "\"width\": 8, \"height\": 6, \"views\": [{\"camera_to_world\": " ROUNDED
                      "}, {\"matrix_world\": " ROUNDED "}, {\"world_to_camera\": " ROUNDED "}]"),
             0, 0);
    assert_point(list.cameras[0].eye, 7.34375, -6.9375, 4.96875);
    assert_point(list.cameras[1].eye, 7.34375, 4.96875, 6.9375);
    rs_camera_list_free(&list);
}

static void a_file_that_is_wrong_or_ambiguous_names_the_cause(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"[]", "no cameras"},
        {OWN("\"views\": [{},]"), "remove the comma"},
        {"{\"views\": [{}]}", "\"version\": 1"},
        {"{\"version\": 2, \"views\": [{}]}", "version 2 views file"},
        {SIZED("\"eye\": [1,2,3], \"taget\": [0,0,0]"), "did you mean \"target\""},
        {SIZED("\"fov\": 30"), "views[0]: needs \"eye\""},
        {SIZED("\"eye\": [0,0,0]"), "same point"},
        {SIZED(LENS "\"eye\": [0,0,1]"), "intrinsics need"},
        {SIZED("\"world_to_camera\": " IDENTITY), "needs \"fx\""},
        {SIZED(LENS "\"fov\": 30, \"world_to_camera\": " IDENTITY), "fov: cannot be used"},
        {SIZED(LENS "\"eye\": [0,0,1], \"world_to_camera\": " IDENTITY), "another camera"},
        {SIZED(LENS "\"world_to_camera\": [[1,0,0,0],[0,1,0,0],[0,0,-1,0]]"), "mirrors"},
        {SIZED(LENS "\"world_to_camera\": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,4,1]]"),
         "transposed"},
        {OWN("\"views\": [{" LENS "\"world_to_camera\": " IDENTITY "}]"), "\"width\""},
        {SIZED("\"eye\": [0,0,1], \"skew\": 1"), "intrinsics need"},
        {SIZED(LENS "\"shear\": 1, \"world_to_camera\": " IDENTITY), "shear: cannot be used"},
        {SIZED(FRONT), "needs \"lens\""},
        {SIZED(FRONT ", \"type\": \"PANO\""), "type: unknown value"},
        {SIZED(FRONT ", \"type\": \"ORTHO\", \"lens\": 50"), "needs \"ortho_scale\""},
        {SIZED(FRONT ", \"ortho_scale\": 6, \"lens\": 50"), "needs a \"type\""},
        {SIZED(FRONT ", \"ortho\": 6, \"lens\": 50"), "\"ortho\" cannot be used"},
        {SIZED(FRONT ", \"lens\": 50, \"near\": 1, \"clip_start\": 2"), "clip_start: cannot"},
        {SIZED(LENS FRONT ", \"lens\": 50"), "another camera"},
        {SIZED(LENS FRONT ", \"world_to_camera\": " IDENTITY), "another camera"},
        {SIZED("\"eye\": [0,0,1], \"lens\": 50"), "lens: cannot be used without"},
        {NERF("", ""), "frames[0]: needs \"camera_angle_x\""},
        {NERF("\"camera_angle_x\": 40, ", ""), "must be below 3.14"},
        {NERF("\"fl_x\": 40, ", ""), "need \"w\" and \"h\""}};
    rs_error err;
    rs_camera_list list;
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        assert_false(rs_camera_list_load(scratch_text("bad.json", cases[i][0]), 0, 0, &list, &err));
        assert_contains(err.message, "bad.json: ");
        assert_contains(err.message, cases[i][1]);
        assert_null(list.cameras);
    }
    const char *wide = scratch_text("wide.json", SIZED(LENS "\"world_to_camera\": " IDENTITY));
    assert_false(rs_camera_list_load(wide, 800, 200, &list, &err));
    assert_contains(err.message, "cannot be scaled to 800x200");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opencv_has_y_down_z_forward_and_whole_pixel_centres),
        cmocka_unit_test(any_camera_survives_the_way_through_opencv_and_a_file),
        cmocka_unit_test(turntable_goes_from_z_towards_x_and_turns_even_from_above),
        cmocka_unit_test(own_file_mixes_kinds_of_camera_that_share_a_lens),
        cmocka_unit_test(nerf_files_are_read_as_their_tools_write_them),
        cmocka_unit_test(skew_is_opencvs_and_is_scaled_with_the_image),
        cmocka_unit_test(blenders_world_is_turned_as_its_gltf_exporter_turns_it),
        cmocka_unit_test(blenders_sensor_spans_the_side_that_its_fit_names),
        cmocka_unit_test(a_pose_rounded_to_bfloat16_is_accepted_under_every_key),
        cmocka_unit_test(a_file_that_is_wrong_or_ambiguous_names_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
