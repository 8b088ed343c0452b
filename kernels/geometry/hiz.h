/* The Hi-Z buffer (Greene et al. 1993): the farthest depth in each square of 2, 4, 8, 16 and 32
 * pixels, as a float's bits. It stops at a tile, so that a block can make all its levels with no
 * wait for the others. */
#ifndef RS_GEOMETRY_HIZ_H
#define RS_GEOMETRY_HIZ_H

#include "kernels/core/rect.h"
#include "kernels/core/target.h"

enum {
    RS_HIZ_LEVELS = RS_TILE_BITS,
    RS_HIZ_TEXELS = (RS_TILE * RS_TILE - 1) / 3, /* to a tile */
    RS_FINE_TEXELS = 4, /* that a test reads each way, if the levels allow */
    RS_MOST_TEXELS = 64 /* if a node needs more, its children are tested instead */
};

/* Texels along a tile. */
RS_SHARED int32_t rs_hiz_side(int32_t level) {
    return RS_TILE / 2 >> level;
}

RS_SHARED uint32_t rs_hiz_index(const rs_target *target, int32_t level, rs_pixel at) {
    const int32_t side = rs_hiz_side(level), before = (RS_TILE * RS_TILE - 4 * side * side) / 3;
    const uint32_t row = at.view * (uint32_t)(target->tiles_y * side) + (uint32_t)at.y;
    return rs_tile_count(target) * (uint32_t)before + row * (uint32_t)(target->tiles_x * side) +
           (uint32_t)at.x;
}

/* Makes a texel from the four texels, or pixels, below it. */
RS_SHARED void rs_fill_hiz(const rs_target *target, uint32_t *hiz, int32_t level, rs_pixel at) {
    uint32_t least = UINT32_MAX;
    RS_UNROLL
    for (int32_t i = 0; i < 4; i++) {
        const rs_pixel below = {2 * at.x + i % 2, 2 * at.y + i / 2, at.view};
        if (level > 0) {
            least = rs_umin(least, hiz[rs_hiz_index(target, level - 1, below)]);
        } else if (rs_in_image(target, below.x, below.y)) {
            for (int32_t sample = 0; sample < target->positions; sample++)
                least = rs_umin(
                    least, rs_key_depth_bits(&target->layout, *rs_key_slot(target, below, sample)));
        }
    }
    hiz[rs_hiz_index(target, level, at)] = least;
}

/* Whether every sample of some pixels is nearer than a depth. */
RS_SHARED bool rs_hiz_occludes(const rs_target *target, const uint32_t *hiz, uint32_t view,
                               rs_rect pixels, float depth) {
    const int32_t longer = rs_imax(pixels.right - pixels.left, pixels.bottom - pixels.top);
    int32_t bits = 1;
    while (bits < RS_HIZ_LEVELS && longer > (RS_FINE_TEXELS - 1) << bits) bits++;
    const rs_rect texels = {pixels.left >> bits, pixels.top >> bits,
                            ((pixels.right - 1) >> bits) + 1, ((pixels.bottom - 1) >> bits) + 1};
    if (rs_rect_area(texels) > RS_MOST_TEXELS) return false;
    const uint32_t *row = hiz + rs_hiz_index(target, bits - 1, rs_pixel_at(view, 0, texels.top));
    for (int32_t y = texels.top; y < texels.bottom; y++) {
        uint32_t least = UINT32_MAX;
        for (int32_t x = texels.left; x < texels.right; x++) least = rs_umin(least, row[x]);
        if (rs_float_bits(depth) >= least) return false;
        row += target->tiles_x * RS_TILE >> bits;
    }
    return true;
}

#endif
