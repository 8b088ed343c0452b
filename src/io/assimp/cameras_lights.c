/* Cameras and lights. One that makes no sense is no reason to refuse the model. */
#include <string.h>

#include "io/assimp/import.h"
#include "scene/camera.h"

static bool leave_out(const rs_import *import, const char *kind, const rs_error *why) {
    if (why->status != RS_ERR_ARGUMENT)
        return rs_fail(import->reader->err, why->status, "%s", why->message);
    rs_warn(import->reader, "%s \"%s\" is left out: %s", kind, import->text, why->message);
    return true;
}

bool rs_import_camera(rs_import *import) {
    const rs_assimp_camera *from = &import->message.camera;
    rs_scene *scene = import->reader->scene;
    rs_camera camera = {.fov_degrees = from->fov_degrees,
                        .ortho_height = from->ortho_height,
                        .min_aspect = from->min_aspect,
                        .near_distance = from->near_distance,
                        .far_distance = from->far_distance,
                        .environment_up = {0, 1, 0}};
    rs_error why = {.status = RS_ERR_ARGUMENT, .message = "its node is scaled to nothing"};
    const bool faces = rs_camera_mount(&camera, &from->place.world);
    if (!(faces || from->place.node) || !rs_scene_add_camera(scene, &camera, import->text, &why))
        return leave_out(import, "camera", &why);
    return rs_import_binding(import, RS_FOLLOWER_CAMERA, scene->cameras.count - 1,
                             from->place.node);
}

bool rs_import_light(rs_import *import) {
    const rs_assimp_light *from = &import->message.light;
    rs_scene *scene = import->reader->scene;
    if (from->type > RS_LIGHT_SPOT) return rs_child_fail_protocol(&import->child);
    rs_light_desc light = {.type = (rs_light_type)from->type,
                           .inner_degrees = from->inner_degrees,
                           .outer_degrees = from->outer_degrees};
    memcpy(light.color, from->color, sizeof light.color);
    rs_dvec3_store(light.position, rs_dvec3_load(from->place.world.m + 12));
    rs_dvec3_store(light.direction, rs_transform_forward(&from->place.world));
    rs_error why;
    if (!rs_scene_add_light(scene, &light, &why)) return leave_out(import, "light", &why);
    return rs_import_binding(import, RS_FOLLOWER_LIGHT, scene->lights.count - 1, from->place.node);
}
