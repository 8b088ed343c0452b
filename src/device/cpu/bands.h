/* Queued triangles, listed by the bands of rows that they cross.
 *
 * A list of level k is for 2^k bands. A triangle goes to the lowest level at which it crosses at
 * most two lists, so it has two links however tall it is, and no list can overflow. */
#ifndef RS_DEVICE_CPU_BANDS_H
#define RS_DEVICE_CPU_BANDS_H

#include "kernels/core/frame.h"

/* A band's keys stay in a core's second-level cache, at 240 KB to a sample of 1920 pixels, and 1080
 * rows are enough bands for 16 cores. */
enum { RS_BAND_BITS = 4, RS_BAND = 1 << RS_BAND_BITS };
enum { RS_BAND_LEVELS = 16 }; /* more than the tallest image needs; their heads fill a cache line */

/* Of one view. */
static inline uint32_t rs_bands_down(const rs_frame *frame) {
    return (uint32_t)(frame->height + RS_BAND - 1) >> RS_BAND_BITS;
}

static inline uint32_t rs_band_count(const rs_frame *frame) {
    return rs_bands_down(frame) * frame->views;
}

/* The place in `band_heads` of the list of one level that a band reads. */
static inline uint32_t rs_band_list(const rs_frame *frame, uint32_t view, uint32_t band,
                                    uint32_t level) {
    return (view * rs_bands_down(frame) + (band >> level << level)) * RS_BAND_LEVELS + level;
}

/* Links count from 2, as 0 ends a list. */
static inline uint32_t rs_first_link(uint32_t place) {
    return 2 * (place + 1);
}

static inline uint32_t rs_linked_place(uint32_t link) {
    return link / 2 - 1;
}

/* Lists some triangles of the medium queue, which on the CPU holds those of every size. */
void rs_list_in_bands(const rs_frame *frame, uint32_t first, uint32_t end);

#endif
