/* The profiler names planted causes, finds the worst frame again, and judges against a baseline.
 * Every contrast here is many times what a busy machine adds. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/moving_model.h"
#include "support/process.h"
#include "support/saved.h"

#define FRONT "--eye 0,0,9 --target 0,0,0 --ortho 8 --size 256x256 --samples 1"

/* Twelve objects, in a grid that leaves the column on the right of FRONT for `planted`. */
static void write_scene(const char *name, const char *materials, const char *planted) {
    char text[2048];
    (void)snprintf(text, sizeof text, "{'version': 1, 'materials': {'plain': {}%s}, 'objects': [%s",
                   materials, planted);
    for (int i = 0; i < 12; i++)
        (void)snprintf(text + strlen(text), sizeof text - strlen(text),
                       ", {'name': 'ball %d', 'shape': 'sphere', 'segments': 12, 'scale': 0.9,"
                       " 'material': 'plain', 'translate': [%d, %d, 0]}",
                       i, i % 3 * 2 - 3, i / 3 * 2 - 3);
    (void)snprintf(text + strlen(text), sizeof text - strlen(text), "]}");
    for (char *at = text; *at; at++)
        if (*at == '\'') *at = '"';
    scratch_text(name, text);
}

static int write_inputs(void **state) {
    (void)state;
    write_scene(
        "dense.json", "",
        "{'name': 'statue', 'shape': 'bumpy_sphere', 'segments': 90, 'translate': [3, 3, 0]}");
    write_scene(
        "velvet.json", ", 'velvet': {'sheen_color': [1, 0, 0], 'clearcoat': 1}",
        "{'shape': 'sphere', 'material': 'velvet', 'translate': [3, 0, 0], 'scale': [1, 4, 1]}");
    write_scene("sheets.json", ", 'mist': {'alpha': 0.02, 'alpha_mode': 'blend'}",
                "{'name': 'fog', 'shape': 'plane', 'material': 'mist', 'rotate': [90, 0, 0], "
                "'scale': [1, 1, 4],"
                " 'translate': [3, 0, 0], 'grid': {'count': [1, 1, 200], 'spacing': 0.01}}");
    write_moving_model();
    return 0;
}

static json_t *report;

static int free_report(void **state) {
    (void)state;
    json_decref(report);
    report = NULL;
    return 0;
}

static void read_report(outcome result, int status) {
    assert_status(result, status);
    json_decref(report);
    report = json_load_file(scratch_path("report.json"), 0, NULL);
    assert_non_null(report);
}

/* `path` is keys and indices, with dots between. */
static json_t *at(const char *path) {
    json_t *value = report;
    for (size_t length; *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        char key[64];
        (void)snprintf(key, sizeof key, "%.*s", (int)length, path);
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_get(value, key);
    }
    assert_non_null(value);
    return value;
}

#define text_at(path) json_string_value(at(path))
#define number_at(path) json_number_value(at(path))

static void dense_mesh_is_named_first_and_is_the_brightest(void **state) {
    (void)state;
    const outcome result = run_rastrum("profile dense.json " FRONT
                                       " --frames 5 --json report.json --heat-map heat.png");
    assert_contains(result.out, "objects, estimated from counters\n");
    assert_true(strstr(result.out, "statue (instance 0") < strstr(result.out, "ball "));
    read_report(result, 0);
    assert_string_equal(text_at("worst_frame.objects.0.name"), "statue");

    uint8_t *heat = read_saved_png("heat.png", 256, 256);
    double cells[16] = {0};
    for (size_t i = 0; i < (size_t)256 * 256; i++)
        cells[i / 256 / 64 * 4 + i % 256 / 64] += heat[4 * i] + heat[4 * i + 1];
    free(heat);
    for (int i = 0; i < 16; i++) assert_true(i == 3 || cells[i] < cells[3]);
    assert_near(cells[15], 0, 0);
}

static void costly_material_is_named_first(void **state) {
    (void)state;
    read_report(run_rastrum("profile velvet.json " FRONT " --frames 5 --json report.json"), 0);
    assert_string_equal(text_at("worst_frame.materials.0.name"), "velvet");
    /* It is not first for covering more. */
    assert_true(2 * number_at("worst_frame.materials.0.fragments") <
                number_at("worst_frame.materials.1.fragments"));
}

static void stack_of_sheets_is_named_first(void **state) {
    (void)state;
    read_report(run_rastrum("profile sheets.json " FRONT " --frames 5 --json report.json"), 0);
    assert_string_equal(text_at("worst_frame.objects.0.name"), "fog");
    assert_near(number_at("worst_frame.objects.0.instances"), 200, 0);
    assert_near(number_at("worst_frame.objects.0.fragments"), 200 * 64 * 256, 0);
    assert_string_equal(text_at("worst_frame.materials.0.name"), "mist");
    assert_string_equal(text_at("passes.2.name"), "transparency");
    assert_true(number_at("passes.2.median_ms") > number_at("passes.0.median_ms"));
}

static void worst_view_is_found_and_its_flags_draw_it(void **state) {
    (void)state;
    scratch_text("views.json", "{\"version\": 1, \"views\": ["
                               "{\"eye\": [0, 0, 9], \"target\": [0, 0, 20]},"
                               "{\"eye\": [0, 0, 9], \"target\": [0, 9, 20]},"
                               "{\"eye\": [3, 0, 3], \"target\": [3, 0, 0]},"
                               "{\"eye\": [0, 0, 9], \"target\": [9, 0, 20]}]}");
    read_report(run_rastrum("profile sheets.json --views views.json --size 64x64 --frames 12 "
                            "--json report.json"),
                0);
    assert_near(number_at("worst_frame.view"), 2, 0);
    assert_status(run_rastrum("render sheets.json %s -o again.png", text_at("worst_frame.flags")),
                  0);
    assert_status(
        run_rastrum("render sheets.json --eye 3,0,3 --target 3,0,0 --size 64x64 -o wanted.png"), 0);
    assert_same_file("again.png", "wanted.png");

    assert_refused(run_rastrum("profile sheets.json --views views.json --view 4"), 1, "no view 4");
    assert_refused(run_rastrum("profile sheets.json --view 0"), 2, "needs --views");
    assert_refused(run_rastrum("profile sheets.json --views views.json --orbit"), 2, "together");
    assert_refused(run_rastrum("profile sheets.json --views views.json --json views.json"), 2,
                   "overwrite");
}

static void flags_give_the_camera_and_time_of_a_moving_run(void **state) {
    (void)state;
    read_report(
        run_rastrum("profile moving.gltf --play --orbit --animation far --frames 60 --eye 0,1,9 "
                    "--target 0,0,0 --size 64x48 --cull none --json report.json"),
        0);
    const double frame = number_at("worst_frame.frame"), angle = 2 * M_PI * frame / 60;
    assert_near(number_at("worst_frame.time"), frame / 60, 1e-8);
    assert_near(number_at("worst_frame.camera.eye.0"), 9 * sin(angle), 1e-7);
    assert_status(run_rastrum("render moving.gltf %s -o again.png", text_at("worst_frame.flags")),
                  0);
    assert_status(run_rastrum("render moving.gltf --animation far --time %.17g --eye %.17g,1,%.17g "
                              "--target 0,0,0 --size 64x48 --cull none -o wanted.png",
                              frame / 60, 9 * sin(angle), 9 * cos(angle)),
                  0);
    assert_same_file("again.png", "wanted.png");
    assert_contains(run_rastrum("profile moving.gltf --play --frames 3 --size 8x8").err,
                    "--frames 120 plays it all");
}

/* As the first release wrote them, but for `more`. */
static void write_baseline(double ms, const char *more) {
    char text[512];
    (void)snprintf(
        text, sizeof text,
        "{%s\"frame_ms\": {\"median\": %g, \"p95\": 1, \"p99\": 1, \"max\": 1}, \"stages\": ["
        "{\"name\": \"geometry\", \"median_ms\": 1}, {\"name\": \"raster\", \"median_ms\": 1},"
        "{\"name\": \"shade\", \"median_ms\": 1}, {\"name\": \"rop\", \"median_ms\": 1}]}",
        more, ms);
    scratch_text("old.json", text);
}

#define GATE "profile moving.gltf --size 32x32 --frames 9 --json report.json --baseline old.json "

static void only_a_slowdown_past_threshold_and_noise_fails(void **state) {
    (void)state;
    write_baseline(1e-9, "");
    read_report(run_rastrum(GATE), 0);
    assert_string_equal(text_at("baseline.changes.0.verdict"), "slower");
    const outcome slower = run_rastrum(GATE "--threshold 10%%");
    assert_contains(slower.err, "past the threshold of 10% and the noise");
    read_report(slower, 3);
    assert_true(json_is_true(at("baseline.regressed")));

    write_baseline(1e-9, "\"noise\": 1e15, ");
    const outcome noisy = run_rastrum(GATE "--threshold 10");
    assert_contains(noisy.err, "but within the noise");
    read_report(noisy, 0);
    assert_string_equal(text_at("baseline.changes.0.verdict"), "noise");

    write_baseline(1e9, "");
    read_report(run_rastrum(GATE "--threshold 0"), 0);
    assert_string_equal(text_at("baseline.changes.0.verdict"), "faster");

    assert_refused(run_rastrum(GATE "--threshold 5 --frames 4"), 2, "at least 5 frames");
    assert_refused(run_rastrum(GATE "--threshold -1"), 2, "a percentage");
    assert_refused(run_rastrum("profile moving.gltf --threshold 5"), 2, "needs --baseline");
}

static void page_is_self_contained_and_names_stay_text(void **state) {
    (void)state;
    scratch_text("<i>.obj", "mtllib odd.mtl\no <script>a\x1b\xE9</script>\nusemtl <b>&amp;\n"
                            "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nf 1 2 3\n");
    scratch_text("odd.mtl", "newmtl <b>&amp;\n");
    write_baseline(1, "\"device\": \"<u>\", ");
    const outcome result = run_rastrum("profile <i>.obj --size 32x32 --frames 1 --html page.html "
                                       "--baseline old.json");
    assert_status(result, 0);
    assert_null(strchr(result.out, '\x1b'));
    char *page = read_saved("page.html", NULL);
    assert_contains(page, "&#60;script&#62;a?");
    assert_contains(page, "&#60;b&#62;&#38;amp;");
    assert_contains(page, "&#60;u&#62;");
    assert_false(strstr(page, "<script") || strstr(page, "<i>") || strstr(page, "href"));
    int pictures = 0;
    static const char png[] = "src='data:image/png;base64,iVBORw0KGgo";
    for (const char *next = page; (next = strstr(next, "src=")); next++, pictures++)
        assert_memory_equal(next, png, strlen(png));
    assert_int_equal(pictures, 2);
    free(page);
}

static void points_are_counted_as_points(void **state) {
    (void)state;
    scratch_text("three.xyz", "0 0 0\n1 0 0\n0 1 0\n");
    const outcome result =
        run_rastrum("profile three.xyz --size 32x32 --frames 1 --json report.json");
    assert_contains(result.out, "three.xyz: 3 points on ");
    read_report(result, 0);
    assert_near(number_at("counters.points.kept"), 3, 0);
    assert_near(number_at("counters.triangles.submitted"), 0, 0);
}

static void splats_are_not_charged_to_a_mesh(void **state) {
    (void)state;
    enum { SPLATS = 4000 };
    struct {
        float position[3], scale[3];
        uint8_t color[4], rotation[4];
    } *splats = calloc(SPLATS, sizeof *splats);
    assert_non_null(splats);
    for (int i = 0; i < SPLATS; i++) {
        for (int k = 0; k < 3; k++) {
            splats[i].position[k] = 3 * sinf((float)(i * (k + 1)));
            splats[i].scale[k] = 0.3F;
        }
        memset(splats[i].color, 20, 4);
        memcpy(splats[i].rotation, (uint8_t[]){255, 128, 128, 128}, 4);
    }
    scratch_file("haze.splat", splats, SPLATS * sizeof *splats);
    free(splats);
    read_report(
        run_rastrum("profile moving.gltf haze.splat " FRONT " --frames 5 --json report.json"), 0);
    assert_near(number_at("worst_frame.objects.0.primitives"), SPLATS, 0);
    assert_string_equal(text_at("passes.6.name"), "splats");
    assert_true(number_at("passes.6.median_ms") > number_at("passes.0.median_ms"));
}

static void the_sun_is_among_the_lights(void **state) {
    (void)state;
    read_report(
        run_rastrum("profile velvet.json " FRONT " --sun 0,20 --frames 1 --json report.json"), 0);
    assert_true(number_at("worst_frame.lights.0.fragments") > 0);
}

#define TEST(function) cmocka_unit_test_teardown(function, free_report)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(dense_mesh_is_named_first_and_is_the_brightest),
        TEST(costly_material_is_named_first),
        TEST(stack_of_sheets_is_named_first),
        TEST(worst_view_is_found_and_its_flags_draw_it),
        TEST(flags_give_the_camera_and_time_of_a_moving_run),
        TEST(only_a_slowdown_past_threshold_and_noise_fails),
        TEST(page_is_self_contained_and_names_stay_text),
        TEST(points_are_counted_as_points),
        TEST(splats_are_not_charged_to_a_mesh),
        TEST(the_sun_is_among_the_lights),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
