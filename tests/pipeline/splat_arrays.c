/* Splats that a caller gives as arrays: what is counted, kept and refused. */
#include "groups.h"
#include "splat_frames.h"
#include "world_frames.h"

static void splats_are_counted_and_take_under_100_bytes(void **state) {
    (void)state;
    const splat_cloud cloud = random_cloud(15, 30000, 1, 0.01);
    rs_scene *scene = scene_of_clouds(&cloud, 1);
    place(scene, (rs_mesh){1}, rs_default_material(), moved(3, 0, 0));
    place(scene, rs_scene_add_splats(scene, &(rs_splats_desc){0}, NULL), two_sided(), RS_IDENTITY);
    const rs_scene_info info = rs_scene_describe(scene);
    assert_int_equal(info.splats, 60000);
    assert_int_equal(info.unique_splats, 30000);
    assert_near(info.bounds_max[0], 4, 0.01);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    (void)draw_with(renderer, scene, splat_view(16, 16));
    assert_true(rs_renderer_describe(renderer).scene_bytes < 100 * info.unique_splats);
}

static void splats_in_doubles_keep_map_coordinates(void **state) {
    (void)state;
    enum { COUNT = 500 };
    const double offset[3] = {5e5, 5e6, 100};
    const splat_cloud cloud = random_cloud(21, COUNT, 1, 0.06);
    double positions[COUNT][3];
    rs_view view = splat_view(60, 50), far = view;
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < COUNT; i++)
            positions[i][axis] = cloud.splats[i].position[axis] + offset[axis];
        far.camera.eye[axis] += offset[axis];
        far.camera.target[axis] += offset[axis];
    }
    rs_splats_desc desc = describe_cloud(&cloud);
    desc.positions = (rs_array){positions, .type = RS_SCALAR_FLOAT64};
    rs_scene *scene = new_scene();
    place(scene, rs_scene_add_splats(scene, &desc, NULL), two_sided(), RS_IDENTITY);
    const frame image = draw(scene, far);
    check_frame(&image, draw_reference(&cloud, 1, &view, INFINITY), &view, false);
}

static void splats_with_floats_up_to_255_are_refused(void **state) {
    (void)state;
    const splat_cloud cloud = random_cloud(22, 3, 1, 0.1);
    const float bytes[3][3] = {{0}, {255, 0, 0}}, trained[3][3] = {{0.5F}, {4, 3, 3}, {1.2F}};
    rs_splats_desc desc = describe_cloud(&cloud);
    desc.degree = 0;
    desc.harmonics = (rs_array){0};
    desc.colors = floats(bytes);
    rs_scene *scene = new_scene();
    rs_error err;
    assert_int_equal(rs_scene_add_splats(scene, &desc, &err).id, 0);
    assert_contains(err.message, "0 to 255");
    desc.linear = true;
    assert_ok(rs_scene_add_splats(scene, &desc, &err).id, &err);
    desc.linear = false;
    desc.colors = floats(trained);
    assert_ok(rs_scene_add_splats(scene, &desc, &err).id, &err);
}

static void splats_with_bad_numbers_are_refused(void **state) {
    (void)state;
    const splat_cloud cloud = random_cloud(16, 10, 1, 0.1);
    splat *bad = &cloud.splats[7];
    const struct {
        float *number, value;
        const char *message;
    } faults[] = {{&bad->scale[1], -4, "splat 7 has a negative scale"},
                  {&bad->opacity, 3, "logits"},
                  {&bad->position[2], INFINITY, "not finite"},
                  {&bad->harmonics[15][2], NAN, "not finite"}};
    rs_scene *scene = new_scene();
    rs_splats_desc desc = describe_cloud(&cloud);
    rs_error err;
    for (size_t i = 0; i < RS_COUNT_OF(faults); i++) {
        const float good = *faults[i].number;
        *faults[i].number = faults[i].value;
        assert_int_equal(rs_scene_add_splats(scene, &desc, &err).id, 0);
        assert_contains(err.message, faults[i].message);
        *faults[i].number = good;
    }
    desc.degree = 4;
    assert_int_equal(rs_scene_add_splats(scene, &desc, &err).id, 0);
    assert_contains(err.message, "degree 4");
    assert_int_equal(rs_scene_describe(scene).meshes, 0);
}

int test_splat_arrays(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(splats_are_counted_and_take_under_100_bytes),
        PIPELINE_TEST(splats_in_doubles_keep_map_coordinates),
        PIPELINE_TEST(splats_with_floats_up_to_255_are_refused),
        PIPELINE_TEST(splats_with_bad_numbers_are_refused),
    };
    return cmocka_run_group_tests_name("splat arrays", tests, NULL, NULL);
}
