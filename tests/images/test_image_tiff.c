/* TIFF textures, written here from the TIFF 6.0 specification. */
#include <string.h>

#include "support/image_files.h"

enum { WIDTH = 256, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC = 262, OFFSETS = 273, ORIENTATION };
enum { SAMPLES = 277, BYTE_COUNTS = 279, PLANAR = 284, PALETTE = 320, TILE_WIDTH = 322 };
enum { TILE_HEIGHT = 323, TILE_OFFSETS, TILE_BYTE_COUNTS, EXTRA_SAMPLES = 338, SAMPLE_FORMAT };
enum { WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, INDEXED, CMYK = 5, LAB = 8 };
enum { UNSPECIFIED, PREMULTIPLIED, STRAIGHT, FLOATS = 3, SHORT = 3, HEADER_BYTES = 8 };

typedef struct field {
    uint16_t tag, count, values[12];
} field;

#define ONE(tag, value)                                                                            \
    {                                                                                              \
        tag, 1, {                                                                                  \
            value                                                                                  \
        }                                                                                          \
    }
#define TIFF(pixels, ...) make_tiff(pixels, sizeof(pixels), (field[]){__VA_ARGS__, {0}})

static const field *find_field(const field *fields, int tag) {
    for (; fields->tag; fields++)
        if (fields->tag == tag) return fields;
    return NULL;
}

/* The pixels, the directory, and then its longer values. Unless the fields say otherwise, it is one
 * strip of one row of two pixels. */
static image_file make_tiff(const void *pixels, size_t size, const field *fields) {
    field defaults[] = {ONE(WIDTH, 2),
                        ONE(HEIGHT, 1),
                        ONE(OFFSETS, HEADER_BYTES),
                        ONE(BYTE_COUNTS, (uint16_t)size),
                        {0}};
    if (find_field(fields, TILE_WIDTH)) defaults[2].tag = 0;
    const field *sorted[16];
    uint32_t count = 0;
    for (int tag = WIDTH; tag <= SAMPLE_FORMAT; tag++) {
        const field *given = find_field(fields, tag);
        sorted[count] = given ? given : find_field(defaults, tag);
        count += sorted[count] != NULL;
    }
    image_file file = {"II*", 4}, longer = {0};
    append_little_endian(&file, HEADER_BYTES + size, 4);
    append_bytes(&file, pixels, size);
    append_little_endian(&file, count, 2);
    const size_t end = file.size + (size_t)12 * count + 4;
    for (uint32_t i = 0; i < count; i++) {
        const field *each = sorted[i];
        append_little_endian(&file, each->tag | SHORT << 16, 4);
        append_little_endian(&file, each->count, 4);
        if (each->count > 2) append_little_endian(&file, end + longer.size, 4);
        for (int j = 0; j < each->count || j < 2; j++)
            append_little_endian(each->count > 2 ? &longer : &file, each->values[j], 2);
    }
    append_little_endian(&file, 0, 4);
    append_bytes(&file, longer.bytes, longer.size);
    return file;
}

static void assert_pair(image_file file, const uint8_t rgba[8]) {
    assert_decodes_to(&file, 2, 1, rgba, 0);
    assert_withstands_damage(&file, 0);
}

static void integers_of_every_depth_are_scaled_to_bytes(void **state) {
    (void)state;
    const uint8_t greys[] = {85, 85, 85, 255, 170, 170, 170, 255};
    const uint8_t two[] = {0x60}, four[] = {0xa5}, twelve[] = {0x55, 0x5a, 0xaa};
    const uint16_t sixteen[] = {0x5500, 0xaaff};
    const uint32_t wide[] = {0x55555555, 0xaaaaaaaa};
    assert_pair(TIFF(two, ONE(BITS, 2), ONE(PHOTOMETRIC, BLACK_IS_ZERO)), greys);
    assert_pair(TIFF(four, ONE(BITS, 4), ONE(PHOTOMETRIC, WHITE_IS_ZERO)), greys);
    assert_pair(TIFF(twelve, ONE(BITS, 12), ONE(PHOTOMETRIC, BLACK_IS_ZERO)), greys);
    assert_pair(TIFF(sixteen, ONE(BITS, 16), ONE(PHOTOMETRIC, BLACK_IS_ZERO)), greys);
    assert_pair(TIFF(wide, ONE(BITS, 32), ONE(PHOTOMETRIC, BLACK_IS_ZERO)), greys);
}

static void floats_are_linear_light(void **state) {
    (void)state;
    const uint8_t srgb[] = {188, 188, 188, 255, 255, 255, 255, 255};
    const uint16_t halves[] = {0x3800, 0x4000};
    const float singles[] = {0.5F, 2};
    const double doubles[] = {0.5, 2};
    assert_pair(TIFF(halves, ONE(BITS, 16), ONE(SAMPLE_FORMAT, FLOATS)), srgb);
    assert_pair(TIFF(singles, ONE(BITS, 32), ONE(SAMPLE_FORMAT, FLOATS)), srgb);
    assert_pair(TIFF(doubles, ONE(BITS, 64), ONE(SAMPLE_FORMAT, FLOATS)), srgb);
    const image_file data = TIFF(singles, ONE(BITS, 32), ONE(SAMPLE_FORMAT, FLOATS));
    assert_first_data_texel(&data, (uint8_t[]){128, 128, 128, 255});
}

static void palettes_and_inks_become_rgb(void **state) {
    (void)state;
    const uint8_t colors[] = {255, 0, 51, 255, 0, 102, 0, 255};
    const uint8_t indices[] = {0x80}, inks[] = {0, 255, 204, 0, 255, 0, 255, 153};
    assert_pair(TIFF(indices, ONE(BITS, 1), ONE(PHOTOMETRIC, INDEXED),
                     {PALETTE, 6, {0, 0xffff, 0x6666, 0, 0, 0x3333}}),
                colors);
    assert_pair(TIFF(indices, ONE(BITS, 1), ONE(PHOTOMETRIC, INDEXED),
                     {PALETTE, 6, {0, 255, 102, 0, 0, 51}}),
                colors);
    assert_pair(TIFF(inks, ONE(BITS, 8), ONE(PHOTOMETRIC, CMYK), ONE(SAMPLES, 4)), colors);
}

#define RGBA(meaning)                                                                              \
    ONE(BITS, 8), ONE(PHOTOMETRIC, RGB), ONE(SAMPLES, 4), ONE(EXTRA_SAMPLES, meaning)

static void alpha_ends_up_straight(void **state) {
    (void)state;
    const uint8_t straight[] = {250, 100, 50, 51, 7, 8, 9, 0};
    const uint8_t premultiplied[] = {50, 20, 10, 51, 7, 8, 9, 0};
    const uint8_t planes[] = {50, 7, 20, 8, 10, 9, 51, 0}, padded[] = {1, 2, 3, 0, 4, 5, 6, 0};
    assert_pair(TIFF(straight, RGBA(STRAIGHT)), straight);
    assert_pair(TIFF(straight, RGBA(UNSPECIFIED)), straight);
    assert_pair(TIFF(padded, RGBA(UNSPECIFIED)), (uint8_t[]){1, 2, 3, 255, 4, 5, 6, 255});
    assert_pair(TIFF(premultiplied, RGBA(PREMULTIPLIED)), straight);
    assert_pair(TIFF(planes, RGBA(PREMULTIPLIED), ONE(PLANAR, 2), {OFFSETS, 4, {8, 10, 12, 14}},
                     {BYTE_COUNTS, 4, {2, 2, 2, 2}}),
                straight);
}

static void assert_greys(const image_file *file, uint32_t width, uint32_t height,
                         const char *greys) {
    uint8_t rgba[32][4];
    memset(rgba, UINT8_MAX, sizeof rgba);
    for (size_t i = 0; greys[i]; i++) memset(rgba[i], greys[i], 3);
    assert_decodes_to(file, width, height, rgba, 0);
}

static void every_orientation_is_turned_upright(void **state) {
    (void)state;
    static const char *const upright[] = {"abcdef", "cbafed", "fedcba", "defabc",
                                          "adbecf", "daebfc", "fcebda", "cfbead"};
    for (int i = 0; i < 8; i++) {
        const image_file file = TIFF("abcdef", ONE(WIDTH, 3), ONE(HEIGHT, 2), ONE(BITS, 8),
                                     ONE(ORIENTATION, (uint16_t)(i + 1)));
        assert_greys(&file, i < 4 ? 3 : 2, i < 4 ? 2 : 3, upright[i]);
    }
}

static void tiles_are_cropped_to_the_image(void **state) {
    (void)state;
    const char tiles[2][256] = {"abcdefghijklmnop----", "qr----"};
    const image_file file =
        TIFF(tiles, ONE(WIDTH, 18), ONE(BITS, 8), ONE(TILE_WIDTH, 16), ONE(TILE_HEIGHT, 16),
             {TILE_OFFSETS, 2, {8, 264}}, {TILE_BYTE_COUNTS, 2, {256, 256}});
    assert_greys(&file, 18, 1, "abcdefghijklmnopqr");
    assert_withstands_damage(&file, 0);
}

static void assert_refused(image_file file, rs_status status, const char *part) {
    assert_image_fails(&file, status, part);
}

static void what_is_not_read_is_named(void **state) {
    (void)state;
    const uint8_t pixels[8] = {0};
    assert_refused(TIFF(pixels, ONE(BITS, 8), ONE(SAMPLES, 3), ONE(PHOTOMETRIC, LAB)),
                   RS_ERR_FORMAT, "PhotometricInterpretation of 8");
    assert_refused(TIFF(pixels, ONE(BITS, 8), ONE(SAMPLE_FORMAT, 2)), RS_ERR_FORMAT,
                   "SampleFormat of 2");
    assert_refused(TIFF(pixels, ONE(COMPRESSION, 34661)), RS_ERR_FORMAT, "Compression of 34661");
    assert_refused(TIFF(pixels, ONE(WIDTH, 16385)), RS_ERR_LIMIT, "16385x1");
    assert_refused(TIFF(pixels, ONE(WIDTH, 16384), ONE(HEIGHT, 16384), ONE(COMPRESSION, 5)),
                   RS_ERR_FORMAT, "cannot hold");
    assert_refused(TIFF(pixels, ONE(TILE_WIDTH, 32768), ONE(TILE_HEIGHT, 32768),
                        ONE(COMPRESSION, 5), ONE(TILE_OFFSETS, 8), ONE(TILE_BYTE_COUNTS, 8)),
                   RS_ERR_LIMIT, "32768x32768");
    assert_refused(TIFF(pixels, ONE(BITS, 8), ONE(SAMPLES, 17)), RS_ERR_LIMIT, "17 samples");
}

int main(void) {
    if (build_lacks(&(image_file){"II*", 4})) return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_of_every_depth_are_scaled_to_bytes),
        cmocka_unit_test(floats_are_linear_light),
        cmocka_unit_test(palettes_and_inks_become_rgb),
        cmocka_unit_test(alpha_ends_up_straight),
        cmocka_unit_test(every_orientation_is_turned_upright),
        cmocka_unit_test(tiles_are_cropped_to_the_image),
        cmocka_unit_test(what_is_not_read_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
