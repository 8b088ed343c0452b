#include "render/context.h"

#include "render/cost_counters.h"
#include "render/light/ground.h"
#include "render/passes.h"
#include "render/statistics.h"

/* A thread that draws a long triangle holds up its warp. With enough clusters that is hidden, and
 * is cheaper than a queue. With few, and keys beyond the cache, it is best to touch none of them
 * before the tiles: that saves writing them all, and reading them back. */
static rs_schedule choose_schedule(const rs_context *context, const rs_frame *frame) {
    const rs_device *device = context->allocator.device;
    const rs_scene_tables *scene = &frame->draw.scene;
    const uint32_t views = frame->draw.target.views;
    const bool busy = context->resident.clusters * views >= device->busy_clusters;
    const bool queues_tiny = device->backend == RS_BACKEND_CUDA && !busy;
    if (frame->lenses.used) return (rs_schedule){.tiny_samples = 8, .queues_tiny = queues_tiny};
    const bool tiles_clear = queues_tiny && views == 1 && !frame->device_cameras &&
                             !scene->stroke_passes && rs_draws_in(frame, RS_PASS_OPAQUE) &&
                             rs_sample_count(frame) >= device->cached_samples;
    return (rs_schedule){.tiny_samples = busy && scene->passes == 1 << RS_PASS_OPAQUE ? 32 : 8,
                         .queues_tiny = queues_tiny,
                         .tiles_clear = tiles_clear,
                         .masks_beside = tiles_clear && rs_draws_in(frame, RS_PASS_MASKED) &&
                                         !rs_draws_in(frame, RS_PASS_LATE)};
}

bool rs_run_frame(rs_context *context, rs_run_kind kind, rs_frame *frame,
                  const rs_projection *cameras, rs_work *work, rs_error *err) {
    rs_device *device = context->allocator.device;
    rs_workspace *space = &context->workspaces[kind];
    rs_feedback *feedback = rs_feedback_of(context, kind);
    frame->schedule = choose_schedule(context, frame);
    frame->counts_work = work != NULL;
    /* Colour and attributes are drawn at one size, so they share their rays. */
    rs_ray_tables *rays = &context->ray_tables[kind == RS_RUN_ATTRIBUTES ? RS_RUN_COLOR : kind];
    if (frame->lenses.used && !rs_ray_tables_attach(rays, &context->allocator, frame, err))
        return false;
    /* A GPU finishes an overflowed run by itself. Where the host has the result anyway, it grows
     * the queues and runs again instead. */
    const bool meshes = !rs_splats_suffice(frame);
    const bool waits = meshes && (device->backend == RS_BACKEND_CPU || work || context->costs);
    for (bool overflowed = true; overflowed;) {
        if (!rs_workspace_attach(space, &context->allocator, &context->resident, feedback, waits,
                                 frame, err) ||
            (frame->draw.cameras && !frame->device_cameras &&
             !device->write(device, frame->draw.cameras, cameras,
                            frame->draw.target.views * sizeof *cameras, err)) ||
            (meshes && !rs_enqueue_visibility(device, frame, err)))
            return false;
        overflowed = false;
        if (waits && !(device->wait(device, err) && rs_workspace_check(frame, &overflowed, err)))
            return false;
    }
    /* Transmission keeps the time of the splats that it draws. */
    const rs_phase outer = device->timing.phase;
    const rs_phase splats = outer == RS_PHASE_OPAQUE ? RS_PHASE_SPLATS : outer;
    device->timing.phase = splats;
    bool ok = rs_enqueue_splat_lists(&context->splats, &context->allocator,
                                     &rs_reports_of(context)->splat_entries, frame, err);
    device->timing.phase = outer;
    ok = ok && (!meshes ||
                (rs_enqueue_ground(device, frame, err) && rs_enqueue_outputs(device, frame, err)));
    device->timing.phase = splats;
    ok = ok && rs_enqueue_splat_blending(&context->splats, device, frame, err);
    device->timing.phase = outer;
    const bool charges =
        meshes && context->costs && (kind == RS_RUN_COLOR || kind == RS_RUN_SHADOWS);
    return ok &&
           (!charges ||
            rs_charge_run(device, context->costs, frame, kind == RS_RUN_SHADOWS, err)) &&
           (!work || rs_count_work(device, frame, work, err));
}
