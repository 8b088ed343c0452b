/* The scene file as a whole: its syntax, its version and the order of its sections. */
#include "io/json.h"
#include "io/scene_file/cost.h"
#include "io/text.h"

#include <ctype.h>

enum { FORMAT_VERSION = 1 };

/* The two slips of those who type JSON by hand. `stop` is just past the token that was refused. */
static const char *syntax_hint(const char *start, const char *stop) {
    if (stop == start) return "";
    const char last = *--stop;
    if (last == '/' || last == '#') return "; JSON has no comments, so use a \"comment\" key";
    while (stop > start && isspace((unsigned char)stop[-1])) stop--;
    const bool after_comma = stop > start && stop[-1] == ',';
    return after_comma && (last == '}' || last == ']') ? "; remove the comma before it" : "";
}

static json_t *parse(const rs_reader *reader) {
    rs_text text;
    if (!rs_text_open(reader->bytes, &text, reader->err)) return NULL;
    json_error_t error;
    json_t *json =
        rs_json_parse(rs_skip_byte_order_mark(reader->bytes),
                      JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error, reader->err);
    if (!json && reader->err->status != RS_ERR_MEMORY)
        rs_error_set(reader->err, RS_ERR_FORMAT, "line %d, column %d: invalid JSON: %s%s",
                     error.line, error.column, error.text,
                     syntax_hint(text.at, text.at + (error.position > 0 ? error.position : 0)));
    return json;
}

/* Comes first, because the keys of a newer version are not misspellings. */
static bool check_version(const rs_json *root) {
    const rs_json node = rs_json_member(root, "version");
    if (!node.json)
        return rs_json_fail(root, "a scene file is a JSON object with \"version\": %d%s",
                            FORMAT_VERSION,
                            rs_json_has(root, "asset") ? "; if this is glTF, name it .gltf" : "");
    uint32_t version = 0;
    const rs_field field = RS_INTEGER("version", &version, RS_BETWEEN(1, UINT32_MAX));
    if (!field.read(&field, &node)) return false;
    return version <= FORMAT_VERSION ||
           rs_json_fail(root, "this is a version %u scene file, and rastrum %s reads version %d",
                        version, rs_version(), FORMAT_VERSION);
}

static bool read_sections(const rs_reader *reader, const rs_json *root) {
    const rs_field fields[] = {RS_NESTED("version"), RS_NESTED("render"), RS_NESTED("environment"),
                               RS_NESTED("cameras"), RS_NESTED("lights"), RS_NESTED("materials"),
                               RS_NESTED("objects")};
    if (!check_version(root) || !rs_read_fields(root, fields, RS_COUNT_OF(fields))) return false;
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
    const rs_json root = {.json = parse(reader), .err = reader->err};
    const bool ok = root.json && read_sections(reader, &root);
    json_decref(root.json);
    return ok;
}
