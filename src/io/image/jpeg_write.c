#include "io/image/jpeg_write.h"

#include <stdlib.h>

#include "base/memory.h"
#include "io/files/output_file.h"
#include "io/image/jpeg_errors.h"

enum { MAX_SUBSAMPLED_QUALITY = 90 }; /* above it, chroma keeps its full resolution */
enum { LEAST_ROOM = 1 << 14 };

/* It has a destination of its own, since jpeg_mem_dest loses its buffer on a failure. */
typedef struct jpeg_writer {
    struct jpeg_compress_struct codec;
    rs_jpeg_errors errors;
    struct jpeg_destination_mgr destination;
    RS_LIST(uint8_t) bytes;
} jpeg_writer;

static void count_bytes(j_compress_ptr codec) {
    jpeg_writer *writer = codec->client_data;
    writer->bytes.count = writer->bytes.capacity - writer->destination.free_in_buffer;
}

static void grow_buffer(j_compress_ptr codec) {
    jpeg_writer *writer = codec->client_data;
    const size_t used = writer->bytes.capacity;
    if (!RS_LIST_RESERVE(&writer->bytes, used + LEAST_ROOM, NULL))
        ERREXIT1(codec, JERR_OUT_OF_MEMORY, 0);
    writer->destination.next_output_byte = writer->bytes.items + used;
    writer->destination.free_in_buffer = writer->bytes.capacity - used;
}

static boolean on_full_buffer(j_compress_ptr codec) {
    grow_buffer(codec);
    return TRUE;
}

/* With arguments that are in range, it can fail only for lack of memory. */
static bool encode(jpeg_writer *writer, const uint8_t *rgba, uint32_t width, uint32_t height,
                   uint32_t quality) {
    if (setjmp(writer->errors.on_failure)) return false;
    struct jpeg_compress_struct *codec = &writer->codec;
    jpeg_create_compress(codec);
    codec->client_data = writer;
    codec->dest = &writer->destination;
    codec->image_width = width;
    codec->image_height = height;
    codec->input_components = 4;
    codec->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, (int)quality, TRUE);
    if (quality > MAX_SUBSAMPLED_QUALITY)
        codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(codec, TRUE);
    for (size_t y = 0; y < height; y++) {
        uint8_t *row = (uint8_t *)rgba + 4 * y * width; /* libjpeg only reads it */
        (void)jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
    return true;
}

static bool is_opaque(const uint8_t *rgba, size_t pixels) {
    uint8_t alpha = UINT8_MAX;
    for (size_t i = 0; i < pixels; i++) alpha &= rgba[4 * i + 3];
    return alpha == UINT8_MAX;
}

bool rs_write_jpeg(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height,
                   uint32_t quality, rs_error *err) {
    if (!is_opaque(rgba, (size_t)width * height))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "cannot write %s: JPEG has no transparency; use PNG, or a background colour",
                       path);
    jpeg_writer writer = {.destination = {.init_destination = grow_buffer,
                                          .empty_output_buffer = on_full_buffer,
                                          .term_destination = count_bytes}};
    writer.codec.err = rs_jpeg_errors_init(&writer.errors);
    const bool encoded = encode(&writer, rgba, width, height, quality);
    jpeg_destroy_compress(&writer.codec);
    const rs_bytes file = {writer.bytes.items, writer.bytes.count};
    const bool ok = encoded ? rs_write_file(path, &file, 1, err)
                            : rs_fail(err, RS_ERR_MEMORY, "cannot write %s: out of memory", path);
    free(writer.bytes.items);
    return ok;
}
