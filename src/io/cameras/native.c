/* Reads rastrum's views file: a camera is a look-at, OpenCV's or Blender's, or several that agree.
 */
#include <string.h>

#include "io/cameras/blender.h"
#include "io/cameras/views.h"
#include "io/scene_file/lens.h"
#include "io/scene_file/sections.h"
#include "scene/camera.h"

enum { BLENDER_WIDTH = 1920, BLENDER_HEIGHT = 1080 }; /* of a new scene there */

typedef struct native_view {
    rs_camera camera;
    rs_orbit orbit;
    rs_opencv_camera opencv; /* cx and cy are NAN until they are read */
    double camera_to_world[16], matrix_world[16];
    rs_blender_lens blender;
    rs_lens lens;
    rs_camera_info info;
    bool has_type;
} native_view;

typedef struct native_file {
    native_view shared;
    rs_views *views;
} native_file;

/* The file's root and each view take the same keys for a lens, and others of their own. */
static bool read_keys(const rs_json *node, native_view *view) {
    rs_camera *camera = &view->camera;
    rs_opencv_camera *opencv = &view->opencv;
    rs_blender_lens *blender = &view->blender;
    static const char *const types[] = {"PERSP", "ORTHO"};
    static const char *const fits[] = {
        [RS_FIT_AUTO] = "AUTO", [RS_FIT_HORIZONTAL] = "HORIZONTAL", [RS_FIT_VERTICAL] = "VERTICAL"};
    enum { ROOT_ONLY = 2, VIEW_ONLY = 10 };
    const rs_field fields[] = {
        RS_NESTED("version"),
        RS_NESTED("views"),

        RS_INTEGER("width", &opencv->width, RS_BETWEEN(1, UINT32_MAX)),
        RS_INTEGER("height", &opencv->height, RS_BETWEEN(1, UINT32_MAX)),
        RS_LENS_FIELDS,
        RS_DOUBLES("up", camera->up, RS_ANY),
        RS_DOUBLES("env_up", camera->environment_up, RS_ANY),
        RS_DOUBLE("fov", &camera->fov_degrees, RS_INSIDE(0, 180)),
        RS_DOUBLE("ortho", &camera->ortho_height, RS_POSITIVE),
        RS_DOUBLE("near", &camera->near_distance, RS_POSITIVE),
        RS_DOUBLE("far", &camera->far_distance, RS_POSITIVE),
        RS_DOUBLES("shift", camera->shift, RS_ANY),
        RS_DOUBLE("stretch", &camera->stretch, RS_POSITIVE),
        RS_DOUBLE("shear", &camera->skew, RS_ANY),
        RS_DOUBLE("fx", &opencv->fx, RS_POSITIVE),
        RS_DOUBLE("fy", &opencv->fy, RS_POSITIVE),
        RS_DOUBLE("cx", &opencv->cx, RS_ANY),
        RS_DOUBLE("cy", &opencv->cy, RS_ANY),
        RS_DOUBLE("skew", &opencv->skew, RS_ANY),
        RS_WORD("type", &blender->orthographic, types),
        RS_DOUBLE("lens", &blender->lens, RS_POSITIVE),
        RS_DOUBLE("ortho_scale", &blender->ortho_scale, RS_POSITIVE),
        RS_DOUBLE("sensor_width", &blender->sensor[0], RS_POSITIVE),
        RS_DOUBLE("sensor_height", &blender->sensor[1], RS_POSITIVE),
        RS_WORD("sensor_fit", &blender->sensor_fit, fits),
        RS_DOUBLE("shift_x", &blender->shift[0], RS_ANY),
        RS_DOUBLE("shift_y", &blender->shift[1], RS_ANY),
        RS_DOUBLE("pixel_aspect_x", &blender->pixel_aspect[0], RS_POSITIVE),
        RS_DOUBLE("pixel_aspect_y", &blender->pixel_aspect[1], RS_POSITIVE),
        RS_DOUBLE("clip_start", &camera->near_distance, RS_POSITIVE),
        RS_DOUBLE("clip_end", &camera->far_distance, RS_POSITIVE),

        RS_TEXT("name", &view->info.name),
        RS_INTEGER("number", &view->info.number, RS_BETWEEN(0, UINT32_MAX)),
        RS_DOUBLES("eye", camera->eye, RS_ANY),
        RS_DOUBLES("target", camera->target, RS_ANY),
        RS_DOUBLE("distance", &view->orbit.distance, RS_POSITIVE),
        RS_DOUBLE("azimuth", &view->orbit.azimuth, RS_ANY),
        RS_DOUBLE("elevation", &view->orbit.elevation, RS_BETWEEN(-90, 90)),
        {"world_to_camera", rs_read_rows, .to.doubles = opencv->world_to_camera},
        {"camera_to_world", rs_read_rows, .to.doubles = view->camera_to_world},
        {"matrix_world", rs_read_rows, .to.doubles = view->matrix_world},
    };
    view->has_type |= rs_json_has(node, "type");
    if (rs_json_has(node, "fov")) camera->ortho_height = 0;
    if (rs_json_has(node, "width") != rs_json_has(node, "height"))
        return rs_json_fail(node, "give both \"width\" and \"height\", or neither");
    return (node->parent ? rs_read_fields(node, fields + ROOT_ONLY, RS_COUNT_OF(fields) - ROOT_ONLY)
                         : rs_read_fields(node, fields, RS_COUNT_OF(fields) - VIEW_ONLY)) &&
           rs_read_lens(node, camera, &view->lens) &&
           (!rs_json_has(node, "ortho") || rs_json_forbid(node, "fov", "with \"ortho\"")) &&
           (!rs_json_has(node, "near") || rs_json_forbid(node, "clip_start", "with \"near\"")) &&
           (!rs_json_has(node, "far") || rs_json_forbid(node, "clip_end", "with \"far\""));
}

static bool has_intrinsics(const rs_opencv_camera *opencv) {
    return opencv->fx > 0 || opencv->fy > 0 || !isnan(opencv->cx) || !isnan(opencv->cy);
}

static bool has_opencv_pose(const rs_json *node) {
    return rs_json_has(node, "world_to_camera") || rs_json_has(node, "camera_to_world");
}

static bool complete_opencv(const rs_json *node, native_view *view) {
    rs_opencv_camera *opencv = &view->opencv;
    if (opencv->fx == 0 || opencv->fy == 0 || isnan(opencv->cx + opencv->cy))
        return rs_json_fail(node, "a pose needs \"fx\", \"fy\", \"cx\" and \"cy\"");
    if (opencv->width == 0) return rs_json_fail(node, "intrinsics need \"width\" and \"height\"");
    opencv->orthographic = view->camera.ortho_height > 0;
    if (!rs_json_has(node, "camera_to_world")) return true;
    rs_invert_pose(view->camera_to_world, opencv->world_to_camera);
    return rs_json_forbid(node, "world_to_camera", "with \"camera_to_world\"");
}

static double mismatch(double a, double b) {
    return fabs(a - b) / (1 + fabs(a));
}

/* The forms of a camera must agree, so that an edit to only one of them is not ignored. */
static bool agree(const rs_opencv_camera *a, const rs_opencv_camera *b) {
    double fault = mismatch(a->fx, b->fx) + mismatch(a->fy, b->fy) + mismatch(a->cx, b->cx) +
                   mismatch(a->cy, b->cy) + mismatch(a->skew, b->skew);
    for (int i = 0; i < 16; i++) fault += mismatch(a->world_to_camera[i], b->world_to_camera[i]);
    return fault < 1e-3 && a->orthographic == b->orthographic;
}

static bool check_look_at(const rs_json *node, const native_view *view) {
    const rs_opencv_camera *stated = &view->opencv;
    rs_opencv_camera made;
    if (!rs_camera_to_opencv(&view->camera, stated->width, stated->height, &made, node->err))
        return rs_json_fail_in(node);
    return agree(&made, stated) ||
           rs_json_fail(node, "\"eye\", \"target\" and the lens give another camera than the "
                              "intrinsics and the pose; remove one or the other");
}

static bool check_blender_lens(const rs_json *node, const native_view *view) {
    const rs_blender_lens *lens = &view->blender;
    if (lens->orthographic)
        return lens->ortho_scale > 0 || rs_json_fail(node, "\"ORTHO\" needs \"ortho_scale\"");
    if (lens->ortho_scale > 0 && !view->has_type)
        return rs_json_fail(node, "\"ortho_scale\" needs a \"type\": \"ORTHO\" or \"PERSP\"");
    return lens->lens > 0 || has_intrinsics(&view->opencv) ||
           rs_json_fail(node,
                        "\"matrix_world\" needs \"lens\", or \"fx\", \"fy\", \"cx\" and \"cy\"");
}

/* A lens in millimetres suits any size, so it needs none in the file. */
static void settle_size(rs_opencv_camera *opencv, const rs_views *views) {
    if (opencv->width) return;
    opencv->width = views->width ? views->width : BLENDER_WIDTH;
    opencv->height = views->height ? views->height : BLENDER_HEIGHT;
}

static bool complete_blender(const rs_json *node, native_view *view, rs_views *views) {
    rs_opencv_camera *stated = &view->opencv;
    const bool in_pixels = has_intrinsics(stated) || has_opencv_pose(node);
    if (!check_blender_lens(node, view) || (in_pixels && !complete_opencv(node, view)))
        return false;
    if (!in_pixels && view->camera.ortho_height > 0 && !view->blender.orthographic)
        return rs_json_fail(node, "\"ortho\" cannot be used with \"lens\"");
    views->convention = RS_CONVENTION_BLENDER;
    rs_opencv_camera made = *stated;
    settle_size(&made, views);
    rs_pose_from_blender(view->matrix_world, made.world_to_camera);
    if (view->blender.orthographic || view->blender.lens > 0)
        rs_intrinsics_from_blender(&view->blender, &made);
    if (!in_pixels) *stated = made;
    if (!has_opencv_pose(node))
        memcpy(stated->world_to_camera, made.world_to_camera, sizeof made.world_to_camera);
    return agree(&made, stated) ||
           rs_json_fail(node, "\"matrix_world\" and its lens give another camera than the "
                              "intrinsics and the pose; remove one or the other");
}

/* Blender's lens at the top of a file is for those views that have its pose. */
static bool forbid_blender_lens(const rs_json *node) {
    static const char *const keys[] = {
        "type",       "lens",    "ortho_scale", "sensor_width",   "sensor_height",
        "sensor_fit", "shift_x", "shift_y",     "pixel_aspect_x", "pixel_aspect_y"};
    for (size_t i = 0; i < RS_COUNT_OF(keys); i++)
        if (!rs_json_forbid(node, keys[i], "without \"matrix_world\"")) return false;
    return true;
}

static bool add_opencv(const rs_json *node, const native_view *view, rs_views *views) {
    static const char *const foreign[] = {"target",  "up",    "fov",     "fisheye",  "shift",
                                          "stretch", "shear", "azimuth", "elevation"};
    for (size_t i = 0; i < RS_COUNT_OF(foreign); i++)
        if (!rs_json_forbid(node, foreign[i], "with a pose and no \"eye\"")) return false;
    rs_camera camera;
    if (!rs_views_convert(views, &view->opencv, &camera, node->err)) return rs_json_fail_in(node);
    camera.near_distance = view->camera.near_distance;
    camera.far_distance = view->camera.far_distance;
    camera.depth_along_ray = view->camera.depth_along_ray;
    const rs_dvec3 top = rs_dvec3_load(view->camera.environment_up);
    if (rs_dlength(top) > 0) rs_dvec3_store(camera.environment_up, top);
    rs_camera_info info = view->info;
    info.width = view->opencv.width;
    info.height = view->opencv.height;
    return rs_views_add(views, &camera, info, node->err) || rs_json_fail_in(node);
}

static bool add_look_at(const rs_json *node, native_view *view, bool posed, rs_views *views) {
    if (!posed && (has_intrinsics(&view->opencv) || view->opencv.skew != 0))
        return rs_json_fail(node, "intrinsics need \"world_to_camera\" or \"camera_to_world\"");
    if (!rs_place_camera(node, view->orbit, &view->camera)) return false;
    if (!rs_views_add(views, &view->camera, view->info, node->err)) return rs_json_fail_in(node);
    return !posed || check_look_at(node, view);
}

static bool has_lost_pose(const rs_json *node) {
    static const char *const keys[] = {"world_to_camera", "camera_to_world", "matrix_world"};
    for (size_t i = 0; i < RS_COUNT_OF(keys); i++)
        if (rs_has_undefined_number(json_object_get(node->json, keys[i]))) return true;
    return false;
}

static bool read_view(void *context, const rs_json *node) {
    const native_file *file = context;
    native_view view = file->shared;
    view.info.number = (uint32_t)node->index;
    if (has_lost_pose(node)) return rs_views_leave_out(file->views, view.info.number);
    if (!read_keys(node, &view)) return false;
    view.camera.lens = view.opencv.lens = rs_lens_or_null(&view.lens);
    view.info.width = view.opencv.width;
    view.info.height = view.opencv.height;
    const bool looks = rs_json_has(node, "eye") || rs_json_has(node, "distance");
    const bool blender = rs_json_has(node, "matrix_world"),
               posed = blender || has_opencv_pose(node);
    if (!looks && !posed)
        return rs_json_fail(node, "needs \"eye\", \"distance\", \"world_to_camera\", "
                                  "\"camera_to_world\" or \"matrix_world\"");
    if (!looks && rs_is_panorama_model(view.lens.model) && !has_intrinsics(&view.opencv) &&
        view.blender.lens == 0)
        rs_set_panorama_intrinsics(&view.opencv, file->views);
    if (blender && !complete_blender(node, &view, file->views)) return false;
    if (!blender && (!forbid_blender_lens(node) || (posed && !complete_opencv(node, &view))))
        return false;
    return looks ? add_look_at(node, &view, posed, file->views)
                 : add_opencv(node, &view, file->views);
}

bool rs_read_native_views(const rs_json *root, rs_views *views) {
    native_file file = {{.orbit = RS_DEFAULT_ORBIT,
                         .opencv = {.cx = NAN, .cy = NAN},
                         .blender = RS_BLENDER_DEFAULTS},
                        views};
    if (!rs_check_version(root, "views", RS_VIEWS_VERSION) || !read_keys(root, &file.shared))
        return false;
    const rs_json list = rs_json_member(root, "views");
    return rs_read_elements(&list, read_view, &file);
}
