/* COLMAP's models, against poses worked out by hand. python/tests/test_lenses.py compares every
 * lens with pycolmap. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "support/samples.h"
#include "support/test.h"

#define PINHOLE "1 PINHOLE 8 6 9 9 4 3\n"
#define POSE " 1 0 0 0 0 0 4 1 "

static void assert_point(const double point[3], double x, double y, double z) {
    assert_near(point[0], x, 1e-9);
    assert_near(point[1], y, 1e-9);
    assert_near(point[2], z, 1e-9);
}

static rs_camera_list load(const char *path) {
    rs_error err;
    rs_camera_list list;
    assert_ok(rs_camera_list_load(path, 0, 0, &list, &err), &err);
    return list;
}

static const char *write_model(const char *cameras, const char *images) {
    scratch_text("model/cameras.txt", cameras);
    return scratch_text("model/images.txt", images);
}

static void a_model_is_the_same_in_text_and_binary_by_any_of_its_paths(void **state) {
    (void)state;
    static const char *const names[] = {"views",
                                        "views/",
                                        "views/images.txt",
                                        "views/cameras.txt",
                                        "views/images.bin",
                                        "views/cameras.bin"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        rs_camera_list list = load(sample_path(names[i]));
        assert_point((double[]){list.count, list.width, list.height}, 2, 0, 0);
        assert_null(*list.warnings);
        assert_contains(list.files[0], "views/images.");
        assert_contains(list.files[1], "views/cameras.");

        assert_string_equal(list.info[0].name, "a.jpg");
        assert_point(list.cameras[0].eye, 0, 0, -4);
        assert_int_equal(list.cameras[0].lens->model, RS_LENS_OPENCV);
        assert_point(list.cameras[0].lens->parameters, -0.125, 0, 0);

        /* Its rotation takes x to y, y to z and z to x. */
        const rs_camera *turned = &list.cameras[1];
        assert_string_equal(list.info[1].name, "left/b c.jpg");
        assert_point((double[]){list.info[1].number, list.info[1].width, list.info[1].height}, 1,
                     48, 64);
        assert_point(turned->eye, -2, -3, -1);
        assert_point(turned->target, -2, -2, -1);
        assert_point(turned->up, -1, 0, 0);
        assert_int_equal(turned->lens->model, RS_LENS_FISHEYE);
        assert_point(turned->lens->parameters, 0.05, -0.01, 0.002);
        rs_opencv_camera opencv;
        assert_true(rs_camera_to_opencv(turned, 48, 64, &opencv, NULL));
        assert_point((double[]){opencv.fy, opencv.cx, opencv.cy}, 31, 24, 31);
        rs_camera_list_free(&list);
    }
}

static void a_project_folder_leads_to_its_first_model(void **state) {
    (void)state;
    scratch_text("project/sparse/0/cameras.txt", PINHOLE);
    scratch_text("project/sparse/0/images.txt", "1" POSE "a.jpg\n\n");
    static const char *const folders[] = {"project", "project/sparse", "project/sparse/0"};
    for (size_t i = 0; i < RS_COUNT_OF(folders); i++) {
        rs_camera_list list = load(scratch_path(folders[i]));
        assert_point((double[]){list.count, list.width, list.height}, 1, 8, 6);
        assert_null(list.cameras->lens);
        rs_camera_list_free(&list);
    }
    scratch_text("photos/a.jpg", "");
    rs_error err;
    assert_false(rs_camera_list_load(scratch_path("photos"), 0, 0, &(rs_camera_list){0}, &err));
    assert_contains(err.message, "photos is a folder with no COLMAP model");
    const char *points = scratch_text("project/sparse/0/points3D.txt", "1 0 0 0 9 9 9 0.5 1 1\n");
    assert_false(rs_camera_list_load(points, 0, 0, &(rs_camera_list){0}, &err));
    assert_contains(err.message, "name its folder or its images file");
}

static void text_is_read_as_scripts_and_editors_leave_it(void **state) {
    (void)state;
    static const char *const images[] = {
        "1" POSE "a\n\n2" POSE "0002\n\n", "1" POSE "a\n2" POSE "0002",
        "\xEF\xBB\xBF# images\r\n1" POSE "a \r\n\r\n\r\n2" POSE "0002\r\n",
        "2" POSE "0002\n1 2 -1 3 4 -1 5 6 -1 7 8 -1 9 9 -1\n1" POSE "a\n1 2 -1 3 4 -1 5 6 -1\n",
        "1.0\t2.0e0\t0\t0\t0\t0\t0\t4\t1.0\ta\n\n  2" POSE "0002\n"};
    for (size_t i = 0; i < RS_COUNT_OF(images); i++) {
        rs_camera_list list = load(write_model(PINHOLE, images[i]));
        assert_int_equal(list.count, 2);
        assert_string_equal(list.info[0].name, "a");
        assert_string_equal(list.info[1].name, "0002");
        assert_point(list.cameras[0].eye, 0, 0, -4);
        rs_camera_list_free(&list);
    }
}

static const char *write_utf16(const char *name, const char *text) {
    uint16_t units[64] = {0xFEFF};
    size_t count = 1;
    while (*text) units[count++] = (uint8_t)*text++;
    return scratch_file(name, units, count * sizeof *units);
}

static void text_may_be_in_utf16(void **state) {
    (void)state;
    write_utf16("wide/cameras.txt", PINHOLE);
    rs_camera_list list = load(write_utf16("wide/images.txt", "1" POSE "\xE9\r\n\r\n"));
    assert_string_equal(list.info->name, "\xC3\xA9");
    assert_int_equal(list.width, 8);
    rs_camera_list_free(&list);
}

static void a_lost_pose_leaves_a_gap_in_the_numbers(void **state) {
    (void)state;
    rs_camera_list list = load(write_model(
        PINHOLE, "1 nan nan nan nan 0 0 4 1 a\n\n2 1 0 0 0 -inf 0 4 1 b\n\n3" POSE "c\n\n"));
    assert_int_equal(list.count, 1);
    assert_int_equal(list.info->number, 2);
    assert_contains(*list.warnings, "2 views are left out, as their poses are not finite: 0, 1");
    rs_camera_list_free(&list);
}

static void a_wrong_model_names_the_file_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"1 PINHOLE 8 6 9 9 4\n", "", "cameras.txt: line 1: camera 1: PINHOLE has 4 parameters"},
        {"1 PINHOLE 8 6 1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8 9\n", "", "not 18"},
        {"\n1 TELE 8 6 9 9 4 3\n", "", "line 2: camera 1: unknown camera model \"TELE\""},
        {"1 PINHOLE 8 6 9, 9, 4, 3px\n", "", "expected a parameter"},
        {"1 PINHOLE 0 6 9 9 4 3\n", "", "the size 0x6"},
        {"1 RADIAL 8 6 9 4 3 nan 0\n", "1" POSE "a\n", "image 1"},
        {PINHOLE PINHOLE, "", "two cameras have the id 1"},
        {PINHOLE, "", "images.txt: there are no images"},
        {PINHOLE, "1" POSE "a\n\n1" POSE "b\n", "two images have the id 1"},
        {PINHOLE, "1 1 0 0 0 0 0 4 2 a\n", "its camera, 2, is not in"},
        {PINHOLE, "1 0 0 0 0 0 0 4 1 a\n", "quaternion is zero"},
        {PINHOLE, "1 1 0 0 0 0 0\n", "line 1: the line ends before"},
        {PINHOLE, "# Number of images: 3\n1" POSE "a\n1 2", "images.txt"},
        {PINHOLE, "# Number of images: 3\n1" POSE "a\n1 2 3", "cut off after 1 of its 3"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_error err;
        const char *path = write_model(cases[i][0], cases[i][1]);
        assert_false(rs_camera_list_load(path, 0, 0, &(rs_camera_list){0}, &err));
        assert_int_equal(err.status, RS_ERR_FORMAT);
        assert_contains(err.message, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_is_the_same_in_text_and_binary_by_any_of_its_paths),
        cmocka_unit_test(a_project_folder_leads_to_its_first_model),
        cmocka_unit_test(text_is_read_as_scripts_and_editors_leave_it),
        cmocka_unit_test(text_may_be_in_utf16),
        cmocka_unit_test(a_lost_pose_leaves_a_gap_in_the_numbers),
        cmocka_unit_test(a_wrong_model_names_the_file_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
