/* Images, or any bytes, to files. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "io/files/output_file.h"
#include "io/image/exr_write.h"
#include "io/image/jpeg_write.h"
#include "io/image/npy_write.h"
#include "io/image/png_write.h"

typedef enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_PNG = 1,
    FORMAT_JPEG = 2,
    FORMAT_NPY = 4,
    FORMAT_EXR = 8
} file_format;

enum { DEFAULT_DEPTH_SCALE = 1000, DEFAULT_JPEG_QUALITY = 95 };

typedef enum value_type { BYTES, FLOATS, INTEGERS } value_type;

typedef struct output_kind {
    const char *name;
    rs_output output;
    value_type type;
    uint32_t channels; /* 0 if the buffer tells */
    unsigned formats;  /* besides .npy, and .exr for all that are not bytes */
} output_kind;

static const output_kind KINDS[] = {
    {"colour", RS_OUTPUT_COLOR, BYTES, 4, FORMAT_PNG | FORMAT_JPEG},
    {"depth", RS_OUTPUT_DEPTH, FLOATS, 1, FORMAT_PNG},
    {"normals", RS_OUTPUT_NORMALS, FLOATS, 3, FORMAT_PNG},
    {"ids", RS_OUTPUT_IDS, INTEGERS, 2, FORMAT_PNG},
    {"linear colour", RS_OUTPUT_LINEAR, FLOATS, 4, 0},
    {"albedo", RS_OUTPUT_ALBEDO, FLOATS, 3, 0},
    {"positions", RS_OUTPUT_POSITION, FLOATS, 3, 0},
    {"texture coordinates", RS_OUTPUT_UV, FLOATS, 2, 0},
    {"barycentrics", RS_OUTPUT_BARYCENTRICS, FLOATS, 3, 0},
    {"roughness", RS_OUTPUT_ROUGHNESS, FLOATS, 1, 0},
    {"metalness", RS_OUTPUT_METALLIC, FLOATS, 1, 0},
    {"emission", RS_OUTPUT_EMISSION, FLOATS, 3, 0},
    {"a mask", RS_OUTPUT_MASK, BYTES, 1, FORMAT_PNG},
    {"normals", RS_OUTPUT_MAPPED_NORMALS, FLOATS, 3, FORMAT_PNG},
    {"normals", RS_OUTPUT_CAMERA_NORMALS, FLOATS, 3, FORMAT_PNG},
    {"normals", RS_OUTPUT_CAMERA_MAPPED_NORMALS, FLOATS, 3, FORMAT_PNG},
    {"flow", RS_OUTPUT_FLOW, FLOATS, 2, 0},
    {"an attribute", RS_OUTPUT_ATTRIBUTE, FLOATS, 0, 0}};

static unsigned formats_of(const output_kind *kind) {
    return kind->formats | FORMAT_NPY | (kind->type == BYTES ? 0 : FORMAT_EXR);
}

static const char *extensions_of(const output_kind *kind) {
    if (kind->formats & FORMAT_JPEG) return ".png, .jpg or .npy";
    if (kind->type == BYTES) return ".npy or .png";
    return kind->formats & FORMAT_PNG ? ".npy, .exr or .png" : ".npy or .exr";
}

static const output_kind *find_kind(rs_output output) {
    for (size_t i = 0; i < RS_COUNT_OF(KINDS); i++)
        if (KINDS[i].output == output) return &KINDS[i];
    return NULL;
}

/* A name may have no extension, as /dev/null has none, or a long one, as mktemp's have. */
static file_format format_of(const char *path, rs_output output) {
    const char *dot = strrchr(basename(path), '.');
    if (!dot || !dot[1] || strlen(dot) > strlen(".jpeg"))
        return output == RS_OUTPUT_COLOR ? FORMAT_PNG : FORMAT_NPY;
    if (strcasecmp(dot, ".png") == 0) return FORMAT_PNG;
    if (strcasecmp(dot, ".jpg") == 0 || strcasecmp(dot, ".jpeg") == 0) return FORMAT_JPEG;
    if (strcasecmp(dot, ".exr") == 0) return FORMAT_EXR;
    return strcasecmp(dot, ".npy") == 0 ? FORMAT_NPY : FORMAT_UNKNOWN;
}

static bool check_path(const char *path, rs_error *err) {
    return (path && *path) || rs_fail(err, RS_ERR_ARGUMENT, "the path to save to is empty");
}

bool rs_can_save(rs_output output, const char *path, rs_error *err) {
    const output_kind *kind = find_kind(output);
    if (!kind) return rs_fail(err, RS_ERR_ARGUMENT, "%d is not one rs_output", (int)output);
    if (!check_path(path, err)) return false;
    const file_format format = format_of(path, output);
    if (!(formats_of(kind) & format))
        return rs_fail(err, RS_ERR_ARGUMENT, "%s is named as %s; save %s as %s", path,
                       strrchr(path, '.'), kind->name, extensions_of(kind));
    return format != FORMAT_EXR || rs_can_write_exr(path, err);
}

static bool check_images(const rs_buffer *images, const output_kind *kind, rs_error *err) {
    if (images->on_device || !images->data)
        return rs_fail(err, RS_ERR_ARGUMENT, "the buffer to save is not in host memory");
    if (images->channels == 0 || images->channels > RS_MAX_CHANNELS)
        return rs_fail(err, RS_ERR_ARGUMENT, "the buffer has %u channels; an attribute has 1 to %d",
                       images->channels, RS_MAX_CHANNELS);
    const uint32_t pixel_bytes = images->channels * (kind->type == BYTES ? 1 : 4);
    const double bytes = (double)images->width * images->height * images->views * pixel_bytes;
    return (bytes > 0 && bytes == (double)images->bytes) ||
           rs_fail(err, RS_ERR_ARGUMENT, "the buffer has %zu bytes, and %u x %ux%u of %s take %.0f",
                   images->bytes, images->views, images->width, images->height, kind->name, bytes);
}

static bool resolve_options(rs_save_options *options, rs_error *err) {
    if (options->depth_scale == 0) options->depth_scale = DEFAULT_DEPTH_SCALE;
    if (options->jpeg_quality == 0) options->jpeg_quality = DEFAULT_JPEG_QUALITY;
    if (!(options->depth_scale > 0 && isfinite(options->depth_scale)))
        return rs_fail(err, RS_ERR_ARGUMENT, "depth_scale is %g; use a positive number",
                       options->depth_scale);
    return options->jpeg_quality <= 100 ||
           rs_fail(err, RS_ERR_ARGUMENT, "jpeg_quality is %u; use 1 to 100", options->jpeg_quality);
}

/* An attribute keeps its last axis even with one channel. */
static bool write_npy(const char *path, const rs_buffer *images, const output_kind *kind,
                      rs_error *err) {
    static const char *const types[] = {[BYTES] = "|u1", [FLOATS] = "<f4", [INTEGERS] = "<i4"};
    const bool is_mask =
        kind->type == BYTES && kind->channels == 1; /* so that it can index an image */
    return rs_write_npy(path, images, is_mask ? "|b1" : types[kind->type],
                        kind->channels == 1 ? 0 : images->channels, err);
}

/* Viewers and OpenCV look for these names, so vectors take those of colours. Depth is Y too:
 * OpenCV 4.11 opens a file that has only Z, and gives zeros. */
static bool write_exr(const char *path, const rs_buffer *picture, const output_kind *kind,
                      rs_error *err) {
    static const char *const names[] = {[1] = "Y", [2] = "RG", [3] = "RGB", [4] = "RGBA"};
    rs_exr_image image = {picture->data, picture->width, picture->height, picture->channels,
                          .integers = kind->type == INTEGERS};
    if (image.channels < RS_COUNT_OF(names)) image.names = names[image.channels];
    return rs_write_exr(path, &image, err);
}

static bool write_png(const char *path, const rs_buffer *picture, rs_output output,
                      double depth_scale, rs_error *err) {
    const void *data = picture->data;
    const uint32_t width = picture->width, height = picture->height;
    switch (output) {
    case RS_OUTPUT_COLOR: return rs_write_png(path, data, width, height, err);
    case RS_OUTPUT_DEPTH: return rs_write_depth_png(path, data, depth_scale, width, height, err);
    case RS_OUTPUT_IDS: return rs_write_ids_png(path, data, width, height, err);
    case RS_OUTPUT_MASK: return rs_write_mask_png(path, data, width, height, err);
    default: return rs_write_normals_png(path, data, width, height, err);
    }
}

bool rs_buffer_save(const rs_buffer *buffer, rs_output output, const char *path,
                    const rs_save_options *options, rs_error *err) {
    if (!rs_given(buffer, err) || !rs_can_save(output, path, err)) return false;
    const output_kind *kind = find_kind(output);
    rs_save_options how = options ? *options : (rs_save_options){0};
    rs_buffer images = *buffer;
    if (images.views == 0) images.views = 1;
    if (kind->channels) images.channels = kind->channels;
    if (!check_images(&images, kind, err) || !resolve_options(&how, err)) return false;

    const file_format format = format_of(path, output);
    if (format == FORMAT_NPY) return write_npy(path, &images, kind, err);
    if (images.width > RS_MAX_IMAGE_SIZE || images.height > RS_MAX_IMAGE_SIZE / images.views)
        return rs_fail(err, RS_ERR_LIMIT, "cannot write %s: the limit is %d pixels a side", path,
                       RS_MAX_IMAGE_SIZE);
    images.height *= images.views;
    if (format == FORMAT_JPEG)
        return rs_write_jpeg(path, images.data, images.width, images.height, how.jpeg_quality, err);
    return format == FORMAT_EXR ? write_exr(path, &images, kind, err)
                                : write_png(path, &images, output, how.depth_scale, err);
}

bool rs_renderer_save(rs_renderer *renderer, rs_output output, const char *path, rs_error *err) {
    rs_buffer buffer;
    if (!rs_can_save(output, path, err) || !rs_renderer_output(renderer, output, &buffer, err))
        return false;
    if (!buffer.on_device) return rs_buffer_save(&buffer, output, path, NULL, err);

    void *copy = rs_alloc(buffer.bytes, 1, err);
    buffer.data = copy;
    buffer.on_device = false;
    const bool ok = copy && rs_renderer_read(renderer, output, copy, buffer.bytes, err) &&
                    rs_buffer_save(&buffer, output, path, NULL, err);
    free(copy);
    return ok;
}

bool rs_save_bytes(const void *data, size_t bytes, const char *path, rs_error *err) {
    if (!check_path(path, err) || (bytes && !rs_given(data, err))) return false;
    return rs_write_file(path, &(rs_bytes){data, bytes}, bytes ? 1 : 0, err);
}
