/* Images, or any bytes, to files. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "io/files/output_file.h"
#include "io/image/jpeg_write.h"
#include "io/image/npy_write.h"
#include "io/image/png_write.h"

typedef enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_PNG = 1,
    FORMAT_JPEG = 2,
    FORMAT_NPY = 4
} file_format;

enum { DEFAULT_DEPTH_SCALE = 1000, DEFAULT_JPEG_QUALITY = 95 };

typedef struct output_kind {
    rs_output output;
    const char *name, *type; /* the latter as NumPy has it */
    uint32_t channels, pixel_bytes;
    unsigned formats;
    const char *extensions;
} output_kind;

static const output_kind KINDS[] = {
    {RS_OUTPUT_COLOR, "colour", "|u1", 4, 4, FORMAT_PNG | FORMAT_JPEG | FORMAT_NPY,
     ".png, .jpg or .npy"},
    {RS_OUTPUT_DEPTH, "depth", "<f4", 1, 4, FORMAT_PNG | FORMAT_NPY, ".npy or .png"},
    {RS_OUTPUT_NORMALS, "normals", "<f4", 3, 12, FORMAT_NPY, ".npy"},
    {RS_OUTPUT_IDS, "ids", "<i4", 2, 8, FORMAT_NPY, ".npy"},
    {RS_OUTPUT_LINEAR, "linear colour", "<f4", 4, 16, FORMAT_NPY, ".npy"},
    {RS_OUTPUT_ALBEDO, "albedo", "<f4", 3, 12, FORMAT_NPY, ".npy"}};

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
    return strcasecmp(dot, ".npy") == 0 ? FORMAT_NPY : FORMAT_UNKNOWN;
}

static bool check_path(const char *path, rs_error *err) {
    return (path && *path) || rs_fail(err, RS_ERR_ARGUMENT, "the path to save to is empty");
}

bool rs_can_save(rs_output output, const char *path, rs_error *err) {
    const output_kind *kind = find_kind(output);
    if (!kind) return rs_fail(err, RS_ERR_ARGUMENT, "%d is not one rs_output", (int)output);
    return check_path(path, err) &&
           (kind->formats & format_of(path, output) ||
            rs_fail(err, RS_ERR_ARGUMENT, "%s is named as %s; save %s as %s", path,
                    strrchr(path, '.'), kind->name, kind->extensions));
}

static bool check_images(const rs_buffer *images, const output_kind *kind, rs_error *err) {
    if (images->on_device || !images->data)
        return rs_fail(err, RS_ERR_ARGUMENT, "the buffer to save is not in host memory");
    const double bytes = (double)images->width * images->height * images->views * kind->pixel_bytes;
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

bool rs_buffer_save(const rs_buffer *buffer, rs_output output, const char *path,
                    const rs_save_options *options, rs_error *err) {
    if (!rs_given(buffer, err) || !rs_can_save(output, path, err)) return false;
    const output_kind *kind = find_kind(output);
    rs_save_options how = options ? *options : (rs_save_options){0};
    rs_buffer images = *buffer;
    if (images.views == 0) images.views = 1;
    if (!check_images(&images, kind, err) || !resolve_options(&how, err)) return false;

    const file_format format = format_of(path, output);
    if (format == FORMAT_NPY) return rs_write_npy(path, &images, kind->type, kind->channels, err);
    if (images.width > RS_MAX_IMAGE_SIZE || images.height > RS_MAX_IMAGE_SIZE / images.views)
        return rs_fail(err, RS_ERR_LIMIT, "cannot write %s: the limit is %d pixels a side", path,
                       RS_MAX_IMAGE_SIZE);
    const uint32_t width = images.width, height = images.height * images.views;
    if (format == FORMAT_JPEG)
        return rs_write_jpeg(path, images.data, width, height, how.jpeg_quality, err);
    if (output == RS_OUTPUT_DEPTH)
        return rs_write_depth_png(path, images.data, how.depth_scale, width, height, err);
    return rs_write_png(path, images.data, width, height, err);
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
