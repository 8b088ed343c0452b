/* transforms.json, as NeRF, Instant NGP and nerfstudio write it. Each adds keys of its own, so
 * unknown ones are skipped. */
#include "io/cameras/nerf_lens.h"
#include "io/scene_file/lens.h"
#include "scene/transform.h"

enum { SYNTHETIC_SIZE = 800 }; /* of NeRF's images, whose files do not state it */

/* Zero, or NAN for the principal point, where the file is silent. */
typedef struct nerf_camera {
    uint32_t size[2];
    double focal[2], radians[2], degrees[2], center[2], skew;
    rs_nerf_lens lens;
} nerf_camera;

typedef struct nerf_file {
    nerf_camera shared;
    const json_t *root;
    rs_views *views;
} nerf_file;

/* Stores what the object states, over what was there. */
static bool read_camera(const rs_json *node, nerf_camera *camera) {
    const rs_range side = RS_BETWEEN(1, UINT32_MAX);
    const rs_field fields[] = {RS_INTEGER("w", &camera->size[0], side),
                               RS_INTEGER("h", &camera->size[1], side),
                               RS_DOUBLE("fl_x", &camera->focal[0], RS_POSITIVE),
                               RS_DOUBLE("fl_y", &camera->focal[1], RS_POSITIVE),
                               RS_DOUBLE("camera_angle_x", &camera->radians[0], RS_INSIDE(0, M_PI)),
                               RS_DOUBLE("camera_angle_y", &camera->radians[1], RS_INSIDE(0, M_PI)),
                               RS_DOUBLE("x_fov", &camera->degrees[0], RS_INSIDE(0, 180)),
                               RS_DOUBLE("y_fov", &camera->degrees[1], RS_INSIDE(0, 180)),
                               RS_DOUBLE("cx", &camera->center[0], RS_ANY),
                               RS_DOUBLE("cy", &camera->center[1], RS_ANY),
                               RS_DOUBLE("skew", &camera->skew, RS_ANY)};
    /* A frame's focal length, in any of its three spellings, replaces the file's. */
    if (rs_json_has(node, "fl_x") || rs_json_has(node, "camera_angle_x") ||
        rs_json_has(node, "x_fov"))
        for (int i = 0; i < 2; i++) camera->focal[i] = camera->radians[i] = camera->degrees[i] = 0;
    return rs_read_known_fields(node, fields, RS_COUNT_OF(fields)) &&
           rs_read_nerf_lens(node, &camera->lens);
}

static double focal_length(const nerf_camera *camera, int axis) {
    if (camera->focal[axis] > 0) return camera->focal[axis];
    const double angle =
        camera->radians[axis] > 0 ? camera->radians[axis] : rs_radians(camera->degrees[axis]);
    return angle > 0 ? camera->size[axis] / 2.0 / tan(angle / 2) : 0;
}

static bool settle_size(const rs_json *node, const rs_views *views, const rs_lens *lens,
                        nerf_camera *camera) {
    if (camera->size[0] && camera->size[1]) return true;
    const bool in_pixels = camera->focal[0] > 0 || camera->focal[1] > 0 ||
                           !isnan(camera->center[0]) || camera->skew != 0 ||
                           lens->model == RS_LENS_F_THETA;
    if (in_pixels && !views->sized_by_caller)
        return rs_json_fail(node, "intrinsics in pixels need \"w\" and \"h\", or a chosen size");
    camera->size[0] = views->width ? views->width : SYNTHETIC_SIZE;
    camera->size[1] = views->height ? views->height : SYNTHETIC_SIZE;
    return true;
}

/* These files put the corner of the image at 0, 0, half a pixel from where OpenCV has it. */
static double principal_point(const nerf_camera *camera, int axis) {
    return (isnan(camera->center[axis]) ? camera->size[axis] / 2.0 : camera->center[axis]) - 0.5;
}

/* In nerfstudio, the focal lengths are the pixels to half a turn. */
static void set_panorama(const nerf_camera *camera, rs_views *views, rs_opencv_camera *opencv) {
    if (camera->size[0] && camera->size[1]) {
        opencv->width = camera->size[0];
        opencv->height = camera->size[1];
    }
    rs_set_panorama_intrinsics(opencv, views);
    if (camera->lens.named && camera->focal[0] > 0 &&
        fabs(camera->focal[0] - opencv->width / 2.0) > 1)
        rs_views_warn(views, "a panorama is drawn whole, although \"fl_x\" is not half of \"w\"");
}

/* The polynomial is of the radius in pixels, whatever the focal lengths. */
static void set_f_theta(rs_lens *lens, rs_opencv_camera *opencv) {
    opencv->fx = opencv->fy = lens->parameters[1] > 0 ? 1 / lens->parameters[1] : opencv->height;
    for (int i = 1; i < 5; i++) lens->parameters[i] *= pow(opencv->fx, i);
}

static bool set_intrinsics(const rs_json *node, const rs_views *views, nerf_camera *camera,
                           rs_lens *lens, rs_opencv_camera *opencv) {
    if (!settle_size(node, views, lens, camera)) return false;
    const double fx = focal_length(camera, 0), fy = focal_length(camera, 1);
    opencv->width = camera->size[0];
    opencv->height = camera->size[1];
    opencv->fx = fx > 0 ? fx : fy;
    opencv->fy = fy > 0 ? fy : fx;
    opencv->cx = principal_point(camera, 0);
    opencv->cy = principal_point(camera, 1);
    opencv->skew = camera->skew;
    if (lens->model == RS_LENS_F_THETA) set_f_theta(lens, opencv);
    return opencv->fx > 0 || rs_json_fail(node, "needs \"camera_angle_x\" or \"fl_x\"");
}

/* A frame's own value is the likelier to be true of its photograph, but a model that nerfstudio
 * trained was fitted to the other. */
static void warn_of_overrides(const rs_json *frame, const nerf_file *file) {
    static const char *const keys[] = {"fl_x",
                                       "fl_y",
                                       "cx",
                                       "cy",
                                       "w",
                                       "h",
                                       "k1",
                                       "k2",
                                       "k3",
                                       "k4",
                                       "p1",
                                       "p2",
                                       "distortion_params"};
    for (size_t i = 0; file->shared.lens.named && i < RS_COUNT_OF(keys); i++) {
        const json_t *own = json_object_get(frame->json, keys[i]);
        const json_t *shared = json_object_get(file->root, keys[i]);
        if (!own || !shared || json_equal(own, shared)) continue;
        rs_views_warn(file->views,
                      "a frame's own \"%s\" is used, where nerfstudio would take that at the top",
                      keys[i]);
        return;
    }
}

static bool read_frame(void *context, const rs_json *node) {
    const nerf_file *file = context;
    const uint32_t number = (uint32_t)node->index;
    const rs_json matrix = rs_json_member(node, "transform_matrix");
    if (rs_has_undefined_number(matrix.json)) return rs_views_leave_out(file->views, number);
    nerf_camera camera = file->shared;
    double camera_to_world[16] = {0};
    rs_opencv_camera opencv = {0};
    rs_lens lens;
    if (!rs_read_rows(&(rs_field){.to.doubles = camera_to_world}, &matrix) ||
        !read_camera(node, &camera) ||
        !rs_convert_nerf_lens(node, &camera.lens, file->views, &lens, &opencv.orthographic))
        return false;
    if (rs_is_panorama_model(lens.model))
        set_panorama(&camera, file->views, &opencv);
    else if (!set_intrinsics(node, file->views, &camera, &lens, &opencv))
        return false;
    opencv.lens = rs_lens_or_null(&lens);
    warn_of_overrides(node, file);
    for (int i = 4; i < 12; i++)
        camera_to_world[i] = -camera_to_world[i]; /* from y up and z backward */
    rs_invert_pose(camera_to_world, opencv.world_to_camera);
    const char *name = json_string_value(json_object_get(node->json, "file_path"));
    return rs_views_add_opencv(file->views, &opencv, name, number, node->err) ||
           rs_json_fail_in(node);
}

bool rs_read_nerf_views(const rs_json *root, rs_views *views) {
    nerf_file file = {{.center = {NAN, NAN}}, root->json, views};
    const rs_json frames = rs_json_member(root, "frames");
    return read_camera(root, &file.shared) && rs_read_elements(&frames, read_frame, &file);
}
