/* One IDAT chunk, with the Sub filter on every row: it suits renders, and trying all five would
 * triple the time. */
#include "io/image/png_write.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/files/output_file.h"

enum { FASTEST_LEVEL = 1, FILTER_SUB = 1, TYPE_GREY = 0, TYPE_RGB = 2, TYPE_RGBA = 6 };

_Static_assert((6LL * RS_MAX_IMAGE_SIZE + 1) * RS_MAX_IMAGE_SIZE < INT32_MAX / 8 * 7,
               "a chunk holds less than 2^31 bytes");

typedef struct png_image {
    uint32_t width, height;
    uint8_t bits, type;
    size_t pixel_size;
    size_t row_size; /* with the byte that names the filter */
    uint8_t *rows;   /* owned; NULL if there was no memory */
} png_image;

static png_image start_image(uint32_t width, uint32_t height, uint8_t bits, uint8_t type) {
    static const size_t channels[] = {[TYPE_GREY] = 1, [TYPE_RGB] = 3, [TYPE_RGBA] = 4};
    const size_t pixel_size = channels[type] * bits / 8, row_size = 1 + width * pixel_size;
    return (png_image){width, height, bits, type, pixel_size, row_size, malloc(row_size * height)};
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

/* The sample of a pixel's channel. */
typedef uint32_t sample_function(const void *source, size_t pixel, size_t channel);

static inline bool write_samples(const char *path, png_image image, sample_function *sample,
                                 const void *source, rs_error *err) {
    const size_t channels = image.pixel_size * 8 / image.bits;
    uint8_t *to = image.rows;
    for (size_t y = 0; to && y < image.height; y++) {
        uint32_t left[4] = {0};
        *to++ = FILTER_SUB;
        for (size_t x = 0; x < image.width; x++)
            for (size_t c = 0; c < channels; c++) {
                const uint32_t value = sample(source, y * image.width + x, c);
                if (image.bits == 16) *to++ = (uint8_t)((value >> 8) - (left[c] >> 8));
                *to++ = (uint8_t)(value - left[c]);
                left[c] = value;
            }
    }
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

typedef struct scaled_depths {
    const float *depth;
    double scale;
} scaled_depths;

static uint32_t depth_sample(const void *source, size_t pixel, size_t channel) {
    (void)channel;
    const scaled_depths *from = source;
    const uint32_t steps = (uint32_t)(from->depth[pixel] * from->scale + 0.5);
    return steps == 0 && from->depth[pixel] > 0 ? 1 : steps;
}

bool rs_write_depth_png(const char *path, const float *depth, double scale, uint32_t width,
                        uint32_t height, rs_error *err) {
    return check_depths(path, depth, (size_t)width * height, scale, err) &&
           write_samples(path, start_image(width, height, 16, TYPE_GREY), depth_sample,
                         &(scaled_depths){depth, scale}, err);
}

static uint32_t mask_sample(const void *source, size_t pixel, size_t channel) {
    (void)channel;
    return ((const uint8_t *)source)[pixel] ? UINT8_MAX : 0;
}

bool rs_write_mask_png(const char *path, const uint8_t *mask, uint32_t width, uint32_t height,
                       rs_error *err) {
    return write_samples(path, start_image(width, height, 8, TYPE_GREY), mask_sample, mask, err);
}

static uint32_t normal_sample(const void *source, size_t pixel, size_t channel) {
    const float *normal = (const float *)source + 3 * pixel;
    if (normal[0] == 0 && normal[1] == 0 && normal[2] == 0) return 0;
    return (uint32_t)((normal[channel] + 1.0) / 2 * UINT16_MAX + 0.5);
}

bool rs_write_normals_png(const char *path, const float *normals, uint32_t width, uint32_t height,
                          rs_error *err) {
    const float most = 1 + 1e-5F; /* allows for rounding, and is within half a step of 1 */
    for (size_t i = 0; i < (size_t)3 * width * height; i++)
        if (!(fabsf(normals[i]) <= most))
            return rs_fail(err, RS_ERR_ARGUMENT, "cannot write %s: a normal has a component of %g",
                           path, normals[i]);
    return write_samples(path, start_image(width, height, 16, TYPE_RGB), normal_sample, normals,
                         err);
}

static uint32_t instance_sample(const void *source, size_t pixel, size_t channel) {
    (void)channel;
    return (uint32_t)(((const int32_t *)source)[2 * pixel] + 1);
}

bool rs_write_ids_png(const char *path, const int32_t *ids, uint32_t width, uint32_t height,
                      rs_error *err) {
    for (size_t i = 0; i < (size_t)width * height; i++)
        if (ids[2 * i] < -1 || ids[2 * i] >= UINT16_MAX)
            return rs_fail(err, RS_ERR_LIMIT,
                           "cannot write %s: it shows instance %d, and a PNG holds 0 to %d; use "
                           ".npy or .exr",
                           path, ids[2 * i], UINT16_MAX - 1);
    return write_samples(path, start_image(width, height, 16, TYPE_GREY), instance_sample, ids,
                         err);
}
