/* Projected vertices, snapped to the subpixel grid.
 *
 * A projected vertex is (x, y, d). x and y are screen coordinates from the image's centre, times w.
 * In perspective w is d, and otherwise 1. The near plane is d = 1. */
#ifndef RS_RASTER_SNAP_H
#define RS_RASTER_SNAP_H

#include "kernels/core/vector.h"
#include "kernels/raster/lattice.h"

/* Triangles are clipped this far from the image's centre, which is twice the largest image's half
 * width. Differences of coordinates so stay under 2^23, and are exact as floats. */
enum { RS_GUARD_BAND = (1 << 22) - RS_PIXEL };

typedef struct RS_ALIGNED rs_vertex {
    int32_t x, y;
    float depth;
    int32_t inside; /* the near plane and the guard band; if not, the rest means nothing */
} rs_vertex;

/* value * scale, rounded once to the nearest integer, if that is within 2^22. Adding 1.5 * 2^23
 * leaves the integer in the float's low bits, where a conversion would be a slow instruction. */
RS_SHARED int32_t rs_snap(float value, float scale, int32_t center) {
    const float magic = 0x1.8p23F;
    return (int32_t)(rs_float_bits(fmaf(value, scale, magic)) -
                     (rs_float_bits(magic) - (uint32_t)center));
}

/* 1 / value, correctly rounded, for a value from 1 to 2^125. CUDA's own division takes the same
 * steps there, but first branches on the range, which the vertex loop cannot afford. */
RS_SHARED float rs_reciprocal(float value) {
#ifdef __CUDACC__
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(value));
    return fmaf(guess, fmaf(-value, guess, 1), guess);
#else
    return 1 / value;
#endif
}

/* 1 at the near plane and towards 0 with distance: 1 / d in perspective, and otherwise linear. */
RS_SHARED float rs_depth_of(bool perspective, float d) {
    return perspective ? rs_reciprocal(rs_min(d, 0x1p125F)) : rs_max(2 - d, 0);
}

/* `perspective` is the target's; a caller that has branched on it passes a constant. */
RS_SHARED rs_vertex rs_snap_in(const rs_target *target, bool perspective, rs_vec3 projected) {
    rs_vertex vertex;
    vertex.depth = rs_depth_of(perspective, projected.z);
    const float inverse_w = perspective ? vertex.depth : 1;
    vertex.x = rs_snap(projected.x, inverse_w, rs_center_x(target));
    vertex.y = rs_snap(projected.y, inverse_w, rs_center_y(target));
    vertex.inside = (projected.z >= 1) & (fabsf(projected.x * inverse_w) <= RS_GUARD_BAND) &
                    (fabsf(projected.y * inverse_w) <= RS_GUARD_BAND);
    return vertex;
}

RS_SHARED rs_vertex rs_snap_vertex(const rs_target *target, rs_vec3 projected) {
    return rs_snap_in(target, target->perspective, projected);
}

enum { RS_CENTRAL_BITS = 21 }; /* of a square around the image's centre, 8192 pixels wide */

/* Zero in its bits from RS_CENTRAL_BITS on if a vertex in front of the near plane is in that
 * square, and so `inside`. */
RS_SHARED uint32_t rs_off_center(const rs_target *target, const rs_vertex *vertex) {
    const uint32_t half = 1 << (RS_CENTRAL_BITS - 1);
    return ((uint32_t)vertex->x - (uint32_t)rs_center_x(target) + half) |
           ((uint32_t)vertex->y - (uint32_t)rs_center_y(target) + half);
}

/* Most triangles of a dense mesh miss every sample, and three words tell so: each vertex's lattice
 * column and row, in 16 bits apiece. Those bits are enough within the central square. */
RS_SHARED uint32_t rs_vertex_cell(const rs_target *target, const rs_vertex *vertex) {
    const uint32_t lines = 1U << target->lattice_bits,
                   bias = (uint32_t)target->lattice_bias * lines;
    const uint32_t column = (uint32_t)vertex->x * lines + bias,
                   row = (uint32_t)vertex->y * lines + bias;
#ifdef __CUDACC__
    return __byte_perm(column, row, 0x6521);
#else
    return (column >> 8 & 0xFFFF) | (row >> 8 << 16);
#endif
}

RS_SHARED bool rs_cells_may_hold_sample(uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t differences = (a ^ b) | (a ^ c);
    return (differences > 0xFFFF) & ((differences & 0xFFFF) != 0);
}

#endif
