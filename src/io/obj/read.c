/* Wavefront OBJ: the steps from a file to a scene. docs/obj.md says what is read, and how. */
#include <stdlib.h>

#include "io/obj/mtl.h"

static bool add_instance(const rs_obj_model *model, rs_obj_part *part, rs_material material) {
    const rs_reader *reader = model->reader;
    const double *origin = model->origin;
    char *name = rs_text_copy(part->name, reader->err);
    if (!name) return false;
    const rs_instance_desc desc = {
        .mesh = rs_scene_adopt_mesh(reader->scene, &part->mesh, reader->err),
        .material = material,
        .transform = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, origin[0], origin[1], origin[2], 1},
        .name = name};
    const bool ok = desc.mesh.id && rs_scene_add_instance(reader->scene, &desc, reader->err);
    free(name);
    return ok;
}

static bool add_parts(const rs_obj_model *model) {
    rs_material *materials = rs_alloc(model->parts.count, sizeof *materials, model->reader->err);
    bool ok = materials && rs_obj_add_materials(model, materials);
    for (size_t i = 0; ok && i < model->parts.count; i++)
        ok = add_instance(model, &model->parts.items[i], materials[i]);
    free(materials);
    return ok;
}

static void free_model(rs_obj_model *model) {
    for (size_t i = 0; i < model->chunk_count; i++) {
        free(model->chunks[i].corners.items);
        free(model->chunks[i].faces.items);
        free(model->chunks[i].settings.items);
    }
    for (size_t i = 0; i < model->parts.count; i++) rs_mesh_data_free(&model->parts.items[i].mesh);
    for (int list = 0; list < RS_OBJ_LISTS; list++) rs_free_large(model->indices[list]);
    free(model->chunks);
    free(model->exact_positions);
    rs_free_large(model->positions);
    rs_free_large(model->uvs);
    rs_free_large(model->normals);
    free(model->colors);
    free(model->runs.items);
    free(model->parts.items);
    free(model->materials.items);
    free(model->libraries.items);
    rs_names_free(&model->material_numbers);
}

bool rs_read_obj(const rs_reader *reader) {
    rs_obj_model model = {.reader = reader};
    const bool ok = rs_obj_parse(&model) && rs_obj_triangulate(&model) &&
                    rs_obj_find_parts(&model) && rs_obj_complete_normals(&model) &&
                    rs_obj_build_meshes(&model) && add_parts(&model);
    free_model(&model);
    return ok;
}
