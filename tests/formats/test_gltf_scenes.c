/* The choice among the scenes of glTF files. */
#include "support/gltf_fixture.h"

static const char *write_scenes(void) {
    return write_gltf("'nodes':[{'mesh':0,'name':'a'},{'mesh':0,'name':'b'},{'mesh':0,'name':'c'},"
                      "{'mesh':0,'name':'d'}],'scene':1,'scenes':[{'name':'Day','nodes':[0]},"
                      "{'name':'2','nodes':[1]},{'nodes':[2]},{'name':'1999','nodes':[3]}]",
                      NULL, 0);
}

/* Loads the file once for each letter of `nodes`, which are the names of what must be drawn. */
static void assert_draws(const char *wanted, const char *nodes) {
    const char *path = write_scenes();
    const size_t count = nodes[1] ? 2 : 1;
    rs_error err;
    rs_scene *scene = rs_scene_load_many((const char *[]){path, path}, count,
                                         &(rs_load_options){.scene = wanted}, &err);
    assert_ok(scene, &err);
    assert_int_equal(scene->instances.count, count);
    for (size_t i = 0; i < count; i++) assert_int_equal(*scene->instances.items[i].name, nodes[i]);
    assert_string_equal(rs_scene_gltf_scene(scene, 0), "Day");
    assert_string_equal(rs_scene_gltf_scene(scene, 2), "");
    assert_string_equal(rs_scene_gltf_scene(scene, 4 * count - 1), "1999");
    assert_null(rs_scene_gltf_scene(scene, 4 * count));
    rs_scene_destroy(scene);
}

static void a_scene_is_chosen_by_number_or_else_by_name(void **state) {
    (void)state;
    assert_draws(NULL, "b");
    assert_draws("Day", "a");
    assert_draws("0", "a");
    assert_draws("2", "c");
    assert_draws("1999", "d");
}

static void numbers_run_through_the_files_and_a_name_serves_each(void **state) {
    (void)state;
    assert_draws("Day", "aa");
    assert_draws("2", "cb");
    assert_draws("7", "bd");
}

static void a_scene_that_no_file_has_is_an_error_that_lists_them(void **state) {
    (void)state;
    static const char *const absent[] = {"Night", "4", "-1", "99999999999999999999999"};
    for (size_t i = 0; i < RS_COUNT_OF(absent); i++) {
        rs_error err;
        assert_null(rs_scene_load(write_scenes(), &(rs_load_options){.scene = absent[i]}, &err));
        assert_int_equal(err.status, RS_ERR_ARGUMENT);
        assert_contains(err.message, "0 \"Day\", 1 \"2\", 2 \"\", 3 \"1999\"");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scene_is_chosen_by_number_or_else_by_name),
        cmocka_unit_test(numbers_run_through_the_files_and_a_name_serves_each),
        cmocka_unit_test(a_scene_that_no_file_has_is_an_error_that_lists_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
