/* Reads rastrum's views file: look-at cameras, OpenCV cameras, or both forms of one camera. */
#include "io/cameras/views.h"
#include "io/scene_file/sections.h"
#include "scene/camera.h"

typedef struct native_view {
    rs_camera camera;
    rs_orbit orbit;
    rs_opencv_camera opencv; /* cx and cy are NAN until they are read */
    double camera_to_world[16];
} native_view;

typedef struct native_file {
    native_view shared;
    rs_camera_list *list;
} native_file;

/* The file's root and each view take the same keys for a lens, and others of their own. */
static bool read_keys(const rs_json *node, native_view *view) {
    rs_camera *camera = &view->camera;
    rs_opencv_camera *opencv = &view->opencv;
    enum { ROOT_ONLY = 4, VIEW_ONLY = 7 };
    const rs_field fields[] = {
        RS_NESTED("version"),
        RS_NESTED("views"),
        RS_INTEGER("width", &opencv->width, RS_BETWEEN(1, UINT32_MAX)),
        RS_INTEGER("height", &opencv->height, RS_BETWEEN(1, UINT32_MAX)),

        RS_DOUBLES("up", camera->up, RS_ANY),
        RS_DOUBLES("env_up", camera->environment_up, RS_ANY),
        RS_DOUBLE("fov", &camera->fov_degrees, RS_INSIDE(0, 180)),
        RS_DOUBLE("ortho", &camera->ortho_height, RS_POSITIVE),
        RS_DOUBLE("near", &camera->near_distance, RS_POSITIVE),
        RS_DOUBLE("far", &camera->far_distance, RS_POSITIVE),
        RS_DOUBLES("shift", camera->shift, RS_ANY),
        RS_DOUBLE("stretch", &camera->stretch, RS_POSITIVE),
        RS_DOUBLE("fx", &opencv->fx, RS_POSITIVE),
        RS_DOUBLE("fy", &opencv->fy, RS_POSITIVE),
        RS_DOUBLE("cx", &opencv->cx, RS_ANY),
        RS_DOUBLE("cy", &opencv->cy, RS_ANY),

        RS_DOUBLES("eye", camera->eye, RS_ANY),
        RS_DOUBLES("target", camera->target, RS_ANY),
        RS_DOUBLE("distance", &view->orbit.distance, RS_POSITIVE),
        RS_DOUBLE("azimuth", &view->orbit.azimuth, RS_ANY),
        RS_DOUBLE("elevation", &view->orbit.elevation, RS_BETWEEN(-90, 90)),
        {"world_to_camera", rs_read_rows, .to.doubles = opencv->world_to_camera},
        {"camera_to_world", rs_read_rows, .to.doubles = view->camera_to_world},
    };
    if (rs_json_has(node, "fov")) camera->ortho_height = 0;
    return (node->parent ? rs_read_fields(node, fields + ROOT_ONLY, RS_COUNT_OF(fields) - ROOT_ONLY)
                         : rs_read_fields(node, fields, RS_COUNT_OF(fields) - VIEW_ONLY)) &&
           (!rs_json_has(node, "ortho") || rs_json_forbid(node, "fov", "with \"ortho\""));
}

static bool complete_opencv(const rs_json *node, native_view *view) {
    rs_opencv_camera *opencv = &view->opencv;
    if (opencv->fx == 0 || opencv->fy == 0 || isnan(opencv->cx + opencv->cy))
        return rs_json_fail(node, "a pose needs \"fx\", \"fy\", \"cx\" and \"cy\"");
    if (opencv->width == 0)
        return rs_json_fail(node, "intrinsics need the file's \"width\" and \"height\"");
    opencv->orthographic = view->camera.ortho_height > 0;
    if (!rs_json_has(node, "camera_to_world")) return true;
    rs_invert_pose(view->camera_to_world, opencv->world_to_camera);
    return rs_json_forbid(node, "world_to_camera", "with \"camera_to_world\"");
}

static double mismatch(double a, double b) {
    return fabs(a - b) / (1 + fabs(a));
}

/* The two forms of a camera must agree, so that an edit to only one of them is not ignored. */
static bool check_agreement(const rs_json *node, const native_view *view) {
    const rs_opencv_camera *stated = &view->opencv;
    rs_opencv_camera made;
    if (!rs_camera_to_opencv(&view->camera, stated->width, stated->height, &made, node->err))
        return rs_json_fail_in(node);
    double fault = mismatch(made.fx, stated->fx) + mismatch(made.fy, stated->fy) +
                   mismatch(made.cx, stated->cx) + mismatch(made.cy, stated->cy);
    for (int i = 0; i < 16; i++)
        fault += mismatch(made.world_to_camera[i], stated->world_to_camera[i]);
    return fault < 1e-3 ||
           rs_json_fail(node, "\"eye\", \"target\" and the lens give another camera than the "
                              "intrinsics and the pose; remove one or the other");
}

static bool add_opencv(const rs_json *node, const native_view *view, rs_camera_list *list) {
    static const char *const foreign[] = {"target",  "up",      "fov",      "shift",
                                          "stretch", "azimuth", "elevation"};
    for (size_t i = 0; i < RS_COUNT_OF(foreign); i++)
        if (!rs_json_forbid(node, foreign[i], "with a pose and no \"eye\"")) return false;
    if (!rs_add_opencv_view(node, &view->opencv, list)) return false;
    rs_camera *camera = &list->cameras[list->count - 1];
    camera->near_distance = view->camera.near_distance;
    camera->far_distance = view->camera.far_distance;
    const rs_dvec3 top = rs_dvec3_load(view->camera.environment_up);
    if (rs_dlength(top) > 0) rs_dvec3_store(camera->environment_up, top);
    return rs_camera_resolve(camera, node->err) || rs_json_fail_in(node);
}

static bool read_view(void *context, const rs_json *node) {
    const native_file *file = context;
    native_view view = file->shared;
    if (!read_keys(node, &view)) return false;
    const bool looks = rs_json_has(node, "eye") || rs_json_has(node, "distance");
    const bool posed = rs_json_has(node, "world_to_camera") || rs_json_has(node, "camera_to_world");
    if (!looks && !posed)
        return rs_json_fail(node, "needs \"eye\", \"distance\", \"world_to_camera\" or "
                                  "\"camera_to_world\"");
    if (posed && !complete_opencv(node, &view)) return false;
    if (!looks) return add_opencv(node, &view, file->list);
    if (!posed && (view.opencv.fx > 0 || view.opencv.fy > 0 || !isnan(view.opencv.cx) ||
                   !isnan(view.opencv.cy)))
        return rs_json_fail(node, "intrinsics need \"world_to_camera\" or \"camera_to_world\"");
    if (!rs_place_camera(node, view.orbit, &view.camera)) return false;
    if (!rs_camera_resolve(&view.camera, node->err)) return rs_json_fail_in(node);
    file->list->cameras[file->list->count++] = view.camera;
    return !posed || check_agreement(node, &view);
}

bool rs_read_native_views(const rs_json *root, rs_camera_list *list) {
    native_file file = {{.orbit = RS_DEFAULT_ORBIT, .opencv = {.cx = NAN, .cy = NAN}}, list};
    if (!rs_check_version(root, "views", RS_VIEWS_VERSION) || !read_keys(root, &file.shared))
        return false;
    const rs_opencv_camera *stated = &file.shared.opencv;
    if ((stated->width == 0) != (stated->height == 0))
        return rs_json_fail(root, "give both \"width\" and \"height\", or neither");
    if (list->width == 0) {
        list->width = stated->width;
        list->height = stated->height;
    }
    const rs_json views = rs_json_member(root, "views");
    return rs_read_elements(&views, read_view, &file);
}
