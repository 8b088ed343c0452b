#include "scene/camera.h"

#include <float.h>
#include <stdlib.h>

#include "kernels/scene/projection.h"
#include "scene/lens.h"
#include "scene/splats/subject.h"

static const double FRAMING_MARGIN = 1.06;
static const double MAX_SHIFT = 1e6;
static const double WIDEST_FOV = 179.99;

static double length_of(const double v[3]) {
    return rs_dlength(rs_dvec3_load(v));
}

/* Stores the default explicitly, so that it survives a change of `up`. */
static void settle_environment_up(rs_camera *camera) {
    if (length_of(camera->environment_up) > 0) return;
    const double *up = camera->up;
    const int axes = (up[0] != 0) + (up[1] != 0) + (up[2] != 0);
    const bool is_vertical = axes == 1 || (axes > 1 && !rs_camera_is_placed(camera));
    rs_dvec3_store(camera->environment_up, is_vertical ? rs_dvec3_load(up) : (rs_dvec3){0, 1, 0});
}

static void fill_defaults(rs_camera *camera) {
    if (length_of(camera->up) == 0) camera->up[1] = 1;
    if (camera->fov_degrees == 0) camera->fov_degrees = 45;
    if (camera->stretch == 0) camera->stretch = 1;
    settle_environment_up(camera);
}

static bool check_distance(const char *name, double value, rs_error *err) {
    return (value >= 0 && value <= FLT_MAX) ||
           rs_fail(err, RS_ERR_ARGUMENT, "the camera's %s is %g; use a positive number", name,
                   value);
}

bool rs_camera_is_placed(const rs_camera *camera) {
    return length_of(camera->eye) != 0 || length_of(camera->target) != 0;
}

bool rs_camera_resolve(rs_camera *camera, rs_error *err) {
    fill_defaults(camera);
    if (!(length_of(camera->eye) + length_of(camera->target) + length_of(camera->up) <= FLT_MAX))
        return rs_fail(err, RS_ERR_ARGUMENT, "the camera's eye, target or up is not finite");
    if (!(length_of(camera->environment_up) <= FLT_MAX))
        return rs_fail(err, RS_ERR_ARGUMENT, "the camera's environment_up is not finite");
    if (rs_camera_is_placed(camera) &&
        rs_dlength(rs_dsub(rs_dvec3_load(camera->target), rs_dvec3_load(camera->eye))) == 0)
        return rs_fail(err, RS_ERR_ARGUMENT, "the camera's eye and target are the same point");
    if (!(camera->fov_degrees > 0 && camera->fov_degrees < 180))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the camera's fov is %g; use degrees between 0 and 180",
                       camera->fov_degrees);
    if (!(fabs(camera->shift[0]) <= MAX_SHIFT && fabs(camera->shift[1]) <= MAX_SHIFT) ||
        (camera->ortho_height > 0 && (camera->shift[0] != 0 || camera->shift[1] != 0)))
        return rs_fail(
            err, RS_ERR_ARGUMENT,
            "the camera's shift is %g, %g; use up to %g in perspective, and otherwise none",
            camera->shift[0], camera->shift[1], MAX_SHIFT);
    if (!(fabs(camera->skew) <= MAX_SHIFT))
        return rs_fail(err, RS_ERR_ARGUMENT, "the camera's skew is %g; use up to %g", camera->skew,
                       MAX_SHIFT);
    if (!check_distance("stretch", camera->stretch, err) ||
        !check_distance("min_aspect", camera->min_aspect, err) ||
        !check_distance("ortho height", camera->ortho_height, err) ||
        !check_distance("near distance", camera->near_distance, err) ||
        !check_distance("far distance", camera->far_distance, err))
        return false;
    if (camera->far_distance > 0 && camera->far_distance <= camera->near_distance)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the camera's far distance, %g, is not beyond near, %g",
                       camera->far_distance, camera->near_distance);
    if (camera->ortho_height > 0 && camera->lens && camera->lens->model != RS_LENS_PINHOLE)
        return rs_fail(err, RS_ERR_ARGUMENT, "an orthographic camera cannot have a lens");
    return rs_lens_check(camera->lens, err);
}

bool rs_camera_resolve_placed(const rs_camera *camera, rs_camera *resolved, rs_error *err) {
    if (!rs_given(camera, err)) return false;
    *resolved = *camera;
    return rs_camera_resolve(resolved, err) &&
           (rs_camera_is_placed(resolved) ||
            rs_fail(err, RS_ERR_ARGUMENT, "the camera has no eye or target; place it first"));
}

void rs_camera_fit(rs_camera *camera, uint32_t width, uint32_t height) {
    const double shown = (double)width / height / camera->stretch;
    if (shown >= camera->min_aspect) return;
    const double factor = camera->min_aspect / shown;
    const double slope = factor * tan(rs_radians(camera->fov_degrees) / 2);
    camera->fov_degrees = fmin(2 * atan(slope) / rs_radians(1), WIDEST_FOV);
    camera->ortho_height = fmin(camera->ortho_height * factor, FLT_MAX);
    camera->min_aspect = shown;
}

rs_view_volume rs_camera_volume(const rs_camera *camera, uint32_t width, uint32_t height) {
    return (rs_view_volume){.eye = rs_dvec3_load(camera->eye),
                            .target = rs_dvec3_load(camera->target),
                            .up = rs_dvec3_load(camera->up),
                            .tan_half_fov = tan(rs_radians(camera->fov_degrees) / 2),
                            .ortho_height = camera->ortho_height,
                            .near_distance = camera->near_distance,
                            .far_distance = camera->far_distance,
                            .stretch = camera->stretch,
                            .skew = camera->skew,
                            .shift = {camera->shift[0], camera->shift[1]},
                            .width = width,
                            .height = height,
                            .depth_along_ray = camera->depth_along_ray,
                            .lens = rs_lens_record_of(camera->lens)};
}

bool rs_camera_has_ray_depth(const rs_camera *camera, uint32_t width, uint32_t height) {
    if (!camera) return false;
    rs_camera resolved = *camera;
    if (camera->depth_along_ray || !width || !height || !rs_camera_resolve(&resolved, NULL))
        return camera->depth_along_ray;
    rs_camera_fit(&resolved, width, height);
    const rs_view_volume volume = rs_camera_volume(&resolved, width, height);
    return rs_sees_half_sphere(&volume);
}

rs_dvec3 rs_camera_environment_up(const rs_camera *camera) {
    rs_camera settled = *camera;
    settle_environment_up(&settled);
    return rs_dnormalize(rs_dvec3_load(settled.environment_up));
}

rs_camera_axes rs_camera_axes_of(const rs_camera *camera) {
    return rs_axes_towards(rs_dsub(rs_dvec3_load(camera->target), rs_dvec3_load(camera->eye)),
                           rs_dvec3_load(camera->up));
}

bool rs_camera_mount(rs_camera *camera, const rs_transform *node) {
    const rs_dvec3 eye = rs_dvec3_load(node->m + 12), forward = rs_transform_forward(node);
    const rs_dvec3 up = rs_dnormalize(rs_dvec3_load(node->m + 4));
    const bool faces = rs_dlength(rs_dcross(forward, up)) > 0;
    rs_dvec3_store(camera->eye, eye);
    rs_dvec3_store(camera->target, rs_dadd(eye, faces ? forward : (rs_dvec3){0, 0, -1}));
    rs_dvec3_store(camera->up, faces ? up : (rs_dvec3){0, 1, 0});
    return faces;
}

void rs_camera_settle_up(rs_camera *camera) {
    if (length_of(camera->up) == 0) camera->up[1] = 1;
    const rs_camera_axes axes = rs_camera_axes_of(camera);
    if (!rs_looks_along(axes.forward, rs_dvec3_load(camera->up))) return;
    settle_environment_up(camera);
    rs_dvec3_store(camera->up, axes.up);
}

/* How far a point gets along `direction` as it turns about the unit `axis`, unless that is zero. */
static double reach(rs_dvec3 point, rs_dvec3 direction, rs_dvec3 axis) {
    if (rs_dlength(axis) == 0) return rs_ddot(point, direction);
    return rs_ddot(point, axis) * rs_ddot(direction, axis) +
           rs_dlength(rs_dcross(point, axis)) * rs_dlength(rs_dcross(direction, axis));
}

/* Rodrigues's formula. */
static rs_dvec3 turned(rs_dvec3 v, rs_dvec3 axis, double angle) {
    const rs_dvec3 along = rs_dscale(axis, rs_ddot(v, axis));
    return rs_dadd(along, rs_dadd(rs_dscale(rs_dsub(v, along), cos(angle)),
                                  rs_dscale(rs_dcross(axis, v), sin(angle))));
}

rs_dvec3 rs_turn_upright(rs_dvec3 v, rs_dvec3 up) {
    const double aside = hypot(up.x, up.z);
    if (aside == 0) return up.y < 0 ? (rs_dvec3){v.x, -v.y, -v.z} : v;
    return turned(v, (rs_dvec3){up.z / aside, 0, -up.x / aside}, atan2(aside, up.y));
}

rs_dvec3 rs_orbit_direction(double azimuth, double elevation, const double up[3]) {
    const double around = rs_radians(azimuth), above = rs_radians(elevation);
    const rs_dvec3 y_up = {sin(around) * cos(above), sin(above), cos(around) * cos(above)};
    return rs_turn_upright(y_up, rs_dvec3_load(up));
}

static void frame(rs_camera *camera, rs_box box, double aspect, double azimuth, double elevation,
                  bool turning) {
    rs_camera lens = *camera;
    fill_defaults(&lens);
    const rs_dvec3 back = rs_orbit_direction(azimuth, elevation, lens.up);
    const rs_camera_axes axes = rs_axes_towards(rs_dscale(back, -1), rs_dvec3_load(lens.up));
    const double slope = tan(rs_radians(lens.fov_degrees) / 2) / FRAMING_MARGIN;
    const rs_dvec3 up = rs_dscale(axes.up, 1 / slope);
    const rs_dvec3 right = rs_dscale(axes.right, lens.stretch / aspect / slope);
    /* A point is within a side of the view from as far away as it reaches along one of these. */
    const rs_dvec3 sides[4] = {rs_dadd(back, up), rs_dsub(back, up), rs_dadd(back, right),
                               rs_dsub(back, right)};
    const rs_dvec3 axis = turning ? rs_dnormalize(rs_dvec3_load(lens.up)) : (rs_dvec3){0};

    const rs_dvec3 center = rs_box_center(&box);
    double distance = rs_box_diagonal(&box) > 0 ? rs_box_diagonal(&box) * 0.55 : 1;
    for (int i = 0; i < 8; i++) {
        const rs_dvec3 corner = rs_dsub(rs_box_corner(&box, i), center);
        distance = fmax(distance, reach(corner, back, axis) + lens.near_distance);
        for (int j = 0; j < 4; j++) distance = fmax(distance, reach(corner, sides[j], axis));
    }
    if (length_of(camera->environment_up) == 0)
        rs_dvec3_store(camera->environment_up, rs_dvec3_load(camera->up));
    rs_dvec3_store(camera->target, center);
    rs_dvec3_store(camera->eye, rs_dadd(center, rs_dscale(back, distance)));
}

void rs_camera_choose_up(rs_camera *camera, const rs_scene *scene) {
    if (length_of(camera->up) > 0) return;
    const rs_dvec3 up = rs_scene_up(scene);
    if (up.y != 1) rs_dvec3_store(camera->up, up);
}

void rs_camera_frame(rs_camera *camera, const rs_scene *scene, double aspect, double azimuth,
                     double elevation) {
    rs_camera_choose_up(camera, scene);
    frame(camera, rs_scene_subject_bounds(scene), aspect, azimuth, elevation, false);
}

void rs_camera_frame_box(rs_camera *camera, rs_box box, double aspect) {
    frame(camera, box, aspect, RS_DEFAULT_AZIMUTH, RS_DEFAULT_ELEVATION, false);
}

void rs_camera_frame_around(rs_camera *camera, const rs_scene *scene, double aspect, double azimuth,
                            double elevation) {
    rs_camera_choose_up(camera, scene);
    frame(camera, rs_scene_subject_bounds(scene), aspect, azimuth, elevation, true);
}

bool rs_camera_turntable(const rs_camera *first, uint32_t count, rs_camera *cameras,
                         rs_error *err) {
    rs_camera start;
    if (!rs_given(cameras, err) || !rs_camera_resolve_placed(first, &start, err)) return false;
    const rs_dvec3 axis = rs_dnormalize(rs_dvec3_load(start.up));
    const rs_dvec3 target = rs_dvec3_load(start.target);
    const rs_dvec3 arm = rs_dsub(rs_dvec3_load(start.eye), target);
    if (count > 0) cameras[0] = start;
    rs_camera_settle_up(&start); /* so that a view from straight above turns too */
    for (uint32_t i = 1; i < count; i++) {
        const double angle = 2 * M_PI * i / count;
        cameras[i] = start;
        rs_dvec3_store(cameras[i].eye, rs_dadd(target, turned(arm, axis, angle)));
        rs_dvec3_store(cameras[i].up, turned(rs_dvec3_load(start.up), axis, angle));
    }
    return true;
}

/* Points the camera to a copy of its lens, which lasts as long as the scene. */
static bool keep_lens(rs_scene *scene, rs_camera *camera, rs_error *err) {
    if (!camera->lens) return true;
    rs_lens *copy = rs_duplicate(camera->lens, 1, sizeof *copy, err);
    camera->lens = copy;
    if (copy && RS_LIST_PUSH(&scene->lenses, (void *)copy, err)) return true;
    free(copy);
    return false;
}

bool rs_scene_add_camera(rs_scene *scene, const rs_camera *camera, const char *name,
                         rs_error *err) {
    rs_camera resolved = *camera;
    if (!rs_camera_resolve(&resolved, err)) return false;
    rs_camera_data data = {*camera, rs_scene_keep_string(scene, name, err)};
    return data.name && keep_lens(scene, &data.camera, err) &&
           RS_LIST_PUSH(&scene->cameras, data, err);
}

bool rs_scene_camera(const rs_scene *scene, uint32_t index, rs_camera *camera, const char **name,
                     rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(camera, err)) return false;
    if (index >= scene->cameras.count)
        return rs_fail(err, RS_ERR_ARGUMENT, "there is no camera %u: the scene has %zu", index,
                       scene->cameras.count);
    *camera = scene->cameras.items[index].camera;
    if (name) *name = scene->cameras.items[index].name;
    return true;
}
