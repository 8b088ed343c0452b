/* With n samples to a pixel, the standard patterns put every sample on one lattice of n columns
 * and n rows to a pixel. A box that crosses no column, or no row, holds no sample. Four
 * samples and the centre need 8 lines to a pixel, of which the first lies on its edge.
 *
 * The fill rule never gives a triangle a sample on its box's right or bottom side, so every range
 * here includes its start and excludes its end. */
#ifndef RS_RASTER_LATTICE_H
#define RS_RASTER_LATTICE_H

#include "kernels/core/rect.h"
#include "kernels/core/target.h"

/* The first column, or row, at or after a coordinate. */
RS_SHARED int32_t rs_lattice_line(const rs_target *target, int32_t coordinate) {
    /* Added without a sign, as a vertex that awaits clipping may hold anything. */
    return (int32_t)((uint32_t)coordinate + (uint32_t)target->lattice_bias) >>
           (RS_SUBPIXEL_BITS - target->lattice_bits);
}

/* The lattice's columns and rows in a box. */
RS_SHARED rs_rect rs_lattice_lines(const rs_target *target, rs_rect box) {
    const rs_rect lines = {rs_lattice_line(target, box.left), rs_lattice_line(target, box.top),
                           rs_lattice_line(target, box.right), rs_lattice_line(target, box.bottom)};
    return lines;
}

/* The pixels that those pass through. */
RS_SHARED rs_rect rs_pixels_of_lines(const rs_target *target, rs_rect lines) {
    const int32_t bits = target->lattice_bits;
    const rs_rect pixels = {lines.left >> bits, lines.top >> bits, ((lines.right - 1) >> bits) + 1,
                            ((lines.bottom - 1) >> bits) + 1};
    return pixels;
}

#endif
