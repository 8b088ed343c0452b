/* Wavefront OBJ: the steps from a file to a scene. docs/obj.md says what is read, and how. */
#include <stdlib.h>

#include "io/common/origin.h"
#include "io/obj/mtl.h"
#include "scene/mesh/vertex_list.h"

/* The meshes share the file's vertex list, which takes over the positions. */
static bool add_parts(rs_obj_model *model) {
    const rs_reader *reader = model->reader;
    rs_vertex_list *list = rs_scene_add_vertex_list(
        reader->scene, (uint32_t)model->counts[RS_OBJ_POSITION], model->origin, reader->err);
    if (!list) return false;
    list->positions = model->positions;
    model->positions = NULL;
    rs_material *materials = rs_alloc(model->parts.count, sizeof *materials, reader->err);
    bool ok = materials && rs_obj_add_materials(model, materials);
    for (size_t i = 0; ok && i < model->parts.count; i++) {
        rs_obj_part *part = &model->parts.items[i];
        part->mesh.map.list = list;
        ok = rs_add_mesh_at(reader, &part->mesh, model->origin, materials[i], part->name);
    }
    free(materials);
    return ok;
}

static void free_model(rs_obj_model *model) {
    for (size_t i = 0; i < model->chunk_count; i++) {
        free(model->chunks[i].corners.items);
        free(model->chunks[i].faces.items);
        free(model->chunks[i].settings.items);
        free(model->chunks[i].polypaint.items);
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
