/* KHR_lights_punctual. */
#include "io/gltf/property.h"

static bool read_cone(const rs_gltf *gltf, const json_t *json, rs_light_desc *light) {
    const json_t *spot = NULL;
    double inner = 0, outer = M_PI / 4;
    if (!rs_gltf_object(gltf, json, "spot", &spot) ||
        !rs_gltf_doubles(gltf, spot, "innerConeAngle", &inner, 1) ||
        !rs_gltf_doubles(gltf, spot, "outerConeAngle", &outer, 1))
        return false;
    /* Exporters round pi / 2 upwards, and give a hard edge as two equal angles. */
    light->outer_degrees = (float)fmin(fmax(outer / rs_radians(1), 0), 90);
    light->inner_degrees = (float)fmin(fmax(inner / rs_radians(1), 0), light->outer_degrees);
    return true;
}

static bool read_light(const rs_gltf *gltf, const json_t *json, rs_light_desc *light) {
    static const char *const types[] = {[RS_LIGHT_DIRECTIONAL] = "directional",
                                        [RS_LIGHT_POINT] = "point",
                                        [RS_LIGHT_SPOT] = "spot",
                                        NULL};
    size_t type = 0;
    float color[3] = {1, 1, 1}, intensity = 1;
    if (!rs_gltf_require(gltf, json, "type") || !rs_gltf_choice(gltf, json, "type", types, &type) ||
        !rs_gltf_floats(gltf, json, "color", color, 3) ||
        !rs_gltf_floats(gltf, json, "intensity", &intensity, 1) ||
        !rs_gltf_floats(gltf, json, "range", &light->range, 1))
        return false;
    light->type = (rs_light_type)type;
    light->range = fmaxf(light->range, 0);
    for (int i = 0; i < 3; i++) light->color[i] = fmaxf(color[i] * intensity, 0);
    return light->type != RS_LIGHT_SPOT || read_cone(gltf, json, light);
}

static bool add_light(const rs_gltf *gltf, const rs_gltf_node *node) {
    const json_t *extension = NULL;
    rs_gltf_item item;
    if (!rs_gltf_extension(gltf, node->item.json, "KHR_lights_punctual", &extension) ||
        !rs_gltf_follow(gltf, extension, "light", "lights", &item))
        return false;
    if (!item.json) return true;

    rs_light_desc light = {0};
    if (!read_light(gltf, item.json, &light)) return false;
    rs_dvec3 direction = rs_transform_forward(&node->world);
    if (rs_dlength(direction) == 0 && rs_gltf_moves(gltf, node))
        direction.z = -1; /* an animation may give the node a size */
    rs_dvec3_store(light.direction, direction);
    rs_dvec3_store(light.position, rs_dvec3_load(node->world.m + 12));

    const bool aims_nowhere = light.type != RS_LIGHT_POINT && rs_dlength(direction) == 0;
    const bool is_shut = light.type == RS_LIGHT_SPOT && light.outer_degrees == 0;
    if (aims_nowhere || is_shut) return true; /* it lights nothing */
    if (!rs_scene_add_light(gltf->scene, &light, gltf->err))
        return rs_gltf_fail_in(gltf, item.json, NULL);
    return rs_gltf_bind(gltf, node, RS_FOLLOWER_LIGHT, gltf->scene->lights.count - 1, &RS_IDENTITY);
}

bool rs_gltf_add_lights(rs_gltf *gltf) {
    for (size_t i = 0; i < gltf->nodes.count; i++)
        if (!add_light(gltf, &gltf->nodes.items[i])) return false;
    return true;
}
