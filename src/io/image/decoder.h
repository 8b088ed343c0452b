/* The decoders of the formats that textures come in, and what they share. */
#ifndef RS_IO_IMAGE_DECODER_H
#define RS_IO_IMAGE_DECODER_H

#include "base/file.h"
#include "kernels/core/color.h"
#include "scene/scene.h"

/* Each step is called only after the one before it has succeeded. */
typedef struct rs_image_decoder {
    bool (*recognizes)(rs_bytes file);

    /* Sets the width and the height from the header. */
    bool (*read_size)(rs_bytes file, rs_image_data *image, rs_error *err);

    /* Allocates the texels and fills the first level, once the size is known to be within the
     * limit. The caller frees them, even on failure. It has set `linear`, which says how floats
     * become bytes. */
    bool (*decode)(rs_bytes file, rs_image_data *image, rs_error *err);
} rs_image_decoder;

extern const rs_image_decoder rs_png_decoder, rs_jpeg_decoder, rs_webp_decoder, rs_bmp_decoder,
    rs_tiff_decoder, rs_gif_decoder, rs_exr_decoder, rs_tga_decoder;

/* Allocates the texels, unless the file is shorter than `least_size`, the fewest bytes that can
 * hold them: a small file must not take gigabytes. */
bool rs_allocate_texels(rs_bytes file, size_t least_size, rs_image_data *image, rs_error *err);

/* For formats in which a fourth byte may be either alpha or padding. */
void rs_make_opaque_if_alpha_is_zero(rs_image_data *image);

/* These fill `err` and return false. */
bool rs_image_truncated(rs_error *err);
bool rs_image_damaged(const char *reason, rs_error *err);
bool rs_image_out_of_memory(rs_error *err);

/* An unsigned integer of 1 to 4 bytes. */
static inline uint32_t rs_little_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

/* A value from 0 to `max` as the nearest one from 0 to 255. */
static inline uint8_t rs_scale_to_byte(uint32_t value, uint32_t max) {
    return (uint8_t)(max == UINT8_MAX ? value : ((uint64_t)value * UINT8_MAX + max / 2) / max);
}

/* Clamps to 0 to 1, with NaN as 0. */
static inline float rs_clamp_to_unit(float value) {
    if (value >= 1) return 1;
    return value > 0 ? value : 0;
}

static inline uint8_t rs_unit_to_byte(float value) {
    return (uint8_t)(int)(rs_clamp_to_unit(value) * UINT8_MAX + 0.5F);
}

/* Linear light as an sRGB code. */
static inline uint8_t rs_light_to_byte(float light) {
    return rs_unit_to_byte(rs_srgb_encode(rs_clamp_to_unit(light)));
}

/* Where alpha is 0 the colour stays: textures are padded with it, for filtering. */
static inline void rs_unpremultiply(float *colors, size_t count, float alpha) {
    for (size_t c = 0; alpha > 0 && alpha < 1 && c < count; c++) colors[c] /= alpha;
}

#endif
