/* The cameras.json of Gaussian splatting: centred pinholes, posed camera to world with OpenCV's
 * axes. */
#include "io/cameras/views.h"

static bool read_rotation(const rs_field *field, const rs_json *node) {
    if (json_array_size(node->json) != 3) return rs_json_fail(node, "expected 3 rows of 3 numbers");
    for (size_t i = 0; i < 3; i++) {
        double numbers[3] = {0};
        const rs_json row = rs_json_element(node, i);
        if (!rs_read_doubles(&(rs_field)RS_DOUBLES(NULL, numbers, RS_ANY), &row)) return false;
        for (size_t j = 0; j < 3; j++) field->to.doubles[4 * j + i] = numbers[j];
    }
    return true;
}

static bool read_view(void *views, const rs_json *node) {
    const uint32_t number = (uint32_t)node->index;
    if (rs_has_undefined_number(json_object_get(node->json, "position")) ||
        rs_has_undefined_number(json_object_get(node->json, "rotation")))
        return rs_views_leave_out(views, number);
    rs_opencv_camera opencv = {0};
    double camera_to_world[16] = {[15] = 1};
    const rs_field needed[] = {
        {"position", rs_read_doubles, {.doubles = camera_to_world + 12}, RS_ANY, .count = 3},
        {"rotation", read_rotation, .to.doubles = camera_to_world},
        RS_INTEGER("width", &opencv.width, RS_BETWEEN(1, UINT32_MAX)),
        RS_INTEGER("height", &opencv.height, RS_BETWEEN(1, UINT32_MAX)),
        RS_DOUBLE("fx", &opencv.fx, RS_POSITIVE),
        RS_DOUBLE("fy", &opencv.fy, RS_POSITIVE)};
    for (const rs_field *field = needed; field < needed + RS_COUNT_OF(needed); field++) {
        const rs_json member = rs_json_member(node, field->key);
        if (!member.json)
            return rs_json_fail(node,
                                "needs \"%s\"; an array is read as the cameras.json of Gaussian "
                                "splatting, and a views file is an object with \"views\"",
                                field->key);
        if (!field->read(field, &member)) return false;
    }
    /* Some trainers add the principal point, from the corner of the image as COLMAP has it. */
    double center[2] = {opencv.width / 2.0, opencv.height / 2.0};
    const rs_field optional[] = {RS_DOUBLE("cx", &center[0], RS_ANY),
                                 RS_DOUBLE("cy", &center[1], RS_ANY)};
    if (!rs_read_known_fields(node, optional, RS_COUNT_OF(optional))) return false;
    opencv.cx = center[0] - 0.5;
    opencv.cy = center[1] - 0.5;
    rs_invert_pose(camera_to_world, opencv.world_to_camera);
    const char *name = json_string_value(json_object_get(node->json, "img_name"));
    return rs_views_add_opencv(views, &opencv, name, number, node->err) || rs_json_fail_in(node);
}

bool rs_read_splatting_views(const rs_json *root, rs_views *views) {
    return rs_read_elements(root, read_view, views);
}
