/* Generates the normals that a file leaves out. This runs on the whole file, before it is divided
 * into parts, so that a scan with several textures shows no seam between them. */
#include <stdlib.h>

#include "io/obj/model.h"
#include "scene/mesh/normals.h"

static bool lacks_normal(const rs_obj_model *model, size_t corner) {
    if (!model->indices[RS_OBJ_NORMAL]) return true;
    const size_t index = model->indices[RS_OBJ_NORMAL][corner];
    if (index == RS_OBJ_NONE) return true;
    const float *normal = model->normals + 3 * index;
    return normal[0] == 0 && normal[1] == 0 && normal[2] == 0;
}

static bool generate(const rs_obj_model *model, rs_corner_normals *generated) {
    uint32_t *groups = rs_alloc(model->triangle_count, sizeof *groups, model->reader->err);
    if (!groups) return false;
    for (size_t i = 0; i < model->runs.count; i++) {
        const rs_obj_run run = model->runs.items[i];
        for (uint32_t j = 0; j < run.count; j++) groups[run.first + j] = run.smoothing;
    }
    const rs_mesh_data whole = {.vertex_count = (uint32_t)model->counts[RS_OBJ_POSITION],
                                .triangle_count = model->triangle_count,
                                .indices = model->indices[RS_OBJ_POSITION],
                                .positions = model->positions};
    const bool ok = rs_find_corner_normals(
        &whole, RS_DEFAULT_CREASE_DEGREES, groups, generated,
        rs_percent(model->reader->progress, RS_OBJ_NORMALS_PERCENT), model->reader->err);
    free(groups);
    return ok;
}

/* Appends the file's own normals to the generated ones, and uses them wherever it gives them. */
static bool restore_given(const rs_obj_model *model, rs_corner_normals *generated) {
    const size_t given = model->counts[RS_OBJ_NORMAL], bytes = 3 * sizeof(float);
    if (!given) return true;
    size_t capacity = 0;
    if (!rs_reserve(&generated->normals, &capacity, generated->count + given, bytes,
                    model->reader->err))
        return false;
    memcpy(generated->normals + 3 * (size_t)generated->count, model->normals, given * bytes);
    for (size_t i = 0; i < 3 * (size_t)model->triangle_count; i++)
        if (!lacks_normal(model, i))
            generated->indices[i] = generated->count + model->indices[RS_OBJ_NORMAL][i];
    return true;
}

/* Points and lines need none. */
static bool has_all_normals(const rs_obj_model *model) {
    for (size_t i = 0; i < model->runs.count; i++) {
        const rs_obj_run run = model->runs.items[i];
        if (run.topology != RS_TRIANGLES) continue;
        for (size_t corner = 0; corner < 3 * (size_t)run.count; corner++)
            if (lacks_normal(model, 3 * (size_t)run.first + corner)) return false;
    }
    return true;
}

bool rs_obj_complete_normals(rs_obj_model *model) {
    if (has_all_normals(model)) return true;

    rs_corner_normals generated;
    if (!generate(model, &generated)) return false;
    const bool ok = restore_given(model, &generated);
    free(model->normals);
    free(model->indices[RS_OBJ_NORMAL]);
    model->normals = generated.normals;
    model->indices[RS_OBJ_NORMAL] = generated.indices;
    model->generated_normals = generated.count;
    model->counts[RS_OBJ_NORMAL] += generated.count;
    return ok;
}
