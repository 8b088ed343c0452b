/* Each file of cameras, cut at every length, with bytes changed, and promising too much. It is
 * refused by name, or is sound. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/memory.h"
#include "support/samples.h"
#include "support/test.h"

enum { CHANGES_PER_SAMPLE = 400 };

static rs_bytes read_sample(const char *name) {
    rs_bytes file;
    rs_error err;
    assert_ok(rs_file_read(sample_path(name), &file, &err), &err);
    return file;
}

static int copy_samples(void **state) {
    (void)state;
    for (const char *const *name = camera_samples; *name; name++) {
        rs_bytes file = read_sample(*name);
        scratch_file(*name, file.data, file.size);
        rs_file_free(&file);
    }
    return 0;
}

/* The number of views that it gives without a word of a cut; 0 if it is refused. */
static uint32_t views_with(const char *name, const uint8_t *data, size_t size, rs_error *err) {
    (void)remove(scratch_path(name)); /* some file systems flush a file that is overwritten */
    rs_camera_list list;
    if (!rs_camera_list_load(scratch_file(name, data, size), 0, 0, &list, err)) {
        assert_int_not_equal(err->status, RS_OK);
        if (!strstr(err->message, "views/images.")) assert_contains(err->message, name);
        return 0;
    }
    for (uint32_t i = 0; i < list.count; i++)
        assert_ok(rs_view_resolve(&(rs_view){.camera = list.cameras[i]}, err), err);
    const uint32_t count = *list.warnings && strstr(*list.warnings, "header") ? 0 : list.count;
    rs_camera_list_free(&list);
    return count;
}

static void a_cut_at_any_length_is_noticed_or_loses_no_view(void **state) {
    (void)state;
    for (const char *const *name = camera_samples; *name; name++) {
        rs_error err;
        rs_bytes file = read_sample(*name);
        const uint32_t all = views_with(*name, file.data, file.size, &err);
        assert_ok(all > 1, &err);
        for (size_t size = 0; size <= file.size; size++) {
            const uint32_t count = views_with(*name, file.data, size, &err);
            const bool must_show = strstr(*name, ".bin") && size < file.size;
            if (count && (count != all || must_show))
                fail_msg("%s passed with %zu of its %zu bytes", *name, size, file.size);
        }
        rs_file_free(&file);
    }
}

static void a_changed_byte_is_noticed_or_harmless(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (const char *const *name = camera_samples; *name; name++) {
        rs_error err;
        rs_bytes file = read_sample(*name);
        uint8_t *copy = rs_duplicate(file.data, file.size, 1, NULL);
        for (int i = 0; copy && i < CHANGES_PER_SAMPLE; i++) {
            const size_t at = random_bits(&seed) % file.size;
            copy[at] ^= 1U << random_bits(&seed) % 8;
            (void)views_with(*name, copy, file.size, &err);
            copy[at] = file.data[at];
        }
        assert_true(copy && views_with(*name, copy, file.size, &err));
        free(copy);
        rs_file_free(&file);
    }
}

static void assert_refused_quickly(const char *name, const uint8_t *data, size_t size,
                                   const char *part) {
    rs_error err;
    const clock_t start = clock();
    assert_int_equal(views_with(name, data, size, &err), 0);
    assert_true(clock() - start < CLOCKS_PER_SEC);
    assert_contains(err.message, name);
    assert_contains(err.message, part);
}

static void counts_that_the_file_does_not_hold_are_refused_quickly(void **state) {
    (void)state;
    enum { FIRST_POINT_COUNT = 85 };
    const struct {
        const char *name;
        size_t at;
    } counts[] = {
        {"views/images.bin", 0}, {"views/images.bin", FIRST_POINT_COUNT}, {"views/cameras.bin", 0}};
    for (size_t i = 0; i < RS_COUNT_OF(counts); i++) {
        rs_bytes file = read_sample(counts[i].name);
        uint8_t *copy = rs_duplicate(file.data, file.size, 1, NULL);
        for (int bit = 10; copy && bit < 64; bit++) {
            memcpy(copy + counts[i].at, &(uint64_t){1ULL << bit}, sizeof(uint64_t));
            assert_refused_quickly(counts[i].name, copy, file.size, "cut off");
        }
        assert_non_null(copy);
        free(copy);
        rs_file_free(&file);
    }
}

static void more_images_than_the_limit_are_refused_quickly(void **state) {
    (void)state;
    const uint64_t count = RS_MAX_VIEWS + 1;
    const size_t size = sizeof count + 73 * count; /* with no names or points */
    uint8_t *data = calloc(size, 1);
    assert_non_null(data);
    if (data) memcpy(data, &count, sizeof count);
    assert_refused_quickly("views/images.bin", data, size, "limit");
    free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_cut_at_any_length_is_noticed_or_loses_no_view, copy_samples),
        cmocka_unit_test_setup(a_changed_byte_is_noticed_or_harmless, copy_samples),
        cmocka_unit_test_setup(counts_that_the_file_does_not_hold_are_refused_quickly,
                               copy_samples),
        cmocka_unit_test_setup(more_images_than_the_limit_are_refused_quickly, copy_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
