/* Files that rastrum did not write stay as they are, and links lead only where they may. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/batch.h"
#include "support/saved.h"

#define RENDER "render one/m.obj --backend cpu --size 2x2" QUICK

static int write_input(void **state) {
    (void)state;
    write_triangle("one/m.obj", 1);
    return 0;
}

static void make_link(const char *target, const char *name) {
    assert_int_equal(symlink(target, scratch_path(name)), 0);
}

static void a_folder_with_no_stamp_is_not_replaced(void **state) {
    (void)state;
    const char *const names[] = {"depth_000.npy", "color_007.png", "cameras.json", ".stamp"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        const char *path = scratch_text(formatted("mine/m.obj/%s", names[i]), "mine");
        assert_sums(run_rastrum("batch one -o mine" TINY), 1,
                    "0 rendered, 0 done before, 1 failed");
        assert_listed("mine", "m.obj", "error", names[i]);
        assert_saved_text(formatted("mine/m.obj/%s", names[i]), "mine");
        assert_int_equal(unlink(path), 0);
    }
    assert_sums(run_rastrum("batch one -o mine" TINY), 0, "1 rendered");
}

static void a_file_that_is_only_named_like_an_output_is_kept(void **state) {
    (void)state;
    assert_status(run_rastrum("batch one -o alike" TINY), 0);
    const char *const names[] = {"depth_000.png", "depth_001.npy", "depth_0.npy", "instances.json"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        const char *path = scratch_text(formatted("alike/m.obj/%s", names[i]), "mine");
        assert_sums(run_rastrum("batch one -o alike" TINY), 0, "0 rendered, 1 done before");
        assert_status(run_rastrum("batch one -o alike --fov 30" TINY), 1);
        assert_listed("alike", "m.obj", "stale", "true");
        assert_int_equal(unlink(path), 0);
    }
}

static void lines_that_no_batch_wrote_are_kept(void **state) {
    (void)state;
    const char *const texts[] = {"{\"name\": \"m.obj\", \"label\": 1}\n", "{\"name\": \"m.obj\"}"};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++) {
        scratch_text("labels/manifest.jsonl", texts[i]);
        assert_refused(run_rastrum("batch one -o labels --backend cpu" TINY), 1, "not a manifest");
        assert_saved_text("labels/manifest.jsonl", texts[i]);
    }
    assert_status(run_rastrum("batch one -o noted" TINY), 0);
    FILE *manifest = fopen(scratch_path("noted/manifest.jsonl"), "ae");
    assert_true(fputs(texts[1], manifest) >= 0 && fclose(manifest) == 0);
    assert_status(run_rastrum("batch one -o noted --fov 30" TINY), 0);
    char *text = read_saved("noted/manifest.jsonl", NULL);
    assert_contains(text, "{\"name\": \"m.obj\"}\n{\"version\": 1");
    free(text);
}

static void an_output_folder_may_be_a_link(void **state) {
    (void)state;
    const char *const names[] = {"a.obj", "b.obj", "loop.obj", "sub/c/d.obj", "unmounted/e.obj"};
    for (int i = 0; i < 5; i++) write_triangle(formatted("five/%s", names[i]), i + 1);
    scratch_text("linked/.lock", "");
    scratch_text("disk/sub/note", "");
    assert_int_equal(mkdir(scratch_path("disk/a"), 0700), 0);
    make_link("../disk/a", "linked/a.obj");
    make_link("../disk/b", "linked/b.obj");
    make_link("loop.obj", "linked/loop.obj");
    make_link("../disk/sub", "linked/sub");
    make_link("../no/disk", "linked/unmounted");
    for (int fov = 30; fov <= 31; fov++)
        assert_sums(run_rastrum("batch five -o linked --fov %d" TINY, fov), 1,
                    "3 rendered, 0 done before, 2 failed");
    assert_sums(run_rastrum("batch five -o linked --fov 31" TINY), 1, "0 rendered, 3 done before");
    assert_drawn_from("disk/a", 1);
    assert_drawn_from("disk/b", 2);
    assert_drawn_from("disk/sub/c/d.obj", 4);
    assert_int_equal(count_saved("disk"), 3);
    assert_int_not_equal(access(scratch_path("no"), F_OK), 0);
}

static void a_link_out_of_the_input_is_followed_only_if_allowed(void **state) {
    (void)state;
    write_triangle("set/m.obj", 1);
    write_triangle("set2/private.obj", 2);
    make_link("m.obj", "set/alias.obj");
    make_link("../set2/private.obj", "set/file.obj");
    make_link("../set2", "set/folder");
    make_link("set", "shortcut");
    const outcome result = run_rastrum("batch shortcut -o confined" TINY);
    assert_sums(result, 1, "2 rendered, 0 done before, 1 failed");
    assert_contains(result.err, "shortcut/folder: it is a link out");
    assert_listed("confined", "file.obj", "error", "--allow DIR");
    assert_int_equal(count_saved("confined"), 2 + 2);
    assert_sums(run_rastrum("batch shortcut -o confined --allow set2" TINY), 0,
                "2 rendered, 2 done");
    assert_drawn_from("confined/file.obj", 2);
    assert_drawn_from("confined/folder/private.obj", 2);
}

static void models_of_other_kinds_are_counted(void **state) {
    (void)state;
    write_triangle("kinds/m.obj", 1);
    const char *const names[] = {"a.usdz", "b.USDZ", "c.step", "d.png", "e.mtl", "LICENSE"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++)
        scratch_text(formatted("kinds/%s", names[i]), "");
    const outcome result = run_rastrum("batch kinds -o some" TINY);
    assert_sums(result, 0, "1 rendered, 0 done before, 0 failed, 3 passed over");
    assert_contains(result.err, ".usdz files; passed over 2");
    assert_contains(result.err, "kinds/c.step");
}

static void side_files_replace_only_their_own_kind(void **state) {
    (void)state;
#define TURN RENDER "--turntable 2 -o turn/{view}.png --ids turn/ids_{view}.npy "
    const char own[] = "{\"version\": 1, \"width\": 2, \"height\": 2, \"views\": [\n"
                       "  {\"eye\": [0, 0, 4], \"target\": [0, 0, 0]}\n]}\n";
    scratch_text("turn/cameras.json", own);
    assert_refused(run_rastrum(TURN), 1, "--save-cameras");
    assert_saved_text("turn/cameras.json", own);
    assert_int_equal(count_saved("turn"), 1);
    assert_status(run_rastrum(TURN "--save-cameras turn/cameras.json"), 0);
    assert_status(run_rastrum(TURN "--ortho 3"), 0);
    assert_status(run_rastrum(TURN), 0);

    scratch_text("turn/ids_instances.json", "{\n  \"chair\": 1\n}\n");
    assert_refused(run_rastrum(TURN), 1, "ids_instances.json");
    assert_saved_text("turn/ids_instances.json", "{\n  \"chair\": 1\n}\n");
}

static void outputs_that_meet_through_links_are_refused(void **state) {
    (void)state;
    scratch_text("meet/note", "");
    make_link("b.npy", "meet/a.npy");
    make_link("0.png", "meet/2.png");
    make_link("new", "meet/later");
    assert_refused(run_rastrum(RENDER "--depth meet/a.npy --normals meet/b.npy"), 2, "both write");
    assert_refused(run_rastrum("profile one/m.obj --json meet/later --csv meet/new"), 2,
                   "both write");
    assert_refused(run_rastrum(RENDER "--turntable 3 -o meet/{view}.png"), 1, "are one file");
    assert_refused(run_rastrum(RENDER "--turntable 2 -o meet/{view} --save-cameras meet/x/../1"), 1,
                   "are one file");
    assert_refused(
        run_rastrum(RENDER "--turntable 2 --depth meet/new/{view} --albedo meet/later/{view}"), 2,
        "both write");
    assert_int_equal(count_saved("meet"), 4);
}

static void a_file_that_is_named_but_not_read_is_not_written(void **state) {
    (void)state;
    scratch_text("gloss.obj",
                 "mtllib gloss.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    scratch_text("gloss.mtl", "newmtl a\nmap_Kd gone.png\nmap_Ks gloss.png\n");
    scratch_text("gloss.png", "mine");
    outcome result = run_rastrum("render gloss.obj --size 2x2 -o gloss.png" QUICK);
    assert_status(result, 1);
    assert_contains(result.err, "overwrite the input");
    assert_saved_text("gloss.png", "mine");
    result = run_rastrum("render gloss.obj --size 2x2 -o gone.png" QUICK);
    assert_status(result, 1);
    assert_contains(result.err, "its missing file");
}

static void images_follow_one_another_on_redirected_standard_output(void **state) {
    (void)state;
    assert_status(run_rastrum(RENDER "--turntable 3 -o - >%s", scratch_text("dash", "")), 0);
    assert_status(run_rastrum(RENDER "--turntable 3 -o /dev/stdout >%s", scratch_text("named", "")),
                  0);
    assert_same_file("dash", "named");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_with_no_stamp_is_not_replaced),
        cmocka_unit_test(a_file_that_is_only_named_like_an_output_is_kept),
        cmocka_unit_test(lines_that_no_batch_wrote_are_kept),
        cmocka_unit_test(an_output_folder_may_be_a_link),
        cmocka_unit_test(a_link_out_of_the_input_is_followed_only_if_allowed),
        cmocka_unit_test(models_of_other_kinds_are_counted),
        cmocka_unit_test(side_files_replace_only_their_own_kind),
        cmocka_unit_test(outputs_that_meet_through_links_are_refused),
        cmocka_unit_test(a_file_that_is_named_but_not_read_is_not_written),
        cmocka_unit_test(images_follow_one_another_on_redirected_standard_output),
    };
    return cmocka_run_group_tests(tests, write_input, NULL);
}
