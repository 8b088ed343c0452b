#include "support/saved.h"

#include <dirent.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h> /* after stdio.h */

#include "base/file.h"

char *read_saved(const char *name, size_t *size) {
    rs_error err;
    rs_bytes file;
    assert_ok(rs_file_read(scratch_path(name), &file, &err), &err);
    char *text = calloc(file.size + 1, 1);
    assert_non_null(text);
    memcpy(text, file.data, file.size);
    if (size) *size = file.size;
    rs_file_free(&file);
    return text;
}

void assert_saved_text(const char *name, const char *expected) {
    char *text = read_saved(name, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static uint32_t big_endian(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* As the PNG specification defines it, for IEND too, which libpng does not reach. */
static uint32_t checksum(const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

static void *read_png(const char *name, int width, int height, uint32_t format) {
    size_t size;
    uint8_t *png = (uint8_t *)read_saved(name, &size);
    for (size_t chunk = 8; chunk != size;) {
        assert_true(chunk + 12 <= size);
        const size_t length = big_endian(png + chunk);
        assert_true(chunk + 12 + length <= size);
        assert_int_equal(big_endian(png + chunk + 8 + length),
                         checksum(png + chunk + 4, 4 + length));
        chunk += 12 + length;
    }
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, png, size));
    assert_int_equal(image.width, width);
    assert_int_equal(image.height, height);
    assert_int_equal(image.format, format);
    void *pixels = calloc((size_t)width * height, PNG_IMAGE_PIXEL_SIZE(format));
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    free(png);
    return pixels;
}

uint8_t *read_saved_png(const char *name, int width, int height) {
    return read_png(name, width, height, PNG_FORMAT_RGBA);
}

uint16_t *read_saved_depth_png(const char *name, int width, int height) {
    return read_png(name, width, height, PNG_FORMAT_LINEAR_Y);
}

uint16_t *read_saved_normals_png(const char *name, int width, int height) {
    return read_png(name, width, height, PNG_FORMAT_LINEAR_RGB);
}

uint8_t *read_saved_mask_png(const char *name, int width, int height) {
    return read_png(name, width, height, PNG_FORMAT_GRAY);
}

uint8_t *read_saved_jpeg(const char *name, int width, int height) {
    size_t size;
    uint8_t *file = (uint8_t *)read_saved(name, &size), *rgba = calloc((size_t)width * height, 4);
    assert_non_null(rgba);
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&codec);
    jpeg_mem_src(&codec, file, size);
    assert_int_equal(jpeg_read_header(&codec, TRUE), JPEG_HEADER_OK);
    assert_int_equal(codec.image_width, width);
    assert_int_equal(codec.image_height, height);
    codec.out_color_space = JCS_EXT_RGBA;
    assert_true(jpeg_start_decompress(&codec));
    for (int y = 0; y < height; y++)
        assert_int_equal(jpeg_read_scanlines(&codec, &(uint8_t *){rgba + 4 * y * width}, 1), 1);
    assert_true(jpeg_finish_decompress(&codec));
    assert_int_equal(errors.num_warnings, 0);
    assert_int_equal(codec.src->bytes_in_buffer, 0);
    jpeg_destroy_decompress(&codec);
    free(file);
    return rgba;
}

void *read_saved_npy(const char *name, const char *type, const char *shape, size_t count) {
    size_t size;
    char *npy = read_saved(name, &size);
    assert_true(size > 10);
    assert_memory_equal(npy, "\x93NUMPY\x01\x00", 8);
    const size_t start = 10 + (uint8_t)npy[8] + 256 * (uint8_t)npy[9];
    assert_int_equal(start % 64, 0);
    assert_int_equal(size, start + 4 * count);
    assert_int_equal(npy[start - 1], '\n');
    npy[start - 1] = '\0';
    assert_contains(npy + 10, type);
    assert_contains(npy + 10, shape);
    assert_contains(npy + 10, "'fortran_order': False");
    return memmove(npy, npy + start, 4 * count);
}

int count_saved(const char *folder) {
    struct dirent **entries;
    const int count = scandir(scratch_path(folder), &entries, NULL, NULL);
    assert_true(count >= 2);
    for (int i = 0; i < count; i++) free(entries[i]);
    free(entries);
    return count - 2; /* without . and .. */
}

void assert_same_file(const char *a, const char *b) {
    size_t size, other_size;
    char *one = read_saved(a, &size), *other = read_saved(b, &other_size);
    assert_int_equal(size, other_size);
    assert_memory_equal(one, other, size);
    free(one);
    free(other);
}
