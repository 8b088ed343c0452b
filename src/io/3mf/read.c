/* 3MF: the steps from a file to a scene. docs/off-3mf.md says what is read, and how. */
#include <stdlib.h>

#include "io/3mf/model.h"

enum {
    MAX_HEIGHT = 256,    /* of a tree of components */
    FREE_NODES = 1 << 20 /* in all trees, beyond the references that the file spells out */
};

static bool bad_object(const rs_3mf_model *model, const rs_3mf_resource *resource, rs_status status,
                       const char *fault) {
    return rs_fail(model->reader->err, status, "%s: object %u %s",
                   rs_package_name(&model->package, resource->part), resource->id, fault);
}

static bool check_nodes(const rs_3mf_model *model, size_t nodes) {
    const size_t limit =
        (size_t)fmin(FREE_NODES + (double)model->reference_count, RS_MAX_INSTANCES);
    return nodes <= limit || rs_fail(model->reader->err, RS_ERR_LIMIT,
                                     "components multiply past the limit of %zu copies", limit);
}

/* Visits each object once, so a tree that doubles at every level is refused before it is placed. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_HEIGHT deep
static bool prepare_object(rs_3mf_model *model, uint32_t index, uint32_t depth) {
    rs_3mf_resource *resource = &model->resources.items[index];
    if (resource->kind != RS_3MF_OBJECT)
        return bad_object(model, resource, RS_ERR_FORMAT, "is placed, but is not defined");
    rs_3mf_object *object = &resource->object;
    if (object->is_being_counted)
        return bad_object(model, resource, RS_ERR_FORMAT, "is a component of itself (a cycle)");
    if (depth + object->height > MAX_HEIGHT)
        return bad_object(model, resource, RS_ERR_LIMIT, "is nested past the limit of 256 levels");
    if (object->nodes) return true;
    if (object->indices.count && !rs_3mf_add_mesh(model, resource)) return false;
    object->is_being_counted = true;
    object->nodes = object->instances.count ? (uint32_t)object->instances.count : 1;
    for (size_t i = 0; i < object->components.count; i++) {
        const uint32_t child_index = object->components.items[i].object;
        if (!prepare_object(model, child_index, depth + 1)) return false;
        const rs_3mf_object *child = &model->resources.items[child_index].object;
        object->nodes += child->nodes;
        if (object->height <= child->height) object->height = child->height + 1;
        if (!check_nodes(model, object->nodes)) return false;
    }
    object->is_being_counted = false;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_HEIGHT deep
static bool place(const rs_3mf_model *model, const rs_3mf_reference *reference,
                  const rs_transform *parent, double parent_unit) {
    const rs_3mf_resource *resource = &model->resources.items[reference->object];
    const rs_3mf_object *object = &resource->object;
    const double stated = model->parts[resource->part].millimetres;
    const double unit = stated > 0 ? stated : parent_unit;
    rs_transform world = rs_transform_multiply(parent, &reference->transform);
    for (int i = 0; i < 12; i++) world.m[i] *= unit / parent_unit;
    for (size_t i = 0; i < object->instances.count; i++) {
        const rs_instance_data *own = &object->instances.items[i];
        rs_instance_desc desc = {.mesh = own->mesh, .material = own->material, .name = own->name};
        const rs_transform transform = rs_transform_multiply(&world, &own->transform);
        memcpy(desc.transform, transform.m, sizeof transform.m);
        if (!rs_scene_add_instance(model->reader->scene, &desc, model->reader->err))
            return rs_fail_in(model->reader->err, "object %u", resource->id);
    }
    for (size_t i = 0; i < object->components.count; i++)
        if (!place(model, &object->components.items[i], &world, unit)) return false;
    return true;
}

static bool place_items(rs_3mf_model *model) {
    static const rs_transform z_up = {{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1}};
    size_t nodes = 0;
    for (size_t i = 0; i < model->items.count; i++) {
        const uint32_t index = model->items.items[i].object;
        if (!prepare_object(model, index, 1)) return false;
        nodes += model->resources.items[index].object.nodes;
        if (!check_nodes(model, nodes)) return false;
    }
    const double unit = model->parts[model->model_parts.items[0]].millimetres;
    for (size_t i = 0; i < model->items.count; i++)
        if (!place(model, &model->items.items[i], &z_up, unit > 0 ? unit : 1)) return false;
    return true;
}

static void report_omissions(const rs_3mf_model *model) {
    const rs_reader *reader = model->reader;
    if (model->undrawn_element)
        rs_warn(reader, "<%s> is not drawn; export the object as a plain mesh",
                model->undrawn_element);
    if (model->lacks_group)
        rs_warn(reader, "triangles name a property group or a texture that is not defined; drawing "
                        "without it");
    if (model->layers_differ)
        rs_warn(reader, "<multiproperties> blends a texture with another or with varying colours; "
                        "some layers are left out");
}

static void free_resource(const rs_3mf_resource *resource) {
    if (resource->kind == RS_3MF_OBJECT) {
        free(resource->object.positions.items);
        free(resource->object.indices.items);
        free(resource->object.properties.items);
        free(resource->object.components.items);
        free(resource->object.instances.items);
    } else if (resource->kind >= RS_3MF_MATERIALS) {
        free(resource->group.values.items);
        free(resource->group.layers.items);
        free(resource->group.indices.items);
    }
}

bool rs_read_3mf(const rs_reader *reader) {
    rs_3mf_model model = {.reader = reader, .plain.texture = RS_3MF_NONE};
    memcpy(model.plain.color, rs_default_material().base_color, sizeof model.plain.color);
    if (rs_package_open(&model.package, reader, "3MF"))
        model.parts = rs_alloc(model.package.members.count, sizeof *model.parts, reader->err);
    const bool ok =
        model.parts && rs_3mf_parse(&model) && rs_3mf_decode_images(&model) && place_items(&model);
    if (ok) report_omissions(&model);
    for (size_t i = 0; i < model.resources.count; i++) free_resource(&model.resources.items[i]);
    rs_3mf_free_images(&model);
    rs_names_free(&model.resource_numbers);
    rs_names_free(&model.material_numbers);
    free(model.resources.items);
    free(model.materials.items);
    free(model.items.items);
    free(model.model_parts.items);
    free(model.parts);
    rs_package_close(&model.package);
    return ok;
}
