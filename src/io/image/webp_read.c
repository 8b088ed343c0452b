/* WebP, through libwebp. */
#include <string.h>
#include <webp/decode.h>

#include "io/image/decoder.h"

static bool recognizes(rs_bytes file) {
    return file.size >= 12 && memcmp(file.data, "RIFF", 4) == 0 &&
           memcmp(file.data + 8, "WEBP", 4) == 0;
}

static bool check_status(VP8StatusCode status, rs_error *err) {
    if (status == VP8_STATUS_OUT_OF_MEMORY) return rs_image_out_of_memory(err);
    return status == VP8_STATUS_OK ||
           rs_fail(err, RS_ERR_FORMAT, "the WebP image is damaged or truncated");
}

static bool read_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    WebPBitstreamFeatures features;
    if (!check_status(WebPGetFeatures(file.data, file.size, &features), err)) return false;
    image->width = (uint32_t)features.width;
    image->height = (uint32_t)features.height;
    return !features.has_animation || rs_fail(err, RS_ERR_FORMAT, "the WebP image is animated");
}

static bool decode(rs_bytes file, rs_image_data *image, rs_error *err) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return rs_fail(err, RS_ERR_FORMAT, "libwebp is not the version that rastrum was built for");
    /* A few bytes can hold a plain image of any size. */
    if (!rs_image_data_allocate(image, err)) return false;
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = true;
    config.output.u.RGBA = (WebPRGBABuffer){.rgba = image->texels,
                                            .stride = 4 * (int)image->width,
                                            .size = (size_t)4 * image->width * image->height};
    return check_status(WebPDecode(file.data, file.size, &config), err);
}

const rs_image_decoder rs_webp_decoder = {recognizes, read_size, decode};
