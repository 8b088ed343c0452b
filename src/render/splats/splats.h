/* Draws a run's Gaussian splats, after its other passes. */
#ifndef RS_RENDER_SPLATS_SPLATS_H
#define RS_RENDER_SPLATS_SPLATS_H

#include "kernels/splat/splat.h"
#include "render/arena.h"
#include "render/frame.h"

/* All kinds of run share it. It starts zeroed, and ends with the release of its arena. */
typedef struct rs_splat_workspace {
    rs_arena arena;
    uint64_t called_for;   /* the entries that earlier runs have */
    size_t refused_bytes;  /* of the last growth for which there was no memory, or 0 */
    rs_splat_args args;    /* of the current run */
    rs_projection *camera; /* room for that run's, where a job must change it */
} rs_splat_workspace;

/* Whether a frame is only a picture of splats, for which it needs no other pass. */
bool rs_splats_suffice(const rs_frame *frame);

/* These go before and after the passes that write a frame's outputs. They do nothing if it has no
 * splats or no outputs. `feedback` is in mapped memory. */
bool rs_enqueue_splat_lists(rs_splat_workspace *space, rs_allocator *allocator, uint64_t *feedback,
                            rs_frame *frame, rs_error *err);
bool rs_enqueue_splat_blending(const rs_splat_workspace *space, rs_device *device,
                               const rs_frame *frame, rs_error *err);

#endif
