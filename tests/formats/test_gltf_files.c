/* glTF's containers and URIs, and files that are damaged or wrong. */
#include <stdio.h>
#include <string.h>

#include "support/gltf_fixture.h"

#define BUFFER(uri) "'buffers':[{'byteLength':36,'uri':'" uri "'}]"
#define ACCESSOR(properties) "'accessors':[{'componentType':5126,'type':'VEC3'," properties "}]"

static const float triangle[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

static const char model_text[] =
    "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0,\"name\":\"caf\xc3\xa9\"}],"
    "\"extras\":[true,-1.5e3,123456789012345678901234,\"\\u0000\"],"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"type\":\"VEC3\",\"count\":3.0}],"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"buffers\":[{\"byteLength\":36%s}]}";

static void assert_holds_triangle(const char *path) {
    rs_error err;
    rs_scene *scene = rs_scene_load(path, NULL, &err);
    assert_ok(scene, &err);
    assert_floats(scene->meshes.items[0].positions, triangle, 9);
    rs_scene_destroy(scene);
}

/* Pads the JSON with zeros, as some exporters do. Returns the size. */
static uint32_t make_glb(uint32_t words[256]) {
    memset(words, 0, 256 * sizeof *words);
    const uint32_t text_words =
        (uint32_t)snprintf((char *)(words + 5), 900, model_text, "") / 4 + 1;
    const uint32_t size = 4 * (5 + text_words + 2) + sizeof triangle;
    memcpy(words, (uint32_t[]){0x46546c67, 2, size, 4 * text_words, 0x4e4f534a}, 20);
    memcpy(words + 5 + text_words, (uint32_t[]){sizeof triangle, 0x004e4942}, 8);
    memcpy(words + 7 + text_words, triangle, sizeof triangle);
    return size;
}

static void a_glb_cut_at_any_length_is_called_truncated(void **state) {
    (void)state;
    uint32_t glb[256];
    const uint32_t size = make_glb(glb);
    assert_holds_triangle(scratch_file("whole.glb", glb, size));
    assert_holds_triangle(scratch_file("misnamed.gltf", glb, size));
    for (uint32_t cut = 1; cut < size; cut++)
        assert_load_fails(scratch_file("cut.glb", glb, cut), "truncated");
    for (glb[2] = 0; glb[2] < size; glb[2]++) /* the header agrees with the cut */
        assert_load_fails(scratch_file("cut.glb", glb, glb[2]), "");
}

static void names_in_latin1_are_read_with_a_warning(void **state) {
    (void)state;
    scratch_file("trèfle.bin", triangle, sizeof triangle);
    char text[1024];
    (void)snprintf(text, sizeof text, model_text, ",\"uri\":\"tr\350fle.bin\"");
    const load_result result = load_with_warnings(scratch_text("latin.gltf", text));
    assert_ok(result.scene, &result.err);
    assert_contains(result.warnings, "Latin-1");
    assert_floats(result.scene->meshes.items[0].positions, triangle, 9);
    assert_string_equal(result.scene->instances.items[0].name, "café"); /* which was UTF-8 */
    rs_scene_destroy(result.scene);
}

static void text_cut_at_any_length_is_called_truncated(void **state) {
    (void)state;
    scratch_file("triangle.bin", triangle, sizeof triangle);
    char text[1024] = "\xef\xbb\xbf";
    const size_t size = (size_t)snprintf(text + 3, 1000, model_text, ",\"uri\":\"triangle.bin\"");
    assert_holds_triangle(scratch_file("marked.gltf", text, size + 3));
    for (size_t cut = 1; cut < size; cut++) {
        const bool within_letter = text[3 + cut - 1] == '\xc3';
        assert_load_fails(scratch_file("cut.gltf", text + 3, cut),
                          within_letter ? "0xc3" : "truncated");
    }
}

static void a_glb_with_any_byte_changed_loads_or_says_why_not(void **state) {
    (void)state;
    uint32_t glb[256];
    uint64_t seed = 7;
    for (uint32_t round = 0; round < 2000; round++) {
        const uint32_t size = make_glb(glb), bits = random_bits(&seed);
        ((uint8_t *)glb)[round % size] = bits & 256 ? (uint8_t)bits : '0' + bits % 10;
        const load_result result = load_with_warnings(scratch_file("changed.glb", glb, size));
        if (result.scene)
            assert_int_equal(rs_scene_describe(result.scene).triangles, 1);
        else
            assert_contains(result.err.message, "changed.glb: ");
        rs_scene_destroy(result.scene);
    }
}

static void every_spelling_of_a_uri_finds_the_data(void **state) {
    (void)state;
    scratch_file("sub/a b+100%\xc3\xa9.bin", triangle, sizeof triangle);
    const char *const buffers[] = {
        BUFFER("sub/a%20b%2b100%25%C3%A9.bin"),
        BUFFER("./sub/a b+100%\xc3\xa9.bin"),
        BUFFER("sub\\\\a b+100%\xc3\xa9.bin"),
        BUFFER("data:application/octet-stream;base64,"
               "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"),
        BUFFER("data:;base64,AAAAAAAAAAAAAAAAAACAPwAA\\r\\nAAAAAAAAAAAAAAAAgD8AAAAAAA%3D%3D"),
        BUFFER("data:,%00%00%00%00%00%00%00%00%00%00%00%00%00%00%80?%00%00%00%00%00%00%00%00"
               "%00%00%00%00%00%00%80?%00%00%00%00"),
    };
    for (size_t i = 0; i < RS_COUNT_OF(buffers); i++)
        assert_holds_triangle(write_gltf(buffers[i], NULL, 0));
}

static const char *const faults[][2] = {
    {"'asset':{'version':'1.0'}", "glTF 1.0"},
    {"'asset':{},'meshes':{'box':{}}", "glTF 1.0"},
    {"'asset':null", "not a glTF file"},
    {"'asset':{'version':'2.1','minVersion':'2.1'}", "asset.minVersion: glTF 2.1"},
    {"'extensionsRequired':['ACME_packing']", "requires the extension ACME_packing"},
    {"'scene':2,'scenes':[{}]", "scene: there is no scenes[2]; the file has 1"},
    {"'scenes':[{}]", "no geometry"},
    {"'nodes':[{'mesh':0,'children':[0]}]", "nodes[0]: the node is its own ancestor"},
    {"'nodes':[{'mesh':0},{'children':[2]},{'children':[1]}]", "cycle"},
    {"'nodes':[{'children':[1]},{'children':[2]},{'children':[1]}]", "cycle"},
    {"'nodes':[{'children':[1]},{}],'scenes':[{'nodes':[1]}]", "nodes[1] cannot be a root"},
    {"'nodes':[{'children':[1,5]},{}]", "nodes[0].children[1]: there is no nodes[5]"},
    {"'nodes':[{'mesh':-1}]", "nodes[0].mesh: expected an index, found -1"},
    {"'nodes':[true]", "nodes: element 0: expected an object, found true"},
    {"'nodes':[{'scale':[1,2]}]", "nodes[0].scale: expected an array of 3 numbers"},
    {"'nodes':[{'scale':[1,1e99,1]}]", "nodes[0].scale: element 1: expected a number"},
    {"'nodes':[{'matrix':[1,0,0,5,0,1,0,0,0,0,1,0,0,0,0,1]}]", "last row is 5 0 0 1"},
    {BUFFER("gone.bin"), "gone.bin: No such file"},
    {BUFFER("."), "it is a folder"},
    {BUFFER("triangle.bin%00.txt"), "holds %00"},
    {BUFFER("scheme://a.bin"), "not URLs"},
    {BUFFER("data.bin"), "buffers[0].byteLength: data.bin is truncated: it has 3 of 36 bytes"},
    {"'buffers':[{'byteLength':36}]", "buffers[0]: the data is missing"},
    {"'bufferViews':[{'buffer':0,'byteOffset':1,'byteLength':36}]", "ends at byte 37"},
    {"'bufferViews':[{'buffer':0,'byteStride':4,'byteLength':36}]", "byteStride is 4"},
    {"'bufferViews':[{'buffer':0,'byteStride':9e15,'byteLength':36}]", "do not fit"},
    {ACCESSOR("'bufferView':0"), "accessors[0]: \"count\" is missing"},
    {ACCESSOR("'bufferView':0,'count':3,'byteOffset':1"), "do not fit its view of 36 bytes"},
    {ACCESSOR("'bufferView':0,'count':3000000000"), "3000000000 elements"},
    {ACCESSOR("'bufferView':0,'count':4294967299"), "count: 4294967299 is past the limit"},
    {ACCESSOR("'count':3000000000"), "without a bufferView"},
    {"'accessors':[{'componentType':5124}]", "accessors[0].componentType: 5124"},
    {"'accessors':[{'componentType':5126,'type':'VEC2'}]", "expected VEC3, found \"VEC2\""},
    {ONE_PRIMITIVE("'attributes':{'POSITION':0},'mode':7"), "primitives[0].mode: 7"},
    {ONE_PRIMITIVE("'attributes':{'POSITION':0},'material':0"), "there is no materials[0]"},
    {ONE_PRIMITIVE("'attributes':{'POSITION':0,'NORMAL':1}") ",'accessors':[" TRIANGLE_ACCESSOR
                                                             ",{'componentType':5126,'type':'VEC3',"
                                                             "'count':2}]",
     "accessors[1].count: it is 2"},
    {ONE_PRIMITIVE("'attributes':{'POSITION':0},'indices':1") ",'accessors':[" TRIANGLE_ACCESSOR
                                                              ",{'bufferView':1,'componentType':"
                                                              "5121,'type':'SCALAR','count':3}]",
     "meshes[0].primitives[0].indices: index 3 is out of range"},
    {ONE_PRIMITIVE("'attributes':{'POSITION':0},'indices':1") ",'accessors':[" TRIANGLE_ACCESSOR
                                                              ",{'bufferView':0,'componentType':"
                                                              "5126,'type':'SCALAR','count':3}]",
     "unsigned integers"},
    {WITH_MATERIAL("'alphaMode':'CUT'"), "expected OPAQUE, MASK or BLEND, found \"CUT\""},
    {WITH_MATERIAL("'normalTexture':{'index':4}"), "normalTexture.index: there is no textures[4]"},
};

static void an_error_gives_the_place_and_the_value(void **state) {
    (void)state;
    for (size_t i = 0; i < RS_COUNT_OF(faults); i++)
        assert_load_fails(write_gltf(faults[i][0], (uint8_t[]){0, 1, 3}, 3), faults[i][1]);
    assert_load_fails(scratch_file("old.glb", "glTF\1\0\0\0\14\0\0\0", 12), "glTF 1.0");
    assert_load_fails(scratch_text("comma.gltf", "{\n\"a\":1,,\n}"), "line 2, column 7");
}

static void too_many_instances_are_refused_before_any_is_made(void **state) {
    (void)state;
    char json[4096] = "'accessors':[" TRIANGLE_ACCESSOR
                      ",{'bufferView':1,'componentType':5120,'type':'VEC3','count':1000000}],"
                      "'nodes':[{}";
    static int8_t places[3 * 1000000];
    size_t used = strlen(json);
    for (int i = 0; i < 17; i++)
        used += (size_t)snprintf(json + used, sizeof json - used,
                                 ",{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':"
                                 "{'attributes':{'TRANSLATION':1}}}}");
    json[used] = ']';
    assert_load_fails(write_gltf(json, places, sizeof places),
                      "nodes[17]: the scene is past the limit");
}

static void what_a_name_cannot_hold_becomes_the_replacement_character(void **state) {
    (void)state;
    static const char *const names[][2] = {{"a\\ud83dz", "a\uFFFDz"},
                                           {"\\uDE00\\ud83d", "\uFFFD\uFFFD"},
                                           {"\\ud83d\\ud83d\\ude00", "\uFFFD\U0001F600"},
                                           {"a\\u0000z", "a\uFFFDz"},
                                           {"\\\\ud83d\\u0000", "\\ud83d\uFFFD"},
                                           {"\\ud83d\xe8", "\uFFFDè"},
                                           {"\xe8\\ud83d", "è\uFFFD"}};
    scratch_file("triangle.bin", triangle, sizeof triangle);
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        char text[1024];
        (void)snprintf(
            text, sizeof text,
            "{\"asset\":{\"version\":\"2.0\"},\"extras\":{\"%s\":1},\"nodes\":[{\"mesh\":0,"
            "\"name\":\"%s\"}],"
            "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],\"accessors\":[{"
            "\"bufferView\":0,"
            "\"componentType\":5126,\"type\":\"VEC3\",\"count\":3}],\"bufferViews\":[{\"buffer\":0,"
            "\"byteLength\":36}],\"buffers\":[{\"byteLength\":36,\"uri\":\"triangle.bin\"}]}",
            names[i][0], names[i][0]);
        const load_result result = load_with_warnings(scratch_text("named.gltf", text));
        assert_ok(result.scene, &result.err);
        assert_string_equal(result.scene->instances.items[0].name, names[i][1]);
        rs_scene_destroy(result.scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_glb_cut_at_any_length_is_called_truncated),
        cmocka_unit_test(names_in_latin1_are_read_with_a_warning),
        cmocka_unit_test(text_cut_at_any_length_is_called_truncated),
        cmocka_unit_test(a_glb_with_any_byte_changed_loads_or_says_why_not),
        cmocka_unit_test(every_spelling_of_a_uri_finds_the_data),
        cmocka_unit_test(an_error_gives_the_place_and_the_value),
        cmocka_unit_test(too_many_instances_are_refused_before_any_is_made),
        cmocka_unit_test(what_a_name_cannot_hold_becomes_the_replacement_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
