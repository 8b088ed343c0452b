/* The profiler's reports: that they agree, stay text, and survive an interruption. */
#include <jansson.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/process.h"
#include "support/saved.h"

#define PROFILE "profile square.obj --size 32x32 "

static const char square_obj[] = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

static int write_inputs(void **state) {
    (void)state;
    scratch_text("square.obj", square_obj);
    return 0;
}

static json_t *saved_json(const char *name) {
    json_error_t problem;
    json_t *document = json_load_file(scratch_path(name), 0, &problem);
    if (!document) fail_msg("%s: %s", name, problem.text);
    return document;
}

/* `path` is keys with dots between. */
static double number_at(const json_t *value, const char *path) {
    for (size_t length; *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        char key[64];
        (void)snprintf(key, sizeof key, "%.*s", (int)length, path);
        value = json_object_get(value, key);
    }
    assert_true(json_is_number(value));
    return json_number_value(value);
}

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

static void assert_saved_contains(const char *name, const char *part, int times) {
    char *text = read_saved(name, NULL);
    const int count = count_of(text, part);
    free(text);
    if (count != times) fail_msg("%s has %s %d times, not %d", name, part, count, times);
}

static void reports_describe_the_same_frames(void **state) {
    (void)state;
    assert_status(run_rastrum(PROFILE "--frames 21 --json a.json --csv a.csv --trace t.json"), 0);
    json_t *profile = saved_json("a.json");
    const double median = number_at(profile, "frame_ms.median"),
                 p95 = number_at(profile, "frame_ms.p95");
    json_decref(profile);

    char *csv = read_saved("a.csv", NULL);
    assert_contains(csv, "frame,start_s,frame_ms,geometry_ms,raster_ms,shade_ms,rop_ms,scene\n0,");
    int rows = 0, up_to_median = 0, from_median = 0, up_to_p95 = 0, from_p95 = 0;
    for (char *row = strchr(csv, '\n') + 1; *row; row = strchr(row, '\n') + 1) {
        assert_int_equal(strtol(row, &row, 10), rows++);
        assert_true(strtod(row + 1, &row) >= 0);
        const double ms = strtod(row + 1, &row), rounding = 1e-6;
        up_to_median += ms <= median + rounding;
        from_median += ms >= median - rounding;
        up_to_p95 += ms <= p95 + rounding;
        from_p95 += ms >= p95 - rounding;
    }
    free(csv);
    assert_int_equal(rows, 21);
    assert_true(up_to_median >= 11 && from_median >= 11 && up_to_p95 >= 20 && from_p95 >= 2);

    json_t *trace = saved_json("t.json");
    assert_true(json_is_array(json_object_get(trace, "traceEvents")));
    json_decref(trace);
    assert_saved_contains("t.json", "\"name\":\"frame\"", 21);
    assert_saved_contains("t.json", "\"name\":\"geometry\"", 21);
}

static void counters_follow_from_the_geometry(void **state) {
    (void)state;
    /* The square is half as wide as the view. */
    assert_status(run_rastrum(PROFILE "--frames 1 --eye 0,0,5 --ortho 4 --json a.json"), 0);
    json_t *profile = saved_json("a.json");
    assert_near(number_at(profile, "counters.triangles.submitted"), 2, 0);
    assert_near(number_at(profile, "counters.triangles.kept"), 2, 0);
    assert_near(number_at(profile, "counters.shaded.pixels"), 16 * 16, 0);
    assert_true(number_at(profile, "peak_bytes.device") >= 32 * 32 * 4);
    assert_true(number_at(profile, "peak_bytes.host") > 0);
    json_decref(profile);
}

static void orbit_of_two_frames_sees_the_front_and_the_back(void **state) {
    (void)state;
    assert_status(run_rastrum(PROFILE "--frames 2 --orbit --cull back --eye 0,0,5 --json a.json"),
                  0);
    json_t *profile = saved_json("a.json");
    assert_near(number_at(profile, "counters.triangles.kept"), 1, 0);
    assert_near(number_at(profile, "counters.triangles.facing_away"), 1, 0);
    json_decref(profile);
}

static void snapshots_share_out_every_frame(void **state) {
    (void)state;
    assert_status(run_rastrum(PROFILE "--seconds 0.2 --interval 0.05 --json a.json"), 0);
    json_t *profile = saved_json("a.json");
    const json_t *snapshots = json_object_get(profile, "snapshots");
    assert_in_range(json_array_size(snapshots), 1, 4);
    double frames = 0;
    for (size_t i = 0; i < json_array_size(snapshots); i++) {
        const json_t *snapshot = json_array_get(snapshots, i);
        assert_true(number_at(snapshot, "start_s") >= 0.05 * (double)i - 1e-6);
        assert_true(number_at(json_array_get(json_object_get(snapshot, "stages"), 0), "median_ms") >
                    0);
        frames += number_at(snapshot, "frames");
    }
    assert_near(frames, number_at(profile, "frames"), 0);
    json_decref(profile);
}

static void file_names_stay_text(void **state) {
    (void)state;
    const char *name = "=1+1,\"<b>&\n\xE9\xEF\xBF\xBF.obj";
    scratch_text(name, square_obj);
    assert_status(run_rastrum("profile %s --size 8x8 --frames 1 --json a.json --csv a.csv --trace "
                              "t.json --plot a.svg",
                              name),
                  0);
    json_t *profile = saved_json("a.json");
    assert_string_equal(json_string_value(json_array_get(json_object_get(profile, "files"), 0)),
                        "=1+1,\"<b>&\n\uFFFD\xEF\xBF\xBF.obj");
    json_decref(profile);
    json_decref(saved_json("t.json"));
    assert_saved_contains("a.csv", ",\"'=1+1,\"\"<b>&?\uFFFD\xEF\xBF\xBF.obj\"\n", 1);
    assert_saved_contains("a.svg", ">=1+1,\"&#60;b&#62;&#38;?\uFFFD?.obj<", 1);
    assert_saved_contains("a.svg", "nan", 0);
}

#define FRAME_MS "\"frame_ms\": {\"median\": 1e9, \"p95\": 1e9, \"p99\": 1e9, \"max\": 1e9}"

static void baseline_gives_changes_and_warns_of_other_conditions(void **state) {
    (void)state;
    scratch_text(
        "slow.json",
        "\xEF\xBB\xBF{\"device\": \"abacus\", \"width\": 32, " FRAME_MS ",\r\n"
        "\"stages\": [{\"name\": \"rop\", \"median_ms\": 0}, {\"name\": \"shade\", \"median_ms\": "
        "2.5},"
        "{\"name\": \"raster\", \"median_ms\": 1}, {\"name\": \"geometry\", \"median_ms\": 1}]}");
    const outcome faster = run_rastrum(PROFILE "--frames 1 --pass visibility --baseline slow.json");
    assert_status(faster, 0);
    assert_contains(faster.out, "2.500     0.000    -2.500   -100.0%\n");
    assert_contains(faster.out, "0.000     0.000    +0.000\n");
    assert_contains(faster.err, "differs in device: \"abacus\"");
    assert_int_equal(count_of(faster.err, "differs"), 1);

    assert_status(run_rastrum(PROFILE "--frames 1 --json old.json"), 0);
    const outcome same = run_rastrum(PROFILE "--frames 2 --baseline old.json --json - >new.json");
    assert_contains(same.err, "frame median");
    assert_int_equal(count_of(same.err, "differs"), 0);
    json_decref(saved_json("new.json"));
    assert_contains(run_rastrum(PROFILE "--frames 1 --samples 1 --baseline old.json").err,
                    "samples: 4 then, 1 now");
}

static void wrong_baseline_is_refused_before_loading(void **state) {
    (void)state;
    const char *const cases[][2] = {{"", "is not JSON"},
                                    {"frame,start_s\n", "is not JSON"},
                                    {"[1]", "no frame times"},
                                    {"{\"version\": 1}", "no frame times"},
                                    {"{" FRAME_MS "}", "no time for the stage geometry"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        scratch_text("wrong.json", cases[i][0]);
        assert_refused(run_rastrum("profile missing.obj --baseline wrong.json"), 1, cases[i][1]);
    }
    assert_refused(run_rastrum(PROFILE "--baseline none.json"), 1, "No such file");
    assert_refused(run_rastrum(PROFILE "--baseline ."), 1, "Is a directory");
    assert_refused(run_rastrum(PROFILE "--baseline wrong.json --json wrong.json"), 2, "overwrite");
}

static void interrupted_run_reports_what_it_measured(void **state) {
    (void)state;
    const char *program = getenv("RASTRUM_PROGRAM");
    const char *arguments[] = {program ? program : "rastrum",
                               "profile",
                               scratch_path("square.obj"),
                               "--size=32x32",
                               "--seconds=60",
                               "--interval=0.02",
                               "--json",
                               scratch_path("cut.json"),
                               NULL};
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    posix_spawn_file_actions_t actions;
    assert_int_equal(posix_spawn_file_actions_init(&actions), 0);
    assert_int_equal(posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO), 0);
    pid_t child;
    const int cause =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (cause && !program) skip();
    assert_int_equal(cause, 0);

    char output[4096];
    assert_true(read(ends[0], output, sizeof output) > 0); /* the first snapshot */
    assert_int_equal(kill(child, SIGINT), 0);
    while (read(ends[0], output, sizeof output) > 0) continue;
    close(ends[0]);
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);

    json_t *profile = saved_json("cut.json");
    assert_true(json_is_true(json_object_get(profile, "interrupted")));
    assert_true(number_at(profile, "frames") >= 1 && number_at(profile, "frame_ms.median") > 0);
    json_decref(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_describe_the_same_frames),
        cmocka_unit_test(counters_follow_from_the_geometry),
        cmocka_unit_test(orbit_of_two_frames_sees_the_front_and_the_back),
        cmocka_unit_test(snapshots_share_out_every_frame),
        cmocka_unit_test(file_names_stay_text),
        cmocka_unit_test(baseline_gives_changes_and_warns_of_other_conditions),
        cmocka_unit_test(wrong_baseline_is_refused_before_loading),
        cmocka_unit_test(interrupted_run_reports_what_it_measured),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
