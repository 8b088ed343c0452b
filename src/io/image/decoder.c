#include "io/image/decoder.h"

bool rs_allocate_texels(rs_bytes file, size_t least_size, rs_image_data *image, rs_error *err) {
    if (file.size < least_size)
        return rs_fail(err, RS_ERR_FORMAT,
                       "the image is truncated: %zu bytes cannot hold its %ux%u pixels", file.size,
                       image->width, image->height);
    return rs_image_data_allocate(image, err);
}

void rs_make_opaque_if_alpha_is_zero(rs_image_data *image) {
    const size_t count = (size_t)image->width * image->height;
    for (size_t i = 0; i < count; i++)
        if (image->texels[4 * i + 3]) return;
    for (size_t i = 0; i < count; i++) image->texels[4 * i + 3] = UINT8_MAX;
}

bool rs_image_truncated(rs_error *err) {
    return rs_fail(err, RS_ERR_FORMAT, "the image is truncated");
}

bool rs_image_damaged(const char *reason, rs_error *err) {
    return rs_fail(err, RS_ERR_FORMAT, "the image is damaged (%s)", reason);
}

bool rs_image_out_of_memory(rs_error *err) {
    return rs_fail(err, RS_ERR_MEMORY, "out of memory while decoding the image");
}
