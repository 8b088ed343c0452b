/* A scene's lights. */
#include <float.h>

#include "scene/scene.h"

static bool resolve_light(rs_light_desc *light, rs_error *err) {
    if (light->outer_degrees == 0) light->outer_degrees = 45;
    const double reach = rs_dlength(rs_dvec3_load(light->position));
    const double aim = rs_dlength(rs_dvec3_load(light->direction));
    if ((unsigned)light->type > RS_LIGHT_SPOT)
        return rs_fail(err, RS_ERR_ARGUMENT, "a light's type is not an rs_light_type");
    if (!rs_all_finite(light->color, 3) || !(reach <= FLT_MAX) || !isfinite(aim) ||
        !(light->range >= 0) || !isfinite(light->inner_degrees + light->outer_degrees))
        return rs_fail(err, RS_ERR_ARGUMENT, "a light has a negative range or a non-finite number");
    if (light->type != RS_LIGHT_POINT && aim == 0)
        return rs_fail(err, RS_ERR_ARGUMENT, "a directional or spot light needs a direction");
    return true;
}

bool rs_scene_add_light(rs_scene *scene, const rs_light_desc *desc, rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(desc, err)) return false;
    rs_light_desc light = *desc;
    if (!resolve_light(&light, err)) return false;
    if (scene->lights.count == RS_MAX_LIGHTS)
        return rs_fail(err, RS_ERR_LIMIT, "the limit is %d lights", RS_MAX_LIGHTS);
    if (!RS_LIST_PUSH(&scene->lights, light, err)) return false;
    scene->content_revision++;
    return true;
}

static bool has_light(const rs_scene *scene, uint32_t index, rs_error *err) {
    if (!rs_given(scene, err)) return false;
    return index < scene->lights.count ||
           rs_fail(err, RS_ERR_ARGUMENT, "there is no light %u: the scene has %zu", index,
                   scene->lights.count);
}

bool rs_scene_set_light(rs_scene *scene, uint32_t light, const rs_light_desc *desc, rs_error *err) {
    if (!has_light(scene, light, err) || !rs_given(desc, err)) return false;
    rs_light_desc resolved = *desc;
    if (!resolve_light(&resolved, err)) return false;
    scene->lights.items[light] = resolved;
    scene->light_set_by_caller[light] = true;
    scene->light_revision++;
    return true;
}

bool rs_scene_light(const rs_scene *scene, uint32_t index, rs_light_desc *desc, rs_error *err) {
    if (!has_light(scene, index, err) || !rs_given(desc, err)) return false;
    *desc = scene->lights.items[index];
    return true;
}
