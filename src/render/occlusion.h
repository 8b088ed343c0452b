/* When to cull by occlusion, and which guess to start from. None of it can change a pixel. */
#ifndef RS_RENDER_OCCLUSION_H
#define RS_RENDER_OCCLUSION_H

#include "render/scene/upload.h"

/* What the last run left behind. It starts zeroed. */
typedef struct rs_occlusion_hints {
    rs_frame last; /* its `pyramid` is NULL if it made none */
    uint64_t upload;
    uint32_t losses; /* runs in a row in which it saved less than it cost */
    uint32_t rest;   /* runs to go without it */
} rs_occlusion_hints;

/* Sets the frame's guess. */
void rs_occlusion_choose(rs_occlusion_hints *hints, const rs_resident *resident,
                         rs_occlusion wanted, rs_frame *frame);
void rs_occlusion_learn(rs_occlusion_hints *hints, const rs_frame *frame,
                        const rs_counters *counters);

#endif
