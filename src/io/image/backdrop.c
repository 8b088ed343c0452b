/* A photograph, as the upright and opaque picture that goes behind a scene. */
#include <stdlib.h>

#include "io/image/decoder.h"
#include "io/image/orientation.h"
#include "io/image/read.h"

static const uint8_t DEFAULT_BACKGROUND[3] = {0x20, 0x22, 0x26};

/* Blends sRGB values, as the resolve does at a silhouette. */
static void flatten(const uint8_t rgba[4], uint8_t rgb[3]) {
    const uint32_t alpha = rgba[3], rest = UINT8_MAX - alpha;
    for (int c = 0; c < 3; c++)
        rgb[c] =
            rs_scale_to_byte(rgba[c] * alpha + DEFAULT_BACKGROUND[c] * rest, UINT8_MAX * UINT8_MAX);
}

static bool make_upright(const rs_image_data *image, rs_orientation stored, rs_backdrop *backdrop,
                         rs_error *err) {
    const uint32_t width = stored.swap ? image->height : image->width;
    const uint32_t height = stored.swap ? image->width : image->height;
    uint8_t *rgb = rs_alloc((size_t)width * height, 3, err);
    if (!rgb) return false;
    *backdrop = (rs_backdrop){1, width, height, .pixels = {rgb, .type = RS_SCALAR_UINT8}};
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++, rgb += 3) {
            size_t column = stored.swap ? y : x, row = stored.swap ? x : y;
            if (stored.mirror_x) column = image->width - 1 - column;
            if (stored.mirror_y) row = image->height - 1 - row;
            flatten(image->texels + 4 * (row * image->width + column), rgb);
        }
    return true;
}

bool rs_backdrop_load(const char *path, rs_backdrop *backdrop, rs_error *err) {
    if (!rs_given(backdrop, err)) return false;
    *backdrop = (rs_backdrop){0};
    rs_bytes file;
    if (!rs_given(path, err) || !rs_file_read(path, &file, err)) return false;
    rs_image_data image;
    const bool ok = rs_decode_first_level(file, &image, err) &&
                    make_upright(&image, rs_read_orientation(file), backdrop, err);
    free(image.texels);
    rs_file_free(&file);
    return ok || rs_fail_in(err, "%s", path);
}

void rs_backdrop_free(rs_backdrop *backdrop) {
    if (!backdrop) return;
    free((void *)backdrop->pixels.data);
    *backdrop = (rs_backdrop){0};
}
