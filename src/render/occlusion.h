/* When to cull by occlusion, and with which predictor. None of it can change a pixel. */
#ifndef RS_RENDER_OCCLUSION_H
#define RS_RENDER_OCCLUSION_H

#include "render/frame.h"
#include "render/scene/upload.h"

/* What the last run left behind. It starts zeroed. */
typedef struct rs_occlusion_hints {
    rs_target target;
    rs_projection camera;
    bool made_hiz;
    uint64_t upload; /* of the scene that these are about */
    uint32_t losses; /* reports in a row in which it saved less than it cost */
    uint32_t rest;   /* runs to go without it */
} rs_occlusion_hints;

/* Sets the frame's predictor, from the hints and from what earlier runs have reported. */
void rs_occlusion_choose(rs_occlusion_hints *hints, rs_feedback *feedback,
                         const rs_resident *resident, rs_occlusion wanted, rs_frame *frame);

#endif
