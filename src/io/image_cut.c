#include "io/image_cut.h"

#include <string.h>

#include "io/jpeg_tables.h"

/* A little-endian field, which is zero past the end. */
static size_t field(rs_bytes file, size_t at, size_t size) {
    uint32_t value = 0;
    if (at + size <= file.size) memcpy(&value, file.data + at, size);
    return value;
}

static size_t bytes_for(size_t bits) {
    return (bits + 7) / 8;
}

static size_t end_of_bmp(rs_bytes file, size_t width, size_t height) {
    const bool old_header = field(file, 14, 4) == 12;
    const size_t bits = field(file, old_header ? 24 : 28, 2);
    if (!bits || !height) return SIZE_MAX;
    const size_t row = bytes_for(width * bits), padded = (row + 3) / 4 * 4;
    return field(file, 10, 4) + padded * (height - 1) + row;
}

static size_t end_of_tga(rs_bytes file, size_t pixels) {
    enum { HEADER_SIZE = 18, RUN_LENGTH_TYPE = 8, REPEATS = 128 };
    const size_t palette = field(file, 1, 1) * field(file, 5, 2) * bytes_for(field(file, 7, 1));
    const size_t pixel_size = bytes_for(field(file, 16, 1));
    size_t at = HEADER_SIZE + field(file, 0, 1) + palette;
    if (!(field(file, 2, 1) & RUN_LENGTH_TYPE)) return at + pixels * pixel_size;
    while (pixels) {
        if (at >= file.size) return SIZE_MAX;
        const size_t packet = file.data[at], stated = packet % REPEATS + 1;
        const size_t length = stated < pixels ? stated : pixels;
        at += 1 + (packet & REPEATS ? 1 : length) * pixel_size;
        pixels -= length;
    }
    return at;
}

/* The decoder takes memory for a chunk of pixels by the length that it states. */
static bool png_chunk_is_cut(rs_bytes file) {
    enum { SIGNATURE_SIZE = 8, LABEL_SIZE = 8, CHECKSUM_SIZE = 4 };
    for (size_t at = SIGNATURE_SIZE; at + LABEL_SIZE <= file.size; at += CHECKSUM_SIZE) {
        if (memcmp(file.data + at + 4, "IEND", 4) == 0) break;
        at += LABEL_SIZE + (size_t)__builtin_bswap32((uint32_t)field(file, at, 4));
        if (at > file.size) return true;
    }
    return false;
}

bool rs_image_is_cut(rs_bytes file, uint32_t width, uint32_t height) {
    if (file.size >= 2 && memcmp(file.data, "BM", 2) == 0)
        return end_of_bmp(file, width, height) > file.size;
    /* Deflate shrinks data 1032 times at best, and JPEG needs a bit for each block of 64 pixels. */
    if (file.size >= 4 && memcmp(file.data, "\x89PNG", 4) == 0)
        return png_chunk_is_cut(file) ||
               bytes_for((size_t)width * height * field(file, 24, 1)) / 1032 > file.size;
    if (rs_is_jpeg(file)) return (size_t)width * height / 64 / 8 > file.size;
    /* TGA has no signature either. Its second byte is 0 or 1, as in none of the others. */
    return field(file, 1, 1) <= 1 && end_of_tga(file, (size_t)width * height) > file.size;
}
