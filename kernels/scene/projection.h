/* From a camera to its rs_projection. It calls no function that rounds differently on a GPU, so a
 * camera that a kernel places is the one that the host would. */
#ifndef RS_SCENE_PROJECTION_H
#define RS_SCENE_PROJECTION_H

#include "kernels/core/axes.h"
#include "kernels/core/lens_inverse.h"
#include "kernels/raster/snap.h"
#include "kernels/scene/draw.h"

/* The members mean what those of a resolved rs_camera and its rs_view do. */
typedef struct rs_view_volume {
    rs_dvec3 eye, target, up;
    double tan_half_fov, ortho_height;
    double near_distance, far_distance;
    double stretch, skew, shift[2];
    uint32_t width, height;
    bool sees_nothing, depth_along_ray;
    rs_lens_record lens;
} rs_view_volume;

/* How far the image's farthest corner is from the principal point, in focal lengths. */
RS_SHARED double rs_corner_radius(const rs_view_volume *view) {
    double squared = 0;
    for (int i = 0; i < 4; i++) {
        const double y = ((i & 1 ? 0.5 : -0.5) - view->shift[1]) * view->height;
        const double x = (((i & 2 ? 0.5 : -0.5) - view->shift[0]) * view->width - view->skew * y) /
                         view->stretch;
        squared = fmax(squared, x * x + y * y);
    }
    return sqrt(squared) * 2 * view->tan_half_fov / view->height;
}

/* Whether some of its rays are at 90 degrees or more from the axis. */
RS_SHARED bool rs_sees_half_sphere(const rs_view_volume *view) {
    return view->lens.mapping != RS_MAPPING_NONE &&
           rs_corner_radius(view) >= view->lens.right_angle_radius;
}

/* Of a view with a lens. */
RS_SHARED rs_optics rs_optics_of(const rs_view_volume *view) {
    const double width = (double)view->width * RS_PIXEL, height = (double)view->height * RS_PIXEL;
    const bool panorama = rs_maps_all_directions(&view->lens);
    const double rows = view->lens.mapping == RS_MAPPING_EQUAL_AREA ? 2 : M_PI;
    const double focal_y = height / (panorama ? rows : 2 * view->tan_half_fov);
    const double focal_x = panorama ? width / (2 * M_PI) : focal_y * view->stretch;
    const double skew = panorama ? 0 : focal_y * view->skew;
    /* These bound how far the intrinsics, and their inverse, stretch a step. */
    const double most = fmax(focal_x, focal_y) + fabs(skew), inverse = most / (focal_x * focal_y);
    const double radius = panorama ? M_PI : fmin(rs_corner_radius(view), 1e6);
    const double error = 1.5 * RS_UNDISTORT_TOLERANCE * radius + 1e-6 * (1 + radius * radius);
    const rs_optics optics = {view->lens,
                              (float)focal_x,
                              (float)focal_y,
                              (float)skew,
                              (float)(panorama ? 0 : view->shift[0] * width),
                              (float)(panorama ? 0 : view->shift[1] * height),
                              (float)(RS_SMOOTH_CURVATURE * most * inverse * inverse),
                              (float)(2 + most * error),
                              rs_sees_half_sphere(view)};
    return optics;
}

/* Distances along the view axis between which the scene lies. */
RS_SHARED void rs_depth_range(const rs_box *bounds, rs_dvec3 eye, rs_dvec3 forward, double *nearest,
                              double *farthest) {
    *nearest = INFINITY;
    *farthest = -INFINITY;
    for (int i = 0; i < 8; i++) {
        const double distance = rs_ddot(rs_dsub(rs_box_corner(bounds, i), eye), forward);
        *nearest = fmin(*nearest, distance);
        *farthest = fmax(*farthest, distance);
    }
}

/* The same along rays in any direction. */
RS_SHARED void rs_distance_range(const rs_box *bounds, rs_dvec3 eye, double *nearest,
                                 double *farthest) {
    const rs_dvec3 low = rs_dsub(rs_dvec3_load(bounds->low), eye);
    const rs_dvec3 high = rs_dsub(eye, rs_dvec3_load(bounds->high));
    *nearest = rs_dlength(rs_dv3(fmax(fmax(low.x, high.x), 0.0), fmax(fmax(low.y, high.y), 0.0),
                                 fmax(fmax(low.z, high.z), 0.0)));
    *farthest = rs_dlength(rs_dv3(fmin(low.x, high.x), fmin(low.y, high.y), fmin(low.z, high.z)));
}

/* A lens's rows only take points to view space. */
RS_SHARED void rs_set_view_space_rows(rs_projection *out, rs_camera_axes axes, double scale) {
    const rs_dvec3 to_x = rs_dscale(axes.right, scale), to_y = rs_dscale(axes.up, -scale),
                   to_d = rs_dscale(axes.forward, scale);
    rs_dvec3_store(out->to_x, to_x);
    rs_dvec3_store(out->to_y, to_y);
    rs_dvec3_store(out->to_d, to_d);
    out->screen_x = rs_extend(rs_narrow(to_x), 0);
    out->screen_y = rs_extend(rs_narrow(to_y), 0);
    out->screen_d = rs_extend(rs_narrow(to_d), 0);
}

/* A step of one across the view is `scale` on the screen, and one of `unit` along it is 1 in d. */
RS_SHARED void rs_set_projection_rows(rs_projection *out, const rs_view_volume *view,
                                      rs_camera_axes axes, double scale, double unit) {
    const double shift_x = view->shift[0] * view->width * RS_PIXEL;
    const double shift_y = view->shift[1] * view->height * RS_PIXEL;
    const rs_dvec3 to_d = rs_dscale(axes.forward, 1 / unit);
    const rs_dvec3 across =
        rs_dadd_scaled(rs_dscale(axes.right, scale * view->stretch), axes.up, -scale * view->skew);
    const rs_dvec3 to_x = rs_dadd(across, rs_dscale(to_d, shift_x));
    const rs_dvec3 to_y = rs_dadd(rs_dscale(axes.up, -scale), rs_dscale(to_d, shift_y));
    rs_dvec3_store(out->to_x, to_x);
    rs_dvec3_store(out->to_y, to_y);
    rs_dvec3_store(out->to_d, to_d);
    out->screen_x = rs_extend(rs_narrow(to_x), 0);
    out->screen_y = rs_extend(rs_narrow(to_y), 0);
    out->screen_d = rs_extend(rs_narrow(to_d), (float)out->d_at_eye);

    const double slope = view->ortho_height == 0 ? 1 / (scale * unit) : 0;
    const rs_dvec3 per_x = rs_dscale(axes.right, slope / view->stretch),
                   per_y = rs_dadd_scaled(rs_dscale(axes.up, -slope), per_x, -view->skew);
    out->ray = rs_narrow(
        rs_dsub(axes.forward, rs_dadd(rs_dscale(per_x, shift_x), rs_dscale(per_y, shift_y))));
    out->ray_per_x = rs_narrow(per_x);
    out->ray_per_y = rs_narrow(per_y);
}

/* `bounds` and `last_id` are the scene's. */
RS_SHARED rs_projection rs_projection_of(const rs_view_volume *view, const rs_box *bounds,
                                         uint64_t last_id) {
    const rs_camera_axes axes = rs_axes_towards(rs_dsub(view->target, view->eye), view->up);
    const rs_dvec3 eye = view->eye;
    const bool perspective = view->ortho_height == 0;
    rs_projection projection;
    memset(&projection, 0, sizeof projection);
    projection.perspective = perspective;
    const bool spherical = rs_sees_half_sphere(view);
    projection.has_lens = view->lens.mapping != RS_MAPPING_NONE;
    projection.ray_depth = spherical || (perspective && view->depth_along_ray);
    projection.right = rs_narrow(axes.right);
    projection.up = rs_narrow(axes.up);
    projection.backward = rs_narrow(rs_dscale(axes.forward, -1));
    rs_dvec3_store(projection.eye, eye);

    double nearest, farthest, scale, unit;
    rs_depth_range(bounds, eye, axes.forward, &nearest, &farthest);
    if (spherical) rs_distance_range(bounds, eye, &nearest, &farthest);
    projection.nearest_distance = (float)fmax(nearest, 0.0);
    projection.farthest_distance = (float)farthest;
    const double padding =
        0.01 * rs_box_diagonal(bounds) + 1e-5 * fabs(farthest); /* for a flat scene */
    nearest -= padding;
    farthest += padding;
    double near = view->near_distance, splat_near = near;
    if (perspective) {
        /* Reversed float depth loses nothing to a close near plane. */
        const double focus = rs_dlength(rs_dsub(view->target, eye));
        if (near == 0) splat_near = 0.01 * fmin(focus, 1.0); /* as in training */
        if (near == 0) near = 1e-4 * (farthest > 0 ? fmin(focus, farthest) : focus);
        near = fmax(near, nearest / 2);
        unit = near;
        scale = view->height * (RS_PIXEL / 2.0) / view->tan_half_fov / unit;
    } else {
        near = fmax(near, nearest);
        unit = farthest > near ? farthest - near : view->ortho_height;
        scale = view->height * (double)RS_PIXEL / view->ortho_height;
    }
    projection.d_at_eye = 1 - near / unit;
    if (projection.has_lens) {
        rs_set_view_space_rows(&projection, axes, view->sees_nothing ? 0 : 1 / unit);
    } else {
        rs_set_projection_rows(&projection, view, axes, scale, unit);
    }
    projection.unit = unit;
    projection.splat_near = view->sees_nothing ? INFINITY : (float)splat_near;
    projection.splat_far = view->far_distance > 0 ? (float)view->far_distance : INFINITY;
    projection.distance_per_d = (float)unit;
    projection.distance_at_zero = (float)(near - unit);
    projection.far_d = view->far_distance > 0
                           ? (float)(view->far_distance / unit + projection.d_at_eye)
                           : INFINITY;
    /* Far enough for a view from outside to reach into the scene, and near enough to save most of
     * it. */
    const double predicted = fmax(nearest, near) + (farthest - fmax(nearest, near)) / 4;
    projection.predicted_depth =
        rs_depth_of(perspective, rs_max((float)(predicted / unit + projection.d_at_eye), 1));
    const float far_depth = rs_depth_of(perspective, rs_max(projection.far_d, 1));
    const rs_key_layout layout = rs_key_layout_for(last_id, 1);
    projection.far_key = rs_key(&layout, far_depth, 0);
    if (view->sees_nothing) { /* all is then before the near plane */
        rs_dvec3_store(projection.to_d, rs_dv3(0, 0, 0));
        projection.d_at_eye = 0;
    }
    return projection;
}

#endif
