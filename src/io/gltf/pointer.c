/* KHR_animation_pointer: from a JSON pointer of the Asset Object Model to what a channel drives. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/gltf/pointer.h"
#include "io/gltf/property.h"

/* Numbers within an rs_parameters. */
typedef struct named_numbers {
    const char *name;
    uint32_t first, width;
} named_numbers;

#define NUMBERS(name, member, width)                                                               \
    { name, offsetof(rs_parameters, member) / sizeof(double), width }

static const named_numbers LIGHT[] = {NUMBERS("color", light.color, 3),
                                      NUMBERS("intensity", light.intensity, 1),
                                      NUMBERS("range", light.range, 1),
                                      NUMBERS("spot/innerConeAngle", light.inner_angle, 1),
                                      NUMBERS("spot/outerConeAngle", light.outer_angle, 1),
                                      {0}};

static const named_numbers CAMERA[] = {NUMBERS("perspective/yfov", camera.size, 1),
                                       NUMBERS("perspective/aspectRatio", camera.width, 1),
                                       NUMBERS("perspective/znear", camera.near_distance, 1),
                                       NUMBERS("perspective/zfar", camera.far_distance, 1),
                                       NUMBERS("orthographic/ymag", camera.size, 1),
                                       NUMBERS("orthographic/xmag", camera.width, 1),
                                       NUMBERS("orthographic/znear", camera.near_distance, 1),
                                       NUMBERS("orthographic/zfar", camera.far_distance, 1),
                                       {0}};

static const named_numbers EMISSION[] = {
    NUMBERS("emissiveFactor", emission.color, 3),
    NUMBERS("extensions/KHR_materials_emissive_strength/emissiveStrength", emission.strength, 1),
    {0}};

static const named_numbers UV_TRANSFORM[] = {
    NUMBERS("/extensions/KHR_texture_transform/offset", uv.offset, 2),
    NUMBERS("/extensions/KHR_texture_transform/rotation", uv.rotation, 1),
    NUMBERS("/extensions/KHR_texture_transform/scale", uv.scale, 2),
    {0}};

static bool find_numbers(const named_numbers *names, const char *path, rs_channel *channel) {
    while (names->name && strcmp(names->name, path) != 0) names++;
    channel->first_number = names->first;
    channel->width = names->width;
    return names->name;
}

static bool skip(const char **text, const char *prefix) {
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    if (found) *text += strlen(prefix);
    return found;
}

/* An index too large to hold comes out as the largest. */
static bool skip_index(const char **text, size_t *index) {
    const size_t digits = strspn(*text, "0123456789");
    *index = digits ? strtoull(*text, NULL, 10) : 0;
    *text += digits;
    return digits > 0;
}

/* ---- Sets of parameters, which channels that drive one thing share -------------------------- */

typedef struct set_key {
    char text[48];
} set_key;

static set_key key_of(const json_t *owner, size_t part) {
    set_key key;
    (void)snprintf(key.text, sizeof key.text, "%p %zu", (const void *)owner, part);
    return key;
}

size_t rs_gltf_find_parameters(const rs_gltf *gltf, const json_t *owner, size_t part) {
    if (!gltf->parameter_sets) return 0;
    return (size_t)json_integer_value(
        json_object_get(gltf->parameter_sets, key_of(owner, part).text));
}

bool rs_gltf_use_parameters(rs_gltf *gltf, const json_t *owner, size_t part, size_t *set) {
    *set = rs_gltf_find_parameters(gltf, owner, part);
    if (*set) return true;
    rs_rig *rig = &gltf->scene->rig;
    if (!RS_LIST_PUSH(&rig->parameter_sets, (rs_parameter_set){.scale = 1}, gltf->err))
        return false;
    *set = rig->parameter_sets.count;
    if (!gltf->parameter_sets) gltf->parameter_sets = json_object();
    return json_object_set_new_nocheck(gltf->parameter_sets, key_of(owner, part).text,
                                       json_integer((json_int_t)*set)) == 0 ||
           rs_fail(gltf->err, RS_ERR_MEMORY, "out of memory for animated properties");
}

static bool drive(rs_gltf *gltf, const json_t *owner, size_t part, rs_channel *channel) {
    size_t set = 0;
    if (!rs_gltf_use_parameters(gltf, owner, part, &set)) return false;
    channel->property = RS_PARAMETERS;
    channel->target = set - 1;
    return true;
}

/* ---- Pointers ------------------------------------------------------------------------------- */

static bool leave_out(rs_gltf *gltf) {
    rs_gltf_notify(gltf, RS_GLTF_UNKNOWN_POINTER);
    return true;
}

static bool point_to_node(rs_gltf *gltf, rs_gltf_item node, const char *path, rs_channel *channel,
                          rs_gltf_role **role) {
    size_t weight = 0;
    if (skip(&path, "weights/")) {
        *role = &gltf->roles[node.index];
        if (!skip_index(&path, &weight) || *path) return leave_out(gltf);
        if (weight >= (*role)->weight_count) return !(*role)->weight_count || leave_out(gltf);
        *channel = (rs_channel){
            .property = RS_WEIGHTS, .target = (*role)->first_weight + weight, .width = 1};
        return true;
    }
    if (strcmp(path, "extensions/KHR_node_visibility/visible") == 0) {
        const size_t rig_node = gltf->roles[node.index].rig_node;
        if (rig_node)
            *channel = (rs_channel){.property = RS_VISIBILITY, .target = rig_node - 1, .width = 1};
        return true;
    }
    return rs_gltf_target_node(gltf, node, path, channel, role) || leave_out(gltf);
}

static bool point_to_material(rs_gltf *gltf, const json_t *material, const char *path,
                              rs_channel *channel) {
    for (size_t i = 0; RS_GLTF_MATERIAL_POINTERS[i].path; i++) {
        const rs_gltf_material_pointer *pointer = &RS_GLTF_MATERIAL_POINTERS[i];
        const char *rest = path;
        if (!skip(&rest, pointer->path)) continue;
        const named_numbers whole[] = {{"", 0, pointer->field.width}, {0}};
        const named_numbers *names = whole;
        if (pointer->field.part == RS_PART_EMISSION) names = EMISSION;
        if (pointer->field.part == RS_PART_UV_TRANSFORM) names = UV_TRANSFORM;
        if (find_numbers(names, rest, channel)) return drive(gltf, material, i, channel);
    }
    return leave_out(gltf);
}

bool rs_gltf_read_pointer(rs_gltf *gltf, const json_t *target, rs_channel *channel,
                          rs_gltf_role **role) {
    enum { NODES, MATERIALS, CAMERAS, LIGHTS, LIST_COUNT };
    static const char *const lists[LIST_COUNT] = {"nodes", "materials", "cameras", "lights"};
    const json_t *extension = NULL;
    const char *path = "";
    if (!rs_gltf_extension(gltf, target, "KHR_animation_pointer", &extension) ||
        !rs_gltf_string(gltf, extension, "pointer", &path))
        return false;
    if (strstr(path, "/extras/")) return true; /* which only its own application reads */

    (void)skip(&path, "/extensions/KHR_lights_punctual");
    size_t list = 0, index = 0;
    if (!skip(&path, "/")) return leave_out(gltf);
    while (list < LIST_COUNT && !skip(&path, lists[list])) list++;
    if (list == LIST_COUNT || !skip(&path, "/") || !skip_index(&path, &index) || !skip(&path, "/"))
        return leave_out(gltf);
    const json_t *items = rs_gltf_list(gltf, lists[list]);
    if (index >= json_array_size(items))
        return rs_gltf_fail(gltf, extension, "pointer", "there is no %s[%zu]; the file has %zu",
                            lists[list], index, json_array_size(items));
    rs_gltf_item item;
    if (!rs_gltf_element(gltf, items, index, &item)) return false;

    if (list == NODES) return point_to_node(gltf, item, path, channel, role);
    if (list == MATERIALS) return point_to_material(gltf, item.json, path, channel);
    const char *type = json_string_value(rs_gltf_get(item.json, "type"));
    if (list == CAMERAS && type && strncmp(path, type, strlen(type)) != 0) return leave_out(gltf);
    if (!find_numbers(list == CAMERAS ? CAMERA : LIGHT, path, channel)) return leave_out(gltf);
    return drive(gltf, item.json, 0, channel);
}
