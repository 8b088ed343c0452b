#include "app/viewer/web/encode.h"

#include <png.h>
#include <sched.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include <jpeglib.h>

#include "app/util/threads.h"

enum { MOST_THREADS = 8 };

typedef struct jobs {
    part *parts;
    uint32_t count;
    atomic_uint next;
} jobs;

/* Sums of up to 16 by 16 channels fit in half a word. */
static void scale_row(const part *self, uint32_t y, uint32_t *row) {
    const picture *source = self->source;
    const uint32_t side = self->downscale, share = 65536 / (side * side) + 1;
    for (uint32_t x = 0; x < self->place.width; x++) {
        uint32_t red_blue = 0, green = 0;
        for (uint32_t j = y * side; j < (y + 1) * side; j++) {
            const uint32_t *line =
                source->pixels + (size_t)MIN(j, source->height - 1) * source->width;
            for (uint32_t i = 0; i < side; i++) {
                const uint32_t pixel = line[MIN((self->place.x + x) * side + i, source->width - 1)];
                red_blue += pixel & 0xFF00FF;
                green += pixel >> 8 & 0xFF;
            }
        }
        row[x] = ((red_blue >> 16) * share & 0xFF0000) | (green * share >> 16 << 8) |
                 (red_blue & 0xFFFF) * share >> 16;
    }
}

static uint32_t unpremultiply(uint32_t pixel) {
    const uint32_t alpha = pixel >> 24;
    if (alpha == 0 || alpha == 255) return pixel;
    uint32_t straight = alpha << 24;
    for (int shift = 0; shift < 24; shift += 8)
        straight |= MIN(255, ((pixel >> shift & 0xFF) * 255 + alpha / 2) / alpha) << shift;
    return straight;
}

/* The part's row `y`, in the source or in `spare`. */
static unsigned char *row_of(const part *self, uint32_t y, uint32_t *spare) {
    y += self->place.y;
    if (self->downscale > 1) {
        scale_row(self, y, spare);
        return (unsigned char *)spare;
    }
    uint32_t *row = self->source->pixels + (size_t)y * self->source->width + self->place.x;
    if (self->kind != PART_OVERLAY) return (unsigned char *)row;
    for (uint32_t x = 0; x < self->place.width; x++) spare[x] = unpremultiply(row[x]);
    return (unsigned char *)spare;
}

static void leave_jpeg(j_common_ptr jpeg) {
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

static bool write_jpeg(const part *self, struct jpeg_compress_struct *jpeg, FILE *file,
                       uint32_t *spare) {
    if (setjmp(*(jmp_buf *)jpeg->client_data)) return false;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, file);
    jpeg->image_width = self->place.width;
    jpeg->image_height = self->place.height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, self->quality, TRUE);
    jpeg_start_compress(jpeg, TRUE);
    while (jpeg->next_scanline < jpeg->image_height)
        (void)jpeg_write_scanlines(jpeg, &(JSAMPROW){row_of(self, jpeg->next_scanline, spare)}, 1);
    jpeg_finish_compress(jpeg);
    return true;
}

static bool encode_jpeg(const part *self, FILE *file, uint32_t *spare) {
    jmp_buf failure;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = &failure};
    errors.error_exit = leave_jpeg;
    const bool ok = write_jpeg(self, &jpeg, file, spare);
    jpeg_destroy_compress(&jpeg);
    return ok;
}

static void write_png_rows(const part *self, png_structp png, png_infop info, uint32_t *spare) {
    const bool alpha = self->kind == PART_OVERLAY;
    png_set_IHDR(png, info, self->place.width, self->place.height, 8,
                 alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(png, 1);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, alpha ? PNG_FILTER_NONE : PNG_FILTER_PAETH);
    png_write_info(png, info);
    png_set_bgr(png);
    if (!alpha) png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (uint32_t y = 0; y < self->place.height; y++) png_write_row(png, row_of(self, y, spare));
    png_write_end(png, NULL);
}

static bool write_png(const part *self, png_structp png, png_infop info, uint32_t *spare) {
    if (setjmp(png_jmpbuf(png))) return false;
    write_png_rows(self, png, info, spare);
    return true;
}

static bool encode_png(const part *self, FILE *file, uint32_t *spare) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    const bool ok = info && write_png(self, png, info, spare);
    png_destroy_write_struct(&png, &info);
    return ok;
}

static void encode_part(part *self) {
    uint32_t *spare = calloc(self->place.width, sizeof *spare);
    FILE *file = spare ? open_memstream(&self->data, &self->size) : NULL;
    self->ok = file && (self->kind == PART_JPEG ? encode_jpeg : encode_png)(self, file, spare);
    if (file && (fclose(file) != 0 || !self->data)) self->ok = false;
    free(spare);
}

static void *encode_some(void *argument) {
    jobs *all = argument;
    for (uint32_t i; (i = all->next++) < all->count;) encode_part(&all->parts[i]);
    return NULL;
}

uint32_t encode_thread_count(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) return MOST_THREADS;
    return (uint32_t)MIN(CPU_COUNT(&cores), MOST_THREADS);
}

bool encode_parts(part *parts, uint32_t count) {
    jobs all = {parts, count, 0};
    const uint32_t threads = encode_thread_count();
    run_on_threads(MIN(count, threads), encode_some, &all);
    for (uint32_t i = 0; i < count; i++)
        if (!parts[i].ok) return false;
    return true;
}
