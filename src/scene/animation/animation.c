/* Poses a scene: first its rig, then the instances, lights and cameras that are bound to it. */
#include "scene/animation/deformer.h"
#include "scene/camera.h"

/* A light whose node has zero scale has no direction, so it takes that of an unrotated node. */
static void aim_light(rs_light_desc *light, const rs_transform *place) {
    const rs_dvec3 direction = rs_transform_forward(place);
    rs_dvec3_store(light->position, rs_dvec3_load(place->m + 12));
    rs_dvec3_store(light->direction, rs_dlength(direction) > 0 ? direction : (rs_dvec3){0, 0, -1});
}

static void follow(rs_scene *scene, const rs_binding *binding) {
    const rs_transform place = rs_binding_place(&scene->rig, binding);
    if (binding->follower == RS_FOLLOWER_LIGHT) {
        if (!scene->light_set_by_caller[binding->index])
            aim_light(&scene->lights.items[binding->index], &place);
    } else if (binding->follower == RS_FOLLOWER_CAMERA) {
        (void)rs_camera_mount(&scene->cameras.items[binding->index].camera, &place);
    } else if (!scene->instances.items[binding->index].placed_by_caller) {
        scene->instances.items[binding->index].transform = place;
    }
}

void rs_scene_pose(rs_scene *scene) {
    rs_rig *rig = &scene->rig;
    rs_rig_evaluate(rig);
    for (size_t i = 0; i < rig->bindings.count; i++) follow(scene, &rig->bindings.items[i]);
    for (size_t i = 0; i < scene->meshes.count; i++)
        if (scene->meshes.items[i].deformer)
            rs_deformer_follow(scene->meshes.items[i].deformer, rig);
    scene->transform_revision++;
}

static bool has_animation(const rs_scene *scene, uint32_t index, rs_error *err) {
    return index < scene->rig.animations.count ||
           rs_fail(err, RS_ERR_ARGUMENT, "there is no animation %u: the scene has %zu", index,
                   scene->rig.animations.count);
}

bool rs_scene_animation(const rs_scene *scene, uint32_t index, rs_animation_info *info,
                        rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(info, err) || !has_animation(scene, index, err))
        return false;
    *info = scene->rig.animations.items[index].info;
    return true;
}

bool rs_scene_animate(rs_scene *scene, uint32_t animation, double seconds, rs_error *err) {
    if (!rs_given(scene, err)) return false;
    if (isnan(seconds)) return rs_fail(err, RS_ERR_ARGUMENT, "the time is not a number");
    if (animation != RS_REST_POSE && !has_animation(scene, animation, err)) return false;

    rs_rig *rig = &scene->rig;
    const rs_animation *playing =
        animation == RS_REST_POSE ? NULL : &rig->animations.items[animation];
    const double held = playing ? fmin(seconds, playing->info.seconds) : 0;
    if (playing == rig->playing && held == rig->seconds)
        return true; /* renderers keep their work */
    rig->playing = playing;
    rig->seconds = held;
    rs_scene_pose(scene);
    return true;
}
