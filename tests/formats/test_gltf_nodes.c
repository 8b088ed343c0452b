/* glTF's scenes and nodes, and the cameras and lights that they place. */
#include <stdio.h>
#include <stdlib.h>

#include "support/gltf_fixture.h"

#define QUARTER_TURN_ABOUT_Y "'rotation':[0,0.70710678,0,0.70710678]"

static void assert_point(rs_dvec3 point, double x, double y, double z) {
    assert_near(point.x, x, 1e-6);
    assert_near(point.y, y, 1e-6);
    assert_near(point.z, z, 1e-6);
}

static rs_dvec3 placed_unit_x(const rs_scene *scene, size_t instance) {
    return rs_transform_point(&scene->instances.items[instance].transform, (rs_dvec3){1, 0, 0});
}

static void transforms_apply_from_the_child_outwards(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        "'nodes':[{'mesh':0,'translation':[0,1,0],'scale':[2,2,2]," QUARTER_TURN_ABOUT_Y "},"
        "{'children':[0],'matrix':[1,0,0,0,0,-1,0,0,0,0,3,0,5000000.25,0,0,1]}]",
        NULL, 0);
    assert_point(placed_unit_x(scene, 0), 5000000.25, -1, -6);
    rs_scene_destroy(scene);
}

static void assert_instances(const char *scenes, const char *initials) {
    char json[512], found[8] = "";
    (void)snprintf(json, sizeof json,
                   "'nodes':[{'mesh':0,'name':'a','children':[3,1]},{'mesh':0,'name':'b'},"
                   "{'mesh':0,'name':'c'},{'mesh':0,'name':'d'}]%s",
                   scenes);
    rs_scene *scene = load_clean_gltf(json, NULL, 0);
    for (size_t i = 0; i < scene->instances.count; i++) found[i] = *scene->instances.items[i].name;
    assert_string_equal(found, initials);
    assert_int_equal(scene->meshes.count, 1);
    rs_scene_destroy(scene);
}

static void the_default_scene_is_walked_depth_first_and_shares_meshes(void **state) {
    (void)state;
    assert_instances(",'scene':1,'scenes':[{'nodes':[2]},{'nodes':[2,0]}]", "cadb");
    assert_instances(",'scenes':[{'nodes':[2]},{'nodes':[2,0]}]", "c");
    assert_instances("", "adbc");
}

static void a_hierarchy_may_be_deeper_than_the_stack(void **state) {
    (void)state;
    enum { DEPTH = 100000 };
    char *json = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&json, &size);
    assert_non_null(text);
    (void)fprintf(text, "'nodes':[{'mesh':0}");
    for (int i = 0; i < DEPTH; i++) (void)fprintf(text, ",{'children':[%d]}", i);
    (void)fprintf(text, ",{'children':[%d],'translation':[0,4,0]}]", DEPTH);
    assert_int_equal(fclose(text), 0);
    rs_scene *scene = load_clean_gltf(json, NULL, 0);
    assert_point(placed_unit_x(scene, 0), 1, 4, 0);
    rs_scene_destroy(scene);
    free(json);
}

static void gpu_instances_apply_before_their_node(void **state) {
    (void)state;
    const struct {
        float scales[6];
        int16_t rotations[8];
    } data = {{1, 1, 1, 3, 3, 3}, {0, 0, 0, 32767, 0, 0, 23170, 23170}};
    rs_scene *scene = load_clean_gltf(
        "'accessors':[" TRIANGLE_ACCESSOR
        ",{'bufferView':0,'componentType':5126,'type':'VEC3','count':2},"
        "{'bufferView':1,'componentType':5126,'type':'VEC3','count':2},{'bufferView':1,"
        "'byteOffset':24,'componentType':5122,'normalized':true,'type':'VEC4','count':2}],"
        "'nodes':[{'mesh':0,'scale':[10,10,10],'extensions':{'EXT_mesh_gpu_instancing':"
        "{'attributes':{'TRANSLATION':1,'SCALE':2,'ROTATION':3}}}}]",
        &data, sizeof data);
    assert_int_equal(scene->instances.count, 2);
    assert_int_equal(scene->meshes.count, 1);
    assert_point(placed_unit_x(scene, 0), 10, 0, 0);
    assert_point(placed_unit_x(scene, 1), 10, 30, 0);
    rs_scene_destroy(scene);
}

static void cameras_look_down_minus_z_and_keep_the_files_order(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        "'cameras':[{'name':'lens','type':'perspective','perspective':{'yfov':1.5707963268,"
        "'znear':0.5}},{'type':'orthographic','orthographic':{'xmag':9,'ymag':2,'znear':0,"
        "'zfar':7}}],'nodes':[{'mesh':0},{'camera':1,'name':'plan'},"
        "{'camera':0,'translation':[1,2,3],'scale':[4,4,4]," QUARTER_TURN_ABOUT_Y "}]",
        NULL, 0);
    assert_int_equal(scene->cameras.count, 2);
    const rs_camera_data *cameras = scene->cameras.items;
    assert_string_equal(cameras[0].name, "lens");
    assert_point(rs_dvec3_load(cameras[0].camera.eye), 1, 2, 3);
    assert_point(rs_dvec3_load(cameras[0].camera.target), 0, 2, 3);
    assert_point(rs_dvec3_load(cameras[0].camera.up), 0, 1, 0);
    assert_near(cameras[0].camera.fov_degrees, 90, 1e-6);
    assert_near(cameras[0].camera.near_distance, 0.5, 0);
    assert_near(cameras[0].camera.far_distance, 0, 0);
    assert_string_equal(cameras[1].name, "plan");
    assert_near(cameras[1].camera.ortho_height, 4, 0);
    assert_near(cameras[1].camera.far_distance, 7, 0);
    rs_scene_destroy(scene);
}

static void an_impossible_camera_does_not_stop_the_model(void **state) {
    (void)state;
    const load_result result = load_with_warnings(
        write_gltf("'cameras':[{'type':'perspective','perspective':{'yfov':45,'znear':1}}],"
                   "'nodes':[{'mesh':0,'camera':0}]",
                   NULL, 0));
    assert_ok(result.scene, &result.err);
    assert_contains(result.warnings, "cameras[0] is left out");
    assert_int_equal(rs_scene_describe(result.scene).cameras, 0);
    rs_scene_destroy(result.scene);
}

static void lights_follow_their_nodes_but_not_their_scale(void **state) {
    (void)state;
    rs_scene *scene = load_clean_gltf(
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional'},{'type':'spot',"
        "'color':[1,0.5,0],'intensity':8,'range':6,'spot':{'innerConeAngle':0.5235987756}}]}},"
        "'nodes':[{'mesh':0,'extensions':{'KHR_lights_punctual':{'light':0}}},{'extensions':"
        "{'KHR_lights_punctual':{'light':1}},'translation':[1,2,3],'scale':[5,5,5]"
        "," QUARTER_TURN_ABOUT_Y "}]",
        NULL, 0);
    assert_int_equal(scene->lights.count, 2);
    const rs_light_desc *sun = &scene->lights.items[0], *spot = &scene->lights.items[1];
    assert_int_equal(sun->type, RS_LIGHT_DIRECTIONAL);
    assert_floats(sun->color, (float[]){1, 1, 1}, 3);
    assert_point(rs_dvec3_load(sun->direction), 0, 0, -1);
    assert_int_equal(spot->type, RS_LIGHT_SPOT);
    assert_floats(spot->color, (float[]){8, 4, 0}, 3);
    assert_point(rs_dvec3_load(spot->position), 1, 2, 3);
    assert_point(rs_dvec3_load(spot->direction), -1, 0, 0);
    assert_near(spot->range, 6, 0);
    assert_near(spot->inner_degrees, 30, 1e-5);
    assert_near(spot->outer_degrees, 45, 1e-5);
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transforms_apply_from_the_child_outwards),
        cmocka_unit_test(the_default_scene_is_walked_depth_first_and_shares_meshes),
        cmocka_unit_test(a_hierarchy_may_be_deeper_than_the_stack),
        cmocka_unit_test(gpu_instances_apply_before_their_node),
        cmocka_unit_test(cameras_look_down_minus_z_and_keep_the_files_order),
        cmocka_unit_test(an_impossible_camera_does_not_stop_the_model),
        cmocka_unit_test(lights_follow_their_nodes_but_not_their_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
