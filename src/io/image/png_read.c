/* PNG, through libpng. */
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "io/image/decoder.h"

/* Offsets in the file, whose first chunk is IHDR. */
enum { CHUNK_TYPE = 12, WIDTH = 16, HEIGHT = 20, BIT_DEPTH = 24, HEADER_END = 29 };

enum { BEST_DEFLATE_RATIO = 1032 };

typedef struct png_source {
    rs_bytes rest;
    bool out_of_memory;
    rs_error *err;
} png_source;

static bool recognizes(rs_bytes file) {
    return file.size >= 4 && memcmp(file.data, "\x89PNG", 4) == 0;
}

static bool read_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    if (file.size < HEADER_END) return rs_image_truncated(err);
    if (memcmp(file.data + CHUNK_TYPE, "IHDR", 4) != 0)
        return rs_image_damaged("its first chunk is not IHDR", err);
    image->width = png_get_uint_32(file.data + WIDTH);
    image->height = png_get_uint_32(file.data + HEIGHT);
    return true;
}

static void on_error(png_struct *png, const char *message) {
    const png_source *source = png_get_error_ptr(png);
    (void)rs_image_damaged(message, source->err);
    png_longjmp(png, 1);
}

static void ignore_warning(png_struct *png, const char *message) {
    (void)png;
    (void)message;
}

/* libpng's errors have no codes, so a lack of memory is noted here. */
static void *allocate(png_struct *png, png_alloc_size_t size) {
    png_source *source = png_get_mem_ptr(png);
    void *block = malloc(size);
    if (!block) source->out_of_memory = true;
    return block;
}

static void release(png_struct *png, void *block) {
    (void)png;
    free(block);
}

static void read_bytes(png_struct *png, png_byte *out, size_t size) {
    png_source *source = png_get_io_ptr(png);
    if (size > source->rest.size) {
        (void)rs_image_truncated(source->err);
        png_longjmp(png, 1);
    }
    memcpy(out, source->rest.data, size);
    source->rest = (rs_bytes){source->rest.data + size, source->rest.size - size};
}

/* Exporters write wrong CRCs, window sizes and metadata around good pixels. zlib's own checksum
 * still finds pixels that are damaged. */
static void tolerate_exporters(png_struct *png) {
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_benign_errors(png, true);
    (void)png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
    /* Skips every ancillary chunk but tRNS, whatever its size. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_chunk_malloc_max(png, PNG_UINT_31_MAX);
}

/* It stops after the last row, so IEND may be missing and anything may follow. */
static void read_rgba(png_struct *png, png_info *info, const rs_image_data *image) {
    tolerate_exporters(png);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT8_MAX, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->height; y++)
            png_read_row(png, image->texels + 4 * y * image->width, NULL);
}

static bool try_read_rgba(png_struct *png, png_info *info, const rs_image_data *image) {
    if (setjmp(png_jmpbuf(png))) return false;
    read_rgba(png, info, image);
    return true;
}

static bool decode(rs_bytes file, rs_image_data *image, rs_error *err) {
    const size_t least_bits = (size_t)image->width * image->height * file.data[BIT_DEPTH];
    if (!rs_allocate_texels(file, least_bits / 8 / BEST_DEFLATE_RATIO, image, err)) return false;

    png_source source = {.rest = file, .err = err};
    png_struct *png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &source, on_error,
                                               ignore_warning, &source, allocate, release);
    png_info *info = png_create_info_struct(png); /* these accept NULL */
    png_set_read_fn(png, &source, read_bytes);
    const bool started = info, ok = started && try_read_rgba(png, info, image);
    png_destroy_read_struct(&png, &info, NULL);
    return started && !source.out_of_memory ? ok : rs_image_out_of_memory(err);
}

const rs_image_decoder rs_png_decoder = {recognizes, read_size, decode};
