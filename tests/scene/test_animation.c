/* Channels, and what follows animated nodes. Values are worked from glTF 2.0, appendix C. */
#include "support/gltf_arrays.h"

#define HALF_ROOT 0.70710678F

static rs_scene *load(const char *path) {
    const load_result result = load_with_warnings(path);
    assert_ok(result.scene, &result.err);
    assert_string_equal(result.warnings, "");
    return result.scene;
}

static void assert_vector(const double v[3], double x, double y, double z) {
    assert_near(v[0], x, 1e-6);
    assert_near(v[1], y, 1e-6);
    assert_near(v[2], z, 1e-6);
}

static void assert_column(const rs_scene *scene, uint32_t instance, size_t column, double x,
                          double y, double z) {
    rs_instance_info info;
    assert_true(rs_scene_instance(scene, instance, &info, NULL));
    assert_vector(info.transform + 4 * column, x, y, z);
}

static void keys_step_or_mix_and_hold_at_both_ends(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 1, 1, 2, 6);
    ADD_FLOATS(&arrays, 3, 10, 0, 0, 20, 0, 0, 60, 0, 0);
    rs_scene *scene = load(write_with_arrays(
        &arrays, "'nodes':[{'mesh':0,'translation':[-1,0,0]}],"
                 "'animations':[" ANIMATION(0, translation, STEP, 1,
                                            2) "," ANIMATION(0, translation, LINEAR, 1, 2) "]"));
    static const double rows[][3] = {{-5, 10, 10}, {1, 10, 10}, {1.5, 10, 15}, {2, 20, 20},
                                     {5, 20, 50},  {6, 60, 60}, {99, 60, 60}};
    for (uint32_t animation = 0; animation < 2; animation++)
        for (size_t i = 0; i < RS_COUNT_OF(rows); i++) {
            animate(scene, animation, rows[i][0]);
            assert_column(scene, 0, 3, rows[i][1 + animation], 0, 0);
        }
    animate(scene, RS_REST_POSE, 3);
    assert_column(scene, 0, 3, -1, 0, 0);

    rs_animation_info info;
    rs_error err;
    assert_ok(rs_scene_animation(scene, 1, &info, &err), &err);
    assert_near(info.seconds, 6, 0);
    assert_false(rs_scene_animate(scene, 0, NAN, &err));
    assert_false(rs_scene_animate(scene, 2, 0, &err));
    assert_contains(err.message, "no animation 2");
    rs_scene_destroy(scene);
}

static void cubic_tangents_are_scaled_by_the_span(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 1, 1, 3);
    ADD_FLOATS(&arrays, 3, 99, 0, 0, 1, 1, 1, 4, 0, 0, -8, 0, 0, 5, 1, 1, 99, 0, 0);
    rs_scene *scene = load(
        write_with_arrays(&arrays, "'animations':[" ANIMATION(0, scale, CUBICSPLINE, 1, 2) "]"));
    animate(scene, 0, 1.5); /* at t = 1/4 the Hermite basis is (54, 9, 10, -3) / 64 */
    assert_column(scene, 0, 0, (54 * 1 + 9 * 2 * 4 + 10 * 5 - 3 * 2 * -8) / 64.0, 0, 0);
    animate(scene, 0, 3);
    assert_column(scene, 0, 0, 5, 0, 0);
    rs_scene_destroy(scene);
}

static void rotations_take_the_short_arc_and_keep_unit_length(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 4, 0, 0, 0, 1, 0, 0, -HALF_ROOT, -HALF_ROOT); /* 90 degrees, negated */
    ADD_FLOATS(&arrays, 4, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0);
    rs_scene *scene = load(write_with_arrays(
        &arrays, "'animations':[" ANIMATION(0, rotation, LINEAR, 1,
                                            2) "," ANIMATION(0, rotation, CUBICSPLINE, 1, 3) "]"));
    animate(scene, 0, 1.0 / 3);
    assert_column(scene, 0, 0, sqrt(3) / 2, 0.5, 0);
    animate(scene, 1, 0.5);
    assert_column(scene, 0, 0, 0, 1, 0);
    rs_scene_destroy(scene);
}

/* A node slides 4 along X in a second. Its child, 1 higher, has two copies, a light and a camera.
 */
static const char *write_carrier(void) {
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 3, 0, 0, 0, 4, 0, 0);
    ADD_FLOATS(&arrays, 3, 0, 0, 0, 0, 0, 7);
    return write_with_arrays(
        &arrays,
        "'nodes':[{'children':[1]},{'mesh':0,'camera':0,'translation':[0,1,0],'extensions':{"
        "'KHR_lights_punctual':{'light':0},"
        "'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':3}}}}],"
        "'cameras':[{'type':'perspective','perspective':{'yfov':1,'znear':1}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot'}]}},"
        "'animations':[" ANIMATION(0, translation, LINEAR, 1, 2) "]");
}

static void copies_lights_and_cameras_follow_a_moved_scene(void **state) {
    (void)state;
    rs_scene *scene = load(write_carrier());
    const double quarter_turn[16] = {0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 10, 0, 1};
    assert_true(rs_scene_move(scene, quarter_turn, NULL));
    animate(scene, 0, 0.5);
    assert_column(scene, 0, 3, 0, 11, -2);
    assert_column(scene, 1, 3, 7, 11, -2);
    assert_vector(scene->lights.items[0].position, 0, 11, -2);
    assert_vector(scene->lights.items[0].direction, -1, 0, 0);
    assert_vector(scene->cameras.items[0].camera.eye, 0, 11, -2);
    assert_vector(scene->cameras.items[0].camera.target, -1, 11, -2);

    assert_true(rs_scene_set_transform(scene, 0, quarter_turn, NULL));
    animate(scene, 0, 1);
    assert_column(scene, 0, 3, 0, 10, 0);
    assert_column(scene, 1, 3, 7, 11, -4);
    rs_scene_destroy(scene);
}

static void each_file_keeps_its_own_animations(void **state) {
    (void)state;
    const char *path = write_carrier(), *const paths[] = {path, path};
    rs_error err;
    rs_scene *scene = rs_scene_load_many(paths, 2, NULL, &err);
    assert_ok(scene, &err);
    assert_int_equal(rs_scene_describe(scene).animations, 2);
    animate(scene, 1, 1);
    assert_column(scene, 0, 3, 0, 1, 0);
    assert_column(scene, 2, 3, 4, 1, 0);
    assert_vector(scene->lights.items[1].position, 4, 1, 0);
    rs_scene_destroy(scene);
}

static void every_instance_in_a_scene_file_is_animated(void **state) {
    (void)state;
    write_carrier();
    rs_scene *scene = load(scratch_text(
        "scene.json",
        "{\"version\":1,\"objects\":[{\"shape\":\"box\"},{\"model\":\"model.gltf\",\"scale\":2},"
        "{\"model\":\"model.gltf\",\"grid\":{\"count\":[1,2,1],\"spacing\":10}}]}"));
    const rs_transform last = scene->instances.items[6].transform;
    animate(scene, 0, 1);
    assert_column(scene, 0, 3, 0, 0, 0);
    assert_column(scene, 2, 3, 8, 2, 14);
    assert_column(scene, 6, 3, last.m[12] + 4, last.m[13], last.m[14]);
    assert_vector(scene->lights.items[2].position, 4, last.m[13], 0);
    rs_scene_destroy(scene);
}

static const char *write_keys(float second_time, float value, const char *properties) {
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 1, 1, second_time);
    ADD_FLOATS(&arrays, 3, 5, 5, 5, value, 5, 5);
    return write_with_arrays(&arrays, properties);
}

static void unsound_keys_are_a_warning_and_malformed_ones_an_error(void **state) {
    (void)state;
    const float faults[][2] = {{0, 5}, {NAN, 5}, {2, INFINITY}};
    for (size_t i = 0; i < RS_COUNT_OF(faults); i++) {
        const load_result result = load_with_warnings(
            write_keys(faults[i][0], faults[i][1],
                       "'animations':[" ANIMATION(0, translation, LINEAR, 1, 2) "]"));
        assert_ok(result.scene, &result.err);
        assert_int_equal(result.warning_count, 1);
        animate(result.scene, 0, 1.5);
        assert_column(result.scene, 0, 3, 0, 0, 0);
        rs_scene_destroy(result.scene);
    }
    assert_load_fails(write_keys(2, 5, "'animations':[" ANIMATION(0, scale, CUBICSPLINE, 1, 2) "]"),
                      "animations[0].samplers[0].output: it has 2 elements");
    assert_load_fails(write_keys(2, 5, "'animations':[" ANIMATION(1, scale, STEP, 1, 2) "]"),
                      "target.node");
    assert_load_fails(write_keys(2, 5, "'animations':[" ANIMATION(0, rotation, STEP, 1, 2) "]"),
                      "VEC4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_step_or_mix_and_hold_at_both_ends),
        cmocka_unit_test(cubic_tangents_are_scaled_by_the_span),
        cmocka_unit_test(rotations_take_the_short_arc_and_keep_unit_length),
        cmocka_unit_test(copies_lights_and_cameras_follow_a_moved_scene),
        cmocka_unit_test(each_file_keeps_its_own_animations),
        cmocka_unit_test(every_instance_in_a_scene_file_is_animated),
        cmocka_unit_test(unsound_keys_are_a_warning_and_malformed_ones_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
