/* One IDAT chunk, with the Sub filter on every row: it suits renders, and trying all five would
 * triple the time. */
#include "io/image/png_write.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/files/output_file.h"

enum { FASTEST_LEVEL = 1, FILTER_SUB = 1, TYPE_GREY = 0, TYPE_RGBA = 6 };

_Static_assert((4LL * RS_MAX_IMAGE_SIZE + 1) * RS_MAX_IMAGE_SIZE < INT32_MAX / 4 * 3,
               "a chunk holds less than 2^31 bytes");

typedef struct png_image {
    uint32_t width, height;
    uint8_t bits, type;
    size_t row_size; /* with the byte that names the filter */
    uint8_t *rows;   /* owned; NULL if there was no memory */
} png_image;

static png_image start_image(uint32_t width, uint32_t height, uint8_t bits, uint8_t type) {
    const size_t row_size = 1 + (size_t)width * (type == TYPE_RGBA ? 4 : 1) * bits / 8;
    return (png_image){width, height, bits, type, row_size, malloc(row_size * height)};
}

static void put_word(uint8_t *to, uint32_t word) {
    for (int i = 0; i < 4; i++) to[i] = (uint8_t)(word >> (24 - 8 * i));
}

static bool write_chunks(const char *path, const png_image *image, rs_bytes stream, rs_error *err) {
    uint8_t head[] = "\x89PNG\r\n\x1A\n\0\0\0\rIHDRwide"
                     "highbt\0\0\0crc.sizeIDAT";
    uint8_t tail[] = "crc.\0\0\0\0IEND\xAE\x42\x60\x82";
    put_word(head + 16, image->width);
    put_word(head + 20, image->height);
    head[24] = image->bits;
    head[25] = image->type;
    put_word(head + 29, libdeflate_crc32(0, head + 12, 17));
    put_word(head + 33, (uint32_t)stream.size);
    put_word(tail, libdeflate_crc32(libdeflate_crc32(0, "IDAT", 4), stream.data, stream.size));
    const rs_bytes parts[] = {{head, sizeof head - 1}, stream, {tail, sizeof tail - 1}};
    return rs_write_file(path, parts, 3, err);
}

static bool finish_image(const char *path, png_image *image, rs_error *err) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(FASTEST_LEVEL);
    const size_t size = image->row_size * image->height;
    const size_t room = compressor ? libdeflate_zlib_compress_bound(compressor, size) : 0;
    uint8_t *stream = image->rows && compressor ? malloc(room) : NULL;
    const size_t used =
        stream ? libdeflate_zlib_compress(compressor, image->rows, size, stream, room) : 0;
    libdeflate_free_compressor(compressor);
    free(image->rows);
    const bool ok = used ? write_chunks(path, image, (rs_bytes){stream, used}, err)
                         : rs_fail(err, RS_ERR_MEMORY, "cannot write %s: out of memory", path);
    free(stream);
    return ok;
}

static void filter_rgba(uint8_t *restrict row, const uint8_t *restrict rgba, size_t size) {
    *row++ = FILTER_SUB;
    memcpy(row, rgba, 4);
    for (size_t i = 4; i < size; i++) row[i] = (uint8_t)(rgba[i] - rgba[i - 4]);
}

bool rs_write_png(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height,
                  rs_error *err) {
    png_image image = start_image(width, height, 8, TYPE_RGBA);
    const size_t size = image.row_size - 1;
    for (size_t y = 0; image.rows && y < height; y++)
        filter_rgba(image.rows + y * image.row_size, rgba + y * size, size);
    return finish_image(path, &image, err);
}

static bool check_depths(const char *path, const float *depth, size_t count, double scale,
                         rs_error *err) {
    float deepest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(depth[i] >= 0))
            return rs_fail(err, RS_ERR_ARGUMENT, "cannot write %s: a depth is %g", path, depth[i]);
        deepest = depth[i] > deepest ? depth[i] : deepest;
    }
    return deepest * scale + 0.5 < UINT16_MAX + 1 ||
           rs_fail(err, RS_ERR_LIMIT,
                   "cannot write %s: a depth of %g times the depth scale, %g, is past 65535; use a "
                   "depth scale of %g, or .npy",
                   path, deepest, scale, pow(10, floor(log10(UINT16_MAX / (double)deepest))));
}

static void filter_depths(uint8_t *row, const float *depth, uint32_t width, double scale) {
    *row++ = FILTER_SUB;
    for (uint32_t x = 0, left = 0; x < width; x++) {
        uint32_t value = (uint32_t)(depth[x] * scale + 0.5);
        if (value == 0 && depth[x] > 0) value = 1;
        *row++ = (uint8_t)((value >> 8) - (left >> 8));
        *row++ = (uint8_t)(value - left);
        left = value;
    }
}

bool rs_write_depth_png(const char *path, const float *depth, double scale, uint32_t width,
                        uint32_t height, rs_error *err) {
    if (!check_depths(path, depth, (size_t)width * height, scale, err)) return false;
    png_image image = start_image(width, height, 16, TYPE_GREY);
    for (size_t y = 0; image.rows && y < height; y++)
        filter_depths(image.rows + y * image.row_size, depth + y * width, width, scale);
    return finish_image(path, &image, err);
}
