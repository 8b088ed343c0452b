/* Poses a scene: first its rig, then the instances, lights, cameras and materials bound to it. */
#include "scene/animation/deformer.h"
#include "scene/camera.h"

/* A light whose node has zero scale has no direction, so it takes that of an unrotated node. */
static void aim_light(rs_light_desc *light, const rs_transform *place) {
    const rs_dvec3 direction = rs_transform_forward(place);
    rs_dvec3_store(light->position, rs_dvec3_load(place->m + 12));
    rs_dvec3_store(light->direction, rs_dlength(direction) > 0 ? direction : (rs_dvec3){0, 0, -1});
}

/* A hidden light keeps its number, and is black. */
static void pose_light(rs_light_desc *light, const rs_parameter_set *set, bool hidden) {
    rs_light_parameters now = set->now.light;
    if (hidden) now.intensity = 0;
    (void)rs_set_light_parameters(light, &now, set->scale);
}

/* A lens that could show nothing is the one at rest. */
static void pose_camera(rs_camera *camera, const rs_parameter_set *set) {
    const bool orthographic = camera->ortho_height != 0;
    if (rs_set_camera_parameters(camera, orthographic, &set->now.camera, set->scale))
        (void)rs_set_camera_parameters(camera, orthographic, &set->rest.camera, set->scale);
}

static void follow(rs_scene *scene, const rs_binding *binding) {
    const rs_rig *rig = &scene->rig;
    const rs_transform place = rs_binding_place(rig, binding);
    const bool hidden = binding->shown_with && rig->nodes.items[binding->shown_with - 1].hidden;
    const rs_parameter_set *set =
        binding->parameters ? &rig->parameter_sets.items[binding->parameters - 1] : NULL;
    if (binding->follower == RS_FOLLOWER_LIGHT) {
        if (scene->light_set_by_caller[binding->index]) return;
        aim_light(&scene->lights.items[binding->index], &place);
        if (set) pose_light(&scene->lights.items[binding->index], set, hidden);
    } else if (binding->follower == RS_FOLLOWER_CAMERA) {
        (void)rs_camera_mount(&scene->cameras.items[binding->index].camera, &place);
        if (set) pose_camera(&scene->cameras.items[binding->index].camera, set);
    } else {
        rs_instance_data *instance = &scene->instances.items[binding->index];
        if (!instance->placed_by_caller) instance->transform = place;
        if (!instance->visibility_set_by_caller) instance->hidden = hidden;
    }
}

static void pose_material(rs_scene *scene, const rs_material_binding *binding) {
    const rs_parameter_set *set = &scene->rig.parameter_sets.items[binding->parameters];
    if (!binding->material.id ||
        !rs_set_material_field(&scene->materials.items[binding->material.id - 1], &binding->field,
                               &set->now, set->scale))
        return;
    scene->material_revision++;
    if (binding->field.part == RS_PART_UV_TRANSFORM) scene->texture_revision++;
}

void rs_scene_pose(rs_scene *scene) {
    rs_rig *rig = &scene->rig;
    rs_rig_evaluate(rig);
    for (size_t i = 0; i < rig->bindings.count; i++) follow(scene, &rig->bindings.items[i]);
    for (size_t i = 0; i < rig->material_bindings.count; i++)
        pose_material(scene, &rig->material_bindings.items[i]);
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
