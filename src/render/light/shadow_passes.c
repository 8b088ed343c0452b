#include "render/light/shadow_passes.h"

#include "kernels/light/shadow_jobs.h"
#include "render/frame_setup.h"
#include "render/scene/records.h"

static const double NEAR_SHARE = 1e-6;  /* of the scene's size: a lamp's near plane */
static const double ROUNDING = 0x1p-21; /* of a length, after a few operations in floats */

static rs_dvec3 along(rs_dvec3 start, rs_dvec3 direction, double distance) {
    return rs_dadd(start, rs_dscale(direction, distance));
}

/* The height of a view at a distance. */
static double span_at(const rs_camera *camera, double distance) {
    return camera->ortho_height > 0 ? camera->ortho_height
                                    : 2 * tan(rs_radians(camera->fov_degrees) / 2) * distance;
}

bool rs_shadow_prepass(rs_context *context, const rs_view *view,
                       rs_receiver_sample receivers[RS_MAX_RECEIVERS], size_t *count,
                       rs_error *err) {
    rs_view tiny = rs_view_within(view, RS_PREPASS_SIDE);
    tiny.samples = 1;
    rs_frame frame;
    rs_frame_set_up(&frame, &context->resident, &tiny);
    frame.state.blends = false;
    rs_device *device = context->heap.device;
    uint64_t keys[RS_MAX_RECEIVERS];
    if (!rs_run_frame(context, RS_RUN_SHADOWS, &frame, NULL, NULL, err) ||
        !device->read(device, keys, frame.draw.target.keys,
                      rs_pixel_count(&frame.draw.target) * sizeof *keys, err))
        return false;

    const rs_camera_axes axes = rs_camera_axes_of(&view->camera);
    const double axis_x = tiny.width * (0.5 + view->camera.shift[0]);
    const double axis_y = tiny.height * (0.5 + view->camera.shift[1]);
    *count = 0;
    for (uint32_t i = 0; i < tiny.width * tiny.height; i++) {
        if (!rs_key_id(&frame.draw.target.layout, keys[i])) continue;
        const double depth = rs_key_depth(&frame.draw.target.layout, keys[i]);
        const double d = frame.draw.target.perspective ? 1 / depth : 2 - depth;
        const double distance =
            d * frame.draw.camera.distance_per_d + frame.draw.camera.distance_at_zero;
        const double span = span_at(&view->camera, distance), step = span / tiny.height;
        const uint32_t column = i % tiny.width, row = i / tiny.width;
        rs_dvec3 point = along(rs_dvec3_load(view->camera.eye), axes.forward, distance);
        point = along(point, axes.right, (column + 0.5 - axis_x) * step / tiny.camera.stretch);
        point = along(point, axes.up, (axis_y - row - 0.5) * step);
        receivers[(*count)++] = (rs_receiver_sample){point, span / view->height};
    }
    return true;
}

/* A sun's camera stands outside the scene, over the window's centre. A lamp's looks along the
 * window's axis, and is then shifted. */
static rs_camera camera_of(const rs_shadow_window *window, const rs_box *bounds, double range) {
    const double size = rs_box_diagonal(bounds), height = window->height * window->texel;
    rs_camera camera = {0};
    rs_dvec3 eye = window->origin;
    if (window->perspective) {
        camera.fov_degrees = 2 * atan(height / 2) / rs_radians(1);
        camera.near_distance = NEAR_SHARE * (range > 0 ? fmin(size, range) : size);
        camera.far_distance = range;
    } else {
        camera.ortho_height = height;
        eye = along(eye, window->axes.right, window->center_x * window->texel);
        eye = along(eye, window->axes.up, -window->center_y * window->texel);
        eye = along(eye, window->axes.forward,
                    rs_shadow_local(window, rs_box_center(bounds)).z - size);
    }
    rs_dvec3_store(camera.eye, eye);
    /* Far enough for the direction to survive rounding, wherever the eye is. */
    rs_dvec3_store(camera.target, along(eye, window->axes.forward, size + rs_dlength(eye) / 4));
    rs_dvec3_store(camera.up, window->axes.up);
    return camera;
}

bool rs_shadow_draw(rs_context *context, double range, rs_shadow_slot *slot, rs_error *err) {
    const rs_shadow_window *window = &slot->window;
    rs_view view = {.camera = camera_of(window, &context->resident.bounds, range),
                    .width = window->width,
                    .height = window->height,
                    .samples = 1,
                    .cull = RS_CULL_NONE};
    if (!rs_view_resolve(&view, err)) return false;
    if (window->perspective) {
        view.camera.shift[0] = -window->center_x / window->width;
        view.camera.shift[1] = -window->center_y / window->height;
    }
    rs_frame frame;
    rs_frame_set_up(&frame, &context->resident, &view);
    frame.state.blends = false;
    frame.state.hides_transmissive = true;

    if (!rs_run_frame(context, RS_RUN_SHADOWS, &frame, NULL, NULL, err)) return false;

    slot->eye = rs_dvec3_load(view.camera.eye);
    slot->d_per_z = 1 / frame.draw.camera.distance_per_d;
    slot->d_at_zero = (float)frame.draw.camera.d_at_eye;
    const rs_shadow_store store = {frame.draw.target.keys, (rs_vec4 *)slot->depths,
                                   frame.draw.target.layout};
    return rs_run_job(context, RS_STAGE_RASTER, &rs_store_shadow_job, &store,
                      window->width * window->height / 4, err);
}

static rs_vec4 row_of(rs_dvec3 axis, rs_dvec3 offset) {
    return rs_extend(rs_narrow(axis), (float)rs_ddot(axis, offset));
}

rs_shadow_map rs_shadow_map_of(const rs_shadow_slot *slot, const rs_box *bounds, rs_dvec3 eye,
                               double border) {
    const rs_shadow_window *window = &slot->window;
    const rs_dvec3 offset = rs_dsub(eye, slot->eye), center = rs_box_center(bounds);
    const double longest =
        rs_box_diagonal(bounds) / 2 +
        fmax(rs_dlength(rs_dsub(eye, center)), rs_dlength(rs_dsub(slot->eye, center)));
    return (rs_shadow_map){.x = row_of(window->axes.right, offset),
                           .y = row_of(rs_dscale(window->axes.up, -1), offset),
                           .z = row_of(window->axes.forward, offset),
                           .texels_per_unit = (float)(1 / window->texel),
                           .center_x = window->perspective ? (float)window->center_x : 0,
                           .center_y = window->perspective ? (float)window->center_y : 0,
                           .fade = (float)(1 / border),
                           .half_width = (float)window->width / 2,
                           .half_height = (float)window->height / 2,
                           .d_per_z = slot->d_per_z,
                           .d_at_zero = slot->d_at_zero,
                           .depths = slot->depths,
                           .slack = (float)(ROUNDING * longest),
                           .perspective = window->perspective};
}
