/* Moves or scales a whole scene. */
#include <float.h>

#include "scene/bounds.h"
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
static void move_camera(const rs_transform *transform, const rs_transform *rotation,
                        rs_camera *camera) {
    if (rs_camera_is_placed(camera)) {
        rs_camera_settle_up(camera);
        move_point(transform, camera->eye);
        move_point(transform, camera->target);
    }
    const rs_dvec3 up = rs_dvec3_load(camera->up), top = rs_camera_environment_up(camera);
    turn(rotation, camera->up);
    /* The environment does not turn with the scene: a camera that is tipped leaves it at +Y. */
    const rs_dvec3 change = rs_dsub(rs_dvec3_load(camera->up), up);
    if (rs_dlength(change) > 0 && rs_dlength(rs_dvec3_load(camera->environment_up)) == 0)
        rs_dvec3_store(camera->environment_up,
                       rs_dlength(change) < 1e-6 * rs_dlength(up) ? top : (rs_dvec3){0, 1, 0});
}

static void move_scene(rs_scene *scene, const rs_transform *motion, const rs_transform *rotation) {
    for (size_t i = 0; i < scene->instances.count; i++) {
        rs_transform *to_world = &scene->instances.items[i].transform;
        *to_world = rs_transform_multiply(motion, to_world);
    }
    for (size_t i = 0; i < scene->lights.count; i++) {
        move_point(motion, scene->lights.items[i].position);
        turn(rotation, scene->lights.items[i].direction);
    }
    for (size_t i = 0; i < scene->cameras.count; i++)
        move_camera(motion, rotation, &scene->cameras.items[i].camera);
    move_camera(motion, rotation, &scene->view.camera);
    for (size_t i = 0; i < scene->rig.bindings.count; i++) {
        rs_transform *outer = &scene->rig.bindings.items[i].outer;
        *outer = rs_transform_multiply(motion, outer);
    }
    scene->transform_revision++;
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
    move_scene(scene, &motion, &motion);
    return true;
}

static void scale_float(float *value, double factor) {
    *value = (float)fmin(*value * factor, FLT_MAX);
}

static void scale_lens(rs_camera *camera, double factor) {
    camera->ortho_height *= factor;
    camera->near_distance *= factor;
    camera->far_distance *= factor;
}

/* The lengths that no transform carries, and the strength of lights that fade with distance. */
static void scale_lengths(rs_scene *scene, double factor) {
    for (size_t i = 0; i < scene->lights.count; i++) {
        rs_light_desc *light = &scene->lights.items[i];
        if (light->type == RS_LIGHT_DIRECTIONAL) continue;
        scale_float(&light->range, factor);
        for (int j = 0; j < 3; j++) scale_float(&light->color[j], factor * factor);
    }
    for (size_t i = 0; i < scene->materials.count; i++)
        scale_float(&scene->materials.items[i].attenuation_distance, factor);
    for (size_t i = 0; i < scene->cameras.count; i++)
        scale_lens(&scene->cameras.items[i].camera, factor);
    scale_lens(&scene->view.camera, factor);
    for (size_t i = 0; i < scene->rig.parameter_sets.count; i++)
        scene->rig.parameter_sets.items[i].scale *= factor;
    scene->material_revision++;
    scene->content_revision++;
}

bool rs_scene_normalize(rs_scene *scene, double center[3], double *scale, rs_error *err) {
    if (!rs_given(scene, err)) return false;
    const rs_box box = rs_scene_subject_bounds(scene);
    double longest = 0;
    for (int i = 0; i < 3; i++) longest = fmax(longest, box.high[i] - box.low[i]);
    const double factor = longest > 0 ? 1 / longest : 1;
    if (!(factor > 0 && factor <= FLT_MAX))
        return rs_fail(err, RS_ERR_LIMIT, "a scene %g across cannot be normalized", longest);
    rs_transform fit = {{[0] = factor, [5] = factor, [10] = factor, [15] = 1}};
    rs_dvec3_store(fit.m + 12, rs_dscale(rs_box_center(&box), -factor));
    move_scene(scene, &fit, &RS_IDENTITY);
    scale_lengths(scene, factor);
    if (center) rs_dvec3_store(center, rs_box_center(&box));
    if (scale) *scale = factor;
    return true;
}
