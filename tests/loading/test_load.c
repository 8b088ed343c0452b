/* From paths to a scene, whatever the format. */
#include "support/gltf_fixture.h"

static const char triangle_obj[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

static void files_of_any_letter_case_join_one_scene_in_order(void **state) {
    (void)state;
    const char *const paths[] = {scratch_text("v1.2/SHOUT.Obj", triangle_obj),
                                 write_gltf("", NULL, 0)};
    rs_error err;
    rs_scene *scene = rs_scene_load_many(paths, 2, NULL, &err);
    assert_ok(scene, &err);
    assert_int_equal(rs_scene_describe(scene).instances, 2);
    for (uint32_t i = 0; i < 2; i++) {
        rs_instance_info info;
        assert_ok(rs_scene_instance(scene, i, &info, &err), &err);
        assert_string_equal(info.file, paths[i]);
    }
    rs_scene_destroy(scene);
}

static void a_scene_file_without_geometry_needs_a_model_beside_it(void **state) {
    (void)state;
    const char *settings = scratch_text("settings.json", "{\"version\": 1}");
    const char *model = scratch_text("model.obj", triangle_obj);
    assert_load_fails(settings, "no geometry");

    rs_error err;
    rs_scene *scene = rs_scene_load_many((const char *[]){settings, model}, 2, NULL, &err);
    assert_ok(scene, &err);
    rs_scene_destroy(scene);

    const char *hollow = write_gltf("'nodes':[]", NULL, 0);
    assert_null(rs_scene_load_many((const char *[]){model, hollow}, 2, NULL, &err));
    assert_contains(err.message, "model.gltf: there is no geometry");
}

static void what_stands_in_a_files_place_is_named(void **state) {
    (void)state;
    assert_load_fails(scratch_path("gone.glb"), "No such file");
    assert_load_fails(scratch_path("."), "a folder");
    assert_load_fails(scratch_text("empty.obj", ""), "the file is empty");
    assert_load_fails(scratch_text("lfs.glb", "version https://git-lfs.github.com/spec/v1\n"),
                      "Git LFS pointer");
    assert_load_fails(scratch_text("page.gltf", "\xef\xbb\xbf\n\n<!DOCTYPE html>"), "HTML page");
    assert_load_fails(scratch_text("page.obj", "<HTML lang=en>"), "HTML page");
    assert_load_fails(scratch_text("page.stl", "<!-- saved from a site -->\n<html>"), "HTML page");
    assert_load_fails(scratch_text("gone.ply", "404: Not Found"), "server's error");
    assert_load_fails(scratch_text("denied.obj", "<?xml version='1.0'?>\n<Error><Code>"),
                      "server's error");
    assert_load_fails(scratch_text("packed.ply", "\x1f\x8b\x08\x08"), "unpack it");
    assert_load_fails(scratch_text("packed.glb", "PK\3\4"), "unpack it");
    assert_load_fails(scratch_text("model.txt", triangle_obj),
                      ".gltf, .glb, .obj, .ply, .stl, .off, .3mf, .json");
    assert_load_fails(scratch_text("folder.obj/model", triangle_obj), "unknown kind of file");
}

static void a_name_tells_whether_this_build_can_load_it(void **state) {
    (void)state;
    const char *const known[] = {"a.gltf", "a.GLB", "v1.2/a.b.Obj", "a.ply",   "a.STL",
                                 "a.off",  "a.3mf", "a.json",       "a.vrm",   "a.xyz",
                                 "a.pts",  "a.pcd", "a.LAS",        "a.obj.gz"};
    const char *const unknown[] = {"",        "obj",  "a.",       "a.mtl",       "a.obj.bak",
                                   "a.obj/b", "a.gz", "a.tar.gz", "a.obj.gz.gz", NULL};
    for (size_t i = 0; i < RS_COUNT_OF(known); i++) assert_true(rs_can_load(known[i]));
    for (size_t i = 0; i < RS_COUNT_OF(unknown); i++) assert_false(rs_can_load(unknown[i]));

    const char *x = scratch_text(
        "a.x", "xof 0303txt 0032\nMesh m { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3; 0, 1, 2;; }\n");
    rs_scene *scene = rs_scene_load(x, NULL, NULL);
    assert_int_equal(rs_can_load(x), scene != NULL);
    rs_scene_destroy(scene);
}

static void missing_arguments_are_errors(void **state) {
    (void)state;
    rs_error err;
    assert_null(rs_scene_load(NULL, NULL, &err));
    assert_int_equal(err.status, RS_ERR_ARGUMENT);
    assert_null(rs_scene_load_many(NULL, 0, NULL, &err));
    assert_int_equal(err.status, RS_ERR_ARGUMENT);
    assert_null(rs_scene_load(scratch_text("bad.gltf", "{"), NULL, NULL));
}

static void a_warning_is_one_line_that_names_its_file(void **state) {
    (void)state;
    const load_result result =
        load_with_warnings(write_gltf("'extensionsUsed':['a\\nb']", NULL, 0));
    assert_contains(result.warnings, "model.gltf: the extension a?b is");
    rs_scene_destroy(result.scene);
}

static void each_file_that_was_read_is_listed_once(void **state) {
    (void)state;
    const char *const files[] = {
        scratch_text(
            "list.json",
            "{\"version\": 1, \"objects\": [{\"model\": \"a.obj\"}, {\"model\": \"./a.obj\"}]}"),
        scratch_text("a.obj", "mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        scratch_text("a.mtl", "newmtl red\nKd 1 0 0\nmap_Kd missing.png\n")};
    rs_error err;
    rs_scene *scene = rs_scene_load_many(files, 2, NULL, &err);
    assert_ok(scene, &err);
    for (uint32_t i = 0; i < 3; i++) assert_string_equal(rs_scene_file(scene, i), files[i]);
    assert_null(rs_scene_file(scene, 3));
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_any_letter_case_join_one_scene_in_order),
        cmocka_unit_test(a_scene_file_without_geometry_needs_a_model_beside_it),
        cmocka_unit_test(what_stands_in_a_files_place_is_named),
        cmocka_unit_test(each_file_that_was_read_is_listed_once),
        cmocka_unit_test(a_name_tells_whether_this_build_can_load_it),
        cmocka_unit_test(missing_arguments_are_errors),
        cmocka_unit_test(a_warning_is_one_line_that_names_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
