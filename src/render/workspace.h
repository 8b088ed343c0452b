/* A frame's memory: its queues, keys and fragments. */
#ifndef RS_RENDER_WORKSPACE_H
#define RS_RENDER_WORKSPACE_H

#include "render/occlusion.h"

/* It starts zeroed, and ends with rs_pool_release. */
typedef struct rs_workspace {
    rs_pool pool;

    uint32_t capacities[RS_QUEUE_COUNT], bin_capacity; /* that frames have called for */
    rs_counters counters;                              /* of the last run */
    rs_occlusion_hints hints;
} rs_workspace;

/* Points a frame at all the buffers that it needs beside its outputs. */
bool rs_workspace_attach(rs_workspace *space, rs_heap *heap, const rs_resident *resident,
                         rs_frame *frame, rs_error *err);

/* Notes what a run called for. Sets `overflowed` if it must be done again with more room. */
bool rs_workspace_learn(rs_workspace *space, const rs_frame *frame, const rs_counters *counters,
                        bool *overflowed, rs_error *err);

#endif
