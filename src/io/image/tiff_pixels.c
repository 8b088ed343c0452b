#include "io/image/tiff_pixels.h"

#include <string.h>

#include "io/image/decoder.h"
#include "kernels/core/array.h"

static uint32_t integer_at(const uint8_t *row, size_t index, uint32_t bits) {
    if (bits == 8) return row[index];
    if (bits == 16) {
        uint16_t value;
        memcpy(&value, row + 2 * index, sizeof value);
        return value;
    }
    uint32_t value = 0;
    if (bits == 32)
        memcpy(&value, row + 4 * index, sizeof value);
    else /* packed, with the highest bit first */
        for (size_t bit = index * bits; bit < (index + 1) * bits; bit++)
            value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value;
}

static float float_at(const uint8_t *row, size_t index, uint32_t bits) {
    if (bits == 16) return rs_half_to_float(integer_at(row, index, bits));
    if (bits == 32) return rs_bits_float(integer_at(row, index, bits));
    double value;
    memcpy(&value, row + 8 * index, sizeof value);
    return (float)value;
}

static size_t index_of(const rs_tiff_format *format, size_t x, uint32_t channel) {
    if (format->planar) return x;
    return x * format->step + (channel < format->colors ? channel : format->alpha_sample);
}

static void read_channels(const rs_tiff_format *format, const uint8_t *const *rows, size_t x,
                          float *values) {
    const uint32_t bits = format->bits;
    for (uint32_t c = 0; c < format->channels; c++) {
        const size_t index = index_of(format, x, c);
        values[c] = format->floats ? float_at(rows[c], index, bits)
                                   : (float)integer_at(rows[c], index, bits) /
                                         (float)(UINT32_MAX >> (32 - bits));
    }
}

static float primary(const rs_tiff_format *format, const float *values, int c) {
    switch (format->color) {
    case RS_TIFF_RGB: return values[c];
    case RS_TIFF_CMYK: return (1 - values[c]) * (1 - values[3]);
    case RS_TIFF_INVERTED_GRAY: return 1 - values[0];
    default: return values[0];
    }
}

void rs_tiff_convert(const rs_tiff_format *format, const uint8_t *const *rows, size_t x,
                     bool linear, uint8_t texel[4]) {
    if (format->color == RS_TIFF_RGB && format->bits == 8 && !format->premultiplied) {
        texel[3] = UINT8_MAX;
        for (uint32_t c = 0; c < format->channels; c++) texel[c] = rows[c][index_of(format, x, c)];
        return;
    }
    float values[RS_TIFF_MAX_CHANNELS] = {0};
    read_channels(format, rows, x, values);
    const float alpha = format->channels > format->colors ? values[format->colors] : 1;
    texel[3] = rs_unit_to_byte(alpha);
    if (format->color == RS_TIFF_PALETTE) {
        const uint32_t entry = integer_at(rows[0], index_of(format, x, 0), format->bits);
        for (int c = 0; c < 3; c++)
            texel[c] = (uint8_t)(format->palette[c][entry] >> format->palette_shift);
        return;
    }
    if (format->premultiplied) rs_unpremultiply(values, format->colors, alpha);
    for (int c = 0; c < 3; c++) {
        const float value = primary(format, values, c);
        texel[c] = format->floats && !linear ? rs_light_to_byte(value) : rs_unit_to_byte(value);
    }
}
