/* The tiles and cells that a splat may touch: those of the ellipse where its alpha is 1/255 (Hanson
 * et al. 2025). They only save work, and never decide a pixel, so they need not round alike. */
#ifndef RS_SPLAT_BOUNDS_H
#define RS_SPLAT_BOUNDS_H

#include "kernels/splat/footprint.h"

RS_SHARED float rs_rough_sqrt(float value) {
#ifdef __CUDA_ARCH__
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(value));
    return root;
#else
    return sqrtf(value);
#endif
}

RS_SHARED float rs_rough_quotient(float a, float b) {
#ifdef __CUDA_ARCH__
    return __fdividef(a, b);
#else
    return a / b;
#endif
}

/* It is a little larger, by more than rounding can move any term. */
RS_SHARED rs_ellipse rs_ellipse_of(const rs_screen_gaussian *footprint) {
    const float lean = footprint->slope * footprint->down, across = footprint->across;
    const float width = rs_rough_sqrt(fmaf(lean, lean, across * across));
    const float size = fabsf(footprint->x) + fabsf(footprint->y * footprint->slope) + 4 * width;
    const float rounding = 1e-6F * (rs_rough_quotient(size, across) +
                                    rs_rough_quotient(fabsf(footprint->y), footprint->down));
    const float deviations =
        rs_rough_sqrt(1.3862944F * (footprint->log_opacity - RS_LEAST_POWER + 1e-4F)) + 0.005F +
        rs_min(rounding, 1);
    const float half_height = deviations * footprint->down;
    const rs_ellipse ellipse = {footprint->x,
                                footprint->y,
                                deviations * width,
                                half_height,
                                footprint->slope,
                                rs_rough_quotient(across, footprint->down),
                                rs_rough_quotient(lean, width) * half_height};
    return ellipse;
}

/* The first pixel whose centre is past a coordinate, within the limits. */
RS_SHARED int32_t rs_pixel_past(float coordinate, int32_t low, int32_t high) {
    return (int32_t)rs_clamp(coordinate + 0.5F, (float)low, (float)high);
}

/* The tiles of its box; all zero if that holds no pixel. One that crosses a panorama's seam has
 * whole rows. */
RS_SHARED rs_rect rs_tiles_of_ellipse(const rs_splat_args *splats, uint32_t view,
                                      const rs_ellipse *e) {
    const rs_target *target = &splats->draw.target;
    const int32_t top = splats->first_row, bottom = top + target->height;
    const bool crosses = rs_wraps_around(target, view) &&
                         (e->x < e->half_width || e->x + e->half_width > (float)target->width);
    const float half_width = crosses ? INFINITY : e->half_width;
    const rs_rect pixels = {rs_pixel_past(e->x - half_width, 0, target->width),
                            rs_pixel_past(e->y - e->half_height, top, bottom),
                            rs_pixel_past(e->x + half_width, 0, target->width),
                            rs_pixel_past(e->y + e->half_height, top, bottom)};
    const int32_t bits = RS_SPLAT_TILE_BITS, first = top >> bits;
    const rs_rect none = {0, 0, 0, 0};
    const rs_rect tiles = {pixels.left >> bits, (pixels.top >> bits) - first,
                           ((pixels.right - 1) >> bits) + 1,
                           ((pixels.bottom - 1) >> bits) + 1 - first};
    return rs_rect_is_empty(pixels) ? none : tiles;
}

/* A centre, from a tile's corner. In a panorama it is the copy that is nearest to the tile. */
RS_SHARED rs_vec2 rs_center_in_tile(const rs_splat_args *splats, rs_pixel tile, float x, float y) {
    const rs_target *target = &splats->draw.target;
    const float middle = 0.5F * RS_SPLAT_TILE, right = x - (float)(tile.x * RS_SPLAT_TILE);
    return rs_v2(rs_wraps_around(target, tile.view)
                     ? rs_unwrap(right - middle, (float)target->width) + middle
                     : right,
                 y - (float)rs_top_of_tile(splats, tile.y));
}

/* Which of a tile's four columns, or rows, of cells have a pixel's centre in a range. Their bits
 * are `stride` apart. */
RS_SHARED uint32_t rs_cells_between(float low, float high, int stride) {
    uint32_t cells = 0;
    RS_UNROLL
    for (int i = 0; i < 4; i++) {
        const float start = (float)(i * RS_SPLAT_CELL);
        if ((low <= start + (RS_SPLAT_CELL - 0.5F)) & (high >= start + 0.5F))
            cells |= 1U << i * stride;
    }
    return cells;
}

/* The columns of cells that an ellipse at `center` touches, in some of a tile's rows of pixels. */
RS_SHARED uint32_t rs_columns_in_rows(const rs_ellipse *e, rs_vec2 center, int first, int count) {
    const float height = e->half_height;
    const float above = rs_max((float)first + 0.5F - center.y, -height);
    const float below = rs_min((float)(first + count) - 0.5F - center.y, height);
    const float left = rs_clamp(-e->peak, above, below), right = rs_clamp(e->peak, above, below);
    const float left_chord = rs_rough_sqrt(rs_max((height - left) * (height + left), 0));
    const float right_chord = rs_rough_sqrt(rs_max((height - right) * (height + right), 0));
    const uint32_t columns =
        rs_cells_between(fmaf(-e->ratio, left_chord, fmaf(e->slope, left, center.x)),
                         fmaf(e->ratio, right_chord, fmaf(e->slope, right, center.x)), 1);
    return above <= below ? columns : 0;
}

/* The cells in a box around the part of an ellipse that is in a tile. */
RS_SHARED uint32_t rs_cells_in_box(const rs_ellipse *e, rs_vec2 center) {
    return rs_columns_in_rows(e, center, 0, RS_SPLAT_TILE) *
           rs_cells_between(center.y - e->half_height, center.y + e->half_height, 4);
}

RS_SHARED uint32_t rs_cells_touched(const rs_ellipse *e, rs_vec2 center) {
    uint32_t cells = 0;
    RS_UNROLL
    for (int row = 0; row < 4; row++)
        cells |= rs_columns_in_rows(e, center, row * RS_SPLAT_CELL, RS_SPLAT_CELL) << 4 * row;
    return cells;
}

#endif
