/* Follows the settings through the file, and sorts triangles into parts by object and material. */
#include "io/obj/model.h"
#include "scene/mesh/normals.h"

typedef struct sorter {
    rs_obj_model *model;
    rs_error *err;
    rs_obj_keyword naming; /* the statement that names objects */
    rs_text object, material;
    uint32_t smoothing;
    rs_topology topology;
    uint32_t object_number, material_number; /* none until a face needs them */
    uint32_t sorted;                         /* triangles so far */
    rs_names objects, parts;
} sorter;

/* Exporters that write both use "g" for subsets of an object. */
static rs_obj_keyword find_naming(const rs_obj_model *model) {
    for (size_t i = 0; i < model->chunk_count; i++)
        for (size_t j = 0; j < model->chunks[i].settings.count; j++)
            if (model->chunks[i].settings.items[j].keyword == RS_OBJ_OBJECT) return RS_OBJ_OBJECT;
    return RS_OBJ_GROUP;
}

static uint32_t smoothing_group(rs_text name) {
    int64_t number;
    if (rs_text_is_any_case(name, "off")) return RS_GROUP_FLAT;
    if (rs_text_is_any_case(name, "on")) return 1;
    return rs_text_integer(&name, &number) ? (uint32_t)number : RS_GROUP_BY_ANGLE;
}

static bool apply(sorter *s, const rs_obj_setting *setting) {
    if (setting->keyword == s->naming) {
        s->object = setting->name;
        s->object_number = RS_OBJ_NONE;
    } else if (setting->keyword == RS_OBJ_MATERIAL) {
        s->material = setting->name;
        if (rs_text_is(s->material, "(null)"))
            s->material.end = s->material.at; /* Blender's none */
        s->material_number = RS_OBJ_NONE;
    } else if (setting->keyword == RS_OBJ_SMOOTHING) {
        s->smoothing = smoothing_group(setting->name);
    } else if (setting->keyword == RS_OBJ_TOPOLOGY) {
        s->topology = setting->topology;
    } else if (setting->keyword == RS_OBJ_LIBRARY) {
        return RS_LIST_PUSH(&s->model->libraries, setting->name, s->err);
    }
    return true;
}

static bool number_name(rs_names *names, rs_text name, uint32_t *number, rs_error *err) {
    return *number != RS_OBJ_NONE ||
           rs_names_number(names, name.at, rs_text_size(name), number, err);
}

static rs_obj_part *current_part(sorter *s) {
    rs_obj_model *model = s->model;
    if (!number_name(&s->objects, s->object, &s->object_number, s->err) ||
        !number_name(&model->material_numbers, s->material, &s->material_number, s->err))
        return NULL;
    if (s->material_number == model->materials.count &&
        !RS_LIST_PUSH(&model->materials, s->material, s->err))
        return NULL;
    const uint32_t key[3] = {s->object_number, s->material_number, s->topology};
    uint32_t number;
    if (!rs_names_number(&s->parts, key, sizeof key, &number, s->err)) return NULL;
    const rs_obj_part part = {.name = s->object,
                              .material = s->material_number,
                              .first_run = RS_OBJ_NONE,
                              .mesh.topology = s->topology};
    if (number == model->parts.count && !RS_LIST_PUSH(&model->parts, part, s->err)) return NULL;
    return &model->parts.items[number];
}

/* Gives the triangles before `end` the settings now in force. */
static bool sort_up_to(sorter *s, uint32_t end) {
    if (end == s->sorted) return true;
    rs_obj_part *part = current_part(s);
    const rs_obj_run run = {s->sorted, end - s->sorted, s->smoothing, s->topology, RS_OBJ_NONE};
    const uint32_t number = (uint32_t)s->model->runs.count;
    if (!part || !RS_LIST_PUSH(&s->model->runs, run, s->err)) return false;
    if (part->first_run == RS_OBJ_NONE)
        part->first_run = number;
    else
        s->model->runs.items[part->last_run].next = number;
    part->last_run = number;
    part->mesh.triangle_count += run.count;
    s->sorted = end;
    return true;
}

static bool sort_all(sorter *s) {
    for (size_t i = 0; i < s->model->chunk_count; i++) {
        const rs_obj_chunk *chunk = &s->model->chunks[i];
        for (size_t j = 0; j < chunk->settings.count; j++) {
            const rs_obj_setting *setting = &chunk->settings.items[j];
            if (!sort_up_to(s, (uint32_t)chunk->first_triangle + setting->triangle) ||
                !apply(s, setting))
                return false;
        }
    }
    return sort_up_to(s, s->model->triangle_count);
}

bool rs_obj_find_parts(rs_obj_model *model) {
    const rs_text none = {model->text.at, model->text.at};
    sorter s = {.model = model,
                .err = model->reader->err,
                .naming = find_naming(model),
                .object = none,
                .material = none,
                .smoothing = RS_GROUP_BY_ANGLE,
                .object_number = RS_OBJ_NONE,
                .material_number = RS_OBJ_NONE};
    const bool ok = sort_all(&s);
    rs_names_free(&s.objects);
    rs_names_free(&s.parts);
    return ok;
}
