/* Making the transmission buffer's mip levels. */
#ifndef RS_ROP_TRANSMISSION_JOBS_H
#define RS_ROP_TRANSMISSION_JOBS_H

#include "kernels/core/job.h"
#include "kernels/rop/resolve.h"
#include "kernels/scene/mip.h"

/* A background is not tone mapped, but what glass shows is. This is the light that maps to an sRGB
 * colour times `share`, or nearly: white would take an infinite one, which no tint could colour. It
 * stops once it is within `tolerance`. */
RS_SHARED rs_vec3 rs_light_of_background(const rs_display *display, rs_vec4 code, float share,
                                         float tolerance) {
    const rs_vec3 wanted = rs_scale(
        rs_v3(rs_srgb_decode(code.x), rs_srgb_decode(code.y), rs_srgb_decode(code.z)), share);
    rs_vec3 light = wanted;
    RS_ROLLED
    for (int step = 0; step < 64; step++) {
        const rs_vec3 error = rs_sub(wanted, rs_apply_tonemap(display->tonemap, light));
        if (rs_largest(rs_abs(error)) < tolerance) break;
        light = rs_clamp3(rs_add(light, error), 0, 2);
    }
    return rs_scale(light, 1 / display->exposure);
}

typedef struct rs_transmission_fill {
    rs_resolve_args resolve; /* whose radiance is level 0 */
    rs_vec3 background;
    bool see_through; /* there is no background, and alpha is kept */
} rs_transmission_fill;

/* The light behind a pixel, which is to be multiplied by one minus its alpha. That alpha includes
 * the ground's shadow, which is right for an environment. A colour or a backdrop is shadowed after
 * tone mapping, so it is dimmed before the inversion, and the alpha's share is divided out. */
RS_SHARED rs_vec3 rs_backdrop_light(const rs_transmission_fill *fill, rs_pixel at) {
    const rs_resolve_args *resolve = &fill->resolve;
    const rs_display *display = &resolve->display;
    if (rs_shows_environment(resolve, at)) return rs_environment_behind(resolve, at);
    const float *shadow = display->ground_shadow;
    const float lit =
        shadow ? rs_max(1 - shadow[rs_pixel_index(&resolve->draw.target, at)], 1e-6F) : 1;
    if (!display->backdrop && lit == 1) return fill->background;
    return rs_scale(rs_light_of_background(display, rs_background_at(resolve, at), lit, 2e-4F),
                    1 / lit);
}

/* Level 0: a pixel's light, over the background. */
RS_SHARED void rs_fill_transmission(const rs_transmission_fill *fill, uint32_t pixel) {
    const rs_resolve_args *resolve = &fill->resolve;
    const rs_vec4 drawn = resolve->outputs.radiance[pixel];
    const rs_vec3 behind = drawn.w < 1
                               ? rs_backdrop_light(fill, rs_nth_pixel(&resolve->draw.target, pixel))
                               : rs_splat(0);
    /* One infinity would spread through every level. */
    const rs_vec3 light = rs_clamp3(rs_add_scaled(rs_xyz(drawn), behind, 1 - drawn.w), 0, 1e9F);
    resolve->outputs.radiance[pixel] = rs_extend(light, fill->see_through ? drawn.w : 1);
}

/* One dispatch makes several levels from one, because a launch costs more than a small level. */
typedef struct rs_transmission_shrink {
    rs_vec4 *texels;        /* of the level that is read; those to make follow it */
    uint32_t width, height; /* of that level */
    uint32_t views;
} rs_transmission_shrink;

/* How much of texel `i` lies between `from` and `to`. */
RS_SHARED float rs_texel_overlap(uint32_t i, float from, float to) {
    return rs_max(rs_min((float)(i + 1), to) - rs_max((float)i, from), 0);
}

/* A texel is the mean of the area that it covers. */
RS_SHARED void rs_shrink_transmission(const rs_transmission_shrink *source, uint32_t item) {
    const uint32_t views = source->views, area = source->width * source->height,
                   place = views * area + item;
    uint32_t level = 1;
    while (views * rs_mip_offset(source->width, source->height, level + 1) <= place) level++;
    const uint32_t texel = place - views * rs_mip_offset(source->width, source->height, level);
    const uint32_t width = rs_mip_size(source->width, level),
                   height = rs_mip_size(source->height, level);
    const uint32_t column = texel % width, row = texel / width % height,
                   view = texel / width / height;
    const float wide = (float)source->width / (float)width;
    const float high = (float)source->height / (float)height;
    const float left = (float)column * wide, right = rs_min(left + wide, (float)source->width);
    const float top = (float)row * high, bottom = rs_min(top + high, (float)source->height);

    rs_vec4 sum = rs_v4(0, 0, 0, 0);
    float covered = 0;
    for (uint32_t y = (uint32_t)top; (float)y < bottom; y++)
        for (uint32_t x = (uint32_t)left; (float)x < right; x++) {
            const float weight =
                rs_texel_overlap(x, left, right) * rs_texel_overlap(y, top, bottom);
            sum = rs_add_scaled4(sum, source->texels[view * area + y * source->width + x], weight);
            covered += weight;
        }
    source->texels[place] = rs_extend(rs_scale(rs_xyz(sum), 1 / covered), sum.w / covered);
}

RS_JOB(fill_transmission, rs_transmission_fill)
RS_JOB(shrink_transmission, rs_transmission_shrink)

#endif
