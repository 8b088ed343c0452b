/* With n samples to a pixel, the standard patterns put every sample on one lattice of n columns
 * and n rows to a pixel. A box that crosses no column, or no row, holds no sample.
 *
 * The fill rule never gives a triangle a sample on its box's right or bottom side, so every range
 * here includes its start and excludes its end. */
#ifndef RS_RASTER_LATTICE_H
#define RS_RASTER_LATTICE_H

#include "kernels/core/target.h"

/* The first column, or row, at or after a coordinate. */
RS_SHARED int32_t rs_lattice_line(const rs_target *target, int32_t coordinate) {
    const int32_t pitch_bits = RS_SUBPIXEL_BITS - target->sample_bits;
    /* Added without a sign, as a vertex that awaits clipping may hold anything. */
    return (int32_t)((uint32_t)coordinate + (1U << (pitch_bits - 1)) - 1) >> pitch_bits;
}

#endif
