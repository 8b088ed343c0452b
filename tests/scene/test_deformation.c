/* Skins and morph targets as the host sees them: positions and bounds. */
#include "scene/animation/deformer.h"
#include "scene/bounds.h"
#include "support/gltf_arrays.h"

static rs_scene *load(const char *path) {
    const load_result result = load_with_warnings(path);
    assert_ok(result.scene, &result.err);
    return result.scene;
}

static rs_dvec3 vertex_of(const rs_scene *scene, size_t index, uint32_t vertex) {
    const rs_instance_data *instance = &scene->instances.items[index];
    return rs_transform_point(&instance->transform,
                              rs_posed_position(scene, rs_mesh_of(scene, instance), vertex));
}

static void assert_vertex(const rs_scene *scene, size_t instance, uint32_t vertex, rs_dvec3 place) {
    assert_near(rs_dlength(rs_dsub(vertex_of(scene, instance, vertex), place)), 0, 1e-5);
}

static void assert_bounds_follow(const rs_scene *scene) {
    rs_box box = RS_EMPTY_BOX;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_mesh_data *mesh = rs_mesh_of(scene, &scene->instances.items[i]);
        for (size_t corner = 0; corner < 3 * (size_t)mesh->triangle_count; corner++)
            rs_box_add(&box, vertex_of(scene, i, mesh->indices[corner]));
    }
    const rs_box tight = rs_scene_bounds(scene), loose = rs_scene_loose_bounds(scene, NULL);
    const double size = rs_box_diagonal(&box);
    for (int axis = 0; axis < 3; axis++) {
        assert_near(tight.low[axis], box.low[axis], 1e-6 * size);
        assert_near(tight.high[axis], box.high[axis], 1e-6 * size);
        assert_true(loose.low[axis] <= box.low[axis] + 1e-12 * size);
        assert_true(loose.high[axis] >= box.high[axis] - 1e-12 * size);
    }
    assert_true(rs_box_diagonal(&loose) < 3 * size);
}

/* The triangle under two joints that are not in the scene. The first moves it 2 along X, and the
 * second 8 along Y after its inverse bind matrix. */
static const char *write_skinned(const float weights[12], uint8_t last_joint) {
    gltf_arrays arrays = {0};
    ADD_BYTES(&arrays, 4, 0, 9, 9, 9, 0, 0, 0, 0, 1, 0, 0, 0);
    add_array(&arrays, GLTF_FLOATS, 4, weights, 12 * sizeof *weights);
    ADD_BYTES(&arrays, 4, 0, 0, 0, 0, 0, 0, 0, last_joint, 0, 0, 0, 0);
    ADD_FLOATS(&arrays, 4, 0, 0, 0, 0, 0, 0, 0, 0.75F, 0, 0, 0, 0);
    ADD_FLOATS(&arrays, 16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0,
               0, 0, 1, 0, -2, 0, 0, 1);
    return write_with_arrays(
        &arrays, "'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0,'skin':0,'scale':[5,5,5]},"
                 "{'translation':[2,0,0],'children':[2]},{'translation':[0,8,0]}],"
                 "'skins':[{'joints':[1,2],'inverseBindMatrices':5}]," ONE_PRIMITIVE(
                     "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2,'JOINTS_1':3,"
                     "'WEIGHTS_1':4}"));
}

static void joints_of_every_set_move_a_vertex_and_its_node_does_not(void **state) {
    (void)state;
    rs_scene *scene = load(write_skinned((float[12]){1, 0, 0, 0, 0.25F, 0, 0, 0, 1}, 1));
    assert_vertex(scene, 0, 0, (rs_dvec3){2, 0, 0});
    assert_vertex(scene, 0, 1, (rs_dvec3){1.5, 6, 0});
    assert_vertex(scene, 0, 2, (rs_dvec3){0, 9, 0});
    assert_bounds_follow(scene);
    rs_scene_destroy(scene);
}

static void degenerate_weights_are_mended_and_unknown_joints_refused(void **state) {
    (void)state;
    const float weights[12] = {7, -1, NAN, 0, 0.75F, 0, 0, INFINITY};
    rs_scene *scene = load(write_skinned(weights, 1));
    assert_vertex(scene, 0, 0, (rs_dvec3){2, 0, 0});
    assert_vertex(scene, 0, 1, (rs_dvec3){2, 4, 0});
    assert_vertex(scene, 0, 2, (rs_dvec3){0, 9, 0});
    rs_scene_destroy(scene);
    assert_load_fails(write_skinned(weights, 2), "JOINTS_1: vertex 1 has joint 2");
}

static void each_node_has_its_own_weights_or_the_meshs(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 3, 0, 0, 4, 0, 0, 0, 0, 0, 0);
    ADD_FLOATS(&arrays, 3, 2, 0, 0, 0, 0, 0, 0, 2, 0);
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 1, 0, 0, 2, -4);
    rs_scene *scene = load(write_with_arrays(
        &arrays, "'nodes':[{'mesh':0},{'mesh':0},{'mesh':0,'weights':[0,1]},{'mesh':0}],"
                 "'meshes':[{'weights':[0.5,0],'primitives':[{'attributes':{'POSITION':0},"
                 "'targets':[{'POSITION':1},{'POSITION':2}]}]}],"
                 "'animations':[" ANIMATION(3, weights, LINEAR, 3, 4) "]"));
    assert_int_equal(scene->meshes.count, 3);
    assert_vertex(scene, 3, 0, (rs_dvec3){0, 0, 2});
    animate(scene, 0, 0.5);
    assert_vertex(scene, 1, 0, (rs_dvec3){0, 0, 2});
    assert_vertex(scene, 2, 0, (rs_dvec3){2, 0, 0});
    assert_vertex(scene, 3, 0, (rs_dvec3){-4, 0, 4});
    assert_vertex(scene, 3, 2, (rs_dvec3){0, -3, 0});
    assert_bounds_follow(scene);
    rs_scene_destroy(scene);
}

static void bounds_follow_the_corpus_models(void **state) {
    (void)state;
    const char *const names[] = {"gltf/Fox.glb", "gltf/CesiumMan.glb", "gltf/MorphStressTest.glb",
                                 "gltf/InterpolationTest.glb"};
    const uint32_t counts[] = {3, 1, 3, 9};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        rs_scene *scene = load(corpus_path(names[i]));
        assert_int_equal(rs_scene_describe(scene).animations, counts[i]);
        for (uint32_t step = 0; step < 4 * counts[i]; step++) {
            animate(scene, step % counts[i], 0.07 * step);
            assert_bounds_follow(scene);
        }
        rs_scene_destroy(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joints_of_every_set_move_a_vertex_and_its_node_does_not),
        cmocka_unit_test(degenerate_weights_are_mended_and_unknown_joints_refused),
        cmocka_unit_test(each_node_has_its_own_weights_or_the_meshs),
        cmocka_unit_test(bounds_follow_the_corpus_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
