/* Windows bitmaps without compression, from BITMAPCOREHEADER to BITMAPV5HEADER. */
#include <stdlib.h>
#include <string.h>

#include "io/image/decoder.h"

/* Sizes. The masks follow the fields of BITMAPINFOHEADER, within a later header or after it. */
enum { FILE_HEADER = 14, CORE_HEADER = 12, INFO_HEADER = 40, HEADER_WITH_ALPHA_MASK = 56 };

enum { BI_RGB = 0, BI_BITFIELDS = 3 };
enum { MAX_PALETTE_LENGTH = 256 };

typedef struct bmp_header {
    size_t size, pixel_offset;
    uint32_t width, height, bits, compression;
    bool top_down;
} bmp_header;

typedef struct bit_field {
    uint32_t shift, max; /* `max` is 0 for a channel that is absent */
} bit_field;

/* What a pixel's bits mean: an index if they are at most 8, else four fields. */
typedef struct pixel_format {
    uint32_t bits;
    uint8_t palette[MAX_PALETTE_LENGTH][4];
    bit_field fields[4];
} pixel_format;

/* Zero past the end of the file. */
static uint32_t field(rs_bytes file, size_t at, size_t size) {
    return at + size <= file.size ? rs_little_endian(file.data + at, size) : 0;
}

static bmp_header parse_header(rs_bytes file) {
    bmp_header header = {.pixel_offset = field(file, 10, 4), .size = field(file, 14, 4)};
    if (header.size == CORE_HEADER) {
        header.width = field(file, 18, 2);
        header.height = field(file, 20, 2);
        header.bits = field(file, 24, 2);
    } else {
        const int32_t height = (int32_t)field(file, 22, 4);
        header.width = field(file, 18, 4);
        header.height = (uint32_t)llabs(height);
        header.top_down = height < 0;
        header.bits = field(file, 28, 2);
        header.compression = field(file, 30, 4);
    }
    return header;
}

static bool recognizes(rs_bytes file) {
    return file.size >= 2 && memcmp(file.data, "BM", 2) == 0;
}

static bool read_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    const bmp_header header = parse_header(file);
    if (file.size < FILE_HEADER + CORE_HEADER || file.size < FILE_HEADER + header.size)
        return rs_image_truncated(err);
    if (header.size != CORE_HEADER && header.size < INFO_HEADER)
        return rs_image_damaged("its header is of no known size", err);
    if (header.pixel_offset < FILE_HEADER + header.size)
        return rs_image_damaged("its pixels start within its header", err);
    if (header.compression != BI_RGB && header.compression != BI_BITFIELDS)
        return rs_fail(err, RS_ERR_FORMAT, "compressed BMP is not read");
    const uint32_t bits = header.bits;
    if (bits != 1 && bits != 4 && bits != 8 && bits != 16 && bits != 24 && bits != 32)
        return rs_fail(err, RS_ERR_FORMAT, "BMP with %u bits to a pixel is not read", bits);
    image->width = header.width;
    image->height = header.height;
    return true;
}

/* It fills the space before the pixels. An index past its end is black. */
static bool read_palette(rs_bytes file, const bmp_header *header, pixel_format *format,
                         rs_error *err) {
    const size_t start = FILE_HEADER + header->size;
    const size_t entry_size = header->size == CORE_HEADER ? 3 : 4;
    const size_t length = (header->pixel_offset - start) / entry_size;
    for (size_t i = 0; i < MAX_PALETTE_LENGTH; i++) {
        for (size_t c = 0; c < 3 && i < length; c++)
            format->palette[i][c] = file.data[start + i * entry_size + 2 - c];
        format->palette[i][3] = UINT8_MAX;
    }
    return length > 0 || rs_image_damaged("it has no palette", err);
}

static bool read_masks(rs_bytes file, const bmp_header *header, pixel_format *format,
                       rs_error *err) {
    static const uint32_t five_bits[4] = {0x7c00, 0x03e0, 0x001f, 0};
    static const uint32_t eight_bits[4] = {0xff0000, 0x00ff00, 0x0000ff, 0xff000000};
    const size_t stated_masks = header->size >= HEADER_WITH_ALPHA_MASK ? 4 : 3;
    uint32_t all_masks = 0;
    for (size_t c = 0; c < 4; c++) {
        uint32_t mask = header->bits == 16 ? five_bits[c] : eight_bits[c];
        if (header->compression == BI_BITFIELDS)
            mask = c < stated_masks ? field(file, FILE_HEADER + INFO_HEADER + 4 * c, 4) : 0;
        const uint32_t shift = mask ? (uint32_t)__builtin_ctz(mask) : 0;
        format->fields[c] = (bit_field){shift, mask >> shift};
        all_masks |= mask;
    }
    return all_masks || rs_image_damaged("its bit masks are empty", err);
}

static void read_row(const pixel_format *format, const uint8_t *restrict row, size_t width,
                     uint8_t *restrict rgba) {
    const uint32_t bits = format->bits;
    for (size_t x = 0; x < width; x++, rgba += 4) {
        const uint8_t *pixel = row + x * bits / 8;
        if (bits <= 8) { /* the leftmost pixel is in the highest bits */
            const uint32_t index = *pixel >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
            memcpy(rgba, format->palette[index], 4);
        } else if (bits == 24) {
            memcpy(rgba, (uint8_t[]){pixel[2], pixel[1], pixel[0], UINT8_MAX}, 4);
        } else {
            const uint32_t packed = rs_little_endian(pixel, bits == 16 ? 2 : 4);
            for (int c = 0; c < 4; c++) {
                const bit_field part = format->fields[c];
                rgba[c] =
                    part.max ? rs_scale_to_byte(packed >> part.shift & part.max, part.max) : 0;
            }
        }
    }
}

static bool decode(rs_bytes file, rs_image_data *image, rs_error *err) {
    const bmp_header header = parse_header(file);
    const size_t row_size = ((size_t)header.width * header.bits + 7) / 8;
    const size_t stride = (row_size + 3) / 4 * 4; /* some writers do not pad the last row */
    const size_t end = header.pixel_offset + stride * (header.height - 1) + row_size;
    pixel_format format = {.bits = header.bits};
    if (!rs_allocate_texels(file, end, image, err) ||
        !(header.bits <= 8 ? read_palette : read_masks)(file, &header, &format, err))
        return false;
    for (size_t row = 0; row < header.height; row++) {
        const size_t y = header.top_down ? row : header.height - 1 - row;
        read_row(&format, file.data + header.pixel_offset + row * stride, header.width,
                 image->texels + 4 * y * header.width);
    }
    rs_make_opaque_if_alpha_is_zero(image);
    return true;
}

const rs_image_decoder rs_bmp_decoder = {recognizes, read_size, decode};
