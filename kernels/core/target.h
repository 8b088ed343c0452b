/* The render target: its viewport, its sample pattern and its visibility buffer. */
#ifndef RS_CORE_TARGET_H
#define RS_CORE_TARGET_H

#include "kernels/core/key.h"
#include "kernels/core/variant.h"

enum {
    /* Screen coordinates are integers, in 1/256 pixel from the image's top-left corner. */
    RS_SUBPIXEL_BITS = 8,
    RS_PIXEL = 1 << RS_SUBPIXEL_BITS,
    RS_TILE_BITS = 5,
    RS_TILE = 1 << RS_TILE_BITS,
    RS_MAX_SAMPLES = 8,
    RS_FOUR_AND_CENTER = 5 /* positions: 4 samples for colour, and the centre for other outputs */
};

/* The ray tables of the views' lenses, which core/rays.h reads. Zero for pinholes. */
typedef struct rs_target_lenses {
    struct rs_lens_table *tables;
    struct rs_vec4 *rays, *cones;
    uint32_t view_mask; /* 0 if all views share the first table */
} rs_target_lenses;

/* An image for each view; or a band of rows of one image that is `whole_height` high. */
typedef struct rs_target {
    uint32_t views;
    int32_t width, height, tiles_x, tiles_y;
    int32_t whole_height, center_y; /* the whole image's centre, in screen coordinates */
    int32_t samples;                /* that make a pixel's colour */
    int32_t positions;              /* that are rasterized: those, and then perhaps the centre */
    int32_t lattice_bits, lattice_bias; /* see raster/lattice.h */
    uint32_t pattern_x, pattern_y;      /* a nibble to a position, in 1/16 pixel */
    bool perspective;                   /* all views are, or none is */
    rs_key_layout layout;
    /* The visibility buffer, as [position][view][y][x]. */
    uint64_t *keys;
    rs_target_lenses lenses; /* all views have one, or none has */
} rs_target;

RS_SHARED bool rs_has_lens(const rs_target *target) {
    return RS_CAMERAS == RS_ANY_CAMERAS ? target->lenses.tables != NULL : RS_CAMERAS == RS_LENSES;
}

typedef struct rs_pixel {
    int32_t x, y;
    uint32_t view;
} rs_pixel;

/* Vulkan's standard sample locations; the first sample is the lowest nibble. */
RS_SHARED void rs_target_set_samples(rs_target *target, uint32_t positions) {
    const bool adds_center = positions == RS_FOUR_AND_CENTER;
    target->positions = (int32_t)positions;
    target->samples = target->positions - adds_center;
    target->lattice_bits = positions == 1 ? 0 : positions == 4 ? 2 : 3;
    target->lattice_bias = (RS_PIXEL >> target->lattice_bits) / (adds_center ? 1 : 2) - 1;
    target->pattern_x = positions == 8 ? 0xFB135D79 : positions == 1 ? 0x8 : 0x8A2E6;
    target->pattern_y = positions == 8 ? 0x1F7D39B5 : positions == 1 ? 0x8 : 0x8EA62;
}

/* Where a sample lies in its pixel. */
RS_SHARED int32_t rs_sample_x(const rs_target *target, int32_t sample) {
    return (int32_t)(target->pattern_x >> 4 * sample & 15) * (RS_PIXEL / 16);
}

RS_SHARED int32_t rs_sample_y(const rs_target *target, int32_t sample) {
    return (int32_t)(target->pattern_y >> 4 * sample & 15) * (RS_PIXEL / 16);
}

RS_SHARED int32_t rs_center_x(const rs_target *target) {
    return target->width * (RS_PIXEL / 2);
}

RS_SHARED int32_t rs_center_y(const rs_target *target) {
    return target->center_y;
}

/* The row of the whole image at which a band starts. */
RS_SHARED int32_t rs_first_row(const rs_target *target) {
    return (target->whole_height * (RS_PIXEL / 2) - target->center_y) / RS_PIXEL;
}

/* The pixels of one view. */
RS_EVERYWHERE uint32_t rs_image_area(const rs_target *target) {
    return (uint32_t)target->width * (uint32_t)target->height;
}

/* The pixels of all views. The count of their samples also fits 32 bits. */
RS_EVERYWHERE uint32_t rs_pixel_count(const rs_target *target) {
    return rs_image_area(target) * target->views;
}

RS_EVERYWHERE uint32_t rs_tile_count(const rs_target *target) {
    return (uint32_t)(target->tiles_x * target->tiles_y) * target->views;
}

RS_SHARED rs_pixel rs_pixel_at(uint32_t view, int32_t x, int32_t y) {
    const rs_pixel pixel = {x, y, view};
    return pixel;
}

RS_SHARED rs_pixel rs_nth_pixel(const rs_target *target, uint32_t index) {
    const uint32_t row = index / (uint32_t)target->width, view = row / (uint32_t)target->height;
    return rs_pixel_at(view, (int32_t)(index % (uint32_t)target->width),
                       (int32_t)(row % (uint32_t)target->height));
}

RS_SHARED bool rs_in_image(const rs_target *target, int32_t x, int32_t y) {
    return x < target->width && y < target->height;
}

RS_SHARED uint32_t rs_pixel_index(const rs_target *target, rs_pixel pixel) {
    return (pixel.view * (uint32_t)target->height + (uint32_t)pixel.y) * (uint32_t)target->width +
           (uint32_t)pixel.x;
}

RS_SHARED uint32_t rs_sample_index(const rs_target *target, rs_pixel pixel, int32_t sample) {
    return (uint32_t)sample * rs_pixel_count(target) + rs_pixel_index(target, pixel);
}

RS_SHARED uint64_t *rs_key_slot(const rs_target *target, rs_pixel pixel, int32_t sample) {
    return &target->keys[rs_sample_index(target, pixel, sample)];
}

/* Of a target whose last position is the centre. */
RS_SHARED uint64_t rs_center_key(const rs_target *target, rs_pixel pixel) {
    return *rs_key_slot(target, pixel, target->positions - 1);
}

RS_SHARED uint32_t rs_tile_index(const rs_target *target, uint32_t view, int32_t x, int32_t y) {
    return (view * (uint32_t)target->tiles_y + (uint32_t)y) * (uint32_t)target->tiles_x +
           (uint32_t)x;
}

#endif
