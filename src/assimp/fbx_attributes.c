/* The properties of FBX cameras and lights. Assimp takes FieldOfView as horizontal, though the
 * files of Maya and MotionBuilder mean it as vertical or give a focal length. It has no
 * orthographic cameras, and a light that states no decay gets a quadratic one. */
#include <stdio.h>
#include <stdlib.h>

#include "fbx_records.h"
#include "model.h"

/* A camera or a light is two objects: a Model, which has its name, and a NodeAttribute. */
typedef struct object {
    int64_t id;
    bool is_attribute;
    rs_text name;
    rs_fbx_list properties;
} object;

typedef RS_LIST(object) object_list;

/* A binary file has "NAME\0\1Model", and a text file "Model::NAME". */
static rs_text without_class(rs_text name) {
    const char *mark = memchr(name.at, 0, rs_text_size(name));
    if (mark) return (rs_text){name.at, mark};
    return rs_text_starts_any_case(name, "Model::") ? (rs_text){name.at + 7, name.end} : name;
}

static int compare_ids(const void *left, const void *right) {
    const object *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static bool list_objects(const rs_assimp_model *model, rs_fbx_list records, object_list *list) {
    for (rs_fbx_record record; rs_fbx_next(&records, &record);) {
        rs_fbx_value values[3]; /* the id, the name and the kind */
        rs_fbx_values(&record, values, RS_COUNT_OF(values));
        if (!rs_text_is(values[2].text, "Camera") && !rs_text_is(values[2].text, "Light")) continue;
        const object next = {values[0].id, rs_text_is(record.name, "NodeAttribute"),
                             without_class(values[1].text),
                             rs_fbx_find(record.children, "Properties70").children};
        if (!RS_LIST_PUSH(list, next, model->err)) return false;
    }
    if (list->items) qsort(list->items, list->count, sizeof *list->items, compare_ids);
    return true;
}

static const object *find_object(const object_list *list, int64_t id) {
    return bsearch(&(object){.id = id}, list->items, list->count, sizeof(object), compare_ids);
}

static void give_to_nodes(const rs_assimp_model *model, rs_fbx_list connections,
                          const object_list *list) {
    for (rs_fbx_record record; list->items && rs_fbx_next(&connections, &record);) {
        rs_fbx_value values[3]; /* the kind, the child and the parent */
        rs_fbx_values(&record, values, RS_COUNT_OF(values));
        const object *attribute = find_object(list, values[1].id);
        const object *body = find_object(list, values[2].id);
        if (!attribute || !attribute->is_attribute || !body) continue;
        struct aiString name;
        (void)snprintf(name.data, sizeof name.data, "%.*s", (int)rs_text_size(body->name),
                       body->name.at);
        rs_assimp_node *node = rs_assimp_find_node(model, name.data);
        if (node) node->fbx_properties = &attribute->properties;
    }
}

/* The list lasts until the process ends. */
bool rs_assimp_read_fbx_attributes(const rs_assimp_model *model, rs_bytes file) {
    static object_list list;
    if (!model->source->mNumCameras && !model->source->mNumLights) return true;
    const rs_fbx_list sections = rs_fbx_open(file);
    if (!list_objects(model, rs_fbx_find(sections, "Objects").children, &list)) return false;
    give_to_nodes(model, rs_fbx_find(sections, "Connections").children, &list);
    return true;
}

double rs_assimp_fbx_property(const rs_assimp_node *node, const char *name, double otherwise) {
    if (!node->fbx_properties) return otherwise;
    rs_fbx_list properties = *node->fbx_properties;
    for (rs_fbx_record record; rs_fbx_next(&properties, &record);) {
        rs_fbx_value values[5]; /* the name, two types, flags and the number */
        rs_fbx_values(&record, values, RS_COUNT_OF(values));
        if (rs_text_is(values[0].text, name)) return values[4].number;
    }
    return otherwise;
}
