/* Directional, point and spot lights. */
#include "io/scene_file/sections.h"

static bool keys_suit_type(const rs_json *node, rs_light_type type) {
    if (!rs_json_has(node, "type"))
        return rs_json_fail(node, "needs a \"type\": \"directional\", \"point\" or \"spot\"");
    if (type == RS_LIGHT_SPOT) return true;
    const bool point = type == RS_LIGHT_POINT;
    const char *with = point ? "with a point light" : "with a directional light";
    return rs_json_forbid(node, "inner_angle", with) && rs_json_forbid(node, "outer_angle", with) &&
           rs_json_forbid(node, "target", with) &&
           (point ? rs_json_forbid(node, "direction", with)
                  : rs_json_forbid(node, "position", with) && rs_json_forbid(node, "range", with));
}

static bool aim(const rs_json *node, const double target[3], rs_light_desc *light) {
    rs_dvec3 direction = rs_dvec3_load(light->direction);
    if (rs_json_has(node, "target")) {
        if (!rs_json_forbid(node, "direction", "with \"target\"")) return false;
        direction = rs_dsub(rs_dvec3_load(target), rs_dvec3_load(light->position));
    }
    rs_dvec3_store(light->direction, rs_dnormalize(direction));
    return rs_dlength(direction) > 0 || rs_json_fail(node, "the light's direction has no length");
}

static bool add_light(void *scene, const rs_json *node) {
    static const char *const types[] = {[RS_LIGHT_DIRECTIONAL] = "directional",
                                        [RS_LIGHT_POINT] = "point",
                                        [RS_LIGHT_SPOT] = "spot"};
    rs_light_desc light = {.color = {1, 1, 1}, .direction = {0, -1, 0}, .outer_degrees = 45};
    float intensity = 1;
    double target[3] = {0};
    const rs_field fields[] = {
        RS_WORD("type", &light.type, types),
        RS_COLOR("color", light.color, RS_BETWEEN(0, 1)),
        RS_FLOAT("intensity", &intensity, RS_NOT_NEGATIVE),
        RS_DOUBLES("position", light.position, RS_ANY),
        RS_DOUBLES("direction", light.direction, RS_ANY),
        RS_DOUBLES("target", target, RS_ANY),
        RS_FLOAT("range", &light.range, RS_POSITIVE),
        RS_FLOAT("inner_angle", &light.inner_degrees, RS_BETWEEN(0, 90)),
        RS_FLOAT("outer_angle", &light.outer_degrees, RS_BETWEEN(0, 90)),
    };
    if (!rs_read_fields(node, fields, RS_COUNT_OF(fields)) || !keys_suit_type(node, light.type) ||
        !aim(node, target, &light))
        return false;
    if (light.inner_degrees >= light.outer_degrees)
        return rs_json_fail(node, "\"inner_angle\" (%g) must be below \"outer_angle\" (%g)",
                            light.inner_degrees, light.outer_degrees);
    for (int i = 0; i < 3; i++) light.color[i] *= intensity;
    return rs_scene_add_light(scene, &light, node->err) || rs_json_fail_in(node);
}

bool rs_read_lights_section(rs_scene *scene, const rs_json *lights) {
    return rs_read_elements(lights, add_light, scene);
}
