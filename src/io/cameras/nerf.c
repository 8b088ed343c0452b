/* transforms.json, as NeRF, Instant NGP and nerfstudio write it. Each adds keys of its own, so
 * unknown ones are skipped. */
#include "io/cameras/views.h"
#include "scene/transform.h"

enum { SYNTHETIC_SIZE = 800 }; /* of NeRF's images, whose files do not state it */

/* Zero, or NAN for the principal point, where the file is silent. */
typedef struct nerf_lens {
    uint32_t size[2];
    double focal[2], radians[2], degrees[2], center[2], skew;
} nerf_lens;

typedef struct nerf_file {
    nerf_lens shared;
    rs_camera_list *list;
    bool sized_by_caller;
} nerf_file;

/* Stores what the object states, over what was there. */
static bool read_lens(const rs_json *node, nerf_lens *lens) {
    if (!rs_check_pinhole(node)) return false;
    const rs_range side = RS_BETWEEN(1, UINT32_MAX);
    const rs_field fields[] = {RS_INTEGER("w", &lens->size[0], side),
                               RS_INTEGER("h", &lens->size[1], side),
                               RS_DOUBLE("fl_x", &lens->focal[0], RS_POSITIVE),
                               RS_DOUBLE("fl_y", &lens->focal[1], RS_POSITIVE),
                               RS_DOUBLE("camera_angle_x", &lens->radians[0], RS_INSIDE(0, M_PI)),
                               RS_DOUBLE("camera_angle_y", &lens->radians[1], RS_INSIDE(0, M_PI)),
                               RS_DOUBLE("x_fov", &lens->degrees[0], RS_INSIDE(0, 180)),
                               RS_DOUBLE("y_fov", &lens->degrees[1], RS_INSIDE(0, 180)),
                               RS_DOUBLE("cx", &lens->center[0], RS_ANY),
                               RS_DOUBLE("cy", &lens->center[1], RS_ANY),
                               RS_DOUBLE("skew", &lens->skew, RS_ANY)};
    /* A frame's focal length, in any of its three spellings, replaces the file's. */
    if (rs_json_has(node, "fl_x") || rs_json_has(node, "camera_angle_x") ||
        rs_json_has(node, "x_fov"))
        for (int i = 0; i < 2; i++) lens->focal[i] = lens->radians[i] = lens->degrees[i] = 0;
    for (const rs_field *field = fields; field < fields + RS_COUNT_OF(fields); field++) {
        const rs_json member = rs_json_member(node, field->key);
        if (member.json && !json_is_null(member.json) && !field->read(field, &member)) return false;
    }
    return true;
}

static double focal_length(const nerf_lens *lens, int axis) {
    if (lens->focal[axis] > 0) return lens->focal[axis];
    const double angle =
        lens->radians[axis] > 0 ? lens->radians[axis] : rs_radians(lens->degrees[axis]);
    return angle > 0 ? lens->size[axis] / 2.0 / tan(angle / 2) : 0;
}

static bool settle_size(const rs_json *node, const nerf_file *file, nerf_lens *lens) {
    const rs_camera_list *list = file->list;
    if (lens->size[0] && lens->size[1])
        return file->sized_by_caller || list->count == 0 ||
               (lens->size[0] == list->width && lens->size[1] == list->height) ||
               rs_json_fail(node, "it is %ux%u and the first is %ux%u; choose one size for all",
                            lens->size[0], lens->size[1], list->width, list->height);
    const bool in_pixels =
        lens->focal[0] > 0 || lens->focal[1] > 0 || !isnan(lens->center[0]) || lens->skew != 0;
    if (in_pixels && !file->sized_by_caller)
        return rs_json_fail(node, "intrinsics in pixels need \"w\" and \"h\", or a chosen size");
    lens->size[0] = list->width ? list->width : SYNTHETIC_SIZE;
    lens->size[1] = list->height ? list->height : SYNTHETIC_SIZE;
    return true;
}

/* These files put the corner of the image at 0, 0, half a pixel from where OpenCV has it. */
static double principal_point(const nerf_lens *lens, int axis) {
    return (isnan(lens->center[axis]) ? lens->size[axis] / 2.0 : lens->center[axis]) - 0.5;
}

static bool read_frame(void *context, const rs_json *node) {
    const nerf_file *file = context;
    nerf_lens lens = file->shared;
    double camera_to_world[16] = {0};
    const rs_json matrix = rs_json_member(node, "transform_matrix");
    if (!rs_read_rows(&(rs_field){.to.doubles = camera_to_world}, &matrix) ||
        !read_lens(node, &lens) || !settle_size(node, file, &lens))
        return false;
    const double fx = focal_length(&lens, 0), fy = focal_length(&lens, 1);
    if (fx == 0 && fy == 0) return rs_json_fail(node, "needs \"camera_angle_x\" or \"fl_x\"");
    rs_opencv_camera opencv = {.width = lens.size[0],
                               .height = lens.size[1],
                               .fx = fx > 0 ? fx : fy,
                               .fy = fy > 0 ? fy : fx,
                               .cx = principal_point(&lens, 0),
                               .cy = principal_point(&lens, 1),
                               .skew = lens.skew};
    for (int i = 4; i < 12; i++)
        camera_to_world[i] = -camera_to_world[i]; /* from y up and z backward */
    rs_invert_pose(camera_to_world, opencv.world_to_camera);
    return rs_add_opencv_view(node, &opencv, file->list);
}

bool rs_read_nerf_views(const rs_json *root, rs_camera_list *list) {
    nerf_file file = {{.center = {NAN, NAN}}, list, list->width != 0};
    const rs_json frames = rs_json_member(root, "frames");
    return read_lens(root, &file.shared) && rs_read_elements(&frames, read_frame, &file);
}
