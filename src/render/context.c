#include "render/context.h"

#include "render/work.h"

bool rs_run_frame(rs_context *context, rs_workspace *space, rs_frame *frame,
                  const rs_projection *cameras, rs_work *work, rs_error *err) {
    rs_device *device = context->heap.device;

    rs_counters counters;
    for (bool overflowed = true; overflowed;) {
        overflowed = false;

        if (!rs_workspace_attach(space, &context->heap, &context->resident, frame, err) ||
            (frame->cameras && !device->write(device, frame->cameras, cameras,
                                              frame->views * sizeof *cameras, err)) ||
            !device->run(device, frame, &context->timing, &counters, err) ||
            !rs_workspace_learn(space, frame, &counters, &overflowed, err))
            return false;
        for (int layer = 0; layer < RS_LAYER_COUNT && !frame->may_clip; layer++)
            if (counters.lengths[layer][RS_QUEUE_CLIP]) overflowed = frame->may_clip = true;
    }
    space->counters = counters;
    return !work || rs_count_work(device, frame, &counters, work, err);
}
