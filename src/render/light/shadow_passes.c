#include "render/light/shadow_passes.h"

#include "kernels/light/shadow_jobs.h"
#include "render/frame_setup.h"

enum { PREPASS_SIDE = 48 };

/* Draws a tiny depth image of each view, and fills the histograms from it. */
static bool bin_receivers(const rs_shadow_run *run, rs_shadow_args *args, rs_error *err) {
    rs_context *context = run->context;
    rs_frame frame;
    if (!rs_run_views_resize(run->views, context, run->view, run->frame, PREPASS_SIDE, &frame, err))
        return false;
    frame.state.blends = false;
    if (!rs_run_frame(context, RS_RUN_SHADOWS, &frame, NULL, NULL, err)) return false;
    args->prepass = frame.draw.target;
    args->prepass_cameras = frame.draw.cameras;
    const uint32_t histograms = args->views.count * args->scene.light_count;
    return rs_run_job(context, RS_STAGE_GEOMETRY, &rs_clear_histogram_job, args,
                      histograms * (uint32_t)(sizeof(rs_shadow_histogram) / sizeof(uint64_t)),
                      err) &&
           rs_run_job(context, RS_STAGE_GEOMETRY, &rs_bin_receivers_job, args,
                      histograms * rs_image_area(&args->prepass), err);
}

bool rs_shadow_fit(const rs_shadow_run *run, bool has_cascades, rs_error *err) {
    rs_shadow_args args = {.buffers = *run->buffers,
                           .views = run->views->table,
                           .scene = run->frame->draw.scene,
                           .stale = run->stale};
    const uint32_t lights = args.scene.light_count;
    return (!run->stale || rs_run_job(run->context, RS_STAGE_GEOMETRY, &rs_fit_base_maps_job, &args,
                                      rs_world_count(&args.views) * lights, err)) &&
           (!has_cascades || bin_receivers(run, &args, err)) &&
           rs_run_job(run->context, RS_STAGE_GEOMETRY, &rs_fit_shadow_job, &args,
                      args.views.count * lights * RS_MAPS_PER_LIGHT, err);
}

bool rs_shadow_frame_set_up(rs_frame *frame, const rs_context *context, const rs_frame *picture,
                            uint32_t side, bool perspective, rs_error *err) {
    /* This camera only tells the kind of projection. */
    rs_view view = {.camera = {.target = {0, 0, -1}, .ortho_height = perspective ? 0 : 1},
                    .width = side,
                    .height = side,
                    .samples = 1,
                    .cull = RS_CULL_NONE};
    if (!rs_view_resolve(&view, err)) return false;
    rs_frame_set_up(frame, &context->resident, &view);
    frame->draw.scene = picture->draw.scene;
    frame->state.blends = false;
    frame->state.hides_transmissive = true;
    return true;
}

bool rs_shadow_draw(const rs_shadow_run *run, rs_shadow_batch batch, rs_error *err) {
    rs_context *context = run->context;
    const rs_shadow_buffers *buffers = run->buffers;
    rs_frame frame;
    if (!rs_shadow_frame_set_up(&frame, context, run->frame, batch.side, batch.perspective, err))
        return false;
    const uint32_t room = rs_frame_room_for_views(&frame, run->tile_samples);
    for (uint32_t first = batch.first, end = first + batch.count; first < end; first += room) {
        rs_frame_use_device_cameras(&frame, buffers->cameras + first, rs_umin(room, end - first));
        if (!rs_run_frame(context, RS_RUN_SHADOWS, &frame, NULL, NULL, err)) return false;
        const rs_store_shadow_args store = {frame.draw.target, buffers->slots + first,
                                            frame.draw.cameras};
        if (!rs_run_job(context, RS_STAGE_RASTER, &rs_store_shadow_job, &store,
                        rs_pixel_count(&store.target) / (4 * RS_STORED_ROWS * RS_STORED_STRIPS),
                        err))
            return false;
    }
    return true;
}
