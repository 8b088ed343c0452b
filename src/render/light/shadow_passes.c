#include "render/light/shadow_passes.h"

#include "kernels/light/shadow_jobs.h"
#include "render/frame_setup.h"
#include "scene/camera.h"

enum { PREPASS_SIDE = 48 };

bool rs_shadow_prepass(rs_context *context, const rs_shadow_buffers *buffers, const rs_view *view,
                       rs_error *err) {
    rs_view tiny = rs_view_within(view, PREPASS_SIDE);
    tiny.samples = 1;
    rs_frame frame;
    rs_frame_set_up(&frame, &context->resident, &tiny);
    frame.state.blends = false;
    if (!rs_run_frame(context, RS_RUN_SHADOWS, &frame, NULL, NULL, err)) return false;

    const uint32_t lights = frame.draw.scene.light_count;
    const rs_clear_histogram_args clear = {(uint64_t *)buffers->histograms};
    const rs_bin_receivers_args bin = {.lights = buffers->lights,
                                       .histograms = buffers->histograms,
                                       .prepass = frame.draw.target,
                                       .distance_per_d = frame.draw.camera.distance_per_d,
                                       .distance_at_zero = frame.draw.camera.distance_at_zero,
                                       .camera = rs_volume_of(&tiny),
                                       .axes = rs_camera_axes_of(&view->camera),
                                       .image_height = view->height};
    return rs_run_job(context, RS_STAGE_GEOMETRY, &rs_clear_histogram_job, &clear,
                      lights * (uint32_t)(sizeof(rs_shadow_histogram) / sizeof(uint64_t)), err) &&
           rs_run_job(context, RS_STAGE_GEOMETRY, &rs_bin_receivers_job, &bin,
                      lights * rs_image_area(&bin.prepass), err);
}

bool rs_shadow_fit(rs_context *context, const rs_shadow_buffers *buffers, uint32_t slots,
                   uint32_t side, const rs_view *view, rs_error *err) {
    const rs_fit_shadow_args fit = {*buffers, context->resident.bounds,
                                    context->resident.tables.last_id,
                                    rs_dvec3_load(view->camera.eye), side};
    return rs_run_job(context, RS_STAGE_GEOMETRY, &rs_fit_shadow_job, &fit, slots, err);
}

bool rs_shadow_draw(rs_context *context, const rs_shadow_buffers *buffers, rs_shadow_batch batch,
                    uint32_t tile_samples, rs_error *err) {
    /* This camera only tells the kind of projection. */
    rs_view view = {.camera = {.target = {0, 0, -1}, .ortho_height = batch.perspective ? 0 : 1},
                    .width = batch.side,
                    .height = batch.side,
                    .samples = 1,
                    .cull = RS_CULL_NONE};
    if (!rs_view_resolve(&view, err)) return false;
    rs_frame frame;
    rs_frame_set_up(&frame, &context->resident, &view);
    frame.state.blends = false;
    frame.state.hides_transmissive = true;

    const uint32_t room = rs_frame_room_for_views(&frame, tile_samples);
    for (uint32_t first = batch.first, end = first + batch.count; first < end; first += room) {
        rs_frame_use_device_cameras(&frame, buffers->cameras + first, rs_umin(room, end - first));
        if (!rs_run_frame(context, RS_RUN_SHADOWS, &frame, NULL, NULL, err)) return false;
        const rs_store_shadow_args store = {frame.draw.target, buffers->slots + first,
                                            frame.draw.cameras};
        if (!rs_run_job(context, RS_STAGE_RASTER, &rs_store_shadow_job, &store,
                        rs_pixel_count(&store.target) / (4 * RS_STORED_ROWS), err))
            return false;
    }
    return true;
}
