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

/* With `transparent`, a chequerboard shows through. False if memory is exhausted. */
bool picture_fill(picture *self, const rs_buffer *rgba, bool transparent);

#endif
