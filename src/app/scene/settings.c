#include "app/scene/settings.h"

#include <math.h>
#include <string.h>

#include "app/scene/lens.h"
#include "app/util/text.h"

enum { PANORAMA_HEIGHT = 1024 };

static bool same_point(const double a[3], const double b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool is_placed(const rs_camera *camera) {
    const double origin[3] = {0};
    return !same_point(camera->eye, origin) || !same_point(camera->target, origin);
}

static bool resolve(rs_view *view) {
    rs_error err;
    return rs_view_resolve(view, &err) || fail("%s", err.message);
}

static void override_picture(const options *opts, rs_view *view) {
    if (opts->given[FLAG_SIZE]) {
        view->width = opts->size[0];
        view->height = opts->size[1];
    }
    if (opts->given[FLAG_BACKGROUND]) {
        view->background = opts->background.kind;
        memcpy(view->background_color, opts->background.color, sizeof view->background_color);
    }
    if (opts->given[FLAG_SAMPLES]) view->samples = opts->samples;
    if (opts->given[FLAG_SHADING]) view->shading = (rs_shading)opts->shading;
    if (opts->given[FLAG_TONEMAP]) view->tonemap = (rs_tonemap)opts->tonemap;
    if (opts->given[FLAG_EXPOSURE]) view->exposure = (float)opts->exposure;
    if (opts->given[FLAG_CULL]) view->cull = (rs_cull)opts->cull;
    if (opts->given[FLAG_OCCLUSION]) view->occlusion = (rs_occlusion)opts->occlusion;
    if (opts->given[FLAG_POINT_SIZE]) view->point_size = (float)opts->point_size;
    if (opts->given[FLAG_LINE_WIDTH]) view->line_width = (float)opts->line_width;
    if (opts->given[FLAG_EDGES]) view->edges = true;
    if (opts->given[FLAG_NO_EDGES]) view->edges = false;
    if (opts->given[FLAG_EYE_DOME]) view->eye_dome = RS_SWITCH_ON;
    if (opts->given[FLAG_NO_EYE_DOME]) view->eye_dome = RS_SWITCH_OFF;
    for (int i = 0; i < 3; i++) {
        view->clip_point[i] = opts->given[FLAG_CLIP] ? opts->clip[0][i] : 0;
        view->clip_normal[i] = opts->given[FLAG_CLIP] ? opts->clip[1][i] : 0;
    }
}

static void override_shadows(const options *opts, rs_view *view) {
    if (opts->given[FLAG_SUN]) {
        view->sun_azimuth = (float)fmod(opts->sun.azimuth, 360);
        view->sun_elevation = (float)opts->sun.elevation;
        view->sun_lux = (float)opts->sun.lux;
    }
    if (opts->given[FLAG_SHADOWS]) view->shadows = true;
    if (opts->given[FLAG_ENV_SHADOWS]) view->environment_shadows = true;
    if (opts->given[FLAG_NO_SHADOWS]) view->shadows = view->environment_shadows = false;
    if (opts->given[FLAG_SHADOW_SAMPLES]) view->shadow_samples = opts->shadow_samples;
    if (opts->given[FLAG_GROUND] && !view->ground) view->ground = RS_GROUND_UNDER;
    if (opts->given[FLAG_NO_GROUND]) view->ground = RS_GROUND_NONE;
    if (opts->given[FLAG_GROUND_HEIGHT]) {
        view->ground = RS_GROUND_AT_HEIGHT;
        view->ground_height = opts->ground_height;
    }
}

static void override_surroundings(const options *opts, const surroundings *around, rs_view *view) {
    if (around->photograph.count) view->backdrop = &around->photograph;
    if (opts->given[FLAG_ENV]) {
        view->lighting = opts->environment.lighting;
        view->environment = opts->environment.path ? around->environment : NULL;
    }
    if (opts->given[FLAG_ENV_ROTATION])
        view->environment_degrees = (float)fmod(opts->environment_degrees, 360);
    if (opts->given[FLAG_ENV_INTENSITY])
        view->lighting_intensity = (float)opts->environment_intensity;
    override_shadows(opts, view);
    if (opts->given[FLAG_AO]) view->ambient_occlusion = RS_SWITCH_ON;
    if (opts->given[FLAG_NO_AO]) view->ambient_occlusion = RS_SWITCH_OFF;
    const bool in_studio = !view->environment && view->lighting != RS_LIGHTING_NONE;
    if (in_studio && view->ambient_occlusion == RS_SWITCH_AUTO)
        view->ambient_occlusion = RS_SWITCH_ON;
}

void settings_override_look(const options *opts, const surroundings *around, rs_view *view) {
    override_surroundings(opts, around, view);
    override_picture(opts, view);
}

static void override_lens(const options *opts, rs_camera *camera) {
    const rs_camera *flags = &opts->camera;
    if (opts->given[FLAG_FOV]) {
        camera->fov_degrees = flags->fov_degrees;
        camera->ortho_height = 0;
    }
    if (opts->given[FLAG_ORTHO]) camera->ortho_height = flags->ortho_height;
    if (opts->given[FLAG_FOV] || opts->given[FLAG_ORTHO]) camera->min_aspect = 0;
    lens_from_flags(opts, camera);
    if (opts->given[FLAG_NEAR]) camera->near_distance = flags->near_distance;
    if (opts->given[FLAG_FAR]) camera->far_distance = flags->far_distance;
    if (opts->given[FLAG_UP]) memcpy(camera->up, flags->up, sizeof camera->up);
    if (opts->given[FLAG_UP] || opts->given[FLAG_ENV_UP])
        memcpy(camera->environment_up, opts->given[FLAG_ENV_UP] ? flags->environment_up : flags->up,
               sizeof camera->environment_up);
}

static bool override_place(const options *opts, rs_camera *camera) {
    if (opts->given[FLAG_EYE]) memcpy(camera->eye, opts->camera.eye, sizeof camera->eye);
    if (opts->given[FLAG_TARGET])
        memcpy(camera->target, opts->camera.target, sizeof camera->target);
    return !same_point(camera->eye, camera->target) ||
           fail("the camera's eye and target are both at %g,%g,%g; move --eye or --target",
                camera->eye[0], camera->eye[1], camera->eye[2]);
}

/* A capture is stood upright, unless the flags speak of the axes themselves. */
static void choose_up(const options *opts, const rs_scene *scene, moment start, rs_camera *camera) {
    if (!same_point(camera->up, (double[3]){0})) return;
    if (opts->given[FLAG_EYE] || opts->given[FLAG_MODEL_UP])
        camera->up[1] = 1;
    else if (start.animation != RS_REST_POSE) /* what is framed is then only a box */
        memcpy(camera->up, rs_scene_subject(scene).up, sizeof camera->up);
}

/* With --target, the eye moves along with it, so that the angles hold. */
static bool frame_scene(const options *opts, rs_scene *scene, moment start, double aspect,
                        rs_camera *camera) {
    choose_up(opts, scene, start, camera);
    rs_scene *framed = start.animation == RS_REST_POSE ? scene : moment_extent(start, scene);
    if (!framed) return false;
    (opts->given[FLAG_TURNTABLE] ? rs_camera_frame_around : rs_camera_frame)(
        camera, framed, aspect, opts->azimuth, opts->elevation);
    if (framed != scene) rs_scene_destroy(framed);
    if (!opts->given[FLAG_TARGET]) return true;
    for (int i = 0; i < 3; i++) camera->eye[i] += opts->camera.target[i] - camera->target[i];
    return true;
}

bool settings_hold_ground(rs_scene *scene, moment start, rs_view *view) {
    if (view->ground != RS_GROUND_UNDER || start.animation == RS_REST_POSE) return true;
    rs_scene *extent = moment_extent(start, scene);
    if (!extent) return false;
    const rs_scene_info box = rs_scene_describe(extent);
    rs_scene_destroy(extent);
    const double *up = view->camera.environment_up;
    double lowest = 0;
    for (int i = 0; i < 3; i++) lowest += up[i] * (up[i] < 0 ? box.bounds_max : box.bounds_min)[i];
    view->ground = RS_GROUND_AT_HEIGHT;
    view->ground_height = lowest / hypot(hypot(up[0], up[1]), up[2]);
    return true;
}

bool settings_find_camera(const rs_scene *scene, const char *wanted, uint32_t *index) {
    rs_camera camera;
    if (index_type.parse(wanted, index) && rs_scene_camera(scene, *index, &camera, NULL, NULL))
        return true;
    const char *name;
    for (*index = 0; rs_scene_camera(scene, *index, &camera, &name, NULL); ++*index)
        if (strcmp(name, wanted) == 0) return true;
    if (*index == 0) return fail("there is no camera '%s': the scene has no cameras", wanted);
    return fail("there is no camera '%s': the scene has %u, from 0, which 'rastrum info' lists",
                wanted, *index);
}

static bool find_camera(const rs_scene *scene, const char *wanted, rs_camera *camera) {
    uint32_t index;
    return settings_find_camera(scene, wanted, &index) &&
           rs_scene_camera(scene, index, camera, NULL, NULL);
}

bool settings_check(const options *opts) {
    rs_view view = {0};
    override_picture(opts, &view);
    view.background = RS_BACKGROUND_DEFAULT; /* a photograph has not been read yet */
    override_lens(opts, &view.camera);
    if (opts->given[FLAG_EYE] && opts->given[FLAG_TARGET] && !override_place(opts, &view.camera))
        return false;
    return resolve(&view);
}

static bool apply_flags(const options *opts, rs_scene *scene, moment start, rs_view *view) {
    rs_camera *camera = &view->camera;
    if (opts->camera_name && !find_camera(scene, opts->camera_name, camera)) return false;
    override_picture(opts, view);
    override_lens(opts, camera);
    if (!view->width && is_panorama(camera)) {
        view->width = 2 * PANORAMA_HEIGHT;
        view->height = PANORAMA_HEIGHT;
    }

    /* Framing needs the size, before the camera is whole enough to be checked. */
    rs_view sized = {.width = view->width, .height = view->height};
    if (!resolve(&sized)) return false;
    const bool placed_by_flags = opts->given[FLAG_EYE] && opts->given[FLAG_TARGET];
    const bool by_angles = opts->given[FLAG_AZIMUTH] || opts->given[FLAG_ELEVATION];
    if ((by_angles || (!is_placed(camera) && !placed_by_flags)) &&
        !frame_scene(opts, scene, start, (double)sized.width / sized.height, camera))
        return false;
    return override_place(opts, camera) && resolve(view);
}

bool settings_to_view(const options *opts, rs_scene *scene, moment start,
                      const surroundings *around, rs_view *view) {
    *view = rs_scene_view(scene);
    override_surroundings(opts, around, view);
    if (view->backdrop && !view->width) {
        view->width = view->backdrop->width;
        view->height = view->backdrop->height;
    }
    /* Each camera of a file of views says where up is, so their ground is left alone. */
    return apply_flags(opts, scene, start, view) &&
           (opts->views_path || settings_hold_ground(scene, start, view));
}

bool settings_follow_camera(const options *opts, const rs_scene *scene, rs_view *view) {
    rs_camera camera;
    if (!opts->camera_name) return true;
    if (!find_camera(scene, opts->camera_name, &camera)) return false;
    if (!is_placed(&camera)) return true; /* it frames the whole animation */
    override_lens(opts, &camera);
    view->camera = camera;
    return override_place(opts, &view->camera) && resolve(view);
}

bool settings_to_window_view(const options *opts, rs_scene *scene, moment start,
                             const surroundings *around, rs_view *view) {
    *view = rs_scene_view(scene);
    override_surroundings(opts, around, view);
    if (!view->width) view->width = WINDOW_WIDTH;
    if (!view->height) view->height = WINDOW_HEIGHT;
    return apply_flags(opts, scene, start, view);
}
