/* The scene file as a whole: its syntax, its version and the order of its sections. */
#include "io/common/json.h"
#include "io/scene_file/cost.h"

enum { FORMAT_VERSION = 1 };

bool rs_check_version(const rs_json *root, const char *kind, uint32_t newest) {
    const rs_json node = rs_json_member(root, "version");
    if (!node.json)
        return rs_json_fail(root, "a %s file is a JSON object with \"version\": %u%s", kind, newest,
                            rs_json_has(root, "asset") ? "; if this is glTF, name it .gltf" : "");
    uint32_t version = 0;
    const rs_field field = RS_INTEGER("version", &version, RS_BETWEEN(1, UINT32_MAX));
    if (!field.read(&field, &node)) return false;
    return version <= newest ||
           rs_json_fail(root, "this is a version %u %s file, and rastrum %s reads version %u",
                        version, kind, rs_version(), newest);
}

static bool read_sections(const rs_reader *reader, const rs_json *root) {
    const rs_field fields[] = {RS_NESTED("version"), RS_NESTED("render"), RS_NESTED("environment"),
                               RS_NESTED("cameras"), RS_NESTED("lights"), RS_NESTED("materials"),
                               RS_NESTED("objects")};
    if (!rs_check_version(root, "scene", FORMAT_VERSION) ||
        !rs_read_fields(root, fields, RS_COUNT_OF(fields)))
        return false;
    const rs_json lights = rs_json_member(root, "lights");
    const rs_json materials = rs_json_member(root, "materials");
    const rs_json objects = rs_json_member(root, "objects");
    rs_budget budget = {.objects_cost = rs_objects_cost(reader, objects.json)};
    json_t *handles = json_object();
    const bool ok = rs_read_view_sections(reader, root) &&
                    rs_read_lights_section(reader->scene, &lights) &&
                    rs_read_materials_section(reader, &materials, handles, &budget) &&
                    rs_read_objects_section(reader, &objects, handles, &budget);
    json_decref(handles);
    return ok;
}

bool rs_read_scene_file(const rs_reader *reader) {
    const rs_json root = {.json = rs_json_parse_typed(reader->bytes, reader->err),
                          .err = reader->err};
    const bool ok = root.json && read_sections(reader, &root);
    json_decref(root.json);
    return ok;
}
