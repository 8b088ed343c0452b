/* Moves a whole scene as a rigid body. */
#include "scene/camera.h"

/* Anything else would change lights' ranges and cameras' lenses. */
static bool is_rigid(const rs_transform *transform) {
    const rs_dvec3 x = rs_dvec3_load(transform->m), y = rs_dvec3_load(transform->m + 4);
    const rs_dvec3 z = rs_dvec3_load(transform->m + 8);
    const double fault = fabs(rs_dlength(x) - 1) + fabs(rs_dlength(y) - 1) + fabs(rs_ddot(x, y)) +
                         rs_dlength(rs_dsub(rs_dcross(x, y), z));
    return fault < 1e-3;
}

static void move_point(const rs_transform *transform, double point[3]) {
    rs_dvec3_store(point, rs_transform_point(transform, rs_dvec3_load(point)));
}

static void turn(const rs_transform *transform, double direction[3]) {
    rs_dvec3_store(direction, rs_transform_direction(transform, rs_dvec3_load(direction)));
}

/* A camera that has no place goes on framing the scene, wherever that is. */
static void move_camera(const rs_transform *transform, rs_camera *camera) {
    if (rs_camera_is_placed(camera)) {
        rs_camera_settle_up(camera);
        move_point(transform, camera->eye);
        move_point(transform, camera->target);
    }
    turn(transform, camera->up);
}

bool rs_scene_move(rs_scene *scene, const double transform[16], rs_error *err) {
    rs_transform motion;
    if (!rs_given(scene, err) || !rs_given(transform, err) ||
        !rs_resolve_transform(transform, &motion, err))
        return false;
    if (!is_rigid(&motion))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the transform scales, shears or mirrors; a scene can only be rotated and "
                       "translated");
    for (size_t i = 0; i < scene->instances.count; i++) {
        rs_transform *placement = &scene->instances.items[i].transform;
        *placement = rs_transform_multiply(&motion, placement);
    }
    for (size_t i = 0; i < scene->lights.count; i++) {
        move_point(&motion, scene->lights.items[i].position);
        turn(&motion, scene->lights.items[i].direction);
    }
    for (size_t i = 0; i < scene->cameras.count; i++)
        move_camera(&motion, &scene->cameras.items[i].camera);
    move_camera(&motion, &scene->view.camera);
    for (size_t i = 0; i < scene->rig.bindings.count; i++) {
        rs_transform *outer = &scene->rig.bindings.items[i].outer;
        *outer = rs_transform_multiply(&motion, outer);
    }
    scene->transform_revision++;
    return true;
}
