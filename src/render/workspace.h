/* A frame's memory: its queues, its visibility buffer and its fragments. */
#ifndef RS_RENDER_WORKSPACE_H
#define RS_RENDER_WORKSPACE_H

#include "render/occlusion.h"

/* It starts zeroed, and ends with rs_arena_release. */
typedef struct rs_workspace {
    rs_arena arena;
    uint32_t capacities[RS_QUEUE_KINDS], bin_capacity; /* that earlier runs have called for */
    size_t refused_bytes; /* of the last growth for which there was no memory, or 0 */
    rs_occlusion_hints hints;
} rs_workspace;

/* Points a frame at all the buffers that it needs beside its outputs, with the queues grown as
 * earlier runs have reported. Unless they `must_grow`, they stay small when memory is short. */
bool rs_workspace_attach(rs_workspace *space, rs_allocator *allocator, const rs_resident *resident,
                         rs_feedback *feedback, bool must_grow, rs_frame *frame, rs_error *err);

/* For a run that has finished. Fails if a queue that overflowed cannot grow enough. */
bool rs_workspace_check(const rs_frame *frame, bool *overflowed, rs_error *err);

#endif
