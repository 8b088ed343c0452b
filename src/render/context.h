/* What the parts of a frame share, and how each of them runs the pipeline. */
#ifndef RS_RENDER_CONTEXT_H
#define RS_RENDER_CONTEXT_H

#include "render/workspace.h"

typedef struct rs_context {
    rs_heap heap;
    rs_resident resident;
    rs_timing timing; /* of the frame so far */
} rs_context;

/* Gives a frame its buffers and runs it, again with larger queues if one overflows. With no
 * outputs it ends at the keys. `cameras` are those of its views, or NULL if it has one. Its counts
 * are added to `work`, unless that is NULL. */
bool rs_run_frame(rs_context *context, rs_workspace *space, rs_frame *frame,
                  const rs_projection *cameras, rs_work *work, rs_error *err);

/* Runs a job as a timed part of the frame. */
static inline bool rs_run_job(rs_context *context, rs_stage stage, const rs_job *job,
                              const void *arguments, uint32_t count, rs_error *err) {
    rs_device *device = context->heap.device;
    return device->dispatch(device, job, arguments, count, stage, &context->timing, err);
}

#endif
