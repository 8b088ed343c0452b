/* OpenEXR images as textures. */
#include "io/image/decoder.h"
#include "io/image/exr_read.h"

static bool read_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    rs_exr_info info;
    if (!rs_read_exr_info(file, &info, err)) return false;
    image->width = info.width;
    image->height = info.height;
    return true;
}

/* Data, such as normals, is not light: it is neither premultiplied nor given the sRGB curve. */
static void store(void *context, size_t first, size_t count, float (*rgba)[4]) {
    const rs_image_data *image = context;
    uint8_t *texel = image->texels + 4 * first;
    for (size_t i = 0; i < count; i++, texel += 4) {
        if (!image->linear) rs_unpremultiply(rgba[i], 3, rgba[i][3]);
        for (int c = 0; c < 3; c++)
            texel[c] = image->linear ? rs_unit_to_byte(rgba[i][c]) : rs_light_to_byte(rgba[i][c]);
        texel[3] = rs_unit_to_byte(rgba[i][3]);
    }
}

static bool decode(rs_bytes file, rs_image_data *image, rs_error *err) {
    rs_exr_info info;
    if (!rs_read_exr_info(file, &info, err) || !rs_image_data_allocate(image, err) ||
        !rs_read_exr_pixels(file, store, image, err))
        return false;
    /* Outside the data window too. */
    for (size_t i = 0; !info.has_alpha && i < (size_t)image->width * image->height; i++)
        image->texels[4 * i + 3] = UINT8_MAX;
    return true;
}

const rs_image_decoder rs_exr_decoder = {rs_is_exr, read_size, decode};
