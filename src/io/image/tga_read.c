/* TGA (Truevision TGA File Format Specification, version 2.0). */
#include <string.h>

#include "io/image/decoder.h"

enum { HEADER_SIZE = 18 };
enum { COLOR_MAPPED = 1, TRUE_COLOR = 2, GREY = 3, RUN_LENGTH_ENCODED = 8 }; /* the image type */
enum { ALPHA_BITS = 0x0f, RIGHT_TO_LEFT = 0x10, TOP_TO_BOTTOM = 0x20 };      /* the descriptor */
enum { REPEATED = 0x80, MAX_PACKET_LENGTH = 128 };                           /* a packet's header */

typedef struct tga_header {
    uint32_t id_size, map_type, type, descriptor;
    bool in_packets;
    uint32_t first_index, map_length, entry_bits; /* of the colour map */
    uint32_t width, height, pixel_bits;
} tga_header;

static tga_header parse_header(const uint8_t *bytes) {
    return (tga_header){.id_size = bytes[0],
                        .map_type = bytes[1],
                        .type = bytes[2] & ~RUN_LENGTH_ENCODED,
                        .in_packets = bytes[2] & RUN_LENGTH_ENCODED,
                        .first_index = rs_little_endian(bytes + 3, 2),
                        .map_length = rs_little_endian(bytes + 5, 2),
                        .entry_bits = bytes[7],
                        .width = rs_little_endian(bytes + 12, 2),
                        .height = rs_little_endian(bytes + 14, 2),
                        .pixel_bits = bytes[16],
                        .descriptor = bytes[17]};
}

static size_t bytes_for(uint32_t bits) {
    return (bits + 7) / 8;
}

static bool is_color_depth(uint32_t bits) {
    return bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

/* TGA has no signature, so the header must make sense. */
static bool recognizes(rs_bytes file) {
    if (file.size < HEADER_SIZE) return false;
    const tga_header header = parse_header(file.data);
    if (header.type == COLOR_MAPPED)
        return header.map_type == 1 && is_color_depth(header.entry_bits) &&
               (header.pixel_bits == 8 || header.pixel_bits == 16);
    return (header.type == TRUE_COLOR || header.type == GREY) && header.map_type <= 1 &&
           is_color_depth(header.pixel_bits);
}

static bool read_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    (void)err;
    const tga_header header = parse_header(file.data);
    image->width = header.width;
    image->height = header.height;
    return true;
}

static void read_color(const uint8_t *color, uint32_t bits, bool grey, uint8_t rgba[4]) {
    rgba[3] = UINT8_MAX;
    if (bits >= 24) {
        for (int c = 0; c < 3; c++) rgba[c] = color[2 - c];
        if (bits == 32) rgba[3] = color[3];
    } else if (bits == 8 || grey) {
        memset(rgba, color[0], 3);
        if (bits == 16) rgba[3] = color[1];
    } else { /* writers disagree on what the top bit means */
        const uint32_t packed = rs_little_endian(color, 2);
        for (int c = 0; c < 3; c++) rgba[c] = rs_scale_to_byte(packed >> 5 * (2 - c) & 31, 31);
    }
}

/* False if the pixel is an index that the colour map lacks. */
static bool read_pixel(const tga_header *header, const uint8_t *map, const uint8_t *pixel,
                       uint8_t rgba[4]) {
    uint32_t bits = header->pixel_bits;
    if (header->type == COLOR_MAPPED) {
        const uint32_t entry = rs_little_endian(pixel, bytes_for(bits)) - header->first_index;
        if (entry >= header->map_length) return false;
        bits = header->entry_bits;
        pixel = map + entry * bytes_for(bits);
    }
    read_color(pixel, bits, header->type == GREY, rgba);
    return true;
}

/* A packet may go on into the next row. Pixels that are not in packets are read as one. */
static bool read_pixels(tga_header header, rs_bytes file, size_t at, uint8_t *texels,
                        rs_error *err) {
    const uint8_t *map = file.data + HEADER_SIZE + header.id_size;
    const size_t pixel_size = bytes_for(header.pixel_bits);
    size_t left_in_packet = header.in_packets ? 0 : SIZE_MAX;
    bool repeated = false;
    for (size_t row = 0; row < header.height; row++) {
        const size_t y = header.descriptor & TOP_TO_BOTTOM ? row : header.height - 1 - row;
        for (size_t column = 0; column < header.width; column++) {
            const size_t x = header.descriptor & RIGHT_TO_LEFT ? header.width - 1 - column : column;
            if (left_in_packet == 0 && at < file.size) {
                repeated = file.data[at] & REPEATED;
                left_in_packet = file.data[at++] % MAX_PACKET_LENGTH + 1;
            }
            if (at + pixel_size > file.size) return rs_image_truncated(err);
            if (!read_pixel(&header, map, file.data + at, texels + 4 * (y * header.width + x)))
                return rs_image_damaged("a pixel is not in the colour map", err);
            if (--left_in_packet == 0 || !repeated) at += pixel_size;
        }
    }
    return true;
}

static bool decode(rs_bytes file, rs_image_data *image, rs_error *err) {
    const tga_header header = parse_header(file.data);
    const size_t map_size = header.map_type ? header.map_length * bytes_for(header.entry_bits) : 0;
    const size_t start = HEADER_SIZE + header.id_size + map_size;
    const size_t plain_size = bytes_for(header.pixel_bits) * header.width * header.height;
    const size_t least_size = start + plain_size / (header.in_packets ? MAX_PACKET_LENGTH : 1);
    if (!rs_allocate_texels(file, least_size, image, err) ||
        !read_pixels(header, file, start, image->texels, err))
        return false;
    /* Some writers that do store alpha declare none. */
    if (!(header.descriptor & ALPHA_BITS)) rs_make_opaque_if_alpha_is_zero(image);
    return true;
}

const rs_image_decoder rs_tga_decoder = {recognizes, read_size, decode};
