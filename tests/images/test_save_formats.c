/* How each output is laid out in .npy, OpenEXR and PNG files. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "support/saved_exr.h"

enum { WIDTH = 23, HEIGHT = 37, PIXELS = WIDTH * HEIGHT, MOST_CHANNELS = 11 };

static const struct {
    rs_output output;
    uint32_t channels;
    const char *names, *shape;
} KINDS[] = {{RS_OUTPUT_DEPTH, 1, "Y", "(37, 23)"},
             {RS_OUTPUT_NORMALS, 3, "R G B", "(37, 23, 3)"},
             {RS_OUTPUT_IDS, 2, "R G", "(37, 23, 2)"},
             {RS_OUTPUT_LINEAR, 4, "R G B A", "(37, 23, 4)"},
             {RS_OUTPUT_ALBEDO, 3, "R G B", "(37, 23, 3)"},
             {RS_OUTPUT_POSITION, 3, "R G B", "(37, 23, 3)"},
             {RS_OUTPUT_UV, 2, "R G", "(37, 23, 2)"},
             {RS_OUTPUT_BARYCENTRICS, 3, "R G B", "(37, 23, 3)"},
             {RS_OUTPUT_ROUGHNESS, 1, "Y", "(37, 23)"},
             {RS_OUTPUT_METALLIC, 1, "Y", "(37, 23)"},
             {RS_OUTPUT_EMISSION, 3, "R G B", "(37, 23, 3)"},
             {RS_OUTPUT_MAPPED_NORMALS, 3, "R G B", "(37, 23, 3)"},
             {RS_OUTPUT_CAMERA_NORMALS, 3, "R G B", "(37, 23, 3)"},
             {RS_OUTPUT_CAMERA_MAPPED_NORMALS, 3, "R G B", "(37, 23, 3)"},
             {RS_OUTPUT_FLOW, 2, "R G", "(37, 23, 2)"},
             {RS_OUTPUT_ATTRIBUTE, 1, "Y", "(37, 23, 1)"},
             {RS_OUTPUT_ATTRIBUTE, 4, "R G B A", "(37, 23, 4)"},
             {RS_OUTPUT_ATTRIBUTE, MOST_CHANNELS,
              "channel0000 channel0001 channel0002 channel0003 channel0004 channel0005 channel0006 "
              "channel0007 channel0008 channel0009 channel0010",
              "(37, 23, 11)"}};

/* Any bits, NaNs among them. The first part does not compress, and the rest does. */
static rs_buffer make_noise(size_t kind) {
    static uint32_t bits[PIXELS * MOST_CHANNELS];
    const size_t count = (size_t)PIXELS * KINDS[kind].channels;
    uint64_t seed = kind + 1;
    for (size_t i = 0; i < count; i++)
        bits[i] = i < count / 2 || i % 7 == 0 ? random_bits(&seed) : UINT32_MAX;
    const bool attribute = KINDS[kind].output == RS_OUTPUT_ATTRIBUTE;
    return (rs_buffer){bits, 4 * count, WIDTH, HEIGHT,
                       .channels = attribute ? KINDS[kind].channels : 0};
}

static void save(const char *name, rs_output output, rs_buffer image) {
    rs_error err;
    assert_ok(rs_buffer_save(&image, output, scratch_path(name), NULL, &err), &err);
}

static void assert_unsaved(const char *name, rs_output output, rs_buffer image, const char *part) {
    rs_error err;
    assert_false(rs_buffer_save(&image, output, scratch_text(name, "old"), NULL, &err));
    assert_contains(err.message, part);
    assert_saved_text(name, "old");
}

static void npy_keeps_every_bit_of_every_output(void **state) {
    (void)state;
    for (size_t i = 0; i < RS_COUNT_OF(KINDS); i++) {
        const rs_buffer image = make_noise(i);
        save("a.npy", KINDS[i].output, image);
        void *read = read_saved_npy("a.npy", KINDS[i].output == RS_OUTPUT_IDS ? "'<i4'" : "'<f4'",
                                    KINDS[i].shape, image.bytes / 4);
        assert_memory_equal(read, image.data, image.bytes);
        free(read);
    }
}

static void exr_keeps_every_bit_of_every_output(void **state) {
    (void)state;
    skip_without_exr();
    for (size_t i = 0; i < RS_COUNT_OF(KINDS); i++) {
        const rs_buffer image = make_noise(i);
        save("a.EXR", KINDS[i].output, image);
        void *read = read_saved_exr("a.EXR", WIDTH, HEIGHT, KINDS[i].names,
                                    KINDS[i].output == RS_OUTPUT_IDS ? EXR_UINT : EXR_FLOAT);
        assert_memory_equal(read, image.data, image.bytes);
        free(read);
    }
}

static void exr_has_views_one_below_another_even_of_one_pixel(void **state) {
    (void)state;
    skip_without_exr();
    const float depths[3] = {1, 2, 3};
    for (uint32_t views = 1; views <= 3; views++) {
        save("views.exr", RS_OUTPUT_DEPTH,
             (rs_buffer){depths, 4 * (size_t)views, 1, 1, .views = views});
        float *read = read_saved_exr("views.exr", 1, (int)views, "Y", EXR_FLOAT);
        for (uint32_t i = 0; i < views; i++) assert_near(read[i], depths[i], 0);
        free(read);
    }
}

static void mask_is_white_in_png_and_one_in_npy(void **state) {
    (void)state;
    const uint8_t mask[8] = {0, 1, 1, 0, 1, 0, 0, 1}, white[8] = {0, 255, 255, 0, 255, 0, 0, 255};
    save("mask.png", RS_OUTPUT_MASK, (rs_buffer){mask, 8, 4, .height = 2});
    save("mask.npy", RS_OUTPUT_MASK, (rs_buffer){mask, 8, 4, .height = 2});
    uint8_t *png = read_saved_mask_png("mask.png", 4, 2);
    uint8_t *npy = read_saved_npy("mask.npy", "'|b1'", "(2, 4)", 2);
    assert_memory_equal(png, white, sizeof white);
    assert_memory_equal(npy, mask, sizeof mask);
    free(png);
    free(npy);
}

static void normals_in_png_are_within_half_a_step_and_empty_is_black(void **state) {
    (void)state;
    static float normals[PIXELS][3] = {
        {0, 0, 0}, {-1, 0, 0}, {0, 1.000001F, 0}, {0, 0, -1.000001F}};
    uint64_t seed = 5;
    for (int i = 4; i < PIXELS; i++)
        for (int c = 0; c < 3; c++) normals[i][c] = (float)random_between(&seed, -1, 1);
    const rs_buffer image = {normals, sizeof normals, WIDTH, .height = HEIGHT};
    save("normals.png", RS_OUTPUT_CAMERA_NORMALS, image);
    uint16_t *read = read_saved_normals_png("normals.png", WIDTH, HEIGHT);
    assert_int_equal(read[0] | read[1] | read[2], 0);
    for (int i = 3; i < 3 * PIXELS; i++)
        assert_near(read[i] / 65535.0 * 2 - 1, normals[i / 3][i % 3], 1.0001 / 65535);
    free(read);
    normals[9][1] = NAN;
    assert_unsaved("normals.png", RS_OUTPUT_NORMALS, image, "a component of nan");
    normals[9][1] = -1.01F;
    assert_unsaved("normals.png", RS_OUTPUT_NORMALS, image, "a component of -1.01");
}

static void ids_in_png_count_from_one_and_never_wrap(void **state) {
    (void)state;
    int32_t ids[4][2] = {{-1, -1}, {0, 7}, {65534, 1 << 29}, {255, 0}};
    const rs_buffer image = {ids, sizeof ids, 2, .height = 2};
    save("ids.png", RS_OUTPUT_IDS, image);
    uint16_t *read = read_saved_depth_png("ids.png", 2, 2);
    assert_memory_equal(read, ((uint16_t[]){0, 1, 65535, 256}), 8);
    free(read);
    ids[3][0] = 65535;
    assert_unsaved("ids.png", RS_OUTPUT_IDS, image, "instance 65535, and a PNG holds 0 to 65534");
}

static void a_format_that_cannot_hold_an_output_names_those_that_can(void **state) {
    (void)state;
    const float values[4] = {0};
    const rs_buffer image = {values, sizeof values, 2, .height = 1};
    assert_unsaved("a.png", RS_OUTPUT_FLOW, image, "save flow as .npy or .exr");
    assert_unsaved("a.exr", RS_OUTPUT_MASK, image, "save a mask as .npy or .png");
    assert_unsaved("a.exr", RS_OUTPUT_COLOR, image, "save colour as .png, .jpg or .npy");
    assert_unsaved("a.jpg", RS_OUTPUT_IDS, image, "save ids as .npy, .exr or .png");
    assert_unsaved("a.npy", RS_OUTPUT_ATTRIBUTE, image, "has 0 channels");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(npy_keeps_every_bit_of_every_output),
        cmocka_unit_test(exr_keeps_every_bit_of_every_output),
        cmocka_unit_test(exr_has_views_one_below_another_even_of_one_pixel),
        cmocka_unit_test(mask_is_white_in_png_and_one_in_npy),
        cmocka_unit_test(normals_in_png_are_within_half_a_step_and_empty_is_black),
        cmocka_unit_test(ids_in_png_count_from_one_and_never_wrap),
        cmocka_unit_test(a_format_that_cannot_hold_an_output_names_those_that_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
