/* A splat's colour, from its spherical harmonics. */
#ifndef RS_SPLAT_COLOR_H
#define RS_SPLAT_COLOR_H

#include "kernels/rop/resolve.h"
#include "kernels/shade/inspect.h"
#include "kernels/splat/footprint.h"

/* Of a finite half, in the low bits. */
RS_SHARED float rs_unpack_half(uint32_t bits) {
    return rs_bits_float((bits & 0x7FFF) << 13 | (bits & 0x8000) << 16) * 0x1p112F;
}

/* A byte becomes a float by taking its place in the fraction of 2^15, as conversions are slow. */
#define RS_HARMONIC_ZERO (32768.0F + 128)

/* Adds coefficient `k`, from 1, times its basis function. The sum's w is that of the functions. */
RS_SHARED void rs_add_harmonic(rs_vec4 *sum, const rs_color_block blocks[4], int k, float basis) {
    float channels[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const int byte = 5 + 3 * k + i;
        const uint32_t word = blocks[byte / 16].words[byte / 4 % 4];
#ifdef __CUDA_ARCH__
        channels[i] = rs_bits_float(__byte_perm(word, 0x47000000, 0x7404 | byte % 4 << 4));
#else
        channels[i] = rs_bits_float(0x47000000 | (word >> byte % 4 * 8 & 255) << 8);
#endif
    }
    *sum = rs_add_scaled4(*sum, rs_v4(channels[0], channels[1], channels[2], 1), basis);
}

/* `v` is the unit vector towards the splat. */
RS_SHARED rs_vec3 rs_evaluate_harmonics(const rs_color_block *stored, uint32_t degree, rs_vec3 v) {
    const float x = v.x, y = v.y, z = v.z, xx = x * x, yy = y * y, zz = z * z;
    rs_color_block blocks[4];
    RS_UNROLL
    for (uint32_t i = 0; i < 4; i++) blocks[i] = stored[i & (rs_color_blocks(degree) - 1)];
    rs_vec4 sum = {0, 0, 0, 0};
    if (degree >= 1) {
        rs_add_harmonic(&sum, blocks, 1, -0.48860251F * y);
        rs_add_harmonic(&sum, blocks, 2, 0.48860251F * z);
        rs_add_harmonic(&sum, blocks, 3, -0.48860251F * x);
    }
    if (degree >= 2) {
        rs_add_harmonic(&sum, blocks, 4, 1.0925484F * x * y);
        rs_add_harmonic(&sum, blocks, 5, -1.0925484F * y * z);
        rs_add_harmonic(&sum, blocks, 6, 0.31539157F * fmaf(2, zz, -(xx + yy)));
        rs_add_harmonic(&sum, blocks, 7, -1.0925484F * x * z);
        rs_add_harmonic(&sum, blocks, 8, 0.54627422F * (xx - yy));
    }
    if (degree >= 3) {
        rs_add_harmonic(&sum, blocks, 9, -0.59004359F * y * fmaf(3, xx, -yy));
        rs_add_harmonic(&sum, blocks, 10, 2.8906114F * x * y * z);
        rs_add_harmonic(&sum, blocks, 11, -0.4570458F * y * fmaf(4, zz, -(xx + yy)));
        rs_add_harmonic(&sum, blocks, 12, 0.37317633F * z * fmaf(-3, xx + yy, 2 * zz));
        rs_add_harmonic(&sum, blocks, 13, -0.4570458F * x * fmaf(4, zz, -(xx + yy)));
        rs_add_harmonic(&sum, blocks, 14, 1.4453057F * z * (xx - yy));
        rs_add_harmonic(&sum, blocks, 15, -0.59004359F * x * fmaf(-3, yy, xx));
    }
    const uint32_t *halves = blocks[0].words;
    const rs_vec3 base = rs_v3(rs_unpack_half(halves[0]), rs_unpack_half(halves[0] >> 16),
                               rs_unpack_half(halves[1]));
    const rs_vec3 steps = rs_add_scaled(rs_xyz(sum), rs_splat(sum.w), -RS_HARMONIC_ZERO);
    const rs_vec3 color = rs_add_scaled(base, steps, rs_unpack_half(halves[1] >> 16));
    return rs_v3(rs_max(color.x, 0), rs_max(color.y, 0), rs_max(color.z, 0));
}

RS_SHARED const rs_color_block *rs_colors_of(const rs_splat_placement *placement, uint32_t slot) {
    return placement->colors +
           (size_t)(slot - placement->first_slot) * rs_color_blocks(placement->degree);
}

RS_RARE rs_vec3 rs_recolor(const rs_splat_placement *placement, rs_vec3 color) {
    const rs_vec3 light =
        rs_mul(placement->linear ? color : rs_from_display(color), placement->tint);
    return placement->linear && !placement->encodes ? light : rs_encode(rs_clamp3(light, 0, 1));
}

RS_SHARED rs_vec3 rs_splat_color(const rs_splat_args *splats, const rs_splat_placement *placement,
                                 uint32_t slot, const rs_gaussian *gaussian, float depth) {
    if (splats->mode == RS_MODE_IDS) return rs_color_of_id(placement->instance, gaussian->number);
    if (splats->mode == RS_MODE_DEPTH)
        return rs_splat(
            rs_grey_of_distance(depth, placement->white_distance, placement->black_distance));
    const rs_vec4 eye = placement->eye;
    const rs_vec3 towards = rs_sub(rs_scale(rs_position_of(gaussian), eye.w), rs_xyz(eye));
    const rs_vec3 color = rs_evaluate_harmonics(rs_colors_of(placement, slot), placement->degree,
                                                rs_normalize_or(towards, rs_v3(0, 0, 1)));
    return placement->recolors ? rs_recolor(placement, color) : color;
}

#endif
