/* A program that embeds the library may have set any locale. */
#include <locale.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "support/gltf_fixture.h"
#include "support/obj.h"

/* Turkish has a decimal comma, and its I is not the capital of i. Few machines have it compiled. */
static void use_turkish_or_skip(void) {
    char *const command[] = {
        "localedef", "-i", "tr_TR", "-f", "ISO-8859-9", (char *)scratch_path("tr_TR"), NULL};
    pid_t child;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, (char *[]){NULL}) != 0)
        exit(TEST_SKIPPED);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_int_equal(setenv("LOCPATH", scratch_path("."), 1), 0);
    if (!setlocale(LC_ALL, "tr_TR")) exit(TEST_SKIPPED);
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void numbers_and_keywords_read_the_same(void **state) {
    (void)state;
    use_turkish_or_skip();
    const char *const paths[] = {
        scratch_text("a.obj", "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3\n"),
        scratch_text("a.ply", "PLY\nFORMAT ASCII 1.0\nelement vertex 2\nproperty float x\nproperty "
                              "INT y\nproperty INT z\nend_header\n0 0 0\n1.5 1 0\n"),
        scratch_text("a.stl", "SOLID\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 "
                              "0\nvertex 0 1 0\nendloop\nendfacet\nENDSOLID\n"),
        write_gltf("'nodes':[{'mesh':0,'scale':[1.5,1,1]}]", NULL, 0)};
    for (size_t i = 0; i < RS_COUNT_OF(paths); i++) {
        const obj_load load = obj_expect_path(paths[i], 0);
        assert_near(load.scene->instances.items[0].transform.m[0] * obj_mesh(load, 0)->positions[3],
                    1.5, 0);
    }
    assert_int_equal(rs_can_load("A.IFC"), rs_can_load("a.ifc"));
    assert_non_null(setlocale(LC_ALL, "C"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_and_keywords_read_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, obj_tear_down);
}
