/* Parts to meshes: each distinct combination of position, texture coordinate and normal becomes a
 * vertex. */
#include <stdatomic.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "io/obj/model.h"
#include "kernels/core/color.h"
#include "scene/mesh/normals.h"

enum {
    BLOCK = 1 << 15,  /* vertices to a task, and triangles to a step of progress */
    MAX_SEARCHED = 32 /* bounds the search at the tip of a cone; past it a vertex is repeated */
};

typedef struct vertex {
    rs_obj_corner corner;
    uint32_t next; /* in its bucket, counted from 1 */
} vertex;

typedef struct builder {
    const rs_obj_model *model;
    rs_mesh_data *mesh;
    RS_LIST(vertex) vertices;
    uint32_t *buckets; /* by position, which follows the file's own locality; counted from 1 */
    size_t bucket_mask;
    bool has_normals, has_uvs, has_colors, has_given_normals;
} builder;

static rs_obj_corner corner_at(const builder *b, size_t i) {
    const rs_obj_model *model = b->model;
    const uint32_t *uvs = model->indices[RS_OBJ_UV];
    return (rs_obj_corner){{model->indices[RS_OBJ_POSITION][i], uvs ? uvs[i] : RS_OBJ_NONE,
                            b->has_normals ? model->indices[RS_OBJ_NORMAL][i] : RS_OBJ_NONE}};
}

static const float *color_of(const rs_obj_model *model, rs_obj_corner corner) {
    if (!model->colors) return NULL;
    const float *color = model->colors + 4 * (size_t)corner.index[RS_OBJ_POSITION];
    return color[3] > 0 ? color : NULL;
}

static bool find_vertex(builder *b, rs_obj_corner corner, uint32_t *index) {
    uint32_t *bucket = &b->buckets[corner.index[RS_OBJ_POSITION] & b->bucket_mask];
    uint32_t candidate = *bucket;
    for (int i = 0; candidate && i < MAX_SEARCHED; i++) {
        const vertex *known = &b->vertices.items[candidate - 1];
        if (memcmp(&known->corner, &corner, sizeof corner) == 0) {
            *index = candidate - 1;
            return true;
        }
        candidate = known->next;
    }
    *index = (uint32_t)b->vertices.count;
    if (!RS_LIST_PUSH(&b->vertices, ((vertex){corner, *bucket}), NULL)) return false;
    *bucket = *index + 1;
    b->has_uvs = b->has_uvs || corner.index[RS_OBJ_UV] != RS_OBJ_NONE;
    b->has_given_normals |= corner.index[RS_OBJ_NORMAL] >= b->model->generated_normals;
    b->has_colors = b->has_colors || color_of(b->model, corner);
    return true;
}

static bool index_run(builder *b, rs_obj_run run, uint32_t *index) {
    const rs_progress all = rs_percent(b->model->reader->progress, RS_OBJ_MESHES_PERCENT);
    for (size_t done = 0; done < run.count; done += BLOCK) {
        const size_t first = run.first + done,
                     count = run.count - done < BLOCK ? run.count - done : BLOCK;
        for (size_t i = 3 * first; i < 3 * (first + count); i++)
            if (!find_vertex(b, corner_at(b, i), index++)) return false;
        if (!rs_progress_spend(rs_progress_part(all, (double)count, b->model->triangle_count),
                               NULL))
            return false;
    }
    return true;
}

static bool index_part(builder *b, const rs_obj_part *part) {
    const size_t corners = 3 * (size_t)b->mesh->triangle_count;
    size_t buckets = 1;
    while (buckets < corners && buckets < b->model->counts[RS_OBJ_POSITION]) buckets *= 2;
    b->bucket_mask = buckets - 1;
    b->buckets = rs_alloc(buckets, sizeof *b->buckets, NULL);
    uint32_t *index = b->mesh->indices = rs_alloc(corners, sizeof *index, NULL);
    if (!b->buckets || !index || !RS_LIST_RESERVE(&b->vertices, corners / 4, NULL)) return false;
    for (uint32_t i = part->first_run; i != RS_OBJ_NONE; i = b->model->runs.items[i].next) {
        const rs_obj_run run = b->model->runs.items[i];
        if (!index_run(b, run, index)) return false;
        index += 3 * (size_t)run.count;
    }
    return true;
}

/* What it takes to generate the normals again for other positions. */
static bool keep_smoothing(const builder *b, const rs_obj_part *part) {
    rs_mesh_data *mesh = b->mesh;
    if (!b->model->generated_normals || mesh->topology != RS_TRIANGLES) return true;
    mesh->normals_generated = !b->has_given_normals;
    const rs_obj_run *runs = b->model->runs.items;
    bool by_angle = true;
    for (uint32_t i = part->first_run; i != RS_OBJ_NONE; i = runs[i].next)
        by_angle = by_angle && runs[i].smoothing == RS_GROUP_BY_ANGLE;
    if (by_angle) return true;
    uint32_t *group = mesh->smoothing_groups = rs_alloc(mesh->triangle_count, sizeof *group, NULL);
    for (uint32_t i = part->first_run; group && i != RS_OBJ_NONE; i = runs[i].next)
        for (uint32_t j = 0; j < runs[i].count; j++) *group++ = runs[i].smoothing;
    return group != NULL;
}

static bool allocate_attributes(const builder *b) {
    rs_mesh_data *mesh = b->mesh;
    const size_t count = mesh->vertex_count = mesh->map.count = (uint32_t)b->vertices.count;
    mesh->map.numbers = rs_alloc(count, sizeof *mesh->map.numbers, NULL);
    mesh->positions = rs_alloc(count, 3 * sizeof(float), NULL);
    mesh->normals = b->has_normals ? rs_alloc(count, 3 * sizeof(float), NULL) : NULL;
    mesh->uvs[0] = b->has_uvs ? rs_alloc(count, 2 * sizeof(float), NULL) : NULL;
    mesh->colors = b->has_colors ? rs_alloc(count, 4 * sizeof(float), NULL) : NULL;
    return mesh->map.numbers && mesh->positions && (mesh->normals || !b->has_normals) &&
           (mesh->uvs[0] || !b->has_uvs) && (mesh->colors || !b->has_colors);
}

static void convert_color(const float *written, float scale, float color[4]) {
    for (int i = 0; i < 3; i++)
        color[i] = written ? rs_srgb_decode(fminf(fmaxf(written[i] * scale, 0), 1)) : 1;
    color[3] = 1;
}

static void copy_item(float *to, size_t at, const float *from, size_t index, size_t width) {
    if (index != RS_OBJ_NONE) memcpy(to + width * at, from + width * index, width * sizeof *to);
}

static void fill_block(void *context, size_t block) {
    const builder *b = context;
    const rs_obj_model *model = b->model;
    const rs_mesh_data *mesh = b->mesh;
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK && i < b->vertices.count; i++) {
        const rs_obj_corner corner = b->vertices.items[i].corner;
        mesh->map.numbers[i] = corner.index[RS_OBJ_POSITION];
        copy_item(mesh->positions, i, model->positions, corner.index[RS_OBJ_POSITION], 3);
        if (mesh->normals)
            copy_item(mesh->normals, i, model->normals, corner.index[RS_OBJ_NORMAL], 3);
        if (mesh->uvs[0]) copy_item(mesh->uvs[0], i, model->uvs, corner.index[RS_OBJ_UV], 2);
        if (mesh->colors)
            convert_color(color_of(model, corner), model->color_scale, mesh->colors + 4 * i);
    }
}

typedef struct part_loop {
    const rs_obj_model *model;
    atomic_bool failed;
} part_loop;

static void build_part(void *context, size_t index) {
    part_loop *loop = context;
    rs_obj_part *part = &loop->model->parts.items[index];
    builder b = {.model = loop->model,
                 .mesh = &part->mesh,
                 .has_normals =
                     part->mesh.topology == RS_TRIANGLES || loop->model->points_have_normals};
    if (index_part(&b, part) && keep_smoothing(&b, part) && allocate_attributes(&b)) {
        /* A part that is most of the file takes all cores, which the others leave idle. */
        const bool dominant = part->mesh.triangle_count > loop->model->triangle_count / 2;
        rs_parallel_for(dominant ? 0 : 1, (b.vertices.count + BLOCK - 1) / BLOCK, fill_block, &b);
    } else {
        atomic_store(&loop->failed, true);
    }
    rs_free_large(b.buckets);
    rs_free_large(b.vertices.items);
}

bool rs_obj_build_meshes(rs_obj_model *model) {
    part_loop loop = {.model = model};
    if (!rs_parallel_step(0, model->parts.count, build_part, &loop,
                          rs_percent(model->reader->progress, 0), model->reader->err))
        return false;
    return !atomic_load(&loop.failed) ||
           rs_fail(model->reader->err, RS_ERR_MEMORY, "out of memory while building meshes");
}
