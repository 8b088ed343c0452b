/* What the parts of a frame share, and how each of them runs the pipeline. */
#ifndef RS_RENDER_CONTEXT_H
#define RS_RENDER_CONTEXT_H

#include "render/ray_tables.h"
#include "render/splats/splats.h"
#include "render/workspace.h"

/* Runs of each kind have a workspace of their own, as their sizes and their queues' differ. */
typedef enum rs_run_kind {
    RS_RUN_COLOR,
    RS_RUN_ATTRIBUTES,
    RS_RUN_SHADOWS,
    RS_RUN_TRANSMISSION,
    RS_RUN_KINDS
} rs_run_kind;

typedef struct rs_context {
    rs_allocator allocator;
    rs_resident resident;
    rs_workspace workspaces[RS_RUN_KINDS];
    rs_ray_tables ray_tables[RS_RUN_KINDS];
    rs_splat_workspace splats;
    const struct rs_cost_tables *costs; /* unless NULL, each run waits and adds its work to them */
} rs_context;

/* Gives a frame its buffers, and enqueues its passes. With no outputs they end at the visibility
 * buffer. `cameras` are those of its views, or NULL if it has one or they are on the device. Unless
 * `work` is NULL, it waits and adds its counts to that. */
bool rs_run_frame(rs_context *context, rs_run_kind kind, rs_frame *frame,
                  const rs_projection *cameras, rs_work *work, rs_error *err);

static inline bool rs_run_job(rs_context *context, rs_stage stage, const rs_job *job,
                              const void *arguments, uint32_t count, rs_error *err) {
    rs_device *device = context->allocator.device;
    return device->enqueue_job(device, job, arguments, count, stage, err);
}

/* What the device writes to mapped memory. */
typedef struct rs_reports {
    rs_feedback runs[RS_RUN_KINDS];
    uint64_t splat_entries;
} rs_reports;

static inline rs_reports *rs_reports_of(const rs_context *context) {
    _Static_assert(sizeof(rs_reports) <= RS_MAPPED_BYTES, "all reports must fit");
    return context->allocator.device->mapped;
}

/* Where the device reports on runs of one kind. */
static inline rs_feedback *rs_feedback_of(const rs_context *context, rs_run_kind kind) {
    return &rs_reports_of(context)->runs[kind];
}

#endif
