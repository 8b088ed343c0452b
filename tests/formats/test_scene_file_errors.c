/* A faulty scene file gets one message that gives the place and the cause. */
#include "base/file.h"
#include "support/test.h"

#include <stdio.h>
#include <string.h>

/* Single quotes stand for double ones, in the file and in the message. */
static void requote(char *text) {
    for (char *at = strchr(text, '\''); at; at = strchr(at, '\'')) *at = '"';
}

static rs_status refused_file(const char *start, const char *middle, const char *end,
                              const char *message) {
    char text[1024], expected[256];
    assert_in_range(snprintf(text, sizeof text, "%s%s%s", start, middle, end), 1, sizeof text - 1);
    assert_in_range(snprintf(expected, sizeof expected, "%s", message), 1, sizeof expected - 1);
    requote(text);
    requote(expected);
    rs_error err;
    assert_null(rs_scene_load(scratch_text("bad.json", text), NULL, &err));
    assert_contains(err.message, "bad.json: ");
    assert_contains(err.message, expected);
    return err.status;
}

static rs_status refused(const char *sections, const char *message) {
    return refused_file("{'version': 1, ", sections, "}", message);
}

static rs_status refused_object(const char *keys, const char *message) {
    return refused_file("{'version': 1, 'materials': {'gold': {}}, 'objects': [{'shape': 'box'}, {",
                        keys, "}]}", message);
}

static void syntax_errors_give_the_line_and_column(void **state) {
    (void)state;
    refused("\r\n'objects': [1,]", "line 2, column 15");
    refused("'objects': [],\n", "remove the comma before it");
    refused("// a note\n'objects': []", "JSON has no comments");
    refused("\n\n'version': 1", "line 3, column 9: invalid JSON: duplicate object key");
}

static void the_version_is_checked_before_the_keys(void **state) {
    (void)state;
    refused_file("{", "'novelty': 1, 'version': 2", "}", "this is a version 2 scene file");
    refused_file("{", "'objects': []", "}", "with 'version': 1");
    refused_file("[", "1", "]", "is a JSON object");
    refused_file("{", "'asset': {}", "}", "name it .gltf");
    refused_file("{", "'version': '1'", "}", "version: expected a number, not the string '1'");
}

static void a_misspelling_is_answered_with_the_nearest_name(void **state) {
    (void)state;
    refused("'object': []", "unknown key 'object'; did you mean 'objects'?");
    refused("'materials': {'a': {'baseColour': '#000000'}}",
            "materials.a: unknown key 'baseColour'; did you mean 'base_color'?");
    refused("'environment': {'zzz': 1}", "use one of 'source', 'file', 'rotation', 'intensity'");
    refused("'render': {'camera': 'top'}", "render.camera: unknown camera 'top'; the file defines");
    refused_object("'shape': 'shpere'", "objects[1].shape: unknown value 'shpere'; did you mean");
    refused_object("'shape': 'box', 'material': ['gold', 'glod']",
                   "objects[1].material[1]: unknown material 'glod'; did you mean 'gold'?");
    refused_object("'shape': 'box', 'grid': {'vary': {'rotat': 1}}", "objects[1].grid.vary: unk");
}

static void a_wrong_type_gives_its_place(void **state) {
    (void)state;
    refused("'objects': {}", "objects: expected an array, not an object");
    refused("'materials': []", "materials: expected an object, not an array");
    refused("'lights': [null]", "lights[0]: expected an object, not null");
    refused("'render': {'size': [640, 480]}", "render.size: expected a string such as");
    refused("'render': {'size': '640x480x3'}", "render.size: expected a string such as");
    refused("'render': {'background': '#fff'}", "render.background: expected '#RRGGBB'");
    refused("'materials': {'a': {'unlit': 1}}", "materials.a.unlit: expected true or false");
    refused("'materials': {'a': {'emissive': 'red'}}", "materials.a.emissive: expected '#RRGGBB'");
    refused("'materials': {'a': {'textures': {'normal': {}}}}", "textures.normal: expected a path");
    refused_object("'shape': 'box', 'translate': [1, 2]", "of 3 numbers, not an array of 2");
    refused_object("'shape': 'box', 'scale': [1, '2', 3]", "objects[1].scale[1]: expected a num");
    refused_object("'shape': 'box', 'segments': 1.5", "must be a whole number, not 1.5");
    refused_object("'shape': 'box', 'material': []", "material: expected a name");
}

static void a_value_out_of_range_gives_its_place(void **state) {
    (void)state;
    refused("'render': {'samples': 2}", "render.samples: must be 1, 4 or 8, not 2");
    refused("'render': {'exposure': 0}", "render.exposure: must be above 0, not 0");
    refused("'render': {'size': '16385x1'}", "at most 16384, not 16385");
    refused("'cameras': {'a': {'fov': 180}}", "cameras.a.fov: must be below 180");
    refused("'materials': {'a': {'base_color': [1.5, 0, 0]}}", "base_color[0]: must be at most 1");
    refused_object("'shape': 'box', 'translate': [1e300, 0, 0]", "translate[0]: must be at most");
    refused_object("'shape': 'cone', 'segments': 2", "objects[1]: a round shape needs at least 3");
    refused_object("'shape': 'box', 'matrix': [1,0,0,5, 0,1,0,0, 0,0,1,0, 0,0,0,1]", "by column");
}

static void keys_that_contradict_or_would_do_nothing_are_refused(void **state) {
    (void)state;
    refused("'cameras': {'a': {'eye': [0, 0, 1], 'distance': 1}}", "cameras.a.eye: cannot be used");
    refused("'cameras': {'a': {'azimuth': 1}}", "cannot be used without 'distance'");
    refused("'cameras': {'a': {'eye': [0, 0, 0]}}", "are the same point");
    refused("'cameras': {'a': {'near': 2, 'far': 1}}", "'far' must be beyond 'near'");
    refused("'lights': [{}]", "lights[0]: needs a 'type'");
    refused("'lights': [{'type': 'directional', 'range': 1}]", "lights[0].range: cannot be used");
    refused("'lights': [{'type': 'spot', 'inner_angle': 50}]", "below 'outer_angle' (45)");
    refused("'lights': [{'type': 'spot', 'target': [0, 0, 0]}]", "has no length");
    refused_object("", "objects[1]: needs a 'model' or a 'shape'");
    refused_object("'shape': 'box', 'model': 'a.obj'", "shape: cannot be used with 'model'");
    refused_object("'shape': 'box', 'thickness': 0.1", "thickness: cannot be used");
    refused_object("'shape': 'box', 'grid': {'count': [2, 2, 2]}", "and a 'spacing'");
}

static void a_bad_reference_names_the_place_and_the_file(void **state) {
    (void)state;
    scratch_text("text.png", "not an image");
    refused("'materials': {'a': {'textures': {'normal': 'text.png'}}}",
            "materials.a.textures.normal: text.png: ");
    assert_int_equal(refused("'materials': {'a': {'textures': {'normal': 'no.png'}}}", "no.png"),
                     RS_ERR_IO);
    assert_int_equal(refused_object("'model': 'absent.obj'", "objects[1]: "), RS_ERR_IO);
    refused_object("'model': 'bad.json'", "a scene file cannot be placed as a model");
}

static void too_many_copies_are_refused_before_any_model_is_read(void **state) {
    (void)state;
    assert_int_equal(
        refused_object("'model': 'absent.obj', 'grid': {'count': [4e9, 4e9, 4e9], 'spacing': 1}",
                       "objects[1].grid: "),
        RS_ERR_LIMIT);
    assert_int_equal(
        refused_object("'model': 'absent.obj', 'grid': {'count': [256, 256, 256], 'spacing': 1}",
                       "16777217 instances; the limit is 16777216"),
        RS_ERR_LIMIT);
    assert_int_equal(refused_object("'shape': 'bumpy_sphere', 'segments': 9460", "triangles"),
                     RS_ERR_LIMIT);
}

static void a_file_cut_off_anywhere_is_refused(void **state) {
    (void)state;
    rs_error err;
    rs_bytes whole;
    assert_ok(rs_file_read("tests/data/scene_file/version_1.json", &whole, &err), &err);
    for (size_t size = 0; size + 2 < whole.size; size += 37) {
        assert_null(rs_scene_load(scratch_file("cut.json", whole.data, size), NULL, &err));
        assert_int_equal(err.status, RS_ERR_FORMAT);
    }
    rs_file_free(&whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syntax_errors_give_the_line_and_column),
        cmocka_unit_test(the_version_is_checked_before_the_keys),
        cmocka_unit_test(a_misspelling_is_answered_with_the_nearest_name),
        cmocka_unit_test(a_wrong_type_gives_its_place),
        cmocka_unit_test(a_value_out_of_range_gives_its_place),
        cmocka_unit_test(keys_that_contradict_or_would_do_nothing_are_refused),
        cmocka_unit_test(a_bad_reference_names_the_place_and_the_file),
        cmocka_unit_test(too_many_copies_are_refused_before_any_model_is_read),
        cmocka_unit_test(a_file_cut_off_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
