/* KHR_lights_punctual. */
#include "io/gltf/pointer.h"
#include "io/gltf/property.h"

static bool read_cone(const rs_gltf *gltf, const json_t *json, rs_light_parameters *read) {
    const json_t *spot = NULL;
    return rs_gltf_object(gltf, json, "spot", &spot) &&
           rs_gltf_doubles(gltf, spot, "innerConeAngle", &read->inner_angle, 1) &&
           rs_gltf_doubles(gltf, spot, "outerConeAngle", &read->outer_angle, 1);
}

static bool read_light(const rs_gltf *gltf, const json_t *json, rs_light_type *light_type,
                       rs_light_parameters *read) {
    static const char *const types[] = {[RS_LIGHT_DIRECTIONAL] = "directional",
                                        [RS_LIGHT_POINT] = "point",
                                        [RS_LIGHT_SPOT] = "spot",
                                        NULL};
    size_t type = 0;
    *read = (rs_light_parameters){.color = {1, 1, 1}, .intensity = 1, .outer_angle = M_PI / 4};
    if (!rs_gltf_require(gltf, json, "type") || !rs_gltf_choice(gltf, json, "type", types, &type))
        return false;
    *light_type = (rs_light_type)type;
    return rs_gltf_doubles(gltf, json, "color", read->color, 3) &&
           rs_gltf_doubles(gltf, json, "intensity", &read->intensity, 1) &&
           rs_gltf_doubles(gltf, json, "range", &read->range, 1) &&
           (type != RS_LIGHT_SPOT || read_cone(gltf, json, read));
}

static bool add_light(rs_gltf *gltf, const rs_gltf_node *node) {
    const json_t *extension = NULL;
    rs_gltf_item item;
    if (!rs_gltf_extension(gltf, node->item.json, "KHR_lights_punctual", &extension) ||
        !rs_gltf_follow(gltf, extension, "light", "lights", &item))
        return false;
    if (!item.json) return true;

    rs_light_desc light = {0};
    rs_light_parameters rest;
    if (!read_light(gltf, item.json, &light.type, &rest)) return false;
    const bool moves = rs_gltf_moves(gltf, node);
    rs_dvec3 direction = rs_transform_forward(&node->world);
    if (rs_dlength(direction) == 0 && moves) direction.z = -1; /* an animation may give it a size */
    rs_dvec3_store(light.direction, direction);
    rs_dvec3_store(light.position, rs_dvec3_load(node->world.m + 12));

    size_t set = rs_gltf_find_parameters(gltf, item.json, 0);
    const bool aims_nowhere = light.type != RS_LIGHT_POINT && rs_dlength(direction) == 0;
    const bool is_shut = !rs_set_light_parameters(&light, &rest, 1);
    if (aims_nowhere || (is_shut && !set) || (node->hidden && !moves))
        return true; /* it never shines */
    if (!rs_scene_add_light(gltf->scene, &light, gltf->err))
        return rs_gltf_fail_in(gltf, item.json, NULL);
    /* A light that is hidden and shown again finds its colour in its set. */
    if (moves && !rs_gltf_use_parameters(gltf, item.json, 0, &set)) return false;
    if (set) gltf->scene->rig.parameter_sets.items[set - 1].rest.light = rest;
    return rs_gltf_bind(gltf, node, RS_FOLLOWER_LIGHT, gltf->scene->lights.count - 1, &RS_IDENTITY,
                        set);
}

bool rs_gltf_add_lights(rs_gltf *gltf) {
    for (size_t i = 0; i < gltf->nodes.count; i++)
        if (!add_light(gltf, &gltf->nodes.items[i])) return false;
    return true;
}
