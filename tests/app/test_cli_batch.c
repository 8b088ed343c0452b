/* rastrum batch: names, the manifest, bad files, and what a second run does. */
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/util/digest.h"
#include "base/memory.h"
#include "support/batch.h"
#include "support/saved.h"

/* On the CPU, which starts quickly enough to be killed dozens of times. */
#define CROWD                                                                                      \
    "batch crowd" QUICK "--backend cpu --size 96x96 --turntable 4 --outputs color,depth -o "

enum { CROWD_SIZE = 40, CROWD_FILES = 4 * 2 + 2 };

static void assert_equals_one_run(const char *folder) {
    json_t *lines = read_manifest(folder), *expected = read_manifest("whole");
    assert_int_equal(json_object_size(expected), CROWD_SIZE);
    assert_true(json_equal(lines, expected));
    json_decref(lines);
    json_decref(expected);
    assert_int_equal(count_saved(folder), CROWD_SIZE + 2); /* the manifest and the lock */
    for (int i = 0; i < CROWD_SIZE; i++)
        assert_same_file(formatted("%s/%d.obj/color_003.png", folder, i),
                         formatted("whole/%d.obj/color_003.png", i));
}

static int render_the_crowd(void **state) {
    (void)state;
    for (int i = 0; i < CROWD_SIZE; i++) write_triangle(formatted("crowd/%d.obj", i), i + 1);
    return run_rastrum(CROWD "whole").status;
}

static void images_are_those_that_render_gives(void **state) {
    (void)state;
    assert_status(run_rastrum("render crowd/7.obj" QUICK
                              "--backend cpu --size 96x96 --turntable 4 -o solo/{view}.png"),
                  0);
    assert_same_file("solo/1.png", "whole/7.obj/color_001.png");
    assert_same_file("solo/cameras.json", "whole/7.obj/cameras.json");
}

static void models_of_one_name_stay_apart_and_other_files_are_passed_over(void **state) {
    (void)state;
    const char *const names[] = {"a/chair.obj", "b/chair.obj", "b/chair.OBJ", "{view} \"ü\".obj",
                                 "\xE9.obj"};
    for (int i = 0; i < 5; i++) write_triangle(formatted("same/%s", names[i]), i + 1);
    scratch_text("same/._chair.obj", "\1");
    scratch_text("same/labels.json", "[]");
    assert_int_equal(symlink("..", scratch_path("same/a/loop")), 0);
    assert_sums(run_rastrum("batch same -o same/out --device 0,0" TINY), 0, "5 rendered");
    for (int i = 0; i < 4; i++) {
        assert_drawn_from(formatted("same/out/%s", names[i]), i + 1);
        assert_listed("same/out", names[i], "status", "ok");
    }
    assert_drawn_from("same/out/%E9.obj", 5);
    assert_sums(run_rastrum("batch ./same/ -o same/out" TINY), 0, "0 rendered, 5 done before");

    assert_status(run_rastrum("batch same/a/../b -o both" TINY), 0);
    write_triangle("other/chair.obj", 9);
    assert_sums(run_rastrum("batch other -o both" TINY), 1, "0 rendered, 0 done before, 1 failed");
    assert_drawn_from("both/chair.obj", 2);
}

static void point_clouds_and_gzipped_models_are_found(void **state) {
    (void)state;
    write_triangle("kinds/chair.obj.gz", 3);
    scratch_text("kinds/scan.xyz", "0 0 -1\n");
    scratch_text("kinds/labels.json.gz", "[]");
    assert_sums(run_rastrum("batch kinds -o kinds-out" TINY), 0, "2 rendered");
    assert_drawn_from("kinds-out/chair.obj.gz", 3);
    assert_listed("kinds-out", "scan.xyz", "status", "ok");
}

static void a_list_may_be_untidy_and_names_follow_the_root(void **state) {
    (void)state;
    write_triangle("kit/a b.obj", 1);
    write_triangle("kit/sub/c.obj", 2);
    const char *outside = write_triangle("apart.obj", 3);
    scratch_text("list.txt", formatted("\xEF\xBB\xBFkit/a b.obj\r\n\r\n \"./kit//sub/c.obj\" \n"
                                       "kit/sub/../a b.obj\r%s",
                                       outside));
    assert_sums(run_rastrum("batch list.txt --device all -o listed --root kit" TINY), 0,
                "3 rendered");
    assert_drawn_from("listed/a b.obj", 1);
    assert_drawn_from("listed/sub/c.obj", 2);
    assert_drawn_from(formatted("listed/_outside%s", outside), 3);
}

static void bad_files_are_named_and_skipped_until_they_are_mended(void **state) {
    (void)state;
    write_triangle("mixed/good.obj", 1);
    scratch_text("mixed/bad.obj", "v 0 0 0\nf 1 2 3\n");
    scratch_text("mixed/plain.obj", "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_int_equal(symlink("nowhere", scratch_path("mixed/lost.glb")), 0);
    const outcome result = run_rastrum("batch mixed -o sorted" TINY);
    assert_sums(result, 1, "2 rendered, 0 done before, 2 failed");
    assert_contains(result.err, "mixed/bad.obj");
    assert_listed("sorted", "lost.glb", "error", "No such file");
    assert_listed("sorted", "plain.obj", "warnings", "gone.mtl");
    assert_int_equal(count_saved("sorted"), 2 + 2);

    write_triangle("mixed/bad.obj", 2);
    assert_sums(run_rastrum("batch mixed -o sorted" TINY), 1,
                "1 rendered, 2 done before, 1 failed");
    assert_listed("sorted", "bad.obj", "status", "ok");
}

static void a_model_that_exhausts_the_device_fails_alone(void **state) {
    (void)state;
    scratch_text("forest.json", "{\"version\": 1, \"objects\": [{\"shape\": \"box\","
                                "\"grid\": {\"count\": [300, 1, 300], \"spacing\": 3}}]}");
    scratch_text("heavy.txt", "crowd/1.obj\nforest.json\nkit/sub/c.obj\n");
    write_triangle("kit/sub/c.obj", 2);
    assert_sums(run_rastrum("batch heavy.txt -o heavy --memory-limit 8 --jobs 1" TINY), 1,
                "2 rendered, 0 done before, 1 failed");
    assert_listed("heavy", "forest.json", "error", "memory");
    assert_drawn_from("heavy/kit/sub/c.obj", 2);
    assert_sums(run_rastrum("batch heavy.txt -o heavy" TINY), 0, "1 rendered, 2 done before");
}

static void other_settings_sources_or_outputs_are_not_taken_for_done(void **state) {
    (void)state;
#define AGAIN "batch lone -o again" QUICK "--size 1x1 --views eye.json "
    const char *const redone = "1 rendered, 0 done before", *const kept =
                                                                "0 rendered, 1 done before";
    scratch_text("lone/m.obj", "mtllib m.mtl\nv -1 -1 -2\nv 1 -1 -2\nv 0 1 -2\nf 1 2 3\n");
    scratch_text("lone/m.mtl", "newmtl a\n");
    scratch_text("eye.json",
                 "{\"version\": 1, \"views\": [{\"eye\": [0,0,1]}, {\"eye\": [0,0,2]}]}");
    assert_sums(run_rastrum(AGAIN "--outputs color,depth"), 0, redone);
    assert_sums(run_rastrum(AGAIN "--jobs 3 --outputs depth.npy,color"), 0, kept);
    assert_sums(run_rastrum(AGAIN "--outputs depth"), 0, redone);
    scratch_text("eye.json", "{\"version\": 1, \"views\": [{\"eye\": [0,0,5]}]}");
    assert_sums(run_rastrum(AGAIN "--outputs depth"), 0, redone);
    assert_drawn_from("again/m.obj", 7);
    assert_int_equal(count_saved("again/m.obj"), 3);
    scratch_text("lone/m.mtl", "newmtl other\n");
    assert_sums(run_rastrum(AGAIN "--outputs depth"), 0, redone);
    scratch_text("again/m.obj/depth_000.npy", "");
    assert_sums(run_rastrum(AGAIN "--outputs depth"), 0, redone);

    assert_status(run_rastrum(AGAIN "--outputs depth --variant none"), 1);
    assert_listed("again", "m.obj", "stale", "true");
    assert_sums(run_rastrum(AGAIN "--outputs depth"), 0, kept);
    assert_listed("again", "m.obj", "status", "ok");

    scratch_text("again/m.obj/notes.txt", "mine");
    assert_contains(run_rastrum(AGAIN "--outputs ids").err, "also holds notes.txt");
    assert_saved_text("again/m.obj/notes.txt", "mine");
    assert_drawn_from("again/m.obj", 7);
}

static void normalizing_is_recorded(void **state) {
    (void)state;
    write_triangle("tall/m.obj", 3);
    assert_status(run_rastrum("batch tall -o unit --normalize --size 1x1 --outputs ids" QUICK), 0);
    assert_listed("unit", "m.obj", "center", "[0.0, 1.0, -3.0]");
    assert_listed("unit", "m.obj", "scale", "0.25");
    assert_int_equal(access(scratch_path("unit/m.obj/instances.json"), F_OK), 0);
}

static void shards_and_twins_that_run_at_once_add_up_to_one_run(void **state) {
    (void)state;
    assert_sums(run_rastrum(CROWD "quarter --shard 4/4"), 0, "10 rendered");
    assert_sums(run_rastrum(CROWD "quarter --shard 0/4"), 0, "0 rendered, 10 done before");
    pid_t runs[4];
    for (int i = 0; i < 4; i++) runs[i] = start_rastrum(CROWD "shards --shard %d/3", i);
    for (int i = 0; i < 4; i++) assert_status(await_rastrum(runs[i]), 0);
    assert_equals_one_run("shards");
}

/* Those that are there must be whole, and be the very files that were there before. */
static int check_finished(const char *folder, struct timespec written[CROWD_SIZE]) {
    int count = 0;
    for (int i = 0; i < CROWD_SIZE; i++) {
        struct stat status;
        const bool there = access(scratch_path(formatted("%s/%d.obj", folder, i)), F_OK) == 0;
        assert_true(there || !written[i].tv_sec);
        if (!there) continue;
        assert_int_equal(count_saved(formatted("%s/%d.obj", folder, i)), CROWD_FILES);
        assert_same_file(formatted("%s/%d.obj/depth_003.npy", folder, i),
                         formatted("whole/%d.obj/depth_003.npy", i));
        assert_int_equal(
            stat(scratch_path(formatted("%s/%d.obj/color_000.png", folder, i)), &status), 0);
        if (written[i].tv_sec) assert_memory_equal(&written[i], &status.st_mtim, sizeof *written);
        written[i] = status.st_mtim;
        count++;
    }
    return count;
}

static void killed_at_random_moments_it_finishes_the_rest_and_redoes_nothing(void **state) {
    (void)state;
    uint64_t seed = 6;
    struct timespec written[CROWD_SIZE] = {0};
    int interruptions = 0;
    (void)signal(SIGINT, SIG_DFL); /* a shell ignores it for jobs in the background */
    scratch_text("killed/.lock", "");
    for (int finished = 0, turn = 0; finished < CROWD_SIZE; turn++) {
        const int entries = count_saved("killed"), how = turn % 3 == 2 ? SIGINT : SIGKILL;
        const pid_t run = start_rastrum(CROWD "killed --jobs 3");
        /* From when it is at work, however slow the machine. */
        for (int i = 0; i < 1000 && count_saved("killed") == entries; i++) (void)usleep(200);
        (void)usleep(random_bits(&seed) % 4000 * (unsigned)(1 + turn / 20));
        assert_int_equal(kill(run, how), 0);
        const int status = await_rastrum(run).status;
        assert_true(status == 128 + how || status == 0);
        finished = check_finished("killed", written);
        interruptions += finished < CROWD_SIZE;
    }
    assert_true(interruptions > 0);
    assert_sums(run_rastrum(CROWD "killed"), 0, "0 rendered, 40 done before");
    assert_equals_one_run("killed");
}

static pid_t child_of(pid_t parent) {
    FILE *stream = fopen(formatted("/proc/%d/task/%d/children", parent, parent), "re");
    char text[32] = "";
    if (!stream) return 0;
    (void)!fgets(text, sizeof text, stream);
    (void)fclose(stream);
    return (pid_t)strtol(text, NULL, 10);
}

/* Kills the working process when it starts to draw the slow scene, as the system would for memory.
 */
static outcome run_with_deaths(const char *folder, int deaths) {
    const pid_t run = start_rastrum("batch risky.txt --backend cpu --jobs 3 -o %s" TINY, folder);
    for (int i = 0; i < deaths; i++) {
        char draft[PATH_MAX];
        (void)snprintf(draft, sizeof draft, "%s",
                       scratch_path(formatted("%s/.draft-%016" PRIx64, folder,
                                              digest_of("risky/2_slow.json"))));
        for (int wait = 0; wait < 60000 && access(draft, F_OK) != 0; wait++) (void)usleep(1000);
        const pid_t worker = child_of(run);
        assert_true(worker > 0);
        assert_int_equal(rmdir(draft), 0);
        assert_int_equal(kill(worker, SIGKILL), 0);
    }
    return await_rastrum(run);
}

static void a_model_that_kills_the_process_twice_is_skipped_and_no_other(void **state) {
    (void)state;
    if (access(formatted("/proc/self/task/%d/children", getpid()), R_OK) != 0) skip();
    scratch_text("risky/2_slow.json", "{\"version\": 1, \"objects\": [{\"shape\": \"box\","
                                      "\"grid\": {\"count\": [700, 1, 700], \"spacing\": 3}}]}");
    scratch_text("risky.txt", "risky/1.obj\nrisky/2_slow.json\nrisky/3.obj\nrisky/4.obj\n");
    for (int i = 1; i <= 4; i++) write_triangle(formatted("risky/%d.obj", i), i);

    outcome result = run_with_deaths("once", 1);
    assert_status(result, 0);
    assert_contains(result.err, "going on in a new one");
    assert_listed("once", "risky/2_slow.json", "status", "ok");

    result = run_with_deaths("twice", 2);
    assert_status(result, 1);
    assert_contains(result.err, " 1 failed");
    assert_listed("twice", "risky/2_slow.json", "error", "died twice");
    assert_drawn_from("twice/risky/4.obj", 4);
    assert_int_equal(count_saved("twice"), 1 + 2);
    assert_sums(run_with_deaths("twice", 0), 0, "1 rendered, 3 done before");
}

static outcome run_with_file_limit(rlim_t bytes, const char *line) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
    const outcome result = run_rastrum("%s", line);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return result;
}

static void a_full_disk_stops_the_job_and_loses_nothing(void **state) {
    (void)state;
    assert_status(run_rastrum(CROWD "full --shard 0/2"), 0);
    outcome result = run_with_file_limit(20000, CROWD "full"); /* less than a depth image */
    assert_sums(result, 1, "0 rendered");
    assert_contains(result.err, "File too large");
    assert_int_equal(count_saved("full"), CROWD_SIZE / 2 + 2);
    assert_sums(run_rastrum(CROWD "full"), 0, "20 rendered, 20 done before");
    assert_equals_one_run("full");

    result = run_with_file_limit(2000, "batch crowd -o brim" TINY); /* some lines of the manifest */
    assert_status(result, 1);
    assert_contains(result.err, "manifest.jsonl: File too large");
    json_decref(read_manifest("brim"));
    const int finished = count_saved("brim") - 2;
    assert_sums(run_rastrum("batch crowd -o brim" TINY), 0,
                formatted("%d rendered", CROWD_SIZE - finished));
}

static void a_manifest_that_was_cut_short_is_restored_without_rendering(void **state) {
    (void)state;
    assert_status(run_rastrum(CROWD "cut"), 0);
    assert_int_equal(truncate(scratch_path("cut/manifest.jsonl"), 777), 0);
    assert_sums(run_rastrum(CROWD "cut"), 0, "0 rendered, 40 done before");
    assert_equals_one_run("cut");
}

static void what_cannot_be_done_is_refused(void **state) {
    (void)state;
    scratch_text("bare/readme", "");
    scratch_file("wide.txt",
                 "\xFF\xFE"
                 "a\0\n\0",
                 6);
    const struct {
        const char *line, *message;
        int status;
    } cases[] = {{"crowd", "-o DIR", 2},
                 {"crowd bare -o no", "one folder or list", 2},
                 {"crowd -o no --shard 3/2", "--shard", 2},
                 {"crowd -o no --device 0,", "--device", 2},
                 {"crowd -o no --outputs color,heat", "'heat'", 2},
                 {"crowd -o no --outputs uv.png", "as .npy or .exr", 2},
                 {"crowd -o no --depth d.npy", "does not apply", 2},
                 {"bare -o no", "no models", 1},
                 {"gone -o no", "No such file", 1},
                 {"crowd/1.obj -o no", "takes a folder", 1},
                 {"wide.txt -o no", "UTF-8", 1},
                 {"crowd -o crowd", "is the root", 1},
                 {"crowd -o no --backend cuda --device 999", "rastrum: ", 1},
                 {"crowd -o bare/readme/x --backend cpu", "Not a directory", 1}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_refused(run_rastrum("batch %s", cases[i].line), cases[i].status, cases[i].message);
    assert_int_not_equal(access(scratch_path("no"), F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_are_those_that_render_gives),
        cmocka_unit_test(models_of_one_name_stay_apart_and_other_files_are_passed_over),
        cmocka_unit_test(point_clouds_and_gzipped_models_are_found),
        cmocka_unit_test(a_list_may_be_untidy_and_names_follow_the_root),
        cmocka_unit_test(bad_files_are_named_and_skipped_until_they_are_mended),
        cmocka_unit_test(a_model_that_exhausts_the_device_fails_alone),
        cmocka_unit_test(other_settings_sources_or_outputs_are_not_taken_for_done),
        cmocka_unit_test(normalizing_is_recorded),
        cmocka_unit_test(shards_and_twins_that_run_at_once_add_up_to_one_run),
        cmocka_unit_test(killed_at_random_moments_it_finishes_the_rest_and_redoes_nothing),
        cmocka_unit_test(a_model_that_kills_the_process_twice_is_skipped_and_no_other),
        cmocka_unit_test(a_full_disk_stops_the_job_and_loses_nothing),
        cmocka_unit_test(a_manifest_that_was_cut_short_is_restored_without_rendering),
        cmocka_unit_test(what_cannot_be_done_is_refused),
    };
    return cmocka_run_group_tests(tests, render_the_crowd, NULL);
}
