/* Queued triangles, listed by the bands of rows that they cross.
 *
 * A list of level k is for 2^k bands. A triangle goes to the lowest level at which it crosses at
 * most two lists, so it has two links however tall it is, and no list can overflow. */
#ifndef RS_DEVICE_CPU_BANDS_H
#define RS_DEVICE_CPU_BANDS_H

#include "kernels/raster/edges.h"

/* A band's keys stay in a core's second-level cache, at 240 KB to a sample of 1920 pixels, and 1080
 * rows are enough bands for 16 cores. */
enum { RS_BAND_BITS = 4, RS_BAND = 1 << RS_BAND_BITS };
enum { RS_BAND_LEVELS = 16 }; /* more than the tallest image needs; their heads fill a cache line */

/* Of one view. */
static inline uint32_t rs_bands_down(const rs_target *target) {
    return (uint32_t)(target->height + RS_BAND - 1) >> RS_BAND_BITS;
}

static inline uint32_t rs_band_count(const rs_target *target) {
    return rs_bands_down(target) * target->views;
}

/* The index among the heads of the list of one level that a band reads. */
static inline uint32_t rs_band_list(const rs_target *target, uint32_t view, uint32_t band,
                                    uint32_t level) {
    return (view * rs_bands_down(target) + (band >> level << level)) * RS_BAND_LEVELS + level;
}

/* Links count from 2, as 0 ends a list. */
static inline uint32_t rs_first_link(uint32_t index) {
    return 2 * (index + 1);
}

static inline uint32_t rs_linked_index(uint32_t link) {
    return link / 2 - 1;
}

RS_SHARED size_t rs_band_list_count(const rs_target *target) {
    return (size_t)rs_band_count(target) * RS_BAND_LEVELS;
}

/* Bands are numbered through all views. */
static inline rs_rect rs_band_pixels(const rs_target *target, uint32_t band) {
    const int32_t top = (int32_t)(band % rs_bands_down(target)) * RS_BAND;
    return (rs_rect){0, top, target->width, rs_imin(top + RS_BAND, target->height)};
}

/* All of them, or none if no triangle was queued. */
static inline uint32_t rs_bands_to_draw(const rs_raster_args *raster) {
    return rs_queue_length(&raster->triangles[RS_SIZE_MEDIUM]) ? rs_band_count(&raster->target) : 0;
}

/* Goes through the triangles that may cross a band. It starts as {band, 0, 0}. */
typedef struct rs_band_cursor {
    uint32_t band, level, link;
} rs_band_cursor;

/* NULL after the last. */
RS_SHARED const rs_triangle *rs_next_in_band(const rs_raster_args *raster, rs_band_cursor *cursor) {
    while (!cursor->link) {
        if (cursor->level == RS_BAND_LEVELS) return NULL;
        const uint32_t down = rs_bands_down(&raster->target);
        cursor->link = raster->bands.heads[rs_band_list(&raster->target, cursor->band / down,
                                                        cursor->band % down, cursor->level++)];
    }
    const uint32_t link = cursor->link;
    cursor->link = raster->bands.links[link];
    return &rs_queued_triangles(raster, RS_SIZE_MEDIUM)[rs_linked_index(link)];
}

/* Lists some triangles of the medium queue, which on the CPU holds those of every size. */
void rs_list_in_bands(const rs_raster_args *raster, uint32_t first, uint32_t end);

#endif
