/* PNG textures, from libpng's encoder. */
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "io/image/read.h"
#include "support/image_files.h"

enum { WIDTH = 9, HEIGHT = 5, PIXELS = WIDTH * HEIGHT };
enum { AFTER_IHDR = 33, IEND_SIZE = 12, CRC_SIZE = 4 };

typedef struct png_kind {
    int type, depth;
    bool transparent; /* through tRNS */
    bool interlaced;
} png_kind;

typedef struct picture {
    image_file file;
    uint8_t rgba[PIXELS][4];
} picture;

static void on_write(png_struct *png, png_byte *data, size_t size) {
    append_bytes(png_get_io_ptr(png), data, size);
}

static void on_flush(png_struct *png) {
    (void)png;
}

/* A palette's entry i is (i, 255 - i, 7), with an alpha of i. The colour key is black. */
static void set_chunks(png_struct *png, png_info *info, png_kind kind) {
    png_set_IHDR(png, info, WIDTH, HEIGHT, kind.depth, kind.type, kind.interlaced, 0, 0);
    png_set_gAMA(png, info, 1.0); /* to be ignored */
    png_color palette[256];
    png_byte alphas[256];
    for (int i = 0; i < 256; i++) palette[i] = (png_color){alphas[i] = i, 255 - i, 7};
    const int length = kind.type == PNG_COLOR_TYPE_PALETTE ? 1 << kind.depth : 0;
    if (length) png_set_PLTE(png, info, palette, length);
    if (kind.transparent) png_set_tRNS(png, info, alphas, length, &(png_color_16){0});
}

static void expect(png_kind kind, const uint8_t *samples, int channels, uint8_t rgba[4]) {
    const int max = kind.depth < 8 ? (1 << kind.depth) - 1 : 255;
    if (kind.type == PNG_COLOR_TYPE_PALETTE) {
        memcpy(rgba, (uint8_t[]){*samples, 255 - *samples, 7, kind.transparent ? *samples : 255},
               4);
        return;
    }
    for (int c = 0; c < 3; c++) rgba[c] = samples[channels < 3 ? 0 : c] * 255 / max;
    rgba[3] = channels % 2 ? 255 : samples[channels - 1];
    if (kind.transparent && !(rgba[0] | rgba[1] | rgba[2])) rgba[3] = 0;
}

static picture encode(png_kind kind) {
    picture made = {0};
    png_struct *png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_info *info = png_create_info_struct(png);
    png_set_write_fn(png, &made.file, on_write, on_flush);
    set_chunks(png, info, kind);
    png_write_info(png, info);
    png_set_packing(png);

    const int channels = png_get_channels(png, info), sample_size = kind.depth == 16 ? 2 : 1;
    uint8_t bytes[PIXELS * 8], *end = bytes, *rows[HEIGHT];
    uint64_t seed = 1;
    for (int i = 0; i < PIXELS; i++) {
        if (i % WIDTH == 0) rows[i / WIDTH] = end;
        uint8_t samples[4] = {0};
        for (int c = 0; c < channels && c < 4; c++, end += sample_size) {
            if (i > 0) samples[c] = (uint8_t)(random_bits(&seed) % (1U << kind.depth));
            memset(end, samples[c], sample_size); /* 257 times the value, in 16 bits */
        }
        expect(kind, samples, channels, made.rgba[i]);
    }
    png_write_image(png, rows);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return made;
}

static picture encode_rgb(void) {
    return encode((png_kind){.type = PNG_COLOR_TYPE_RGB, .depth = 8});
}

static void assert_whole(const picture *made) {
    assert_decodes_to(&made->file, WIDTH, HEIGHT, made->rgba, 0);
}

static void every_type_and_depth_gives_8_bit_rgba(void **state) {
    (void)state;
    const struct {
        int type, least_depth, most_depth;
    } types[] = {{PNG_COLOR_TYPE_GRAY, 1, 16},
                 {PNG_COLOR_TYPE_PALETTE, 1, 8},
                 {PNG_COLOR_TYPE_RGB, 8, 16},
                 {PNG_COLOR_TYPE_GRAY_ALPHA, 8, 16},
                 {PNG_COLOR_TYPE_RGB_ALPHA, 8, 16}};
    for (size_t i = 0; i < RS_COUNT_OF(types); i++)
        for (int depth = types[i].least_depth; depth <= types[i].most_depth; depth *= 2)
            for (int options = 0; options < 4; options++) {
                const bool transparent = options & 1 && !(types[i].type & PNG_COLOR_MASK_ALPHA);
                const picture made =
                    encode((png_kind){types[i].type, depth, transparent, options & 2});
                assert_whole(&made);
            }
}

static void flaws_around_whole_pixels_are_harmless(void **state) {
    (void)state;
    picture made = encode_rgb();
    made.file.bytes[AFTER_IHDR - 1] ^= 1;                 /* IHDR's CRC */
    made.file.bytes[made.file.size - IEND_SIZE - 1] ^= 1; /* IDAT's */
    assert_whole(&made);
    const size_t after_gamma = AFTER_IHDR + 16;
    insert_bytes(&made.file, after_gamma, "\0\0\0\0IDATcrc.", 12);
    insert_bytes(&made.file, AFTER_IHDR, "\0\0\0\4iCCPjunkcrc.", 16);
    assert_whole(&made);
    append_bytes(&made.file, "junk", 4);
    assert_whole(&made);
    made.file.size -= IEND_SIZE + 4;
    assert_whole(&made);
}

static void metadata_may_be_larger_than_libpng_allows_by_default(void **state) {
    (void)state;
    const picture made = encode_rgb();
    const size_t chunk_size = 12 + (1 << 24), size = made.file.size + chunk_size;
    uint8_t *bytes = rs_alloc(size, 1, NULL);
    assert_non_null(bytes);
    memcpy(bytes, made.file.bytes, AFTER_IHDR);
    memcpy(bytes + AFTER_IHDR, (uint8_t[]){1, 0, 0, 0, 'i', 'T', 'X', 't'}, 8);
    memcpy(bytes + AFTER_IHDR + chunk_size, made.file.bytes + AFTER_IHDR,
           made.file.size - AFTER_IHDR);
    rs_image_job job = {.encoded = {bytes, size}};
    assert_true(rs_decode_images(NULL, &job, 1, RS_NO_PROGRESS, NULL));
    assert_ok(job.error.status == RS_OK, &job.error);
    assert_memory_equal(job.image.texels, made.rgba, sizeof made.rgba);
    free(job.image.texels);
    free(bytes);
}

static void damaged_pixels_are_refused(void **state) {
    (void)state;
    picture made = encode_rgb();
    assert_withstands_damage(&made.file, IEND_SIZE);
    made.file.bytes[made.file.size - IEND_SIZE - CRC_SIZE - 10] ^= 1;
    assert_image_fails(&made.file, RS_ERR_FORMAT, "damaged");
    made = encode((png_kind){PNG_COLOR_TYPE_PALETTE, 4, true, true});
    assert_withstands_damage(&made.file, IEND_SIZE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_and_depth_gives_8_bit_rgba),
        cmocka_unit_test(flaws_around_whole_pixels_are_harmless),
        cmocka_unit_test(metadata_may_be_larger_than_libpng_allows_by_default),
        cmocka_unit_test(damaged_pixels_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
