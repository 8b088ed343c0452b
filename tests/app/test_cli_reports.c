/* What info, profile, devices, --help and --version print. */
#include <jansson.h>
#include <string.h>

#include "support/process.h"

static int write_inputs(void **state) {
    (void)state;
    scratch_text("near.obj", "v -1 0 0\nv 2 0 0\nv 2 1.5 0\nv 0 1 0\nf 1 2 3 4\n");
    scratch_text("far.obj", "v 0 0 -8\nv 1 0 -8\nv 0 1 -8\nf 1 2 3\n");
    return 0;
}

static json_t *printed_json(outcome result) {
    assert_status(result, 0);
    json_t *document = json_loads(result.out, 0, NULL);
    if (!document) fail_msg("this is not JSON: %s", result.out);
    return document;
}

static void info_sums_its_files(void **state) {
    (void)state;
    json_t *info = printed_json(run_rastrum("info near.obj --json far.obj"));
    int triangles, instances;
    double box[6];
    assert_int_equal(json_unpack(info, "{si si s{s[FFF] s[FFF]}}", "triangles", &triangles,
                                 "instances", &instances, "bounds", "min", &box[0], &box[1],
                                 &box[2], "max", &box[3], &box[4], &box[5]),
                     0);
    json_decref(info);
    assert_int_equal(triangles, 3);
    assert_int_equal(instances, 2);
    const double expected[6] = {-1, 0, -8, 2, 1.5, 0};
    for (int i = 0; i < 6; i++) assert_near(box[i], expected[i], 1e-6);

    const outcome text = run_rastrum("info near.obj far.obj --instances");
    assert_status(text, 0);
    assert_contains(text.out, "-1,0,-8 to 2,1.5,0\n");
    assert_contains(text.out, "\n0\t2\tnear.obj\t");
    assert_contains(text.out, "\n1\t1\tfar.obj\t");
}

static void z_up_model_is_stood_upright_only_when_asked(void **state) {
    (void)state;
    scratch_text("tower.obj", "v 1 2 3\nv 4 2 3\nv 1 5 30\nf 1 2 3\n");
    assert_contains(run_rastrum("info tower.obj --model-up y").out, " 1,2,3 to 4,5,30\n");
    assert_contains(run_rastrum("info tower.obj --model-up z").out, " 1,3,-5 to 4,30,-2\n");
}

static void any_bytes_in_a_name_stay_text(void **state) {
    (void)state;
    const char *name = "caf\xE9-\xE2\x9D\xA4-\"\t\xE2\x9D.obj";
    scratch_text(name, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    json_t *info = printed_json(run_rastrum("info %s --json --instances", name));
    const char *file;
    assert_int_equal(json_unpack(info, "{s[{ss}]}", "instance_list", "file", &file), 0);
    assert_string_equal(file, "caf\uFFFD-\u2764-\"\t\uFFFD\uFFFD.obj");
    json_decref(info);
    assert_contains(run_rastrum("info %s --instances", name).out, "-\"?");
}

/* Takes over `profile`. */
static void check_profile(json_t *profile, int stages_that_run) {
    double median, p95, p99, max;
    int frames;
    json_t *stages;
    assert_int_equal(json_unpack(profile, "{si s{sF sF sF sF} so}", "frames", &frames, "frame_ms",
                                 "median", &median, "p95", &p95, "p99", &p99, "max", &max, "stages",
                                 &stages),
                     0);
    assert_int_equal(frames, 7);
    assert_true(0 < median && median <= p95 && p95 <= p99 && p99 <= max);

    const char *const names[] = {"geometry", "raster", "shade", "rop"};
    assert_int_equal(json_array_size(stages), 4);
    double total = 0;
    for (int i = 0; i < 4; i++) {
        const char *name;
        double ms;
        assert_int_equal(
            json_unpack(json_array_get(stages, i), "{ss sF}", "name", &name, "median_ms", &ms), 0);
        assert_string_equal(name, names[i]);
        assert_true(i < stages_that_run ? ms >= 0 : ms == 0);
        total += ms;
    }
    assert_true(total > 0);
    json_decref(profile);
}

static void profile_times_the_stages_of_its_pass(void **state) {
    (void)state;
    const char *start = "profile near.obj --size 64x64 --frames 7";
    check_profile(printed_json(run_rastrum("%s --pass visibility --json -", start)), 2);

    const outcome table = run_rastrum("%s --json times.json", start);
    assert_status(table, 0);
    assert_contains(table.out, "geometry");
    check_profile(json_load_file(scratch_path("times.json"), 0, NULL), 4);
}

static void devices_lists_gpus_or_says_why_there_are_none(void **state) {
    (void)state;
    const outcome result = run_rastrum("devices");
    assert_status(result, 0);
    rs_error why_none;
    assert_contains(result.out, rs_device_count(&why_none) ? "0: " : why_none.message);
}

static void help_lists_the_flags_that_apply(void **state) {
    (void)state;
    const outcome all = run_rastrum("--help");
    assert_status(all, 0);
    assert_contains(all.out, "--frames N");
    assert_contains(all.out, "-o, --output OUT.png");

    const outcome info = run_rastrum("info --help");
    assert_status(info, 0);
    assert_contains(info.out, "--instances");
    assert_null(strstr(info.out, "--size"));
}

static void version_is_that_of_the_library(void **state) {
    (void)state;
    const outcome result = run_rastrum("--version");
    assert_status(result, 0);
    assert_contains(result.out, rs_version());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(info_sums_its_files),
        cmocka_unit_test(z_up_model_is_stood_upright_only_when_asked),
        cmocka_unit_test(any_bytes_in_a_name_stay_text),
        cmocka_unit_test(profile_times_the_stages_of_its_pass),
        cmocka_unit_test(devices_lists_gpus_or_says_why_there_are_none),
        cmocka_unit_test(help_lists_the_flags_that_apply),
        cmocka_unit_test(version_is_that_of_the_library),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
