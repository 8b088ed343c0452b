/* Shading, done once for each triangle that shows in a pixel. */
#ifndef RS_SHADE_FRAGMENT_H
#define RS_SHADE_FRAGMENT_H

#include "kernels/material/clip_plane.h"
#include "kernels/shade/inspect.h"
#include "kernels/shade/pixel_ids.h"
#include "kernels/shade/scalar.h"

typedef struct rs_point {
    int32_t x, y; /* on the screen */
} rs_point;

/* The sum of the nibbles of `pattern` whose bit is set in `samples`. */
RS_SHARED int32_t rs_sum_of_samples(uint32_t pattern, uint32_t samples) {
    /* The products spread every other bit to a byte of its own, and then add up the bytes. */
    const uint32_t even = (samples & 0x55) * 0x41041 & 0x01010101,
                   odd = (samples >> 1 & 0x55) * 0x41041 & 0x01010101;
    return (int32_t)(((pattern & even * 15) + (pattern >> 4 & odd * 15)) * 0x01010101 >> 24);
}

/* A fragment is shaded at the centroid of its samples. That is the pixel's centre for a whole
 * pixel, and never off the triangle, where attributes would have to be extrapolated. */
RS_SHARED rs_point rs_centroid(const rs_target *target, int32_t x, int32_t y, uint32_t samples) {
    const int32_t sum_x = rs_sum_of_samples(target->pattern_x, samples) * (RS_PIXEL / 16);
    const int32_t sum_y = rs_sum_of_samples(target->pattern_y, samples) * (RS_PIXEL / 16);
    const float share = 1 / (float)rs_bit_count(samples);
    const rs_point centroid = {x * RS_PIXEL + (int32_t)fmaf((float)sum_x, share, 0.5F),
                               y * RS_PIXEL + (int32_t)fmaf((float)sum_y, share, 0.5F)};
    return centroid;
}

RS_SHARED rs_hit rs_fragment_hit(const rs_draw *draw, uint64_t key, int32_t x, int32_t y,
                                 uint32_t samples) {
    const rs_point centroid = rs_centroid(&draw->target, x, y, samples);
    return rs_hit_at(draw, key, centroid.x, centroid.y);
}

/* Blended fragments meet the clipping plane where they are shaded, and not at each sample. */
RS_SHARED bool rs_hit_is_clipped(const rs_draw *draw, const rs_hit *hit) {
    return draw->has_clip_plane &&
           rs_is_clipped(rs_clip_distances(draw, &hit->source), &hit->barycentrics);
}

/* `samples` is not 0. `shader` is rs_shader_of(shade), as a constant, and `has_ao` whether it has
 * that map. On a GPU, all lanes call it together. */
RS_SHARED rs_fragment rs_shade_fragment(const rs_shade_args *shade, rs_shader shader, bool has_ao,
                                        rs_pixel at, uint32_t samples, uint32_t later_samples) {
    const rs_target *target = &shade->draw.target;
    const uint64_t key = *rs_key_slot(target, at, rs_lowest_bit(samples));
    rs_fragment fragment = {{0, 0, 0}, (uint8_t)samples, (uint8_t)later_samples, 0};
    if (shader == RS_SHADER_INSPECT && shade->mode == RS_MODE_OVERDRAW) {
        fragment.light = rs_overdraw_color(key);
        return fragment;
    }
    const rs_point point = rs_centroid(target, at.x, at.y, samples);
    const float visibility =
        has_ao ? rs_ambient_visibility(&shade->lighting.ao, target, key, point.x, point.y) : 1;
    rs_hit hit = rs_hit_at(&shade->draw, key, point.x, point.y);
    hit.ambient_visibility = visibility;
    if (shader == RS_SHADER_INSPECT)
        fragment.light = rs_inspect_hit(shade, &hit);
    else
        rs_color_fragment(shade, shader, hit.source.instance->material,
                          rs_shade_hit(shade, shader, true, &hit), &fragment);
    return fragment;
}

#endif
