/* A frame in the window's pixel format, and what it cost. */
#ifndef RASTRUM_VIEWER_DISPLAY_PICTURE_H
#define RASTRUM_VIEWER_DISPLAY_PICTURE_H

#include "rastrum.h"

typedef struct picture {
    uint32_t *pixels; /* 0x..RRGGBB */
    size_t capacity;
    uint32_t width, height;
} picture;

typedef struct frame_stats {
    uint64_t model_number;
    uint32_t downscale; /* see pacing.h */
    double render_ms, copy_ms;
    uint64_t device_bytes;
    bool detailed; /* then the rest is filled in */
    double stage_ms[RS_STAGE_COUNT];
    rs_tally triangles;
} frame_stats;

/* With `transparent`, a chequerboard shows through, which has one size on the display whatever the
 * `downscale`. False if memory is exhausted. */
bool picture_fill(picture *self, const rs_buffer *rgba, bool transparent, uint32_t downscale);

/* `over` on `under`, by an alpha from 0 to 255. The result's own alpha is 0. */
static inline uint32_t picture_blend(uint32_t under, uint32_t over, uint32_t alpha) {
    const uint32_t share = alpha + (alpha >> 7), rest = 256 - share;
    return (((over & 0xFF00FF) * share + (under & 0xFF00FF) * rest) >> 8 & 0xFF00FF) |
           (((over & 0xFF00) * share + (under & 0xFF00) * rest) >> 8 & 0xFF00);
}

#endif
