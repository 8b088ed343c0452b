/* Files of Gaussian splats. tests/samples/generate_splats.py wrote the samples. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "io/splats/decode.h"
#include "kernels/core/array.h"
#include "support/gltf_fixture.h"
#include "support/samples.h"

#define FLOAT(name) "property float " name "\n"
#define PLACE                                                                                      \
    FLOAT("x") FLOAT("y") FLOAT("z") FLOAT("rot_0") FLOAT("rot_1") FLOAT("rot_2") FLOAT("rot_3")
#define DISC PLACE FLOAT("scale_0") FLOAT("scale_1")
#define BALL DISC FLOAT("scale_2")

static const rs_splat_set *set_of(const rs_scene *scene) {
    assert_non_null(scene->meshes.items[0].splats);
    return scene->meshes.items[0].splats;
}

static rs_scene *load_clean(const char *path) {
    const load_result result = load_with_warnings(path);
    assert_ok(result.scene, &result.err);
    assert_string_equal(result.warnings, "");
    return result.scene;
}

/* Undoes kernels/scene/gaussian.h's packing. */
static rs_splat_values splat_of(const rs_splat_set *set, uint32_t number) {
    size_t at = 0;
    while (set->gaussians[at].number != number) at++;
    const rs_gaussian *stored = &set->gaussians[at];
    const uint8_t *color = (const uint8_t *)&set->colors[at * rs_color_blocks(set->degree)];
    uint16_t halves[4];
    memcpy(halves, color, sizeof halves);
    rs_splat_values values = {.opacity = stored->opacity / 65535.0F};
    for (int i = 0; i < 4; i++) values.rotation[i] = stored->rotation[i];
    for (int i = 0; i < 3; i++) {
        values.position[i] = stored->position[i];
        values.scale[i] = rs_unpack_scale(stored->scale[i]);
        values.harmonics[0][i] = rs_harmonic_of_color(rs_half_to_float(halves[i]));
        for (uint32_t k = 0; k < rs_higher_coefficients(set->degree); k++)
            values.harmonics[k + 1][i] =
                (color[sizeof halves + 3 * k + i] - 128) * rs_half_to_float(halves[3]);
    }
    return values;
}

static double wave(uint32_t splat, uint32_t k) {
    return sin((splat + 1.0) * pow(k + 2, 1.5));
}

/* To within half a step of the coarsest format. */
static void assert_is_example(const rs_splat_set *set, uint32_t i) {
    const rs_splat_values values = splat_of(set, i);
    for (uint32_t c = 0; c < 3; c++) {
        assert_near(values.position[c], wave(i, c), 1e-3);
        assert_near(logf(values.scale[c]), wave(i, 3 + c) - 3, 0.033);
        for (uint32_t k = 0; k <= rs_higher_coefficients(set->degree); k++)
            assert_near(values.harmonics[k][c], (k ? 0.4 : 1) * wave(i, 11 + 3 * k + c), 0.018);
    }
    assert_near(values.opacity, 0.6 + 0.3 * wave(i, 10), 0.005);
    double dot = 0, own = 0, wanted = 0;
    for (uint32_t c = 0; c < 4; c++) {
        dot += values.rotation[c] * wave(i, 6 + c);
        own += values.rotation[c] * values.rotation[c];
        wanted += wave(i, 6 + c) * wave(i, 6 + c);
    }
    assert_near(fabs(dot) / sqrt(own * wanted), 1, 1e-3);
}

static void every_format_holds_the_same_splats(void **state) {
    (void)state;
    const struct {
        const char *name;
        uint32_t degree;
        double up;
    } files[] = {{"splats/trained.ply", 1, -1},
                 {"splats/compressed.ply", 1, -1},
                 {"splats/plain.splat", 0, -1},
                 {"splats/version2.spz", 1, 1},
                 {"splats/version3.spz", 1, 1},
                 {"splats/version4.spz", 1, 1},
                 {"splats/version1.sog", 1, -1},
                 {"splats/version3.sog", 1, -1},
                 {"splats/meta.json", 1, -1},
                 {"splats", 1, -1},
                 {"splats/", 1, -1},
                 {"splats/splats.glb", 1, 1}};
    for (size_t i = 0; i < RS_COUNT_OF(files); i++) {
        rs_scene *scene = load_clean(sample_path(files[i].name));
        const rs_scene_info info = rs_scene_describe(scene);
        assert_true(info.splats == 3 && info.points == 0 && info.instances == 1);
        assert_int_equal(set_of(scene)->degree, files[i].degree);
        assert_false(set_of(scene)->antialiased || set_of(scene)->linear);
        assert_near(rs_scene_subject(scene).up[1], files[i].up, 0);
        for (uint32_t j = 0; j < 3; j++) assert_is_example(set_of(scene), j);
        rs_scene_destroy(scene);
    }
}

/* ---- PLY ---- */

static const char *text_ply(const char *comment, int count, const char *properties,
                            const char *rows) {
    char text[4096];
    (void)snprintf(text, sizeof text,
                   "ply\nformat ascii 1.0\ncomment %s\nelement vertex %d\n%send_header\n%s\n",
                   comment, count, properties, rows);
    return scratch_text("a.ply", text);
}

static void comments_say_how_a_ply_was_trained(void **state) {
    (void)state;
    const struct {
        const char *comment;
        bool antialiased, flat;
        double up_z;
    } cases[] = {
        {"SplatRenderMode: mip", true, false, 0},  {"SplatRenderMode: default", false, false, 0},
        {"SplatRenderMode: 2dgs", false, true, 0}, {"antialiased 1\r", true, false, 0},
        {"antialiased 0", false, false, 0},        {"Vertical Axis: z", false, false, 1}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_scene *scene = load_clean(text_ply(cases[i].comment, 1, BALL, "0 0 0 1 0 0 0 0 0 0"));
        assert_int_equal(set_of(scene)->antialiased, cases[i].antialiased);
        assert_near(set_of(scene)->blur, cases[i].antialiased ? 0.1 : 0.3, 1e-6);
        assert_near(splat_of(set_of(scene), 0).scale[2], !cases[i].flat, 1e-9);
        assert_near(rs_scene_subject(scene).up[2], cases[i].up_z, 0);
        rs_scene_destroy(scene);
    }
}

static void two_scales_make_a_disc_and_plain_colours_serve(void **state) {
    (void)state;
    rs_scene *scene = load_clean(
        text_ply("", 1, DISC "property uchar red\nproperty uchar green\nproperty uchar blue\n",
                 "0 0 0 1 0 0 0 0 0.693147 255 51 0"));
    const rs_splat_values values = splat_of(set_of(scene), 0);
    for (int i = 0; i < 3; i++) {
        assert_near(values.scale[i], ((double[]){1, 2, 0})[i], 1e-3);
        assert_near(0.5 + RS_HARMONIC_0 * values.harmonics[0][i], ((double[]){1, 0.2, 0})[i], 1e-3);
    }
    assert_near(values.opacity, 1, 0);
    rs_scene_destroy(scene);
}

static void incomplete_splats_are_points_with_a_warning(void **state) {
    (void)state;
    const load_result result =
        load_with_warnings(text_ply("", 1, PLACE FLOAT("scale_0"), "0 0 0 1 0 0 0 0"));
    assert_ok(result.scene, &result.err);
    assert_contains(result.warnings, "drawn as points");
    assert_int_equal(rs_scene_describe(result.scene).points, 1);
    rs_scene_destroy(result.scene);
}

/* Property f_rest_N has the value N / 100. */
static const char *ply_with_harmonics(int count) {
    char properties[3000] = BALL, row[512] = "0 0 0 1 0 0 0 0 0 0";
    for (int i = count - 1; i >= 0; i--) {
        (void)snprintf(strchr(properties, 0), 48, "property double f_rest_%d\n", i);
        (void)snprintf(strchr(row, 0), 16, " 0.%02d", i);
    }
    return text_ply("", 1, properties, row);
}

static void harmonics_of_any_degree_go_channel_by_channel(void **state) {
    (void)state;
    for (uint32_t degree = 0; degree <= 4; degree++) {
        const uint32_t stored = degree * (degree + 2);
        const load_result result = load_with_warnings(ply_with_harmonics(3 * (int)stored));
        assert_ok(result.scene, &result.err);
        assert_int_equal(result.warning_count, degree == 4);
        assert_int_equal(set_of(result.scene)->degree, degree == 4 ? 3 : degree);
        const rs_splat_values values = splat_of(set_of(result.scene), 0);
        for (uint32_t k = 0; k < stored && k < 15; k++)
            for (uint32_t c = 0; c < 3; c++)
                assert_near(values.harmonics[k + 1][c], (c * stored + k) / 100.0, 0.004);
        rs_scene_destroy(result.scene);
    }
    assert_load_fails(ply_with_harmonics(12), "12 properties f_rest_N");
}

static void undefined_splats_are_dropped_with_a_warning(void **state) {
    (void)state;
    const load_result result = load_with_warnings(
        text_ply("", 3, BALL FLOAT("opacity"),
                 "nan 0 0 1 0 0 0 0 0 0 0\n7 0 0 1 0 0 0 0 0 -inf inf\n9 0 0 1 0 0 0 999 0 0 0"));
    assert_ok(result.scene, &result.err);
    assert_contains(result.warnings, "dropped 2 splats");
    const rs_scene_info info = rs_scene_describe(result.scene);
    assert_true(info.bounds_min[0] == 7 && info.bounds_max[0] == 7);
    rs_scene_destroy(result.scene);
    assert_load_fails(text_ply("", 1, BALL, "nan 0 0 1 0 0 0 0 0 0"), "every splat");
}

/* Floats are half a metre apart there. The last splat is a stray. */
static void map_coordinates_keep_their_digits(void **state) {
    (void)state;
    enum { COUNT = 20 };
    char rows[2048] = "";
    for (int i = 0; i < COUNT; i++)
        (void)snprintf(strchr(rows, 0), 64, "500000.%03d %d.%03d 10 1 0 0 0 -5 -5 -5\n", i + 1,
                       i < COUNT - 1 ? 5000000 : 5400000, 7 * i + 1);
    rs_scene *scene = load_clean(text_ply("", COUNT, BALL, rows));
    const double *origin = scene->meshes.items[0].origin;
    for (uint32_t i = 0; i < COUNT - 1; i++) {
        const rs_splat_values values = splat_of(set_of(scene), i);
        assert_near(origin[0] + values.position[0], 500000.001 + 0.001 * i, 1e-6);
        assert_near(origin[1] + values.position[1], 5000000.001 + 0.007 * i, 1e-6);
    }
    const rs_scene_info info = rs_scene_describe(scene);
    assert_near(info.bounds_min[0], 500000.001, 1e-6);
    assert_near(info.bounds_max[0], 500000.020, 1e-6);
    rs_scene_destroy(scene);
}

/* ---- Damage, and references ---- */

/* Copies a sample, with the first `old` in it replaced. */
static const char *edited(const char *name, const char *old, const char *new) {
    rs_bytes file;
    assert_true(rs_file_read(sample_path(name), &file, NULL));
    const uint8_t *at = memmem(file.data, file.size, old, strlen(old));
    assert_non_null(at);
    RS_LIST(uint8_t) copy = {0};
    for (const uint8_t *byte = file.data; byte < file.data + file.size; byte++) {
        for (const char *letter = new; byte == at &&*letter; letter++)
            assert_true(RS_LIST_PUSH(&copy, (uint8_t)*letter, NULL));
        if (byte < at || byte >= at + strlen(old)) assert_true(RS_LIST_PUSH(&copy, *byte, NULL));
    }
    const char *path = scratch_file(name, copy.items, copy.count);
    free(copy.items);
    rs_file_free(&file);
    return path;
}

static int copy_samples(void **state) {
    (void)state;
    for (size_t i = 0; i < sample_count; i++)
        if (strstr(samples[i].name, "splats/")) edited(samples[i].name, "", "");
    return 0;
}

static void a_fault_is_named(void **state) {
    (void)state;
    const char *const cases[][4] = {
        {"splats/compressed.ply", "max_scale_y", "max_scale_w", "element \"chunk\""},
        {"splats/compressed.ply", "uint packed_scale", "float packed_scale", "as uint"},
        {"splats/compressed.ply", "element sh 3", "element sh 2", "3 of element \"sh\""},
        {"splats/plain.splat", "", "x", "97 bytes"},
        {"splats/version4.spz", "NGSP\4", "NGSP\5", "SPZ version 5"},
        {"splats/version4.spz", "NGSP", "PSGN", "of another kind"},
        {"splats/version4.spz", "\x28\xb5", "\x28\xb6", "stream 0 is damaged"},
        {"splats/version1.sog", "PK\5\6", "PK\5\5", "truncated"},
        {"splats/meta.json", "\"version\": 2", "\"version\": 4", "SOG version 4"},
        {"splats/meta.json", "\"count\": 3", "\"count\": 5", "means_l.webp: its 2x2 pixels"},
        {"splats/meta.json", "quats.webp", "absent.webp", "absent.webp"},
        {"splats/meta.json", "shN_centroids", "quats", "2 pixels wide"},
        {"splats/meta.json", "shN_labels", "means_l", "the palette has 64 entries"},
        {"splats/meta.json", "codebook", "cookbook", "scales.codebook"},
        {"splats/splats.glb", "1_COEF_2", "1_COEF_7", "SH_DEGREE_1_COEF_2"},
        {"splats/splats.glb", "srgb_rec709", "srgb_rec999", "colorSpace"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_load_fails(edited(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
}

static void a_file_may_ask_for_another_look(void **state) {
    (void)state;
    rs_scene *scenes[] = {
        load_clean(edited("splats/meta.json", "{", "{\"model\":\"antialiased\",")),
        load_clean(edited("splats/meta.json", "{", "{\"model\":\"2dgs\",")),
        load_clean(edited("splats/splats.glb", "\"srgb_rec709", " \"lin_rec709"))};
    assert_true(set_of(scenes[0])->antialiased);
    assert_near(splat_of(set_of(scenes[1]), 0).scale[2], 0, 1e-9);
    assert_true(set_of(scenes[2])->linear);
    for (size_t i = 0; i < RS_COUNT_OF(scenes); i++) rs_scene_destroy(scenes[i]);
}

/* One splat of degree 0, and a record for the coordinate system. */
static void an_spz_may_state_its_axes(void **state) {
    (void)state;
    uint8_t file[48] = {'N', 'G',        'S',      'P', 3,    [8] = 1, [13] = 12,
                        3,   [25] = 255, [36] = 3, 0,   0xBE, 0xAD,    4};
    const double systems[][3] = {
        {4, 1, 0}, {6, -1, 0}, {10, 0, -1}, {12, 0, 1}}; /* RUB, RDF, RFD, RFU */
    for (size_t i = 0; i < RS_COUNT_OF(systems); i++) {
        file[44] = (uint8_t)systems[i][0];
        rs_scene *scene = load_clean(scratch_file("a.spz", file, sizeof file));
        const rs_subject subject = rs_scene_subject(scene);
        assert_true(subject.up[1] == systems[i][1] && subject.up[2] == systems[i][2]);
        assert_true(set_of(scene)->antialiased);
        rs_scene_destroy(scene);
    }
}

static void a_splat_file_may_start_like_utf16(void **state) {
    (void)state;
    const uint8_t record[32] = {0xFF, 0xFE, 0x80, 0x3F, [27] = 255};
    rs_scene *scene = load_clean(scratch_file("a.splat", record, sizeof record));
    assert_near(splat_of(set_of(scene), 0).position[0], 1 + 0xFEFF * 0x1p-23, 0);
    rs_scene_destroy(scene);
}

static void a_loose_sog_keeps_to_its_folder(void **state) {
    (void)state;
    rs_bytes image;
    assert_true(rs_file_read(sample_path("splats/quats.webp"), &image, NULL));
    const char *outside = scratch_file("outside/turns.webp", image.data, image.size);
    rs_file_free(&image);
    const char *const allowed = scratch_path("outside");
    const char *const references[] = {"../outside/turns.webp", outside};
    for (size_t i = 0; i < RS_COUNT_OF(references); i++) {
        const char *path = edited("splats/meta.json", "quats.webp", references[i]);
        assert_load_fails(path, "--allow");
        rs_error err;
        rs_load_options options = {.allow = &allowed, .allow_count = 1};
        rs_scene *scene = rs_scene_load(path, &options, &err);
        assert_ok(scene, &err);
        rs_scene_destroy(scene);
        options.confine = true;
        assert_null(rs_scene_load(path, &options, &err));
        assert_contains(err.message, "confined");
    }
}

static void a_scene_file_places_splats_and_may_be_named_meta(void **state) {
    (void)state;
    rs_scene *scene = load_clean(scratch_text(
        "meta.json",
        "{\"version\":1,\"objects\":[{\"name\":\"means\",\"model\":\"splats/meta.json\",\"fit\":2,"
        "\"anchor\":\"center\",\"rotate\":[180,0,0]}]}"));
    const rs_subject subject = rs_scene_subject(scene);
    double longest = 0;
    for (int i = 0; i < 3; i++) {
        assert_near(subject.bounds_min[i], -subject.bounds_max[i], 1e-9);
        longest = fmax(longest, 2 * subject.bounds_max[i]);
    }
    assert_near(longest, 2, 1e-9);
    assert_near(subject.up[1], 1, 0);
    rs_scene_destroy(scene);
}

static void a_scene_file_may_name_the_folder_of_a_sog(void **state) {
    (void)state;
    rs_scene *scene = load_clean(scratch_text(
        "scene.json",
        "{\"version\":1,\"objects\":[{\"model\":\"splats\"},{\"model\":\"splats/\"}]}"));
    assert_int_equal(rs_scene_describe(scene).splats, 6);
    rs_scene_destroy(scene);
}

/* The bounds are those of its meta.json, which are logarithms. */
static void a_real_capture_loads(void **state) {
    (void)state;
    rs_scene *scene = load_clean(corpus_path("splats/playbot/meta.json"));
    const rs_scene_info info = rs_scene_describe(scene);
    assert_int_equal(info.splats, 31000);
    assert_int_equal(set_of(scene)->degree, 2);
    assert_near(info.bounds_min[1], -expm1(0.7329627), 1e-3);
    assert_near(info.bounds_max[0], expm1(0.7076816), 1e-3);
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_holds_the_same_splats),
        cmocka_unit_test(comments_say_how_a_ply_was_trained),
        cmocka_unit_test(two_scales_make_a_disc_and_plain_colours_serve),
        cmocka_unit_test(incomplete_splats_are_points_with_a_warning),
        cmocka_unit_test(harmonics_of_any_degree_go_channel_by_channel),
        cmocka_unit_test(undefined_splats_are_dropped_with_a_warning),
        cmocka_unit_test(map_coordinates_keep_their_digits),
        cmocka_unit_test_setup(a_fault_is_named, copy_samples),
        cmocka_unit_test_setup(a_file_may_ask_for_another_look, copy_samples),
        cmocka_unit_test(an_spz_may_state_its_axes),
        cmocka_unit_test(a_splat_file_may_start_like_utf16),
        cmocka_unit_test_setup(a_loose_sog_keeps_to_its_folder, copy_samples),
        cmocka_unit_test_setup(a_scene_file_places_splats_and_may_be_named_meta, copy_samples),
        cmocka_unit_test_setup(a_scene_file_may_name_the_folder_of_a_sog, copy_samples),
        cmocka_unit_test(a_real_capture_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
