#include "render/frame_setup.h"

#include "geometry/project.h"
#include "render/records.h"
#include "scene/camera.h"

RS_SAME_CHOICE(RS_FACES_FRONT, RS_CULL_BACK);
RS_SAME_CHOICE(RS_FACES_BOTH, RS_CULL_NONE);
RS_SAME_CHOICE(RS_LOOK_OVERDRAW, RS_SHADING_OVERDRAW);
RS_SAME_CHOICE(RS_CURVE_ACES, RS_TONEMAP_ACES);
RS_SAME_CHOICE(RS_CURVE_NONE, RS_TONEMAP_NONE);

/* Vulkan's standard sample locations; the first sample is the lowest nibble. */
void rs_frame_set_samples(rs_frame *frame, uint32_t samples) {
    frame->samples = (int32_t)samples;
    frame->sample_bits = rs_lowest_bit(samples);
    frame->pattern_x = samples == 8 ? 0xFB135D79 : samples == 4 ? 0xA2E6 : 0x8;
    frame->pattern_y = samples == 8 ? 0x1F7D39B5 : samples == 4 ? 0xEA62 : 0x8;
}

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

static rs_projection project(const rs_view *view, const rs_box *bounds, rs_camera_axes axes) {
    const rs_camera *camera = &view->camera;
    const rs_dvec3 eye = rs_dvec3_load(camera->eye);
    rs_projection projection;
    memset(&projection, 0, sizeof projection);
    projection.perspective = camera->ortho_height == 0;
    projection.backward = rs_narrow(rs_dscale(axes.forward, -1));
    rs_dvec3_store(projection.eye, eye);

    double nearest, farthest, scale, unit;
    find_range(bounds, eye, axes.forward, &nearest, &farthest);
    const double padding =
        0.01 * rs_box_diagonal(bounds) + 1e-5 * fabs(farthest); /* for a flat one */
    nearest -= padding;
    farthest += padding;
    double near = camera->near_distance;
    if (projection.perspective) {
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
    rs_dvec3_store(projection.to_x, rs_dscale(axes.right, scale));
    rs_dvec3_store(projection.to_y, rs_dscale(axes.up, -scale));
    rs_dvec3_store(projection.to_d, rs_dscale(axes.forward, 1 / unit));
    projection.d_at_eye = 1 - near / unit;
    projection.screen_x = rs_extend(rs_narrow(rs_dvec3_load(projection.to_x)), 0);
    projection.screen_y = rs_extend(rs_narrow(rs_dvec3_load(projection.to_y)), 0);
    projection.screen_d =
        rs_extend(rs_narrow(rs_dvec3_load(projection.to_d)), (float)projection.d_at_eye);
    const double slope = projection.perspective ? 1 / (scale * unit) : 0;
    projection.ray_per_x = rs_narrow(rs_dscale(axes.right, slope));
    projection.ray_per_y = rs_narrow(rs_dscale(axes.up, -slope));
    projection.distance_per_d = (float)unit;
    projection.distance_at_zero = (float)(near - unit);
    projection.far_d = camera->far_distance > 0
                           ? (float)(camera->far_distance / unit + projection.d_at_eye)
                           : INFINITY;
    return projection;
}

static rs_vec4 background_of(const rs_view *view) {
    if (view->background == RS_BACKGROUND_TRANSPARENT) return rs_v4(0, 0, 0, 0);
    const uint8_t dark_grey[3] = {0x20, 0x22, 0x26};
    const uint8_t *color =
        view->background == RS_BACKGROUND_COLOR ? view->background_color : dark_grey;
    return rs_extend(rs_scale(rs_v3(color[0], color[1], color[2]), 1.0F / 255), 1);
}

static void set_look(rs_frame *frame, const rs_view *view, const rs_box *bounds, rs_dvec3 forward) {
    frame->look = (rs_look)view->shading;
    const bool picture = frame->look <= RS_LOOK_UNLIT;
    frame->curve = picture ? (rs_curve)view->tonemap : RS_CURVE_NONE;
    frame->exposure = picture ? view->exposure : 1;
    frame->background = background_of(view);
    frame->shows_environment = picture && view->background == RS_BACKGROUND_ENVIRONMENT;
    frame->blends = picture;

    double nearest, farthest;
    find_range(bounds, rs_dvec3_load(view->camera.eye), forward, &nearest, &farthest);
    frame->nearest_distance = (float)fmax(nearest, 0);
    frame->farthest_distance = (float)farthest;
}

/* A thread that draws a long triangle holds up its warp. With enough clusters to fill a GPU that
 * is hidden, and is cheaper than a queue, unless it has alpha to test. On an H100, 8 against 32
 * gives 0.033 against 0.040 ms for the bunny, and the reverse for a million triangles. */
static int32_t tiny_samples(const rs_resident *resident) {
    return resident->clusters >= 4096 && resident->tables.layers == 1 << RS_LAYER_OPAQUE ? 32 : 8;
}

void rs_frame_set_up(rs_frame *frame, const rs_resident *resident, const rs_view *view) {
    const rs_camera_axes axes = rs_camera_axes_of(&view->camera);
    memset(frame, 0, sizeof *frame);
    frame->scene = resident->tables;

    frame->camera = project(view, &resident->bounds, axes);
    frame->width = (int32_t)view->width;
    frame->height = (int32_t)view->height;
    frame->tiles_x = (frame->width + RS_TILE - 1) / RS_TILE;
    frame->tiles_y = (frame->height + RS_TILE - 1) / RS_TILE;
    rs_frame_set_samples(frame, view->samples);
    frame->faces = (rs_faces)view->cull;
    frame->tiny_samples = tiny_samples(resident);
    frame->point_reach = (int32_t)lrintf(view->point_size * RS_PIXEL / 2);
    frame->line_reach = (int32_t)lrintf(view->line_width * RS_PIXEL / 2);

    frame->depth_mask = UINT32_MAX << (frame->scene.id_bits - 33);
    const float far_depth = rs_depth_of(frame->camera.perspective, rs_max(frame->camera.far_d, 1));
    frame->far_key = rs_key(frame, far_depth, 0);

    set_look(frame, view, &resident->bounds, axes.forward);
}
