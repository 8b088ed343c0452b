#include "render/context.h"

#include "render/statistics.h"

/* A thread that draws a long triangle holds up its warp. With enough clusters that is hidden, and
 * is cheaper than a queue. With few, and keys beyond the cache, it is best to touch none of them
 * before the tiles: that saves writing them all, and reading them back. */
static void choose_schedule(const rs_context *context, rs_frame *frame) {
    const rs_device *device = context->heap.device;
    const bool busy = context->resident.clusters * frame->views >= device->busy_clusters;
    const bool on_gpu = device->backend == RS_BACKEND_CUDA;
    frame->tiny_samples = busy && frame->scene.passes == 1 << RS_PASS_OPAQUE ? 32 : 8;
    frame->queues_tiny = on_gpu && !busy;
    frame->tiles_clear = frame->queues_tiny && frame->views == 1 && !frame->scene.stroke_passes &&
                         rs_draws_in(frame, frame->scene.passes, RS_PASS_OPAQUE) &&
                         rs_pixel_count(frame) * (uint32_t)frame->samples >= device->cached_samples;
}

bool rs_run_frame(rs_context *context, rs_workspace *space, rs_frame *frame,
                  const rs_projection *cameras, rs_work *work, rs_error *err) {
    rs_device *device = context->heap.device;
    rs_counters counters;
    choose_schedule(context, frame);
    for (bool overflowed = true; overflowed;) {
        overflowed = false;
        if (!rs_workspace_attach(space, &context->heap, &context->resident, frame, err) ||
            (frame->cameras && !device->write(device, frame->cameras, cameras,
                                              frame->views * sizeof *cameras, err)) ||
            !device->run(device, frame, &context->timing, &counters, err) ||
            !rs_workspace_learn(space, frame, &counters, &overflowed, err))
            return false;
        for (int pass = 0; pass < RS_RENDER_PASSES && !frame->may_clip; pass++)
            if (counters.lengths[pass][RS_QUEUE_CLIP]) overflowed = frame->may_clip = true;
    }
    space->counters = counters;
    return !work || rs_count_work(device, frame, &counters, work, err);
}
