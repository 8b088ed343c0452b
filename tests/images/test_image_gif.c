/* GIF textures, written here from the GIF89a specification. */
#include <string.h>

#include "support/image_files.h"

typedef struct gif {
    uint16_t screen[2], place[2], size[2];
    bool interlaced, local_palette, transparent; /* the transparent index is 1 */
    const char *indices;                         /* digits, in the file's order */
} gif;

static const uint8_t palette[4][3] = {{9, 8, 7}, {200, 0, 0}, {0, 150, 0}, {1, 2, 250}};

static void append_pair(image_file *file, const uint16_t pair[2]) {
    for (int i = 0; i < 2; i++) append_little_endian(file, pair[i], 2);
}

static image_file make_gif(gif desc) {
    enum { HAS_FOUR_COLORS = 0x81, INTERLACED = 0x40, CODE_BITS = 7, CLEAR = 128, END };
    image_file file = {"GIF89a", 6};
    append_pair(&file, desc.screen);
    append_little_endian(&file, HAS_FOUR_COLORS, 3);
    append_bytes(&file, desc.local_palette ? (const void *)"not this one" : palette,
                 sizeof palette);
    append_bytes(&file, "!\xfe\2hi\1!\0", 8); /* a comment in two blocks */
    if (desc.transparent) append_bytes(&file, "!\xf9\4\1\0\0\1\0", 8);
    append_bytes(&file, ",", 1);
    append_pair(&file, desc.place);
    append_pair(&file, desc.size);
    append_little_endian(
        &file, (desc.local_palette ? HAS_FOUR_COLORS : 0) | (desc.interlaced ? INTERLACED : 0), 1);
    if (desc.local_palette) append_bytes(&file, palette, sizeof palette);
    /* So few codes stay one byte each. */
    append_bytes(&file, (uint8_t[]){CODE_BITS, (uint8_t)(strlen(desc.indices) + 2), CLEAR}, 3);
    for (const char *at = desc.indices; *at; at++) append_little_endian(&file, *at - '0', 1);
    append_bytes(&file, (uint8_t[]){END, 0, ';'}, 3);
    return file;
}

/* `shown` has a digit for each pixel, or a space where there is no frame. */
static void assert_shows(gif desc, uint32_t width, uint32_t height, const char *shown) {
    uint8_t rgba[16][4] = {0};
    for (size_t i = 0; shown[i]; i++) {
        if (shown[i] == ' ') continue;
        memcpy(rgba[i], palette[shown[i] - '0'], 3);
        rgba[i][3] = desc.transparent && shown[i] == '1' ? 0 : UINT8_MAX;
    }
    const image_file file = make_gif(desc);
    assert_decodes_to(&file, width, height, rgba, 0);
    assert_withstands_damage(&file, 1); /* the trailer */
}

static void pixels_come_from_the_nearest_palette(void **state) {
    (void)state;
    for (int i = 0; i < 4; i++)
        assert_shows((gif){.screen = {2, 2},
                           .size = {2, 2},
                           .local_palette = i % 2,
                           .transparent = i / 2,
                           .indices = "0123"},
                     2, 2, "0123");
}

static void interlaced_rows_are_put_in_order(void **state) {
    (void)state;
    assert_shows(
        (gif){.screen = {1, 9}, .size = {1, 9}, .interlaced = true, .indices = "012303213"}, 1, 9,
        "033221031");
}

static void a_frame_lies_on_a_transparent_screen_that_holds_it(void **state) {
    (void)state;
    assert_shows((gif){.screen = {3, 2}, .place = {1, 1}, .size = {1, 1}, .indices = "2"}, 3, 2,
                 "    2 ");
    assert_shows((gif){.place = {1, 0}, .size = {2, 1}, .indices = "23"}, 3, 1, " 23");
}

static void a_size_that_the_file_cannot_hold_is_refused(void **state) {
    (void)state;
    image_file file = make_gif((gif){.size = {16384, 16384}, .indices = "0"});
    assert_image_fails(&file, RS_ERR_FORMAT, "cannot hold");
    file = make_gif((gif){.screen = {1, 65535}, .size = {1, 1}, .indices = "0"});
    assert_image_fails(&file, RS_ERR_LIMIT, "1x65535");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixels_come_from_the_nearest_palette),
        cmocka_unit_test(interlaced_rows_are_put_in_order),
        cmocka_unit_test(a_frame_lies_on_a_transparent_screen_that_holds_it),
        cmocka_unit_test(a_size_that_the_file_cannot_hold_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
