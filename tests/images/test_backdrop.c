/* Photographs as backdrops: upright, whichever way the camera was held, and opaque. */
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>

#include "support/image_files.h"
#include "support/saved.h"

enum { WIDTH = 3, HEIGHT = 2, STEP = 40 };

/* Stored pixel i is a grey of STEP * (i + 1). These are the upright pictures, row by row, by what
 * the Exif standard says of the first stored row and column: top and left, top and right, bottom
 * and right, bottom and left, left and top, right and top, right and bottom, left and bottom. */
static const char *const UPRIGHT[] = {"012345", "012345", "210543", "543210", "345012",
                                      "031425", "304152", "524130", "251403", "012345"};

static rs_buffer stored_picture(void) {
    static uint8_t rgba[WIDTH * HEIGHT][4];
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        memset(rgba[i], STEP * (i + 1), 3);
        rgba[i][3] = 255;
    }
    return (rs_buffer){rgba, sizeof rgba, WIDTH, .height = HEIGHT};
}

static image_file encoded_as(const char *name) {
    rs_error err;
    const rs_buffer picture = stored_picture();
    assert_ok(rs_buffer_save(&picture, RS_OUTPUT_COLOR, scratch_path(name),
                             &(rs_save_options){.jpeg_quality = 100}, &err),
              &err);
    image_file file = {0};
    size_t size;
    char *bytes = read_saved(name, &size);
    append_bytes(&file, bytes, size);
    free(bytes);
    return file;
}

/* A directory with the image's width, and then its orientation. */
static image_file exif_with(uint8_t tag, bool big_endian) {
    uint8_t big[] = "MM\0*\0\0\0\10\0\2\1\0\0\3\0\0\0\1\0\3\0\0\1\22\0\3\0\0\0\1\0?\0\0\0\0\0\0";
    uint8_t little[] = "II*\0\10\0\0\0\2\0\0\1\3\0\1\0\0\0\3\0\0\0\22\1\3\0\1\0\0\0?\0\0\0\0\0\0\0";
    big[31] = little[30] = tag;
    image_file exif = {0};
    append_bytes(&exif, big_endian ? big : little, sizeof big - 1);
    return exif;
}

static image_file jpeg_with(const image_file *exif) {
    image_file file = encoded_as("plain.jpg");
    const size_t at = 4 + file.bytes[5]; /* after JFIF's segment */
    insert_bytes(&file, at, exif->bytes, exif->size);
    insert_bytes(&file, at, "Exif\0\0", 6);
    insert_bytes(&file, at, (uint8_t[]){0xff, 0xe1, 0, (uint8_t)(exif->size + 8)}, 4);
    insert_bytes(&file, at, "\xff\xe1\0\6http", 8); /* as XMP's segment begins */
    return file;
}

static image_file png_with(const image_file *exif) {
    image_file file = encoded_as("plain.png");
    const size_t at = 33; /* after IHDR */
    insert_bytes(&file, at, "crc.", 4);
    insert_bytes(&file, at, exif->bytes, exif->size);
    insert_bytes(&file, at, (uint8_t[]){0, 0, 0, (uint8_t)exif->size, 'e', 'X', 'I', 'f'}, 8);
    return file;
}

static image_file webp_with(const image_file *exif) {
    uint8_t *plain;
    const size_t size =
        WebPEncodeLosslessRGBA(stored_picture().data, WIDTH, HEIGHT, 4 * WIDTH, &plain);
    image_file file = {0};
    append_bytes(&file, "RIFF", 4);
    append_little_endian(&file, (uint32_t)(size + 18 + exif->size), 4);
    append_bytes(&file, "WEBPVP8X\12\0\0\0\10\0\0\0\2\0\0\1\0\0", 22);
    append_bytes(&file, plain + 12, size - 12);
    append_bytes(&file, "EXIF", 4);
    append_little_endian(&file, (uint32_t)exif->size, 4);
    append_bytes(&file, exif->bytes, exif->size);
    WebPFree(plain);
    return file;
}

static image_file (*const CONTAINERS[3])(const image_file *) = {jpeg_with, png_with, webp_with};

static void assert_upright(const image_file *file, int tag) {
    rs_error err;
    rs_backdrop backdrop;
    assert_ok(rs_backdrop_load(scratch_file("photo", file->bytes, file->size), &backdrop, &err),
              &err);
    assert_int_equal(backdrop.count, 1);
    assert_int_equal(backdrop.pixels.type, RS_SCALAR_UINT8);
    assert_int_equal(backdrop.width, tag >= 5 && tag <= 8 ? HEIGHT : WIDTH);
    assert_int_equal(backdrop.height, WIDTH + HEIGHT - backdrop.width);
    const uint8_t *rgb = backdrop.pixels.data;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        for (int c = 0; c < 3; c++)
            assert_near(rgb[3 * i + c], STEP * (UPRIGHT[tag][i] - '0' + 1), 2);
    rs_backdrop_free(&backdrop);
    assert_null(backdrop.pixels.data);
}

static void every_orientation_is_honoured_in_every_container(void **state) {
    (void)state;
    for (int i = 0; i < 6; i++)
        for (uint8_t tag = 0; tag <= 9; tag++) {
            const image_file exif = exif_with(tag, i % 2), file = CONTAINERS[i / 2](&exif);
            assert_upright(&file, tag);
        }
}

static void exif_that_ends_before_its_orientation_leaves_the_picture_as_stored(void **state) {
    (void)state;
    image_file exif = exif_with(6, true);
    for (exif.size = 0; exif.size < 32; exif.size += 2)
        for (int i = 0; i < 3; i++) {
            const image_file file = CONTAINERS[i](&exif);
            assert_upright(&file, 1);
        }
}

static void what_is_transparent_shows_the_default_background(void **state) {
    (void)state;
    rs_error err;
    rs_scene *scene = rs_scene_create(&err);
    rs_renderer *renderer =
        rs_renderer_create(&(rs_renderer_desc){.backend = RS_BACKEND_CPU}, &err);
    const rs_view view = {.width = 1, .height = 1, .shading = RS_SHADING_UNLIT};
    uint8_t behind[4] = {0};
    assert_ok(scene && renderer && rs_render(renderer, scene, &view, &err) &&
                  rs_renderer_read(renderer, RS_OUTPUT_COLOR, behind, sizeof behind, &err),
              &err);
    rs_renderer_destroy(renderer);
    rs_scene_destroy(scene);

    const uint8_t rgba[3][4] = {{200, 100, 0, 0}, {200, 100, 0, 51}, {200, 100, 0, 255}};
    const char *path = scratch_path("clear.png");
    rs_backdrop backdrop;
    assert_ok(rs_buffer_save(&(rs_buffer){rgba, sizeof rgba, 3, .height = 1}, RS_OUTPUT_COLOR, path,
                             NULL, &err),
              &err);
    assert_ok(rs_backdrop_load(path, &backdrop, &err), &err);
    for (int i = 0; i < 9; i++) {
        const uint8_t *stored = rgba[i / 3];
        const double alpha = stored[3] / 255.0;
        assert_near(((const uint8_t *)backdrop.pixels.data)[i],
                    alpha * stored[i % 3] + (1 - alpha) * behind[i % 3], 0.5);
    }
    rs_backdrop_free(&backdrop);
}

static void a_file_that_is_no_picture_is_named(void **state) {
    (void)state;
    rs_error err;
    rs_backdrop backdrop;
    assert_false(rs_backdrop_load(scratch_text("notes.jpg", "some text"), &backdrop, &err));
    assert_contains(err.message, "notes.jpg: not a PNG, JPEG");
    assert_null(backdrop.pixels.data);
    assert_false(rs_backdrop_load(scratch_path("missing.jpg"), &backdrop, &err));
    assert_int_equal(err.status, RS_ERR_IO);
    assert_false(rs_backdrop_load(NULL, &backdrop, NULL));
    assert_false(rs_backdrop_load("a.png", NULL, NULL));
    rs_backdrop_free(&backdrop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_orientation_is_honoured_in_every_container),
        cmocka_unit_test(exif_that_ends_before_its_orientation_leaves_the_picture_as_stored),
        cmocka_unit_test(what_is_transparent_shows_the_default_background),
        cmocka_unit_test(a_file_that_is_no_picture_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
