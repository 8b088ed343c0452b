/* JPEG textures, from libjpeg's encoder, and JPEG outputs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h> /* after stdio.h */

#include "base/memory.h"
#include "io/image/jpeg_write.h"
#include "support/image_files.h"
#include "support/saved.h"

enum { WIDTH = 11, HEIGHT = 16, PIXELS = WIDTH * HEIGHT, EOI_SIZE = 2, TOLERANCE = 3 };

typedef enum coding { BASELINE, RESTARTS, SCAN_PER_COMPONENT, PROGRESSIVE } coding;

typedef struct picture {
    image_file file;
    uint8_t rgba[PIXELS][4];
} picture;

/* Inks are stored inverted, so that a K of 204 leaves four fifths of the light. */
static void paint(J_COLOR_SPACE input, uint8_t samples[PIXELS][4], uint8_t rgba[PIXELS][4]) {
    for (int i = 0; i < PIXELS; i++) {
        memcpy(samples[i], (uint8_t[]){250 - i, 20 * (i % WIDTH), 50, 204}, 4);
        for (int c = 0; c < 3; c++)
            rgba[i][c] = input == JCS_CMYK ? samples[i][c] * 4 / 5 : samples[i][c];
        rgba[i][3] = 255;
    }
}

static picture encode(J_COLOR_SPACE stored, coding how) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&codec);
    picture made = {0};
    uint8_t *bytes = made.file.bytes, samples[PIXELS][4];
    unsigned long size = sizeof made.file.bytes;
    jpeg_mem_dest(&codec, &bytes, &size);
    codec.image_width = WIDTH;
    codec.image_height = HEIGHT;
    codec.input_components = 4;
    codec.in_color_space = stored == JCS_CMYK || stored == JCS_YCCK ? JCS_CMYK : JCS_EXT_RGBX;
    paint(codec.in_color_space, samples, made.rgba);
    for (int i = 0; stored == JCS_GRAYSCALE && i < PIXELS; i++) {
        memset(samples[i], i, 3);
        memset(made.rgba[i], i, 3);
    }
    jpeg_set_defaults(&codec);
    jpeg_set_colorspace(&codec, stored);
    jpeg_set_quality(&codec, 100, TRUE);
    jpeg_scan_info scans[4];
    for (int c = 0; c < codec.num_components; c++) {
        codec.comp_info[c].h_samp_factor = codec.comp_info[c].v_samp_factor = 1;
        scans[c] = (jpeg_scan_info){.comps_in_scan = 1, .component_index = {c}, .Se = 63};
    }
    if (how == SCAN_PER_COMPONENT) {
        codec.scan_info = scans;
        codec.num_scans = codec.num_components;
    }
    if (how == PROGRESSIVE) jpeg_simple_progression(&codec);
    codec.restart_interval = how == RESTARTS;
    jpeg_start_compress(&codec, TRUE);
    for (int y = 0; y < HEIGHT; y++)
        assert_int_equal(jpeg_write_scanlines(&codec, &(uint8_t *){samples[y * WIDTH]}, 1), 1);
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    assert_ptr_equal(bytes, made.file.bytes);
    made.file.size = size;
    return made;
}

static void assert_whole(const picture *made) {
    assert_decodes_to(&made->file, WIDTH, HEIGHT, made->rgba, TOLERANCE);
}

static size_t find_marker(const image_file *file, uint8_t marker) {
    const uint8_t *found = memmem(file->bytes, file->size, (uint8_t[]){0xff, marker}, 2);
    assert_non_null(found);
    return (size_t)(found - file->bytes);
}

static void every_colour_space_and_coding_gives_opaque_rgba(void **state) {
    (void)state;
    const J_COLOR_SPACE spaces[] = {JCS_GRAYSCALE, JCS_YCbCr, JCS_RGB, JCS_CMYK, JCS_YCCK};
    for (size_t i = 0; i < RS_COUNT_OF(spaces); i++)
        for (coding how = BASELINE; how <= PROGRESSIVE; how++) {
            const picture made = encode(spaces[i], how);
            assert_whole(&made);
        }
}

static void flaws_around_whole_pixels_are_harmless(void **state) {
    (void)state;
    for (coding how = BASELINE; how <= PROGRESSIVE; how++) {
        picture made = encode(JCS_YCbCr, how);
        insert_bytes(&made.file, find_marker(&made.file, 0xda), "stray", 5);
        insert_bytes(&made.file, 0, "\xff", 1);
        assert_whole(&made);
        append_bytes(&made.file, "junk", 4);
        assert_whole(&made);
        made.file.size -= EOI_SIZE + 4;
        assert_whole(&made);
    }
}

static void missing_pixels_are_refused(void **state) {
    (void)state;
    for (coding how = BASELINE; how <= PROGRESSIVE; how++) {
        picture made = encode(JCS_YCbCr, how);
        assert_withstands_damage(&made.file, EOI_SIZE + 1); /* the last byte may be stuffing */
        made.file.size -= EOI_SIZE + 4;
        assert_image_fails(&made.file, RS_ERR_FORMAT, "truncated");
        append_bytes(&made.file, "\xff\xd9", EOI_SIZE);
        assert_image_fails(&made.file, RS_ERR_FORMAT, "damaged");
    }
}

static void too_many_scans_are_refused_before_any_is_decoded(void **state) {
    (void)state;
    enum { SCANS = 101, SCAN_SIZE = 10, COMMENT_SIZE = 2 + SCANS * SCAN_SIZE };
    image_file scans = {0}; /* without data, which a decoder would call damage */
    for (int i = 0; i < SCANS; i++) append_bytes(&scans, "\xff\xda\0\x08\1\1\0\1\x3f\0", SCAN_SIZE);
    picture made = encode(JCS_YCbCr, PROGRESSIVE);
    const size_t end = made.file.size - EOI_SIZE;
    insert_bytes(&made.file, end, scans.bytes, scans.size);
    assert_image_fails(&made.file, RS_ERR_LIMIT, "scans");
    insert_bytes(&made.file, end,
                 (uint8_t[]){0xff, JPEG_COM, COMMENT_SIZE >> 8, COMMENT_SIZE & 255}, 4);
    assert_whole(&made);
}

static void a_huffman_table_of_too_many_codes_is_refused(void **state) {
    (void)state;
    const uint8_t tables[38] = {0xff, 0xc4, 0, 36, [36] = 255, 255};
    picture made = encode(JCS_YCbCr, BASELINE);
    insert_bytes(&made.file, 2, tables, sizeof tables);
    assert_image_fails(&made.file, RS_ERR_FORMAT, "Huffman table");
}

static void arithmetic_coding_is_refused_by_name(void **state) {
    (void)state;
    picture made = encode(JCS_YCbCr, BASELINE);
    made.file.bytes[find_marker(&made.file, 0xc0) + 1] = 0xc9;
    assert_image_fails(&made.file, RS_ERR_FORMAT, "arithmetic");
}

static void noise_is_saved_with_all_its_chroma_at_high_quality(void **state) {
    (void)state;
    enum { SIDE = 128 }; /* the file outgrows the writer's first buffer */
    static uint8_t noise[4 * SIDE * SIDE];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = i % 4 == 3 ? 255 : (uint8_t)random_bits(&seed);
    rs_error err;
    assert_ok(rs_write_jpeg(scratch_path("noise.jpg"), noise, SIDE, SIDE, 100, &err), &err);
    uint8_t *saved = read_saved_jpeg("noise.jpg", SIDE, SIDE);
    for (size_t i = 0; i < sizeof noise; i++) assert_near(saved[i], noise[i], 5);
    free(saved);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_colour_space_and_coding_gives_opaque_rgba),
        cmocka_unit_test(flaws_around_whole_pixels_are_harmless),
        cmocka_unit_test(missing_pixels_are_refused),
        cmocka_unit_test(too_many_scans_are_refused_before_any_is_decoded),
        cmocka_unit_test(a_huffman_table_of_too_many_codes_is_refused),
        cmocka_unit_test(arithmetic_coding_is_refused_by_name),
        cmocka_unit_test(noise_is_saved_with_all_its_chroma_at_high_quality),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
