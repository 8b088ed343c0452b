#include "render/frame_setup.h"

#include "kernels/raster/snap.h"
#include "render/scene/records.h"
#include "scene/camera.h"

RS_SAME_CHOICE(RS_FACES_FRONT, RS_CULL_BACK);
RS_SAME_CHOICE(RS_FACES_BOTH, RS_CULL_NONE);
RS_SAME_CHOICE(RS_MODE_OVERDRAW, RS_SHADING_OVERDRAW);
RS_SAME_CHOICE(RS_OPERATOR_ACES, RS_TONEMAP_ACES);
RS_SAME_CHOICE(RS_OPERATOR_NONE, RS_TONEMAP_NONE);

/* Distances along the view axis between which the scene lies. */
static void find_range(const rs_box *bounds, rs_dvec3 eye, rs_dvec3 forward, double *nearest,
                       double *farthest) {
    *nearest = INFINITY;
    *farthest = -INFINITY;
    for (int i = 0; i < 8; i++) {
        const double distance = rs_ddot(rs_dsub(rs_box_corner(bounds, i), eye), forward);
        *nearest = fmin(*nearest, distance);
        *farthest = fmax(*farthest, distance);
    }
}

/* A step of one across the view is `scale` on the screen, and one of `unit` along it is 1 in d. */
static void set_rows(rs_projection *out, const rs_view *view, rs_camera_axes axes, double scale,
                     double unit) {
    const rs_camera *camera = &view->camera;
    const double shift_x = camera->shift[0] * view->width * RS_PIXEL;
    const double shift_y = camera->shift[1] * view->height * RS_PIXEL;
    const rs_dvec3 to_d = rs_dscale(axes.forward, 1 / unit);
    const rs_dvec3 to_x =
        rs_dadd(rs_dscale(axes.right, scale * camera->stretch), rs_dscale(to_d, shift_x));
    const rs_dvec3 to_y = rs_dadd(rs_dscale(axes.up, -scale), rs_dscale(to_d, shift_y));
    rs_dvec3_store(out->to_x, to_x);
    rs_dvec3_store(out->to_y, to_y);
    rs_dvec3_store(out->to_d, to_d);
    out->screen_x = rs_extend(rs_narrow(to_x), 0);
    out->screen_y = rs_extend(rs_narrow(to_y), 0);
    out->screen_d = rs_extend(rs_narrow(to_d), (float)out->d_at_eye);

    const double slope = camera->ortho_height == 0 ? 1 / (scale * unit) : 0;
    const rs_dvec3 per_x = rs_dscale(axes.right, slope / camera->stretch),
                   per_y = rs_dscale(axes.up, -slope);
    out->ray = rs_narrow(
        rs_dsub(axes.forward, rs_dadd(rs_dscale(per_x, shift_x), rs_dscale(per_y, shift_y))));
    out->ray_per_x = rs_narrow(per_x);
    out->ray_per_y = rs_narrow(per_y);
}

rs_projection rs_project_view(const rs_resident *resident, const rs_view *view) {
    const rs_camera *camera = &view->camera;
    const rs_camera_axes axes = rs_camera_axes_of(camera);
    const rs_box *bounds = &resident->bounds;
    const rs_dvec3 eye = rs_dvec3_load(camera->eye);
    const bool perspective = camera->ortho_height == 0;
    rs_projection projection;
    memset(&projection, 0, sizeof projection);

    projection.backward = rs_narrow(rs_dscale(axes.forward, -1));
    rs_dvec3_store(projection.eye, eye);

    double nearest, farthest, scale, unit;
    find_range(bounds, eye, axes.forward, &nearest, &farthest);
    projection.nearest_distance = (float)fmax(nearest, 0);
    projection.farthest_distance = (float)farthest;
    const double padding =
        0.01 * rs_box_diagonal(bounds) + 1e-5 * fabs(farthest); /* for a flat scene */
    nearest -= padding;
    farthest += padding;
    double near = camera->near_distance;
    if (perspective) {
        /* Reversed float depth loses nothing to a close near plane. */
        const double focus = rs_dlength(rs_dsub(rs_dvec3_load(camera->target), eye));
        if (near == 0) near = 1e-4 * (farthest > 0 ? fmin(focus, farthest) : focus);
        near = fmax(near, nearest / 2);
        unit = near;
        scale = view->height * (RS_PIXEL / 2.0) / tan(rs_radians(camera->fov_degrees) / 2) / unit;
    } else {
        near = fmax(near, nearest);
        unit = farthest > near ? farthest - near : camera->ortho_height;
        scale = view->height * (double)RS_PIXEL / camera->ortho_height;
    }
    projection.d_at_eye = 1 - near / unit;
    set_rows(&projection, view, axes, scale, unit);
    projection.distance_per_d = (float)unit;
    projection.distance_at_zero = (float)(near - unit);
    projection.far_d = camera->far_distance > 0
                           ? (float)(camera->far_distance / unit + projection.d_at_eye)
                           : INFINITY;
    /* Far enough for a view from outside to reach into the scene, and near enough to save most of
     * it. */
    const double predicted = fmax(nearest, near) + (farthest - fmax(nearest, near)) / 4;
    projection.predicted_depth =
        rs_depth_of(perspective, rs_max((float)(predicted / unit + projection.d_at_eye), 1));
    const float far_depth = rs_depth_of(perspective, rs_max(projection.far_d, 1));
    const rs_key_layout layout = rs_key_layout_for(resident->tables.last_id, 1);
    projection.far_key = rs_key(&layout, far_depth, 0);
    return projection;
}

static rs_vec4 background_of(const rs_view *view) {
    if (view->background == RS_BACKGROUND_TRANSPARENT) return rs_v4(0, 0, 0, 0);
    const uint8_t dark_grey[3] = {0x20, 0x22, 0x26};
    const uint8_t *color =
        view->background == RS_BACKGROUND_COLOR ? view->background_color : dark_grey;
    return rs_extend(rs_scale(rs_v3(color[0], color[1], color[2]), 1.0F / 255), 1);
}

static void set_shading(rs_frame *frame, const rs_view *view) {
    frame->mode = (rs_shading_mode)view->shading;
    const bool picture = frame->mode <= RS_MODE_UNLIT;
    frame->display.tonemap = picture ? (rs_tonemap_operator)view->tonemap : RS_OPERATOR_NONE;
    frame->display.exposure = picture ? view->exposure : 1;
    frame->display.background = background_of(view);
    frame->display.shows_environment = picture && view->background == RS_BACKGROUND_ENVIRONMENT;
    frame->state.blends = picture;
    frame->state.shows_overdraw = frame->mode == RS_MODE_OVERDRAW;
}

void rs_frame_set_rows(rs_frame *frame, int32_t top, int32_t count) {
    frame->draw.target.height = count;
    frame->draw.target.tiles_y = (count + RS_TILE - 1) / RS_TILE;
    frame->draw.target.center_y = frame->draw.target.whole_height * (RS_PIXEL / 2) - top * RS_PIXEL;
}

void rs_frame_set_views(rs_frame *frame, uint32_t count) {
    frame->draw.target.views = count;
    frame->draw.target.layout = rs_key_layout_for(frame->draw.scene.last_id, count);
}

/* A prediction, which saves a pass. Should rounding prove it wrong, the run counts as overflowed.
 */
static bool needs_clipping(const rs_projection *camera, bool perspective, const rs_box *bounds) {
    for (int i = 0; i < 8; i++) {
        const rs_dvec3 corner = rs_dsub(rs_box_corner(bounds, i), rs_dvec3_load(camera->eye));
        const double d = rs_ddot(corner, rs_dvec3_load(camera->to_d)) + camera->d_at_eye;
        const double across = fmax(fabs(rs_ddot(corner, rs_dvec3_load(camera->to_x))),
                                   fabs(rs_ddot(corner, rs_dvec3_load(camera->to_y))));
        if (!(d > 1 && across < RS_GUARD_BAND * (perspective ? d : 1))) return true;
    }
    return false;
}

void rs_frame_allow_for(rs_frame *frame, const rs_resident *resident, const rs_projection *camera) {
    frame->may_clip |= needs_clipping(camera, frame->draw.target.perspective, &resident->bounds);
    frame->far_planes_differ |= camera->far_key != frame->draw.camera.far_key;
}

rs_view rs_view_within(const rs_view *view, uint32_t side) {
    const double share = fmin(side / fmax(view->width, view->height), 1);
    rs_view small = *view;
    small.width = (uint32_t)fmin(ceil(view->width * share), side);
    small.height = (uint32_t)fmin(ceil(view->height * share), side);
    small.camera.stretch *=
        (double)small.width * view->height / ((double)small.height * view->width);
    return small;
}

void rs_frame_set_up(rs_frame *frame, const rs_resident *resident, const rs_view *view) {
    memset(frame, 0, sizeof *frame);
    frame->draw.scene = resident->tables;
    frame->draw.camera = rs_project_view(resident, view);
    frame->draw.target.perspective = view->camera.ortho_height == 0;
    rs_frame_allow_for(frame, resident, &frame->draw.camera);
    frame->draw.target.width = (int32_t)view->width;
    frame->draw.target.tiles_x = (frame->draw.target.width + RS_TILE - 1) / RS_TILE;
    frame->draw.target.whole_height = (int32_t)view->height;
    rs_frame_set_rows(frame, 0, frame->draw.target.whole_height);
    rs_frame_set_views(frame, 1);
    rs_target_set_samples(&frame->draw.target, view->samples);
    frame->state.faces = (rs_faces)view->cull;

    frame->state.point_reach = (int32_t)lrintf(view->point_size * RS_PIXEL / 2);
    frame->state.line_reach = (int32_t)lrintf(view->line_width * RS_PIXEL / 2);

    set_shading(frame, view);
}
