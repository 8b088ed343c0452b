#include "io/scene_file/prototype.h"

#include <stdio.h>
#include <stdlib.h>

#include "scene/animation/deformer.h"

static rs_prototype *append(rs_prototypes *prototypes, json_t **index, const char *key) {
    rs_error *err = prototypes->reader->err;
    if (!*index) *index = json_object();
    const size_t at = prototypes->list.count;
    const bool ok = RS_LIST_PUSH(&prototypes->list, (rs_prototype){0}, err) &&
                    rs_remember(*index, key, at, err);
    return ok ? &prototypes->list.items[at] : NULL;
}

static size_t followers_in(const rs_scene *scene, const rs_binding *binding) {
    return binding->follower == RS_FOLLOWER_LIGHT ? scene->lights.count : scene->instances.count;
}

/* Takes back the bindings from `first` on, once their followers have been. */
static bool take_bindings(rs_scene *scene, size_t first, rs_prototype *model, rs_error *err) {
    const size_t end = scene->rig.bindings.count;
    scene->rig.bindings.count = first;
    model->bindings = rs_alloc(end - first, sizeof *model->bindings, err);
    for (size_t i = first; model->bindings && i < end; i++) {
        rs_binding binding = scene->rig.bindings.items[i];
        if (binding.follower == RS_FOLLOWER_CAMERA) continue;
        binding.index -= followers_in(scene, &binding);
        model->bindings[model->binding_count++] = binding;
    }
    return model->bindings;
}

bool rs_prototype_bind(const rs_prototype *prototype, rs_scene *scene, const rs_transform *where,
                       rs_error *err) {
    for (size_t i = 0; i < prototype->binding_count; i++) {
        rs_binding binding = prototype->bindings[i];
        binding.index += followers_in(scene, &binding);
        binding.outer = *where;
        if (!RS_LIST_PUSH(&scene->rig.bindings, binding, err)) return false;
    }
    return true;
}

/* Reads the model into the scene, then takes back all that has a place in it. */
static bool read_model(const rs_reader *reader, const char *reference, rs_prototype *model) {
    rs_scene *scene = reader->scene;
    const size_t instances = scene->instances.count, lights = scene->lights.count;
    const size_t cameras = scene->cameras.count, bindings = scene->rig.bindings.count;
    if (!rs_reader_include(reader, reference)) return false;
    model->part_count = scene->instances.count - instances;
    model->light_count = scene->lights.count - lights;
    scene->instances.count = instances;
    scene->lights.count = lights;
    scene->cameras.count = cameras;
    if (!take_bindings(scene, bindings, model, reader->err)) return false;
    model->parts = rs_duplicate(scene->instances.items + instances, model->part_count,
                                sizeof *model->parts, reader->err);
    if (!model->parts || model->light_count == 0) return model->parts;
    model->lights = rs_duplicate(scene->lights.items + lights, model->light_count,
                                 sizeof *model->lights, reader->err);
    return model->lights;
}

rs_prototype *rs_prototype_of_model(rs_prototypes *prototypes, const char *reference,
                                    rs_progress progress) {
    const json_t *known = json_object_get(prototypes->models, reference);
    if (known) return &prototypes->list.items[json_integer_value(known)];
    rs_prototype *model = append(prototypes, &prototypes->models, reference);
    rs_reader reader = *prototypes->reader;
    reader.progress = progress;
    return model && read_model(&reader, reference, model) ? model : NULL;
}

static bool make_shape(const rs_reader *reader, const rs_shape_desc *desc, rs_prototype *shape) {
    rs_mesh_data mesh;
    if (!rs_shape_create(desc, &mesh, reader->err)) return false;
    const rs_instance_data part = {.mesh = rs_scene_adopt_mesh(reader->scene, &mesh, reader->err),
                                   .transform = RS_IDENTITY,
                                   .name = "",
                                   .file = reader->scene->current_file};
    if (!part.mesh.id) return false;
    shape->part_count = 1;
    shape->parts = rs_duplicate(&part, 1, sizeof part, reader->err);
    return shape->parts;
}

rs_prototype *rs_prototype_of_shape(rs_prototypes *prototypes, const rs_shape_desc *shape) {
    char key[64];
    (void)snprintf(key, sizeof key, "%u %u %a", shape->shape, shape->segments, shape->thickness);
    const json_t *known = json_object_get(prototypes->shapes, key);
    if (known) return &prototypes->list.items[json_integer_value(known)];
    rs_prototype *made = append(prototypes, &prototypes->shapes, key);
    return made && make_shape(prototypes->reader, shape, made) ? made : NULL;
}

void rs_prototypes_free(rs_prototypes *prototypes) {
    for (size_t i = 0; i < prototypes->list.count; i++) {
        free(prototypes->list.items[i].parts);
        free(prototypes->list.items[i].lights);
        free(prototypes->list.items[i].bindings);
    }
    free(prototypes->list.items);
    json_decref(prototypes->models);
    json_decref(prototypes->shapes);
}

void rs_prototype_measure(rs_prototype *prototype, const rs_scene *scene) {
    if (prototype->measured) return;
    prototype->measured = true;
    prototype->bounds = RS_EMPTY_BOX;
    bool any_shown = false;
    for (size_t i = 0; i < prototype->part_count; i++) any_shown |= !prototype->parts[i].hidden;
    for (size_t i = 0; i < prototype->part_count; i++) {
        const rs_instance_data *part = &prototype->parts[i];
        if (part->hidden && any_shown) continue;
        const rs_mesh_data *mesh = rs_mesh_of(scene, part);
        const rs_transform world = rs_instance_to_world(scene, NULL, part);
        const rs_box *subject = mesh->splats ? &mesh->splats->subject : NULL;
        for (int j = 0; subject && subject->low[0] <= subject->high[0] && j < 8; j++)
            rs_box_add(&prototype->bounds, rs_transform_point(&world, rs_box_corner(subject, j)));
        for (size_t corner = 0; corner < 3 * (size_t)mesh->triangle_count; corner++) {
            const rs_dvec3 vertex = rs_posed_position(scene, mesh, mesh->indices[corner]);
            rs_box_add(&prototype->bounds, rs_transform_point(&world, vertex));
        }
    }
}
