/* Sampling the transmission buffer: the image of the scene behind transmissive surfaces. */
#ifndef RS_LIGHT_TRANSMISSION_H
#define RS_LIGHT_TRANSMISSION_H

#include "kernels/light/transmission_tables.h"
#include "kernels/material/sampler.h"

/* Roughness 1 blurs over the image's height, and each 0.1 less halves the blur. */
#define RS_BLUR_OCTAVES 10.0F

RS_SHARED rs_vec4 rs_transmission_level(const rs_transmission_buffer *buffer, uint32_t views,
                                        uint32_t view, uint32_t level, rs_vec2 at) {
    const uint32_t full_width = buffer->width, full_height = buffer->height;
    const int32_t width = (int32_t)rs_mip_size(full_width, level);
    const rs_texel_pair u = rs_texel_pair_at(at.x, width, RS_ADDRESS_CLAMP);
    const int32_t height = (int32_t)rs_mip_size(full_height, level);
    const rs_texel_pair v = rs_texel_pair_at(at.y, height, RS_ADDRESS_CLAMP);
    const rs_vec4 *texels =
        buffer->texels +
        (views * rs_mip_offset(full_width, full_height, level) + view * (uint32_t)(width * height));
    const rs_vec4 *above = texels + (ptrdiff_t)v.first * width;
    const rs_vec4 *below = texels + (ptrdiff_t)v.second * width;
    return rs_mix4(rs_mix4(above[u.first], above[u.second], u.blend),
                   rs_mix4(below[u.first], below[u.second], u.blend), v.blend);
}

/* The light from behind `point`, which is relative to the eye, and its alpha. */
RS_SHARED rs_vec4 rs_transmitted_light(const rs_draw *draw, const rs_transmission_buffer *buffer,
                                       uint32_t view, rs_vec3 point, float roughness) {
    const rs_projection *camera = rs_camera_of(draw, view);
    const uint32_t views = draw->target.views;
    float w = draw->target.perspective ? rs_max(rs_affine(camera->screen_d, point), 1e-6F) : 1;
    rs_vec2 seen = rs_v2(rs_affine(camera->screen_x, point), rs_affine(camera->screen_y, point));
    if (rs_has_lens(&draw->target)) {
        seen = rs_optics_project(rs_optics_in(&draw->target, view),
                                 rs_v3(seen.x, seen.y, rs_affine(camera->screen_d, point)));
        w = 1;
    }
    const rs_vec2 at = rs_v2(0.5F + seen.x / (w * RS_PIXEL * (float)draw->target.width),
                             0.5F + seen.y / (w * RS_PIXEL * (float)draw->target.whole_height));

    const float blur = (exp2f(RS_BLUR_OCTAVES * roughness) - 1) * exp2f(-RS_BLUR_OCTAVES);
    const float level =
        rs_min(rs_log2(rs_max(blur * (float)buffer->height, 1)), (float)(buffer->levels - 1));
    const uint32_t finer = (uint32_t)level;
    const rs_vec4 light = rs_transmission_level(buffer, views, view, finer, at);
    if (level == (float)finer) return light;
    return rs_mix4(light, rs_transmission_level(buffer, views, view, finer + 1, at),
                   level - (float)finer);
}

#endif
