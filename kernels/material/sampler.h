/* Anisotropic, mipmapped texture filtering, after Vulkan's "Scale Factor and LOD Operations".
 *
 * Both back ends choose the same taps and the same level. A GPU then leaves each trilinear tap of
 * colour to its texture units; the CPU, and alpha tests on either, take them in software. */
#ifndef RS_MATERIAL_SAMPLER_H
#define RS_MATERIAL_SAMPLER_H

#include "kernels/core/color.h"
#include "kernels/material/interpolate.h"

enum { RS_MAX_ANISOTROPY = 16 };

/* Taps evenly spaced along the long axis of a pixel's footprint in a texture. */
typedef struct rs_footprint {
    rs_vec2 first, step;
    float level;
    int32_t taps;
} rs_footprint;

/* Within 0.0002 for a normal x > 0, and exact at powers of two. Unlike log2f, it gives the same
 * bits on both back ends. */
RS_SHARED float rs_log2(float x) {
    const uint32_t bits = rs_float_bits(x);
    const float t = rs_bits_float((bits & 0x7FFFFFU) | 0x3F800000U) - 1;
    const float correction = fmaf(fmaf(0.080308F, t, -0.236693F), t, 0.438072F);
    return (float)((int32_t)(bits >> 23) - 127) + fmaf(t * (1 - t), correction, t);
}

RS_SHARED rs_vec2 rs_transform_uv(const rs_texture_record *texture, rs_vec2 uv, float w) {
    const rs_vec3 point = rs_v3(uv.x, uv.y, w);
    return rs_v2(rs_dot(rs_xyz(texture->to_u), point), rs_dot(rs_xyz(texture->to_v), point));
}

RS_SHARED float rs_texels_spanned(const rs_texture_record *texture, rs_vec2 step) {
    const float u = step.x * texture->to_u.w, v = step.y * texture->to_v.w;
    return rs_clamp(sqrtf(fmaf(u, u, v * v)), 1, 1e6F); /* the upper bound stops infinities */
}

/* Nearest filtering, where the sampler asks for it: rounds the mip level, and moves a single tap
 * of level 0 to its texel's centre. rs_fetch does the latter for the other levels. */
RS_SHARED void rs_snap_footprint(const rs_texture_record *texture, bool minified,
                                 rs_footprint *footprint) {
    if (texture->nearest & RS_NEAREST_LEVEL) footprint->level = ceilf(footprint->level + 0.5F) - 1;
    if (footprint->taps > 1 || footprint->level > 0 ||
        !(texture->nearest & (minified ? RS_NEAREST_MINIFY : RS_NEAREST_MAGNIFY)))
        return;
    const float width = texture->to_u.w, height = texture->to_v.w;
    footprint->first = rs_v2((floorf(footprint->first.x * width) + 0.5F) / width,
                             (floorf(footprint->first.y * height) + 0.5F) / height);
}

RS_SHARED rs_footprint rs_footprint_of(const rs_texture_record *texture, rs_uv uv, float max_taps) {
    const rs_vec2 per_x = rs_transform_uv(texture, uv.per_x, 0);
    const rs_vec2 per_y = rs_transform_uv(texture, uv.per_y, 0);
    const float span_x = rs_texels_spanned(texture, per_x),
                span_y = rs_texels_spanned(texture, per_y);
    const float major = rs_max(span_x, span_y);
    const float ratio = texture->anisotropic ? rs_min(major / rs_min(span_x, span_y), max_taps) : 1;

    rs_footprint footprint;
    footprint.first = rs_transform_uv(texture, uv.at, 1);
    footprint.step = rs_v2(0, 0);
    footprint.level = rs_clamp(rs_log2(major / ratio), 0, (float)(texture->levels - 1));
    footprint.taps = (int32_t)ceilf(ratio - 0.05F); /* rounding must not add a tap */
    if (footprint.taps > 1) {
        /* Each tap is 1 / ratio of the axis wide, and together they just fill it. */
        const rs_vec2 axis = span_x > span_y ? per_x : per_y;
        const float length = 1 - 1 / ratio, spacing = length / (float)(footprint.taps - 1);
        footprint.step = rs_v2(axis.x * spacing, axis.y * spacing);
        footprint.first.x = fmaf(axis.x, -0.5F * length, footprint.first.x);
        footprint.first.y = fmaf(axis.y, -0.5F * length, footprint.first.y);
    }
    /* Rounding must not minify an image that is drawn at its own size. */
    if (texture->nearest) rs_snap_footprint(texture, major > 1.001F, &footprint);
    return footprint;
}

RS_SHARED rs_vec2 rs_footprint_tap(const rs_footprint *footprint, float tap) {
    return rs_v2(fmaf(footprint->step.x, tap, footprint->first.x),
                 fmaf(footprint->step.y, tap, footprint->first.y));
}

/* The two texels around a coordinate, along one axis. */
typedef struct rs_texel_pair {
    int32_t first, second;
    float blend;
} rs_texel_pair;

RS_SHARED rs_texel_pair rs_texel_pair_at(float coordinate, int32_t size, int address) {
    if (address == RS_ADDRESS_REPEAT) coordinate -= floorf(coordinate);
    if (address == RS_ADDRESS_MIRROR)
        coordinate = fabsf(coordinate - 2 * floorf(fmaf(coordinate, 0.5F, 0.5F)));
    const float position = fmaf(rs_saturate(coordinate), (float)size, -0.5F),
                whole = floorf(position);
    rs_texel_pair pair = {(int32_t)whole, (int32_t)whole + 1, position - whole};
    if (pair.first < 0) pair.first = address == RS_ADDRESS_REPEAT ? size - 1 : 0;
    if (pair.second == size) pair.second = address == RS_ADDRESS_REPEAT ? 0 : size - 1;
    return pair;
}

RS_SHARED bool rs_takes_nearest_texel(const rs_texture_record *texture, float level) {
    return level > 0 && texture->nearest & RS_NEAREST_MINIFY;
}

/* The blend that picks the nearer texel of a pair. */
RS_SHARED float rs_nearer_texel(float blend) {
    return blend < 0.5F ? 0.0F : 1.0F;
}

RS_SHARED float rs_texel_channel(const rs_texture_record *texture, uint32_t texel, int channel) {
    const uint32_t code = texel >> 8 * channel & 255;
    return channel == 3 || texture->linear ? (float)code * (1.0F / 255) : rs_srgb_decode_byte(code);
}

/* Bilinear or nearest, in channels `first_channel` to 3. */
RS_SHARED void rs_filter_level(const rs_texture_record *texture, uint32_t level, rs_vec2 at,
                               bool nearest, int first_channel, float out[4]) {
    const int32_t width = (int32_t)rs_mip_size((uint32_t)texture->to_u.w, level);
    const int32_t height = (int32_t)rs_mip_size((uint32_t)texture->to_v.w, level);
    rs_texel_pair u = rs_texel_pair_at(at.x, width, texture->address_u);
    rs_texel_pair v = rs_texel_pair_at(at.y, height, texture->address_v);
    if (nearest) {
        u.blend = rs_nearer_texel(u.blend);
        v.blend = rs_nearer_texel(v.blend);
    }
    const uint32_t *texels = texture->texels + texture->level_start[level];
    const uint32_t quad[4] = {texels[v.first * width + u.first], texels[v.first * width + u.second],
                              texels[v.second * width + u.first],
                              texels[v.second * width + u.second]};
    for (int c = first_channel; c < 4; c++)
        out[c] = rs_mix(rs_mix(rs_texel_channel(texture, quad[0], c),
                               rs_texel_channel(texture, quad[1], c), u.blend),
                        rs_mix(rs_texel_channel(texture, quad[2], c),
                               rs_texel_channel(texture, quad[3], c), u.blend),
                        v.blend);
}

RS_SHARED rs_vec4 rs_filter(const rs_texture_record *texture, rs_vec2 at, float level,
                            int first_channel) {
    const uint32_t finer = (uint32_t)level;
    float value[4] = {0, 0, 0, 0}, coarser[4];
    const bool nearest = rs_takes_nearest_texel(texture, level);
    rs_filter_level(texture, finer, at, nearest, first_channel, value);
    if (level > (float)finer) {
        rs_filter_level(texture, finer + 1, at, nearest, first_channel, coarser);
        for (int c = first_channel; c < 4; c++)
            value[c] = rs_mix(value[c], coarser[c], level - (float)finer);
    }
    return rs_v4(value[0], value[1], value[2], value[3]);
}

/* One tap, at the mip level of 4x anisotropic filtering. Averaging more would not smooth a cut-out,
 * which is made by a threshold; testing at every sample does. */
RS_SHARED float rs_sample_alpha(const rs_texture_record *texture, rs_uv uv) {
    const rs_footprint footprint = rs_footprint_of(texture, uv, 4);
    const rs_vec2 middle = rs_footprint_tap(&footprint, 0.5F * (float)(footprint.taps - 1));
    return rs_filter(texture, middle, footprint.level, 3).w;
}

/* What taps at one level are fetched from. */
#ifdef __CUDACC__
typedef cudaTextureObject_t rs_texture_unit;
#else
typedef const rs_texture_record *rs_texture_unit;
#endif

/* Both are loaded with the rest of the record, before the level is known. */
typedef struct rs_texture_units {
    rs_texture_unit first_level, others;
} rs_texture_units;

RS_SHARED rs_texture_units rs_units_of(const rs_texture_record *texture) {
#ifdef __CUDACC__
    const rs_texture_units units = {texture->objects[0], texture->objects[1]};
#else
    const rs_texture_units units = {texture, texture};
#endif
    return units;
}

RS_SHARED rs_texture_unit rs_unit_for(rs_texture_units units, float level) {
    return level > 0 ? units.others : units.first_level;
}

RS_SHARED rs_vec4 rs_fetch(rs_texture_unit unit, const rs_footprint *footprint, int32_t tap) {
    const rs_vec2 at = rs_footprint_tap(footprint, (float)tap);
#ifdef __CUDACC__
    const float4 texel = tex2DLod<float4>(unit, at.x, at.y, footprint->level);
    return rs_v4(texel.x, texel.y, texel.z, texel.w);
#else
    return rs_filter(unit, at, footprint->level, 0);
#endif
}

/* Linear RGBA. */
RS_BULKY rs_vec4 rs_sample_footprint(const rs_texture_record *texture,
                                     const rs_footprint *footprint) {
    const float share = 1 / (float)footprint->taps;
    const rs_texture_unit unit = rs_unit_for(rs_units_of(texture), footprint->level);
    rs_vec4 sum = rs_v4(0, 0, 0, 0);
    RS_ROLLED
    for (int32_t tap = 0; tap < footprint->taps; tap++)
        sum = rs_add_scaled4(sum, rs_fetch(unit, footprint, tap), share);
    return sum;
}

RS_BULKY rs_vec4 rs_sample(const rs_texture_record *texture, rs_uv uv) {
    const rs_footprint footprint = rs_footprint_of(texture, uv, RS_MAX_ANISOTROPY);
    return rs_sample_footprint(texture, &footprint);
}

#endif
