/* OpenEXR, through its core library. The file is made in memory, so that it is replaced whole. */
#include "io/image/exr_write.h"

#ifdef RS_WITH_OPENEXR

#include <openexr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "io/files/output_file.h"

#define NUMBERED "channel"

enum { PART = 0, VALUE_BYTES = 4, FASTEST_LEVEL = 1 };

typedef RS_LIST(uint8_t) byte_list;

/* The library leaves room for its table of offsets, and fills that in last. */
static int64_t write_at(exr_const_context_t context, void *user, const void *data, uint64_t size,
                        uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context;
    (void)report;
    byte_list *file = user;
    if (!RS_LIST_RESERVE(file, offset + size, NULL)) return -1;
    memcpy(file->items + offset, data, size);
    if (file->count < offset + size) file->count = offset + size;
    return (int64_t)size;
}

/* The default handler prints. */
static void ignore_message(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context;
    (void)code;
    (void)message;
}

static exr_result_t add_channel(exr_context_t context, const rs_exr_image *image, uint32_t index) {
    char name[sizeof NUMBERED + 10] = "";
    if (image->names)
        name[0] = image->names[index];
    else
        (void)snprintf(name, sizeof name, NUMBERED "%04u", index);
    return exr_add_channel(context, PART, name, image->integers ? EXR_PIXEL_UINT : EXR_PIXEL_FLOAT,
                           EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
}

static exr_result_t write_header(exr_context_t context, const rs_exr_image *image) {
    exr_result_t result = exr_add_part(context, NULL, EXR_STORAGE_SCANLINE, &(int){0});
    if (!result)
        result = exr_initialize_required_attr_simple(context, PART, (int32_t)image->width,
                                                     (int32_t)image->height, EXR_COMPRESSION_ZIP);
    if (!result) result = exr_set_zip_compression_level(context, PART, FASTEST_LEVEL);
    for (uint32_t i = 0; !result && i < image->channels; i++)
        result = add_channel(context, image, i);
    return result ? result : exr_write_header(context);
}

/* A file has its channels in the order of their names. */
static void point_at_rows(exr_encode_pipeline_t *encoder, const rs_exr_image *image, int y) {
    const size_t pixel_bytes = (size_t)VALUE_BYTES * image->channels;
    const size_t row_bytes = pixel_bytes * image->width;
    for (int i = 0; i < encoder->channel_count; i++) {
        exr_coding_channel_info_t *channel = &encoder->channels[i];
        const ptrdiff_t place =
            image->names ? strchr(image->names, *channel->channel_name) - image->names : i;
        channel->encode_from_ptr =
            (const uint8_t *)image->values + y * row_bytes + VALUE_BYTES * place;
        channel->user_pixel_stride = (int32_t)pixel_bytes;
        channel->user_line_stride = (int32_t)row_bytes;
    }
}

static exr_result_t write_rows(exr_context_t context, const rs_exr_image *image) {
    exr_encode_pipeline_t encoder = {0};
    exr_chunk_info_t chunk = {0};
    exr_result_t result = EXR_ERR_SUCCESS;
    for (int y = 0; !result && y < (int)image->height; y += chunk.height) {
        result = exr_write_scanline_chunk_info(context, PART, y, &chunk);
        if (!result)
            result = (y ? exr_encoding_update : exr_encoding_initialize)(context, PART, &chunk,
                                                                         &encoder);
        if (result) break;
        point_at_rows(&encoder, image, y);
        result = exr_encoding_choose_default_routines(context, PART, &encoder);
        if (!result) result = exr_encoding_run(context, PART, &encoder);
    }
    (void)exr_encoding_destroy(context, &encoder);
    return result;
}

static exr_result_t encode(const char *path, const rs_exr_image *image, byte_list *file) {
    exr_context_initializer_t stream = EXR_DEFAULT_CONTEXT_INITIALIZER;
    stream.error_handler_fn = ignore_message;
    stream.write_fn = write_at;
    stream.user_data = file;
    exr_context_t context = NULL;
    exr_result_t result = exr_start_write(&context, path, EXR_WRITE_FILE_DIRECTLY, &stream);
    if (result) return result;
    result = write_header(context, image);
    if (!result) result = write_rows(context, image);
    const exr_result_t finished = exr_finish(&context);
    return result ? result : finished;
}

bool rs_can_write_exr(const char *path, rs_error *err) {
    (void)path;
    (void)err;
    return true;
}

bool rs_write_exr(const char *path, const rs_exr_image *image, rs_error *err) {
    byte_list file = {0};
    const exr_result_t result = encode(path, image, &file);
    bool ok;
    if (result == EXR_ERR_OUT_OF_MEMORY || result == EXR_ERR_WRITE_IO)
        ok = rs_fail(err, RS_ERR_MEMORY, "cannot write %s: out of memory", path);
    else if (result)
        ok = rs_fail(err, RS_ERR_FORMAT, "cannot write %s: OpenEXR says: %s", path,
                     exr_get_default_error_message(result));
    else
        ok = rs_write_file(path, &(rs_bytes){file.items, file.count}, 1, err);
    free(file.items);
    return ok;
}

#else

bool rs_can_write_exr(const char *path, rs_error *err) {
    return rs_fail(err, RS_ERR_FORMAT,
                   "cannot write %s: this build has no OpenEXR, which needs libopenexr-dev 3.1 or "
                   "newer; use .npy",
                   path);
}

bool rs_write_exr(const char *path, const rs_exr_image *image, rs_error *err) {
    (void)image;
    return rs_can_write_exr(path, err);
}

#endif
