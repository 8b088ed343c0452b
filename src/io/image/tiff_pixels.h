/* From the samples of a TIFF image (TIFF 6.0, sections 3 to 6, 16, 18 and 19) to texels. */
#ifndef RS_IO_IMAGE_TIFF_PIXELS_H
#define RS_IO_IMAGE_TIFF_PIXELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum rs_tiff_color {
    RS_TIFF_GRAY,
    RS_TIFF_INVERTED_GRAY,
    RS_TIFF_PALETTE,
    RS_TIFF_RGB,
    RS_TIFF_CMYK
} rs_tiff_color;

enum { RS_TIFF_MAX_CHANNELS = 5 }; /* CMYK and alpha */

typedef struct rs_tiff_format {
    rs_tiff_color color;
    uint32_t colors, channels; /* samples that are read: without alpha, and with it */
    uint32_t alpha_sample;     /* its place in a pixel */
    uint32_t bits;             /* 1 to 16 or 32; of floats, 16, 32 or 64 */
    uint32_t step;             /* samples from one pixel to the next */
    bool planar, floats, premultiplied;
    const uint16_t *palette[3];
    uint32_t palette_shift; /* from an entry to a byte */
} rs_tiff_format;

/* Converts pixel `x`. `rows` has, for each channel, the row that holds it, in the host's byte
 * order. `linear` is that of rs_image_data. */
void rs_tiff_convert(const rs_tiff_format *format, const uint8_t *const *rows, size_t x,
                     bool linear, uint8_t texel[4]);

#endif
