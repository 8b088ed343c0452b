/* TGA and BMP textures of 2x2 pixels, laid out by the formats' specifications. */
#include "base/memory.h"
#include "support/image_files.h"

#define BYTES(text) (text), sizeof(text) - 1

/* As RGBA. */
#define RED "\xff\0\0\xff"
#define GREEN "\0\xff\0\xff"
#define BLUE "\0\0\xff\xff"
#define GREY "\x84\x84\x84\xff" /* 16/31 */
#define BLACK "\0\0\0\xff"
#define COLORS RED GREEN BLUE GREY
#define TRANSLUCENT "\xff\0\0\1\0\xff\0\2\0\0\xff\0\x84\x84\x84\4"

/* Those colours as the files store them. */
#define BGR555 "\0\x7c\xe0\3\x1f\0\x10\x42"
#define BGR "\0\0\xff\0\xff\0\xff\0\0\x84\x84\x84"
#define BGR_PADDED_ROWS "\0\0\xff\0\xff\0..\xff\0\0\x84\x84\x84"
#define BGRX "\0\0\xff\0\0\xff\0\0\xff\0\0\0\x84\x84\x84\0"
#define BGRA "\0\0\xff\1\0\xff\0\2\xff\0\0\0\x84\x84\x84\4"

enum { MAPPED = 1, COLOR = 2, MONO = 3, RLE = 8, FROM_RIGHT = 0x10, FROM_TOP = 0x20 };

typedef struct tga {
    uint8_t type, bits, descriptor, entry_bits; /* a colour map has the indices 5 to 8 */
    const char *data;
    size_t size;
    const char *rgba;
} tga;

static image_file make_tga(tga image) {
    const uint8_t header[18] = {
        2,        image.entry_bits > 0, image.type,      5, 0, 4, 0, image.entry_bits, [12] = 2,
        [14] = 2, [16] = image.bits,    image.descriptor};
    image_file file = {0};
    append_bytes(&file, header, sizeof header);
    append_bytes(&file, "id", 2);
    append_bytes(&file, image.data, image.size);
    return file;
}

static void every_kind_of_tga_gives_rgba_from_the_top_left(void **state) {
    (void)state;
    const tga images[] = {
        {COLOR, 24, FROM_TOP, 0, BYTES(BGR), COLORS},
        {COLOR, 24, 0, 0, BYTES(BGR), BLUE GREY RED GREEN},
        {COLOR, 24, FROM_TOP | FROM_RIGHT, 0, BYTES(BGR), GREEN RED GREY BLUE},
        {COLOR, 24, FROM_TOP, 16, BYTES(BGR555 BGR), COLORS}, /* with a map that it does not use */
        {COLOR, 15, FROM_TOP, 0, BYTES(BGR555), COLORS},
        {COLOR, 16, FROM_TOP | 1, 0, BYTES(BGR555), COLORS},
        {COLOR, 32, FROM_TOP | 8, 0, BYTES(BGRA), TRANSLUCENT},
        {COLOR, 32, FROM_TOP, 0, BYTES(BGRA), TRANSLUCENT},
        {COLOR, 32, FROM_TOP, 0, BYTES(BGRX), COLORS},
        {COLOR, 32, FROM_TOP | 8, 0, BYTES(BGRX), "\xff\0\0\0\0\xff\0\0\0\0\xff\0\x84\x84\x84\0"},
        {MONO, 8, FROM_TOP, 0, BYTES("\x84\0\0\0"), GREY BLACK BLACK BLACK},
        {MONO, 16, FROM_TOP | 8, 0, BYTES("\1\2\3\4\5\6\7\0"), "\1\1\1\2\3\3\3\4\5\5\5\6\7\7\7\0"},
        {MAPPED, 8, FROM_TOP, 24, BYTES(BGR "\5\6\7\x08"), COLORS},
        {MAPPED, 8, FROM_TOP, 32, BYTES(BGRA "\5\6\7\x08"), TRANSLUCENT},
        {MAPPED, 16, FROM_TOP, 15, BYTES(BGR555 "\5\0\6\0\7\0\x08\0"), COLORS},
        {COLOR | RLE, 24, 0, 0, BYTES("\x82\0\0\xff\0\xff\0\0"), RED BLUE RED RED},
        {COLOR | RLE, 24, FROM_TOP, 0, BYTES("\3" BGR), COLORS},
        {MONO | RLE, 8, 0, 0, BYTES("\xff\x84"), GREY GREY GREY GREY},
        {MAPPED | RLE, 8, FROM_TOP, 24, BYTES(BGR "\1\5\6\x81\7"), RED GREEN BLUE BLUE},
    };
    for (size_t i = 0; i < RS_COUNT_OF(images); i++) {
        const image_file file = make_tga(images[i]);
        assert_decodes_to(&file, 2, 2, images[i].rgba, 0);
        assert_withstands_damage(&file, 0);
    }
}

static void a_tga_index_outside_the_colour_map_is_refused(void **state) {
    (void)state;
    const image_file below = make_tga((tga){MAPPED, 8, 0, 24, BYTES(BGR "\4\5\5\5"), NULL});
    const image_file above = make_tga((tga){MAPPED, 8, 0, 24, BYTES(BGR "\5\5\5\x09"), NULL});
    assert_image_fails(&below, RS_ERR_FORMAT, "colour map");
    assert_image_fails(&above, RS_ERR_FORMAT, "colour map");
}

enum { CORE = 12, INFO = 40, V3 = 56, V4 = 108, V5 = 124 };
enum { BI_RLE8 = 1, BI_BITFIELDS = 3, TOP_DOWN = -2, BOTTOM_UP = 2 };

typedef struct bmp {
    uint32_t header_size, bits;
    int height;
    const char *palette;
    size_t palette_size;
    const char *pixels;
    size_t size;
    const char *rgba;
    uint32_t masks[4];
} bmp;

static image_file make_bmp(bmp image) {
    const bool core = image.header_size == CORE, masked = image.masks[0];
    const uint32_t palette_start =
        14 + image.header_size + 12 * (masked && image.header_size == INFO);
    image_file file = {"BM", 10};
    append_little_endian(&file, palette_start + image.palette_size, 4);
    append_little_endian(&file, image.header_size, 4);
    append_little_endian(&file, 2, core ? 2 : 4);
    append_little_endian(&file, (uint32_t)image.height, core ? 2 : 4);
    append_little_endian(&file, 1, 2);
    append_little_endian(&file, image.bits, 2);
    append_little_endian(&file, masked ? BI_BITFIELDS : 0, 4);
    file.size = 14 + INFO;
    for (int c = 0; c < 4; c++) append_little_endian(&file, image.masks[c], 4);
    file.size = palette_start; /* drops the fields that this header lacks */
    append_bytes(&file, image.palette, image.palette_size);
    append_bytes(&file, image.pixels, image.size);
    return file;
}

static void every_kind_of_bmp_gives_rgba_from_the_top_left(void **state) {
    (void)state;
    const bmp images[] = {
        {INFO, 24, TOP_DOWN, BYTES(""), BYTES(BGR_PADDED_ROWS), COLORS, {0}},
        {CORE, 24, BOTTOM_UP, BYTES(""), BYTES(BGR_PADDED_ROWS), BLUE GREY RED GREEN, {0}},
        {V5, 24, BOTTOM_UP, BYTES("gap"), BYTES(BGR_PADDED_ROWS), BLUE GREY RED GREEN, {0}},
        {INFO, 1, TOP_DOWN, BYTES(BGRX), BYTES("\x40...\x80"), RED GREEN GREEN RED, {0}},
        {V4, 4, TOP_DOWN, BYTES(BGRX), BYTES("\x01...\x23"), COLORS, {0}},
        {INFO, 8, TOP_DOWN, BYTES(BGRA), BYTES("\0\1..\2\xff"), RED GREEN BLUE BLACK, {0}},
        {CORE, 8, BOTTOM_UP, BYTES(BGR), BYTES("\2\3..\0\1"), COLORS, {0}},
        {INFO, 16, TOP_DOWN, BYTES(""), BYTES(BGR555), COLORS, {0}},
        {INFO, 32, TOP_DOWN, BYTES(""), BYTES(BGRX), COLORS, {0}},
        {INFO, 32, TOP_DOWN, BYTES(""), BYTES(BGRA), TRANSLUCENT, {0}},
        {INFO, 32, TOP_DOWN, BYTES(""), BYTES(BGRA), COLORS, {0xff0000, 0xff00, 0xff}},
        {V5,
         32,
         TOP_DOWN,
         BYTES(""),
         BYTES(TRANSLUCENT),
         TRANSLUCENT,
         {0xff, 0xff00, 0xff0000, 0xff000000}},
        {INFO,
         16,
         TOP_DOWN,
         BYTES(""),
         BYTES("\0\xf8\xe0\7\x1f\0\0\0"),
         RED GREEN BLUE BLACK,
         {0xf800, 0x7e0, 0x1f}},
        {V3,
         16,
         TOP_DOWN,
         BYTES(""),
         BYTES("\0\xff\xf0\xf0\x0f\xf0\x23\x41"),
         RED GREEN BLUE "\x11\x22\x33\x44",
         {0xf00, 0xf0, 0xf, 0xf000}},
        {V4,
         32,
         TOP_DOWN,
         BYTES(""),
         BYTES("\0\0\xf0\x3f\0\xfc\x0f\0\xff\3\0\0\0\0\0\0"),
         RED GREEN BLUE BLACK,
         {0x3ff00000, 0xffc00, 0x3ff}},
    };
    for (size_t i = 0; i < RS_COUNT_OF(images); i++) {
        const image_file file = make_bmp(images[i]);
        assert_decodes_to(&file, 2, 2, images[i].rgba, 0);
        assert_withstands_damage(&file, 0);
    }
}

static void a_bmp_that_cannot_be_read_names_the_cause(void **state) {
    (void)state;
    image_file file = make_bmp((bmp){INFO, 8, BOTTOM_UP, BYTES(""), BYTES("........"), NULL, {0}});
    assert_image_fails(&file, RS_ERR_FORMAT, "no palette");
    file.bytes[30] = BI_RLE8;
    assert_image_fails(&file, RS_ERR_FORMAT, "compressed");
    file = make_bmp((bmp){INFO, 24, INT32_MIN, BYTES(""), BYTES(""), NULL, {0}});
    assert_image_fails(&file, RS_ERR_LIMIT, "2x2147483648");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_tga_gives_rgba_from_the_top_left),
        cmocka_unit_test(a_tga_index_outside_the_colour_map_is_refused),
        cmocka_unit_test(every_kind_of_bmp_gives_rgba_from_the_top_left),
        cmocka_unit_test(a_bmp_that_cannot_be_read_names_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
