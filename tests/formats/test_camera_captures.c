/* What the cameras of a real capture bring to JSON files: lenses, names, sizes and lost poses. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "support/samples.h"
#include "support/saved.h"

#define AT_Z_4 "[[1,0,0,0],[0,1,0,0],[0,0,1,4]]"
#define SIZED "'w':80,'h':40,'fl_x':40,"

/* With ' for ". */
static const char *write_json(const char *format, const char *first, const char *second) {
    char text[1024];
    (void)snprintf(text, sizeof text, format, first, second);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return scratch_text("file.json", text);
}

static const char *write_transforms(const char *shared, const char *own) {
    return write_json("{" SIZED "%s'frames':[{%s'transform_matrix':" AT_Z_4 "}]}", shared, own);
}

static rs_camera_list load(const char *path) {
    rs_error err;
    rs_camera_list list;
    assert_ok(rs_camera_list_load(path, 0, 0, &list, &err), &err);
    return list;
}

static void assert_refused(const char *path, const char *part) {
    rs_error err;
    assert_false(rs_camera_list_load(path, 0, 0, &(rs_camera_list){0}, &err));
    assert_contains(err.message, "file.json: ");
    assert_contains(err.message, part);
}

static void assert_lens(const rs_camera *camera, rs_lens expected) {
    const rs_lens lens = camera->lens ? *camera->lens : (rs_lens){0};
    assert_int_equal(lens.model, expected.model);
    for (size_t i = 0; i < RS_COUNT_OF(lens.parameters); i++)
        assert_near(lens.parameters[i], expected.parameters[i], 1e-12);
}

#define LENS(kind, ...)                                                                            \
    {                                                                                              \
        .model = RS_LENS_##kind, .parameters = { __VA_ARGS__ }                                     \
    }

static void every_lens_of_transforms_json_is_read_at_the_top_or_in_a_frame(void **state) {
    (void)state;
    static const struct {
        const char *keys;
        rs_lens lens;
    } cases[] = {
        {"'k1':0,'is_fisheye':false,'rolling_shutter':[0,0,0],", LENS(PINHOLE, 0)},
        {"'k1':0.1,'k2':0.2,'k3':0.3,'p1':0.01,'p2':0.02,",
         LENS(OPENCV, 0.1, 0.2, 0.01, 0.02, 0.3)},
        {"'camera_model':'OPENCV','k1':0.1,'k4':0.4,'p2':0.02,",
         LENS(POLYNOMIAL, 0.1, 0, 0, 0.4, 0, 0.02)},
        {"'camera_model':'FULL_OPENCV','k4':0.4,", LENS(OPENCV, 0, 0, 0, 0, 0, 0.4)},
        {"'k1':9,'distortion_params':[0.1,0.2,0.3,0,0.01,0.02],",
         LENS(OPENCV, 0.1, 0.2, 0.01, 0.02, 0.3)},
        {"'camera_model':'OPENCV_FISHEYE',", LENS(FISHEYE, 0)},
        {"'camera_model':'OPENCV_FISHEYE','k1':0.1,'k4':0.04,", LENS(FISHEYE, 0.1, 0, 0, 0.04)},
        {"'is_fisheye':true,'k1':0.1,'k3':0.03,'p1':0,'p2':0.02,",
         LENS(FISHEYE, 0.1, 0, 0.03, 0.02)},
        {"'is_fisheye':true,", LENS(PINHOLE, 0)},
        {"'camera_model':'FISHEYE624','distortion_params':[0.1,0,0,0,0,0.006,0.007,0,0,0,0,0.012],",
         LENS(FISHEYE_624, 0.1, 0, 0, 0, 0, 0.006, 0.007, 0, 0, 0, 0, 0.012)},
        {"'ftheta_p0':0,'ftheta_p1':0.02,'ftheta_p2':0.00004,", LENS(F_THETA, 0, 1, 0.1)},
        {"'camera_model':'EQUIRECTANGULAR',", LENS(EQUIRECTANGULAR, 0)},
        {"'latlong':true,", LENS(EQUIRECTANGULAR, 0)},
        {"'equirectangular':true,", LENS(EQUAL_AREA, 0)}};
    for (size_t i = 0; i < 2 * RS_COUNT_OF(cases); i++) {
        const char *keys = cases[i / 2].keys;
        rs_camera_list list = load(write_transforms(i % 2 ? "" : keys, i % 2 ? keys : ""));
        assert_lens(list.cameras, cases[i / 2].lens);
        assert_int_equal(list.width, 80);
        rs_camera_list_free(&list);
    }
}

static void an_orthographic_focal_length_is_pixels_to_a_unit(void **state) {
    (void)state;
    static const char *const keys[] = {"'orthographic':true,", "'camera_model':'ORTHOPHOTO',"};
    for (size_t i = 0; i < RS_COUNT_OF(keys); i++) {
        rs_camera_list list = load(write_transforms(keys[i], "'fl_x':10,"));
        assert_near(list.cameras->ortho_height, 4, 1e-12);
        rs_camera_list_free(&list);
    }
}

static void a_frames_own_lens_wins_with_a_warning_where_nerfstudio_differs(void **state) {
    (void)state;
    for (int nerfstudio = 0; nerfstudio < 2; nerfstudio++) {
        rs_camera_list list = load(write_transforms(
            nerfstudio ? "'camera_model':'OPENCV','k1':0.1," : "'k1':0.1,", "'w':80,'k1':0.2,"));
        assert_lens(list.cameras, (rs_lens)LENS(OPENCV, 0.2));
        assert_int_equal(*list.warnings != NULL, nerfstudio);
        if (nerfstudio) assert_contains(*list.warnings, "own \"k1\" is used");
        rs_camera_list_free(&list);
    }
}

static void a_lens_that_is_ambiguous_or_cannot_be_drawn_names_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"'latlong':false,", "latlong: Instant NGP takes this key"},
        {"'rolling_shutter':[0,0,1],", "a rolling shutter cannot be drawn"},
        {"'camera_model':'VR180_L',", "stereo panorama"},
        {"'camera_model':'TELE',", "unknown camera model \"TELE\""},
        {"'distortion_params':[0.1,0,0,0,0],", "has 5 numbers"},
        {"'camera_model':'OPENCV_FISHEYE','k6':0.1,", "\"k6\" is not 0"},
        {"'ftheta':true,", "needs \"ftheta_p0\""},
        {"'k1':NaN,", "k1"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_refused(write_transforms(cases[i][0], ""), cases[i][1]);
}

static void a_lost_pose_is_left_out_and_the_others_keep_their_numbers(void **state) {
    (void)state;
    static const char *const words[] = {"NaN", "Infinity", "-Infinity", "null"};
    static const char *const files[] = {
        "{" SIZED "'frames':[{'transform_matrix':[[%s,0,0,0]]},"
        "{'file_path':'\\\\\\' NaN','sharpness':%s,'transform_matrix':" AT_Z_4 "}]}",
        "[{'position':[0,%s,0]},{'img_name':'\\\\\\' NaN','id':%s,'width':8,'height':6,'fx':9,"
        "'fy':9,'position':[0,0,4],'rotation':[[1,0,0],[0,1,0],[0,0,1]]}]",
        "{'version':1,'views':[{'world_to_camera':[[%s,%s]]},{'name':'\\\\\\' "
        "NaN','eye':[0,0,4]}]}"};
    for (size_t i = 0; i < RS_COUNT_OF(words) * RS_COUNT_OF(files); i++) {
        const char *word = words[i % RS_COUNT_OF(words)];
        rs_camera_list list = load(write_json(files[i / RS_COUNT_OF(words)], word, word));
        assert_int_equal(list.count, 1);
        assert_int_equal(list.info->number, 1);
        assert_string_equal(list.info->name, "\\\" NaN");
        assert_near(list.cameras->eye[2], 4, 0);
        assert_contains(*list.warnings, "file.json: view 0 is left out");
        rs_camera_list_free(&list);
    }
    assert_refused(write_json("{'frames':[{'transform_matrix':[[NaN]]}]}", "", ""),
                   "no view has a pose that is finite");
}

static void splatting_poses_are_camera_to_world_with_opencvs_axes(void **state) {
    (void)state;
    rs_camera_list list = load(sample_path("views/cameras.json"));
    assert_string_equal(list.info[1].name, "b");
    const rs_camera *turned = &list.cameras[1];
    assert_near(turned->target[1] - turned->eye[1], 1, 1e-12);
    assert_near(turned->eye[0], -2, 1e-12);
    assert_near(turned->up[0], -1, 1e-12);
    rs_opencv_camera opencv;
    assert_true(
        rs_camera_to_opencv(turned, list.info[1].width, list.info[1].height, &opencv, NULL));
    assert_near(opencv.fx, 30, 1e-9);
    assert_near(opencv.cx, 23.5, 1e-9);
    assert_near(opencv.cy, 31.5, 1e-9);
    rs_camera_list_free(&list);
    assert_refused(write_json("[{'eye':[0,0,1]}]", "", ""), "Gaussian splatting");
}

static void saving_keeps_each_lens_name_number_and_size(void **state) {
    (void)state;
    for (const char *const *name = camera_samples; *name; name++) {
        rs_error err;
        rs_camera_list first = load(sample_path(*name));
        assert_ok(rs_camera_list_save(&first, scratch_path("saved.json"), &err), &err);
        rs_camera_list again = load(scratch_path("saved.json"));
        assert_int_equal(again.count, first.count);
        for (uint32_t i = 0; i < first.count; i++) {
            const rs_camera *camera = &first.cameras[i];
            assert_lens(&again.cameras[i], camera->lens ? *camera->lens : (rs_lens){0});
            assert_near(again.cameras[i].fov_degrees, camera->fov_degrees, 0);
            assert_string_equal(again.info[i].name, first.info[i].name);
            assert_int_equal(again.info[i].number, first.info[i].number);
            assert_int_equal(again.info[i].width, first.info[i].width);
            assert_int_equal(again.info[i].height, first.info[i].height);
        }
        rs_camera_list_free(&first);
        rs_camera_list_free(&again);
    }
}

static void views_files_and_scene_files_take_the_same_keys_for_a_lens(void **state) {
    (void)state;
    static const struct {
        const char *keys, *saved_depth;
        rs_lens lens;
    } cases[] = {{"'fov':40", "axis", LENS(PINHOLE, 0)},
                 {"'depth':'ray'", "ray", LENS(PINHOLE, 0)},
                 {"'distortion':[[-0.1,0,0,0,0.02]]", "axis", LENS(OPENCV, -0.1, 0, 0, 0, 0.02)},
                 {"'lens_model':'fov','distortion':[0.9]", "axis", LENS(FOV, 0.9)},
                 {"'fisheye':60,'distortion':[0.01]", "axis", LENS(FISHEYE, 0.01)},
                 {"'fisheye':200", "ray", LENS(FISHEYE, 0)},
                 {"'lens_model':'equirectangular'", "ray", LENS(EQUIRECTANGULAR, 0)}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_error err;
        rs_camera_list list = load(write_json(
            "{'version':1,'width':8,'height':8,%s,'views':[{'eye':[0,0,4]}]}", cases[i].keys, ""));
        assert_lens(list.cameras, cases[i].lens);
        assert_ok(rs_camera_list_save(&list, scratch_path("saved.json"), &err), &err);
        rs_camera_list_free(&list);
        char *saved = read_saved("saved.json", NULL), depth[32];
        (void)snprintf(depth, sizeof depth, "\"depth\": \"%s\"", cases[i].saved_depth);
        assert_contains(saved, depth);
        free(saved);

        rs_scene *scene = rs_scene_load(
            write_json("{'version':1,'objects':[{'shape':'box'}],'cameras':{'a':{'eye':[0,0,4],%s},"
                       "'b':{'distortion':[0.3]}}}",
                       cases[i].keys, ""),
            NULL, &err);
        assert_ok(scene, &err);
        const rs_view view = rs_scene_view(scene);
        assert_lens(&view.camera, cases[i].lens);
        assert_int_equal(rs_camera_has_ray_depth(&view.camera, 8, 8), *cases[i].saved_depth == 'r');
        rs_scene_destroy(scene);
    }
}

static void a_wrong_lens_in_a_views_file_names_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"'lens_model':'fishey'", "fisheye"},
        {"'lens_model':'fov','distortion':[1,2]", "the model \"fov\" has 1"},
        {"'fisheye':90,'fov':40", "with \"fisheye\""},
        {"'depth':'z'", "depth: unknown value"},
        {"'number':1", "two views have the number 1"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_refused(write_json("{'version':1,'views':[{'eye':[0,0,4],%s},{'distance':1}]}",
                                  cases[i][0], ""),
                       cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_lens_of_transforms_json_is_read_at_the_top_or_in_a_frame),
        cmocka_unit_test(an_orthographic_focal_length_is_pixels_to_a_unit),
        cmocka_unit_test(a_frames_own_lens_wins_with_a_warning_where_nerfstudio_differs),
        cmocka_unit_test(a_lens_that_is_ambiguous_or_cannot_be_drawn_names_the_cause),
        cmocka_unit_test(a_lost_pose_is_left_out_and_the_others_keep_their_numbers),
        cmocka_unit_test(splatting_poses_are_camera_to_world_with_opencvs_axes),
        cmocka_unit_test(saving_keeps_each_lens_name_number_and_size),
        cmocka_unit_test(views_files_and_scene_files_take_the_same_keys_for_a_lens),
        cmocka_unit_test(a_wrong_lens_in_a_views_file_names_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
