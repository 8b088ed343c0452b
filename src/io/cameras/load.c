/* A views file as a whole, and what its two formats share. */
#include <stdlib.h>
#include <string.h>

#include "io/cameras/views.h"
#include "io/common/json.h"
#include "scene/transform.h"

bool rs_read_rows(const rs_field *field, const rs_json *node) {
    const size_t count = json_array_size(node->json);
    if (count != 3 && count != 4) return rs_json_fail(node, "expected 3 or 4 rows of 4 numbers");
    double rows[4][4] = {[3][3] = 1};
    for (size_t i = 0; i < count; i++) {
        const rs_json row = rs_json_element(node, i);
        if (!rs_read_doubles(&(rs_field)RS_DOUBLES(NULL, rows[i], RS_ANY), &row)) return false;
    }
    if (rs_dlength(rs_dvec3_load(rows[3])) + fabs(rows[3][3] - 1) > 1e-4)
        return rs_json_fail(node, "the last row must be 0, 0, 0, 1; is the matrix transposed?");
    for (int i = 0; i < 16; i++) field->to.doubles[i] = rows[i % 4][i / 4];
    return true;
}

void rs_invert_pose(const double camera_to_world[16], double world_to_camera[16]) {
    memcpy(world_to_camera, RS_IDENTITY.m, sizeof RS_IDENTITY.m);
    for (size_t i = 0; i < 3; i++) {
        /* Blender's matrices carry the scale of the camera's object, which changes no image. */
        const rs_dvec3 axis = rs_dnormalize(rs_dvec3_load(camera_to_world + 4 * i));
        world_to_camera[i] = axis.x;
        world_to_camera[4 + i] = axis.y;
        world_to_camera[8 + i] = axis.z;
        world_to_camera[12 + i] = -rs_ddot(axis, rs_dvec3_load(camera_to_world + 12));
    }
}

bool rs_add_opencv_view(const rs_json *node, const rs_opencv_camera *opencv, rs_camera_list *list) {
    rs_camera *camera = &list->cameras[list->count++];
    if (!rs_camera_from_opencv(opencv, camera, node->err)) return rs_json_fail_in(node);
    if (list->width == 0) {
        list->width = opencv->width;
        list->height = opencv->height;
    }
    const double across = (double)list->width / opencv->width;
    const double down = (double)list->height / opencv->height;
    if (fabs(across - down) > 1.0 / opencv->width + 1.0 / opencv->height) /* a pixel's rounding */
        return rs_json_fail(node, "its intrinsics are for %ux%u, which cannot be scaled to %ux%u",
                            opencv->width, opencv->height, list->width, list->height);
    camera->stretch *= across / down;
    camera->skew *= across / down;
    return true;
}

static bool read_root(const rs_json *root, rs_camera_list *list) {
    const bool nerf = rs_json_has(root, "frames") && !rs_json_has(root, "views");
    const size_t count = json_array_size(json_object_get(root->json, nerf ? "frames" : "views"));
    if (count == 0)
        return rs_json_fail(root,
                            "there are no cameras; a views file is a JSON object with \"version\": "
                            "%d and an array of \"views\", or has NeRF's \"frames\"",
                            RS_VIEWS_VERSION);
    if (count > RS_MAX_VIEWS)
        return rs_fail(root->err, RS_ERR_LIMIT, "there are %zu views; the limit is %d", count,
                       RS_MAX_VIEWS);
    list->cameras = rs_alloc(count, sizeof *list->cameras, root->err);
    return list->cameras && (nerf ? rs_read_nerf_views : rs_read_native_views)(root, list);
}

bool rs_camera_list_load(const char *path, uint32_t width, uint32_t height, rs_camera_list *list,
                         rs_error *err) {
    if (!rs_given(path, err) || !rs_given(list, err)) return false;
    *list = (rs_camera_list){.width = width, .height = height};
    if ((width == 0) != (height == 0))
        return rs_fail(err, RS_ERR_ARGUMENT, "give both a width and a height, or neither");
    rs_bytes file;
    if (!rs_file_read(path, &file, err)) return false;
    rs_error cause;
    const rs_json root = {.json = rs_json_parse_typed(file, &cause), .err = &cause};
    const bool ok = root.json && read_root(&root, list);
    json_decref(root.json);
    rs_file_free(&file);
    if (ok) return true;
    rs_camera_list_free(list);
    return rs_fail(err, cause.status == RS_ERR_ARGUMENT ? RS_ERR_FORMAT : cause.status, "%s: %s",
                   path, cause.message);
}

void rs_camera_list_free(rs_camera_list *list) {
    if (!list) return;
    free(list->cameras);
    *list = (rs_camera_list){0};
}
