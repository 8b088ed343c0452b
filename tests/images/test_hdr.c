/* Environments from Radiance files and from arrays. */
#include <math.h>
#include <string.h>

#include "scene/environment.h"
#include "support/test.h"

#define HEADER "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"

/* A string that may hold zeros, and its length. */
#define BYTES(text) (text), sizeof(text) - 1

/* Eight pixels: red is a run, green is literal, blue is both, and the unit is 1. */
#define CODED_ROW                                                                                  \
    "\2\2\0\10"                                                                                    \
    "\210\200"                                                                                     \
    "\10\0\1\2\3\4\5\6\7"                                                                          \
    "\206\11\2\12\13"                                                                              \
    "\210\210"

static rs_environment *load(const char *bytes, size_t size) {
    rs_error err;
    rs_environment *loaded = rs_environment_load(scratch_file("sky.hdr", bytes, size), &err);
    assert_ok(loaded, &err);
    return loaded;
}

static void assert_refused(const char *bytes, size_t size, rs_status status, const char *cause) {
    rs_error err;
    assert_null(rs_environment_load(scratch_file("bad.hdr", bytes, size), &err));
    assert_int_equal(err.status, status);
    assert_contains(err.message, "bad.hdr");
    assert_contains(err.message, cause);
}

static void a_pixel_is_its_mantissas_times_a_power_of_two(void **state) {
    (void)state;
    rs_environment *sky =
        load(BYTES(HEADER "-Y 1 +X 4\n"
                          "\200\100\0\201\207\0\0\221\377\377\377\0\377\0\0\377"));
    const float expected[] = {1, 0.5F, 0, 69120, 0, 0, 0, 0, 0, RS_MAX_RADIANCE, 0, 0};
    assert_memory_equal(sky->rgb, expected, sizeof expected);
    rs_environment_destroy(sky);
}

static void runs_of_channels_and_of_whole_pixels_are_expanded(void **state) {
    (void)state;
    rs_environment *sky = load(BYTES(HEADER "-Y 2 +X 8\n" CODED_ROW "\200\3\4\210\1\1\1\7"));
    for (size_t x = 0; x < 8; x++) {
        const float top[] = {128, (float)x, x < 6 ? 9 : (float)x + 4}, bottom[] = {128, 3, 4};
        assert_memory_equal(&sky->rgb[3 * x], top, sizeof top);
        assert_memory_equal(&sky->rgb[3 * (8 + x)], bottom, sizeof bottom);
    }
    rs_environment_destroy(sky);
}

static void other_headers_and_row_orders_give_the_same_picture(void **state) {
    (void)state;
    rs_environment *skies[] = {
        load(BYTES(HEADER "-Y 2 +X 2\n\201\0\0\210\202\0\0\210\203\0\0\210\204\0\0\210")),
        load(BYTES("#?RGBE\r\n# by hand\r\nGAMMA=1\r\n\r\n+Y 2 +X 2\r\n"
                   "\203\0\0\210\204\0\0\210\201\0\0\210\202\0\0\210")),
        load(BYTES(HEADER "-Y 2 -X 2\n\202\0\0\210\201\0\0\210\204\0\0\210\203\0\0\210"))};
    const float expected[] = {129, 0, 0, 130, 0, 0, 131, 0, 0, 132, 0, 0};
    for (size_t i = 0; i < 3; i++) {
        assert_memory_equal(skies[i]->rgb, expected, sizeof expected);
        rs_environment_destroy(skies[i]);
    }
}

static void a_file_cut_off_anywhere_is_refused(void **state) {
    (void)state;
    static const char whole[] = HEADER "-Y 2 +X 8\n" CODED_ROW "\200\3\4\210\1\1\1\7";
    for (size_t size = 0; size < sizeof whole - 1; size++)
        assert_refused(whole, size, RS_ERR_FORMAT, size < 2 ? "not a Radiance" : "cut off");
}

static void a_bad_file_is_refused_with_its_cause(void **state) {
    (void)state;
    assert_refused(BYTES("\211PNG\r\n"), RS_ERR_FORMAT, "not a Radiance");
    assert_refused(BYTES("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n"), RS_ERR_FORMAT, "FORMAT");
    assert_refused(BYTES(HEADER "+X 2 -Y 2\n"), RS_ERR_FORMAT, "size");
    assert_refused(BYTES(HEADER "-Y 0 +X 2\n"), RS_ERR_FORMAT, "size");
    assert_refused(BYTES(HEADER "-Y 2 +X 4294967297\n"), RS_ERR_FORMAT, "size");
    assert_refused(BYTES(HEADER "-Y 2 +X 16385\n"), RS_ERR_LIMIT, "16384x8192");
    assert_refused(BYTES(HEADER "-Y 1 +X 9\n" CODED_ROW), RS_ERR_FORMAT, "wrong length");
    assert_refused(BYTES(HEADER "-Y 1 +X 8\n\2\2\0\10\211\1"), RS_ERR_FORMAT, "wrong length");
    assert_refused(BYTES(HEADER "-Y 1 +X 2\n\200\0\0\1\1\1\1\2"), RS_ERR_FORMAT, "wrong length");
    rs_error err;
    assert_null(rs_environment_load(scratch_path("absent.hdr"), &err));
    assert_int_equal(err.status, RS_ERR_IO);
    assert_null(rs_environment_load(NULL, NULL));
}

static void an_array_needs_a_size_and_finite_light_that_is_not_negative(void **state) {
    (void)state;
    rs_error err;
    float rgb[6] = {0};
    assert_null(rs_environment_create(1, 1, NULL, &err));
    assert_null(rs_environment_create(0, 1, rgb, &err));
    assert_int_equal(err.status, RS_ERR_ARGUMENT);
    assert_null(rs_environment_create(1, 8193, rgb, &err));
    assert_int_equal(err.status, RS_ERR_LIMIT);
    const float bad[] = {NAN, INFINITY, -1};
    for (size_t i = 0; i < 3; i++) {
        rgb[4] = bad[i];
        assert_null(rs_environment_create(2, 1, rgb, &err));
        assert_contains(err.message, "pixel (1, 0)");
    }
    rs_environment_destroy(NULL);
}

static void the_park_has_its_sun_where_the_corpus_says(void **state) {
    (void)state;
    rs_error err;
    rs_environment *park = rs_environment_load(corpus_path("env/rooitou_park_1k.hdr"), &err);
    assert_ok(park, &err);
    size_t peak = 0;
    for (size_t i = 0; i < (size_t)3 * park->width * park->height; i++)
        if (park->rgb[i] > park->rgb[peak]) peak = i;
    const size_t column = peak / 3 % park->width, row = peak / 3 / park->width;
    assert_near(park->rgb[peak], 69120, 0);
    assert_near(((double)column + 0.5) / 1024, 0.600, 0.001);
    assert_near(((double)row + 0.5) / 512, 0.442, 0.001);
    rs_environment_destroy(park);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pixel_is_its_mantissas_times_a_power_of_two),
        cmocka_unit_test(runs_of_channels_and_of_whole_pixels_are_expanded),
        cmocka_unit_test(other_headers_and_row_orders_give_the_same_picture),
        cmocka_unit_test(a_file_cut_off_anywhere_is_refused),
        cmocka_unit_test(a_bad_file_is_refused_with_its_cause),
        cmocka_unit_test(an_array_needs_a_size_and_finite_light_that_is_not_negative),
        cmocka_unit_test(the_park_has_its_sun_where_the_corpus_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
