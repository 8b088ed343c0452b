/* Each sample, cut at every length and with bytes changed. It is refused by name, or is sound. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "support/gltf_fixture.h"
#include "support/invariants.h"
#include "support/samples.h"

enum { CHANGES_PER_SAMPLE = 200 };

static rs_bytes read_sample(const char *name) {
    rs_bytes file;
    rs_error err;
    assert_ok(rs_file_read(sample_path(name), &file, &err), &err);
    return file;
}

static void put(const char *name, const uint8_t *data, size_t size) {
    (void)remove(scratch_path(name)); /* some file systems flush a file that is overwritten */
    scratch_file(name, data, size);
}

static int copy_samples(void **state) {
    (void)state;
    for (size_t i = 0; i < sample_count; i++) {
        rs_bytes file = read_sample(samples[i].name);
        put(samples[i].name, file.data, file.size);
        rs_file_free(&file);
    }
    return 0;
}

/* Whether it loads without a word. */
static bool passes_with(const sample *which, const uint8_t *data, size_t size) {
    put(which->name, data, size);
    const load_result result = load_with_warnings(scratch_path(which->model));
    if (result.scene) {
        assert_null(find_flaw(result.scene));
    } else {
        assert_int_not_equal(result.err.status, RS_OK);
        assert_contains(result.err.message, which->model);
    }
    rs_scene_destroy(result.scene);
    return result.scene && result.warning_count == 0;
}

/* The longest that a cut can leave a file and still be certain to show. */
static size_t longest_noticed(const char *name, size_t size) {
    const char *extension = strrchr(name, '.');
    if (strstr(".obj.mtl.off", extension) || strstr(name, "text."))
        return 0;                                         /* a line may be the last */
    if (strcmp(extension, ".png") == 0) return size - 13; /* its last chunk holds nothing */
    if (strcmp(extension, ".laz") == 0) return size - 7;  /* one chunk needs no table entry */
    if (strcmp(extension, ".splat") == 0) return 31; /* nothing says how many records there are */
    if (strcmp(extension, ".webp") == 0) return size - 2; /* the last byte may be padding */
    return strcmp(extension, ".json") == 0 ? size - 2 : size - 1;
}

static void a_cut_at_any_length_is_noticed_or_harmless(void **state) {
    (void)state;
    for (const sample *each = samples; each < samples + sample_count; each++) {
        if (!rs_can_load(each->model)) continue;
        rs_bytes file = read_sample(each->name);
        for (size_t size = 0; size < file.size; size++)
            if (passes_with(each, file.data, size) && size > 0 &&
                size <= longest_noticed(each->name, file.size))
                fail_msg("%s passed with %zu of its %zu bytes", each->name, size, file.size);
        if (!passes_with(each, file.data, file.size)) fail_msg("%s is not clean", each->name);
        rs_file_free(&file);
    }
}

static void a_changed_byte_is_noticed_or_harmless(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (const sample *each = samples; each < samples + sample_count; each++) {
        if (!rs_can_load(each->model)) continue;
        rs_bytes file = read_sample(each->name);
        uint8_t *copy = rs_duplicate(file.data, file.size, 1, NULL);
        for (int i = 0; copy && i < CHANGES_PER_SAMPLE; i++) {
            const size_t at = random_bits(&seed) % file.size;
            copy[at] ^= 1U << random_bits(&seed) % 8;
            (void)passes_with(each, copy, file.size);
            copy[at] = file.data[at];
        }
        assert_true(copy && passes_with(each, copy, file.size));
        free(copy);
        rs_file_free(&file);
    }
}

/* An image is known by its content, so it can take the place of the PNG. */
static void assert_each_cut_is_named(const char *image, size_t spare) {
    const sample texture = {"dots.png", "parts.obj"};
    rs_bytes file = read_sample(image);
    for (size_t size = 1; size + spare < file.size; size++) {
        put(texture.name, file.data, size);
        const load_result result = load_with_warnings(scratch_path(texture.model));
        assert_ok(result.scene, &result.err);
        assert_contains(result.warnings, texture.name);
        rs_scene_destroy(result.scene);
    }
    put(texture.name, file.data, file.size);
    rs_file_free(&file);
    const load_result whole = load_with_warnings(scratch_path(texture.model));
    rs_scene_destroy(whole.scene);
    if (strstr(whole.warnings, "this build")) skip();
    assert_int_equal(whole.warning_count, 0);
}

static void a_cut_texture_is_a_warning_that_names_it(void **state) {
    (void)state;
    assert_each_cut_is_named("dots.gif", 1); /* the trailer */
    assert_each_cut_is_named("dots.tif", 0);
    assert_each_cut_is_named("dots.exr", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_cut_at_any_length_is_noticed_or_harmless, copy_samples),
        cmocka_unit_test_setup(a_changed_byte_is_noticed_or_harmless, copy_samples),
        cmocka_unit_test_setup(a_cut_texture_is_a_warning_that_names_it, copy_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
