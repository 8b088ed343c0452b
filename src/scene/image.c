/* A scene's images, and their mip levels. */
#include "scene/scene.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/color.h"
#include "kernels/scene/mip.h"

enum { ENCODE_STEPS = 1 << 14 }; /* a fifth of a code where the sRGB curve is steepest */

/* Between a colour channel's bytes and light, in which texels are averaged. */
typedef struct transfer {
    float decode[256];
    uint8_t encode[ENCODE_STEPS + 1];
} transfer;

static float decode(float code, bool linear) {
    return linear ? code / 255 : rs_srgb_decode(code / 255);
}

static void transfer_init(transfer *curve, bool linear) {
    int step = 0;
    for (int code = 0; code < 256; code++) {
        curve->decode[code] = decode((float)code, linear);
        const float next_code_begins = decode((float)code + 0.5F, linear) * ENCODE_STEPS;
        while (step <= ENCODE_STEPS && (float)step < next_code_begins)
            curve->encode[step++] = (uint8_t)code;
    }
}

/* The source texels under one texel of the next level along one axis: two, or three when the
 * size is odd. */
typedef struct box_filter {
    uint32_t count;
    float weights[3];
} box_filter;

static box_filter box_at(uint32_t index, uint32_t source_size) {
    if (source_size == 1) return (box_filter){1, {1}};
    if (source_size % 2 == 0) return (box_filter){2, {0.5F, 0.5F}};
    const uint32_t size = source_size / 2;
    const float unit = 1.0F / (float)source_size;
    return (box_filter){
        3, {(float)(size - index) * unit, (float)size * unit, (float)(index + 1) * unit}};
}

static void halve(const uint8_t *source, uint32_t width, uint32_t height, const transfer *curve,
                  uint8_t *out) {
    for (uint32_t y = 0; y < rs_mip_size(height, 1); y++) {
        const box_filter down = box_at(y, height);
        for (uint32_t x = 0; x < rs_mip_size(width, 1); x++, out += 4) {
            const box_filter across = box_at(x, width);
            float sum[4] = {0};
            for (uint32_t j = 0; j < down.count; j++)
                for (uint32_t i = 0; i < across.count; i++) {
                    const uint8_t *texel = source + 4 * ((size_t)(2 * y + j) * width + 2 * x + i);
                    const float weight = down.weights[j] * across.weights[i];
                    for (int c = 0; c < 3; c++) sum[c] += weight * curve->decode[texel[c]];
                    sum[3] += weight * (float)texel[3];
                }
            for (int c = 0; c < 3; c++) out[c] = curve->encode[lrintf(sum[c] * ENCODE_STEPS)];
            out[3] = (uint8_t)lrintf(sum[3]);
        }
    }
}

size_t rs_image_data_bytes(const rs_image_data *image) {
    return (size_t)4 * rs_mip_offset(image->width, image->height, image->levels);
}

bool rs_image_data_allocate(rs_image_data *image, rs_error *err) {
    image->levels = 0;
    while ((image->width | image->height) >> image->levels) image->levels++;
    image->texels = rs_alloc(rs_image_data_bytes(image), 1, err);
    return image->texels;
}

void rs_image_data_finish(rs_image_data *image) {
    const uint32_t width = image->width, height = image->height;
    uint8_t alphas = 255;
    for (size_t i = 0; i < (size_t)width * height; i++) alphas &= image->texels[4 * i + 3];
    image->opaque = alphas == 255;

    transfer curve;
    transfer_init(&curve, image->linear);
    for (uint32_t level = 0; level + 1 < image->levels; level++)
        halve(image->texels + (size_t)4 * rs_mip_offset(width, height, level),
              rs_mip_size(width, level), rs_mip_size(height, level), &curve,
              image->texels + (size_t)4 * rs_mip_offset(width, height, level + 1));
}

bool rs_image_data_create(const rs_image_desc *desc, rs_image_data *image, rs_error *err) {
    *image = (rs_image_data){0};
    const uint32_t width = desc->width, height = desc->height;
    if (!width || !height || !desc->rgba)
        return rs_fail(err, RS_ERR_ARGUMENT, "an image needs a width, a height and pixels");
    if (width > RS_MAX_IMAGE_SIZE || height > RS_MAX_IMAGE_SIZE)
        return rs_fail(err, RS_ERR_LIMIT, "an image is %ux%u; the limit is %d pixels a side", width,
                       height, RS_MAX_IMAGE_SIZE);

    rs_image_data made = {.width = width, .height = height, .linear = desc->linear};
    if (!rs_image_data_allocate(&made, err)) return false;
    memcpy(made.texels, desc->rgba, (size_t)width * height * 4);
    rs_image_data_finish(&made);
    *image = made;
    return true;
}

void rs_scene_announce_image(rs_scene *scene, rs_image_data *image) {
    if (image->serial) return;
    image->serial = ++scene->last_image_serial;
    if (scene->listener) scene->listener->on_image(scene->listener, image);
}

void rs_scene_discard_image(rs_scene *scene, rs_image_data *image) {
    if (image->serial && scene->listener) scene->listener->stop_reading(scene->listener);
    free(image->texels);
    *image = (rs_image_data){0};
}

rs_image rs_scene_adopt_image(rs_scene *scene, rs_image_data *image, rs_error *err) {
    rs_scene_announce_image(scene, image);
    const bool added = RS_LIST_PUSH(&scene->images, *image, err);
    if (!added) rs_scene_discard_image(scene, image);
    *image = (rs_image_data){0};
    scene->content_revision++;
    return (rs_image){added ? (uint32_t)scene->images.count : 0};
}

rs_image rs_scene_add_image(rs_scene *scene, const rs_image_desc *desc, rs_error *err) {
    rs_image_data image;
    if (!rs_given(scene, err) || !rs_given(desc, err) || !rs_image_data_create(desc, &image, err))
        return (rs_image){0};
    return rs_scene_adopt_image(scene, &image, err);
}
