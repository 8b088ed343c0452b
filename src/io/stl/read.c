/* STL: the steps from a file to a scene. docs/ply-stl.md says what is read, and how. */
#include "base/parallel.h"
#include "io/stl/model.h"

static void read_chunk(void *context, size_t index) {
    const rs_stl_model *model = context;
    rs_stl_chunk chunk = model->chunks.items[index]; /* neighbours share cache lines */
    (void)rs_stl_read_text(model, &chunk);
    rs_welder_end(&chunk.welder);
    model->chunks.items[index] = chunk;
}

static bool read_chunks(rs_stl_model *model) {
    const rs_reader *reader = model->reader;
    if (!rs_parallel_step(0, model->chunks.count, read_chunk, model,
                          rs_percent(reader->progress, RS_RAW_READ_PERCENT), reader->err))
        return false;
    for (size_t i = 0; i < model->chunks.count; i++) {
        const rs_stl_chunk *chunk = &model->chunks.items[i];
        if (chunk->error.status == RS_OK) continue;
        *reader->err = chunk->error;
        if (chunk->error_at)
            rs_error_prefix(reader->err, "line %zu",
                            rs_text_line_number(model->text, chunk->error_at));
        return false;
    }
    return true;
}

static bool allocate_mesh(rs_stl_model *model) {
    rs_error *err = model->reader->err;
    size_t vertices = 0, triangles = 0;
    for (size_t i = 0; i < model->chunks.count; i++) {
        rs_stl_chunk *chunk = &model->chunks.items[i];
        chunk->first_vertex = vertices;
        chunk->first_triangle = triangles;
        vertices += chunk->welder.keys.count;
        triangles += chunk->indices.count / 3;
    }
    if (!rs_stl_check_count(triangles, err)) return false;
    if (!model->chunks.items[model->chunks.count - 1].closed)
        rs_warn(model->reader, "the file ends without \"endsolid\"; it may have been cut off");
    rs_raw_mesh *raw = &model->raw;
    raw->mesh.vertex_count = (uint32_t)vertices;
    raw->mesh.triangle_count = (uint32_t)triangles;
    raw->mesh.indices = rs_alloc(triangles, 3 * sizeof(uint32_t), err);
    raw->exact = rs_alloc(vertices, 3 * sizeof(double), err);
    return raw->mesh.indices && raw->exact;
}

static void free_triangles(rs_stl_chunk *chunk) {
    free(chunk->welder.keys.items);
    free(chunk->indices.items);
    chunk->welder.keys.items = NULL;
    chunk->indices.items = NULL;
}

static void merge_chunk(void *context, size_t index) {
    const rs_stl_model *model = context;
    rs_stl_chunk *chunk = &model->chunks.items[index];
    memcpy(model->raw.exact + 3 * chunk->first_vertex, chunk->welder.keys.items,
           chunk->welder.keys.count * sizeof(rs_weld_key));
    uint32_t *indices = model->raw.mesh.indices + 3 * chunk->first_triangle;
    for (size_t i = 0; i < chunk->indices.count; i++)
        indices[i] = chunk->indices.items[i] + (uint32_t)chunk->first_vertex;
    free_triangles(chunk);
}

static void release_all_but_names(const rs_stl_model *model) {
    const char *start = model->text.at;
    for (size_t i = 0; i < model->chunks.count; i++) {
        for (size_t j = 0; j < model->chunks.items[i].solids.count; j++) {
            const rs_text name = model->chunks.items[i].solids.items[j].name;
            rs_file_release(model->reader->bytes, start, name.at);
            start = name.end;
        }
    }
    rs_file_release(model->reader->bytes, start, model->text.end);
}

static bool read_text(rs_stl_model *model) {
    const rs_reader *reader = model->reader;
    if (!rs_stl_split_text(model) || !read_chunks(model)) return false;
    release_all_but_names(model);
    return allocate_mesh(model) && rs_parallel_step(0, model->chunks.count, merge_chunk, model,
                                                    rs_percent(reader->progress, 0), reader->err);
}

/* Makes triangles `first` to `end` a part, if there are any. */
static bool add_part(rs_stl_model *model, rs_raw_part part, size_t first, size_t end) {
    rs_raw_mesh *raw = &model->raw;
    if (first == end) return true;
    if (first > 0 && !raw->triangle_parts) {
        raw->triangle_parts =
            rs_alloc(raw->mesh.triangle_count, sizeof(uint32_t), model->reader->err);
        if (!raw->triangle_parts) return false;
    }
    for (size_t i = first; raw->triangle_parts && i < end; i++)
        raw->triangle_parts[i] = (uint32_t)model->parts.count;
    return RS_LIST_PUSH(&model->parts, part, model->reader->err);
}

static bool find_parts(rs_stl_model *model) {
    rs_raw_part part = {.material = rs_scene_add_material(model->reader->scene, &model->material,
                                                          model->reader->err)};
    if (!part.material.id) return false;
    size_t first = 0;
    for (size_t i = 0; i < model->chunks.count; i++) {
        const rs_stl_chunk *chunk = &model->chunks.items[i];
        for (size_t j = 0; j < chunk->solids.count; j++) {
            const size_t end = chunk->first_triangle + chunk->solids.items[j].first_triangle;
            if (!add_part(model, part, first, end)) return false;
            part.name = chunk->solids.items[j].name;
            first = end;
        }
    }
    return add_part(model, part, first, model->raw.mesh.triangle_count);
}

bool rs_read_stl(const rs_reader *reader) {
    rs_stl_model model = {.reader = reader, .material = rs_default_material()};
    model.material.two_sided = true;
    const bool ok =
        (rs_stl_is_binary(reader->bytes) ? rs_stl_read_binary(&model) : read_text(&model)) &&
        find_parts(&model) &&
        rs_raw_mesh_repair(reader, &model.raw, rs_percent(reader->progress, RS_RAW_MEND_PERCENT)) &&
        rs_raw_mesh_add(reader, &model.raw, model.parts.items, model.parts.count);
    for (size_t i = 0; i < model.chunks.count; i++) {
        free_triangles(&model.chunks.items[i]);
        free(model.chunks.items[i].solids.items);
    }
    free(model.chunks.items);
    free(model.parts.items);
    rs_raw_mesh_free(&model.raw);
    return ok;
}
