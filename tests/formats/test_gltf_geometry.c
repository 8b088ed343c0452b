/* glTF's accessors and primitives. */
#include <stdio.h>
#include <stdlib.h>

#include "support/gltf_fixture.h"

static void strides_and_offsets_need_no_alignment(void **state) {
    (void)state;
    const uint8_t bytes[] = {9, 9, 9, 1, 0, 2, 0, 9, 3, 0, 4, 0, 9, 5, 0, 6, 1};
    rs_scene *scene = load_clean_gltf(
        "'bufferViews':[{'buffer':0,'byteLength':36},"
        "{'buffer':1,'byteOffset':1,'byteLength':16,'byteStride':5}],"
        "'accessors':[" TRIANGLE_ACCESSOR
        ",{'bufferView':1,'byteOffset':2,'componentType':5123,'type':'VEC2','count':3}]"
        "," ONE_PRIMITIVE("'attributes':{'POSITION':0,'TEXCOORD_1':1}"),
        bytes, sizeof bytes);
    assert_null(scene->meshes.items[0].uvs[0]);
    assert_floats(scene->meshes.items[0].uvs[1], (float[]){1, 2, 3, 4, 5, 262}, 6);
    rs_scene_destroy(scene);
}

static void every_component_type_converts_as_specified(void **state) {
    (void)state;
    const struct {
        int type;
        bool normalized;
        const void *values;
        float expected[3];
    } cases[] = {
        {5120, true, (int8_t[36]){-128, -127, 127}, {-1, -1, 1}},
        {5120, false, (int8_t[36]){-128, 3, 127}, {-128, 3, 127}},
        {5121, true, (uint8_t[36]){0, 51, 255}, {0, 0.2F, 1}},
        {5121, false, (uint8_t[36]){0, 51, 255}, {0, 51, 255}},
        {5122, true, (int16_t[18]){-32768, 4681, 32767}, {-1, 1.0F / 7, 1}},
        {5122, false, (int16_t[18]){-32768, 5, 32767}, {-32768, 5, 32767}},
        {5123, true, (uint16_t[18]){0, 13107, 65535}, {0, 0.2F, 1}},
        {5123, false, (uint16_t[18]){0, 13107, 65535}, {0, 13107, 65535}},
        {5125, false, (uint32_t[9]){0, 70000, 1U << 31}, {0, 70000, 0x1p31F}},
        {5126, false, (float[9]){-0.5F, 2, 1e20F}, {-0.5F, 2, 1e20F}},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        char json[256];
        (void)snprintf(json, sizeof json,
                       "'extensionsRequired':['KHR_mesh_quantization'],'accessors':[{'bufferView':"
                       "1,'componentType':%d,'normalized':%s,'type':'VEC3','count':3}]",
                       cases[i].type, cases[i].normalized ? "true" : "false");
        rs_scene *scene = load_clean_gltf(json, cases[i].values, 36);
        assert_floats(scene->meshes.items[0].positions, cases[i].expected, 3);
        rs_scene_destroy(scene);
    }
}

#define SPARSE                                                                                     \
    "'componentType':5126,'type':'VEC3','count':3,'sparse':{'count':1,"                            \
    "'indices':{'bufferView':1,'componentType':5125},'values':{'bufferView':1,'byteOffset':4}}"

static void sparse_values_replace_stored_ones_or_zeros(void **state) {
    (void)state;
    struct {
        uint32_t index;
        float value[3];
    } data = {2, {7, 8, 9}};
    rs_scene *scene = load_clean_gltf("'accessors':[{'bufferView':0," SPARSE "},{" SPARSE
                                      "}]," ONE_PRIMITIVE("'attributes':{'POSITION':0,'NORMAL':1}"),
                                      &data, sizeof data);
    assert_floats(scene->meshes.items[0].positions, (float[]){0, 0, 0, 1, 0, 0, 7, 8, 9}, 9);
    assert_floats(scene->meshes.items[0].normals, (float[]){0, 0, 0, 0, 0, 0, 7, 8, 9}, 9);
    rs_scene_destroy(scene);

    data.index = 3;
    assert_load_fails(write_gltf("'accessors':[{" SPARSE "}]", &data, sizeof data),
                      "accessors[0].sparse.indices: index 0 is 3");
}

static void assert_triangles(const char *primitive, const uint32_t *expected, uint32_t count) {
    const uint8_t bytes[15] = {4, 3, 2, 1, 0};
    char json[512];
    (void)snprintf(json, sizeof json,
                   "'accessors':[{'bufferView':1,'componentType':5121,'type':'VEC3','count':5},"
                   "{'bufferView':1,'componentType':5121,'type':'SCALAR','count':5}]"
                   "," ONE_PRIMITIVE("'attributes':{'POSITION':0},%s"),
                   primitive);
    rs_scene *scene = load_clean_gltf(json, bytes, sizeof bytes);
    assert_int_equal(scene->meshes.items[0].triangle_count, count);
    assert_memory_equal(scene->meshes.items[0].indices, expected, count * 3 * sizeof *expected);
    rs_scene_destroy(scene);
}

static void strips_and_fans_keep_their_winding(void **state) {
    (void)state;
    assert_triangles("'mode':5", (uint32_t[]){0, 1, 2, 1, 3, 2, 2, 3, 4}, 3);
    assert_triangles("'mode':6", (uint32_t[]){1, 2, 0, 2, 3, 0, 3, 4, 0}, 3);
    assert_triangles("'mode':5,'indices':1", (uint32_t[]){4, 3, 2, 3, 1, 2, 2, 1, 0}, 3);
    assert_triangles("'mode':6,'indices':1", (uint32_t[]){3, 2, 4, 2, 1, 4, 1, 0, 4}, 3);
}

static void a_primitive_keeps_only_the_vertices_that_it_spans(void **state) {
    (void)state;
    const uint8_t bytes[] = {3, 1, 2, 10, 11, 12, 20, 21, 22, 30, 31, 32, 40, 41, 42};
    rs_scene *scene = load_clean_gltf(
        "'accessors':[{'bufferView':1,'componentType':5121,'type':'VEC3','count':5,'sparse':"
        "{'count':1,'indices':{'bufferView':1,'componentType':5121},"
        "'values':{'bufferView':1,'byteOffset':12}}},"
        "{'bufferView':1,'componentType':5121,'type':'SCALAR','count':3}]"
        "," ONE_PRIMITIVE("'attributes':{'POSITION':0},'indices':1"),
        bytes, sizeof bytes);
    const rs_mesh_data *mesh = &scene->meshes.items[0];
    assert_int_equal(mesh->vertex_count, 3);
    assert_floats(mesh->positions, (float[]){10, 11, 12, 20, 21, 22, 40, 41, 42}, 9);
    assert_memory_equal(mesh->indices, ((uint32_t[]){2, 0, 1}), 12);
    rs_scene_destroy(scene);
}

static void colours_gain_alpha_and_tangents_need_normals(void **state) {
    (void)state;
    const float tangents[] = {1, 0, 0, 1, 1, 0, 0, -1, 0, 1, 0, 1};
    rs_scene *scene = load_clean_gltf(
        "'accessors':[" TRIANGLE_ACCESSOR
        ",{'bufferView':1,'componentType':5126,'type':'VEC4','count':3}],'meshes':[{'primitives':["
        "{'attributes':{'POSITION':0,'TANGENT':1,'COLOR_0':0}},"
        "{'attributes':{'POSITION':0,'TANGENT':1,'NORMAL':0,'COLOR_0':1}}]}]",
        tangents, sizeof tangents);
    const rs_mesh_data *meshes = scene->meshes.items;
    assert_floats(meshes[0].colors, (float[]){0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1}, 12);
    assert_null(meshes[0].normals);
    assert_null(meshes[0].tangents);
    assert_floats(meshes[1].tangents, tangents, 12);
    assert_floats(meshes[1].colors, tangents, 12);
    rs_scene_destroy(scene);
}

static void arrays_of_several_blocks_arrive_whole(void **state) {
    (void)state;
    enum { COUNT = 3 * 100001 };
    uint32_t *words = test_malloc(COUNT * sizeof *words * 4);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < COUNT; i++) words[i] = COUNT - 1 - i;
    for (uint32_t i = COUNT; i < 4 * COUNT; i++) words[i] = random_bits(&seed) >> 12;
    rs_scene *scene = load_clean_gltf(
        "'accessors':[{'bufferView':1,'byteOffset':1200012,'componentType':5125,'type':'VEC3',"
        "'count':300003},{'bufferView':1,'componentType':5125,'type':'SCALAR','count':300003}]"
        "," ONE_PRIMITIVE("'attributes':{'POSITION':0},'indices':1"),
        words, COUNT * sizeof *words * 4);
    const rs_mesh_data *mesh = &scene->meshes.items[0];
    assert_memory_equal(mesh->indices, words, COUNT * sizeof *words);
    for (uint32_t i = 0; i < 3 * COUNT; i++) assert_near(mesh->positions[i], words[COUNT + i], 0);
    rs_scene_destroy(scene);
    test_free(words);
}

static void faces_with_undefined_vertices_are_dropped_with_a_warning(void **state) {
    (void)state;
    const float positions[] = {0, 0, 0, 1, 0, 0, 0, NAN, 0, 0, 0, 0, 2, 0, 0, 0, 2, 0};
    const load_result result = load_with_warnings(
        write_gltf("'accessors':[{'bufferView':1,'componentType':5126,'type':'VEC3','count':6}]",
                   positions, sizeof positions));
    assert_ok(result.scene, &result.err);
    assert_contains(result.warnings, "meshes[0].primitives[0]: dropped 1 triangle ");
    assert_int_equal(rs_scene_describe(result.scene).triangles, 1);
    rs_scene_destroy(result.scene);
}

static void points_and_lines_of_every_mode_are_stored_as_triangles(void **state) {
    (void)state;
    static const uint8_t sequence[] = {2, 0, 1, 0};
    static const uint32_t expected[4][12] = {{2, 2, 2, 0, 0, 0, 1, 1, 1, 0, 0, 0},
                                             {2, 0, 0, 1, 0, 0},
                                             {2, 0, 0, 0, 1, 1, 1, 0, 0, 0, 2, 2},
                                             {2, 0, 0, 0, 1, 1, 1, 0, 0}};
    static const uint32_t counts[4] = {4, 2, 4, 3};
    rs_scene *scene = load_clean_gltf(
        "'accessors':[" TRIANGLE_ACCESSOR
        ",{'bufferView':1,'componentType':5121,'type':'SCALAR','count':4}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1,'mode':0},"
        "{'attributes':{'POSITION':0},'indices':1,'mode':1},"
        "{'attributes':{'POSITION':0},'indices':1,'mode':2},"
        "{'attributes':{'POSITION':0},'indices':1,'mode':3}]}]",
        sequence, sizeof sequence);
    for (size_t mode = 0; mode < 4; mode++) {
        const rs_mesh_data *mesh = &scene->meshes.items[mode];
        assert_int_equal(mesh->triangle_count, counts[mode]);
        assert_memory_equal(mesh->indices, expected[mode], counts[mode] * sizeof(uint32_t[3]));
    }
    const rs_scene_info info = rs_scene_describe(scene);
    assert_int_equal(info.points, 4);
    assert_int_equal(info.lines, 9);
    assert_int_equal(info.triangles + info.unique_triangles, 0);
    rs_scene_destroy(scene);
}

static void each_thing_that_is_not_drawn_is_one_warning(void **state) {
    (void)state;
    const load_result result = load_with_warnings(
        write_gltf("'extensionsUsed':['KHR_materials_unlit','ACME_sparkle'],"
                   "'nodes':[{'mesh':0},{'mesh':0}],'meshes':[{'primitives':["
                   "{'attributes':{'POSITION':0},'mode':1},{'attributes':{'POSITION':0},'mode':1},"
                   "{'attributes':{}},{'attributes':{'POSITION':0}}]}]",
                   NULL, 0));
    assert_ok(result.scene, &result.err);
    const char *const parts[] = {"ACME_sparkle", "incomplete", "POSITION"};
    for (size_t i = 0; i < RS_COUNT_OF(parts); i++) assert_contains(result.warnings, parts[i]);
    assert_int_equal(result.warning_count, RS_COUNT_OF(parts));
    assert_int_equal(rs_scene_describe(result.scene).triangles, 2);
    rs_scene_destroy(result.scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strides_and_offsets_need_no_alignment),
        cmocka_unit_test(every_component_type_converts_as_specified),
        cmocka_unit_test(sparse_values_replace_stored_ones_or_zeros),
        cmocka_unit_test(strips_and_fans_keep_their_winding),
        cmocka_unit_test(a_primitive_keeps_only_the_vertices_that_it_spans),
        cmocka_unit_test(colours_gain_alpha_and_tangents_need_normals),
        cmocka_unit_test(arrays_of_several_blocks_arrive_whole),
        cmocka_unit_test(faces_with_undefined_vertices_are_dropped_with_a_warning),
        cmocka_unit_test(points_and_lines_of_every_mode_are_stored_as_triangles),
        cmocka_unit_test(each_thing_that_is_not_drawn_is_one_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
