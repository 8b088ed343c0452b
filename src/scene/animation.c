/* A scene's animations. */
#include "scene/scene.h"

static bool has_animation(const rs_scene *scene, uint32_t index, rs_error *err) {
    return index < scene->animations.count ||
           rs_fail(err, RS_ERR_ARGUMENT, "there is no animation %u: the scene has %zu", index,
                   scene->animations.count);
}

bool rs_scene_animation(const rs_scene *scene, uint32_t index, rs_animation_info *info,
                        rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(info, err) || !has_animation(scene, index, err))
        return false;
    *info = scene->animations.items[index];
    return true;
}

bool rs_scene_animate(rs_scene *scene, uint32_t animation, double seconds, rs_error *err) {
    if (!rs_given(scene, err)) return false;
    if (!isfinite(seconds)) return rs_fail(err, RS_ERR_ARGUMENT, "the time is %g", seconds);
    return animation == RS_REST_POSE || has_animation(scene, animation, err);
}
