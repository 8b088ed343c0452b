/* Triangles are sorted into the blocks of positions that they touch, and a task smooths each block.
 * Then the mesh gets the copies of vertices that creases call for. */
#include "scene/mesh/normals.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "scene/mesh/block_normals.h"
#include "scene/mesh/buckets.h"
#include "scene/mesh/position_remap.h"

enum { BLOCK = 1 << 12 }; /* positions to a task */

typedef struct block {
    rs_vertex_copies made;
    size_t first_copy; /* its number as a vertex */
} block;

typedef struct smoother {
    rs_smoothing rules;
    rs_buckets triangles; /* by block */
    block *blocks;
    size_t block_count;
    float *normals; /* zero until they are set */
    size_t count;   /* of vertices and copies */
    atomic_bool out_of_memory;

    /* What the copies are added to. Its vertex count is the one without them. */
    const rs_mesh_data *target;
} smoother;

static bool is_set(const float normal[3]) {
    return normal[0] != 0 || normal[1] != 0 || normal[2] != 0;
}

/* ---- Smoothing ------------------------------------------------------------------------------ */

static size_t block_size(const smoother *job, size_t index) {
    const size_t left = job->rules.mesh->vertex_count - index * BLOCK;
    return left < BLOCK ? left : BLOCK;
}

static void smooth_block(void *context, size_t index) {
    smoother *job = context;
    const uint32_t *starts = job->triangles.starts + index;
    const rs_position_block positions = {index * BLOCK, block_size(job, index),
                                         job->triangles.items + starts[0], starts[1] - starts[0]};
    rs_vertex_copies made = {0}; /* local, since neighbours in `blocks` share cache lines */
    if (!rs_smooth_block(&job->rules, positions, job->normals, &made)) job->out_of_memory = true;
    job->blocks[index].made = made;
}

static size_t find_blocks(const void *context, uint32_t first, uint32_t count,
                          rs_bucket_entry *entries) {
    const rs_smoothing *rules = context;
    size_t listed = 0;
    for (uint32_t triangle = first; triangle < first + count; triangle++) {
        const uint32_t *vertices = rules->mesh->indices + 3 * (size_t)triangle;
        const uint32_t a = rs_remap_vertex(rules->position_remap, vertices[0]) / BLOCK,
                       b = rs_remap_vertex(rules->position_remap, vertices[1]) / BLOCK,
                       c = rs_remap_vertex(rules->position_remap, vertices[2]) / BLOCK;
        entries[listed++] = (rs_bucket_entry){triangle, a};
        if (b != a) entries[listed++] = (rs_bucket_entry){triangle, b};
        if (c != a && c != b) entries[listed++] = (rs_bucket_entry){triangle, c};
    }
    return listed;
}

static bool smooth(smoother *job, rs_progress progress, rs_error *err) {
    const rs_mesh_data *mesh = job->rules.mesh;
    uint32_t *remap = NULL;
    bool ok = rs_build_position_remap(mesh, &remap, rs_percent(progress, 15), err);
    job->rules.position_remap = remap;
    ok = ok &&
         rs_buckets_fill(&job->triangles, mesh->triangle_count, job->block_count, find_blocks,
                         &job->rules, rs_percent(progress, 20), err) &&
         rs_parallel_step(0, job->block_count, smooth_block, job, rs_percent(progress, 60), err);
    rs_buckets_free(&job->triangles);
    rs_free_large(remap);
    return ok && (!job->out_of_memory ||
                  rs_fail(err, RS_ERR_MEMORY, "out of memory while generating normals"));
}

/* ---- Copies --------------------------------------------------------------------------------- */

static bool extend(float **attribute, size_t width, size_t count, rs_error *err) {
    size_t capacity = 0; /* so that it grows to just what is asked for */
    return !*attribute || rs_reserve(attribute, &capacity, count, width * sizeof(float), err);
}

static bool make_room_for_copies(smoother *job, rs_mesh_data *target, rs_error *err) {
    size_t count = target->vertex_count;
    for (size_t i = 0; i < job->block_count; i++) {
        job->blocks[i].first_copy = count;
        count += job->blocks[i].made.copies.count;
    }
    if (count >= UINT32_MAX)
        return rs_fail(err, RS_ERR_LIMIT, "a mesh needs more than %u vertices", UINT32_MAX);
    job->count = count;
    if (count == target->vertex_count) return true;
    if (target->positions) {
        target->map.numbers = rs_alloc(count - target->vertex_count, sizeof(uint32_t), err);
        if (!target->map.numbers) return false;
    }
    return extend(&job->normals, 3, count, err) && extend(&target->positions, 3, count, err) &&
           extend(&target->tangents, 4, count, err) && extend(&target->uvs[0], 2, count, err) &&
           extend(&target->uvs[1], 2, count, err) && extend(&target->colors, 4, count, err);
}

static void repeat(float *attribute, size_t width, size_t to, size_t from) {
    if (attribute) memcpy(attribute + width * to, attribute + width * from, width * sizeof(float));
}

static void finish_block(void *context, size_t index) {
    const smoother *job = context;
    const rs_mesh_data *target = job->target;
    const block *own = &job->blocks[index];
    for (size_t i = 0; i < own->made.copies.count; i++) {
        const rs_vertex_copy *added = &own->made.copies.items[i];
        const size_t vertex = own->first_copy + i;
        memcpy(job->normals + 3 * vertex, added->normal, sizeof added->normal);
        if (target->map.numbers) target->map.numbers[vertex - target->vertex_count] = added->source;
        repeat(target->positions, 3, vertex, added->source);
        repeat(target->tangents, 4, vertex, added->source);
        repeat(target->uvs[0], 2, vertex, added->source);
        repeat(target->uvs[1], 2, vertex, added->source);
        repeat(target->colors, 4, vertex, added->source);
    }
    for (size_t i = 0; i < own->made.moves.count; i++) {
        const rs_corner_move next = own->made.moves.items[i];
        target->indices[next.corner] = (uint32_t)own->first_copy + next.copy;
    }
    float *normals = job->normals + 3 * index * BLOCK;
    for (size_t i = 0; i < block_size(job, index); i++)
        if (!is_set(normals + 3 * i)) normals[3 * i + 2] = 1; /* no triangle uses it */
}

/* `target` is the mesh of `rules`, or has a copy of its indices. */
static bool generate(const rs_smoothing *rules, rs_mesh_data *target, rs_progress progress,
                     rs_error *err) {
    const size_t blocks = ((size_t)target->vertex_count + BLOCK - 1) / BLOCK;
    smoother job = {.rules = *rules,
                    .blocks = rs_alloc(blocks, sizeof(block), err),
                    .block_count = blocks,
                    .normals = rs_alloc(target->vertex_count, sizeof(float[3]), err),
                    .target = target};
    const bool ok = job.blocks && job.normals && smooth(&job, progress, err) &&
                    make_room_for_copies(&job, target, err) &&
                    rs_parallel_step(0, blocks, finish_block, &job, rs_percent(progress, 5), err);
    for (size_t i = 0; job.blocks && i < blocks; i++) {
        free(job.blocks[i].made.copies.items);
        free(job.blocks[i].made.moves.items);
    }
    free(job.blocks);
    free(target->normals);
    target->normals = job.normals;
    if (!ok) return false;
    target->normals_generated = true;
    target->map.count = (uint32_t)job.count - target->vertex_count;
    target->vertex_count = (uint32_t)job.count;
    return true;
}

bool rs_mesh_generate_normals(rs_mesh_data *mesh, float crease_degrees, rs_progress progress,
                              rs_error *err) {
    const rs_smoothing rules = rs_smoothing_of(mesh, crease_degrees, NULL);
    return generate(&rules, mesh, progress, err);
}

bool rs_find_corner_normals(const rs_mesh_data *mesh, float crease_degrees, const uint32_t *groups,
                            rs_corner_normals *result, rs_progress progress, rs_error *err) {
    const rs_smoothing rules = rs_smoothing_of(mesh, crease_degrees, groups);
    rs_mesh_data bare = {
        .vertex_count = mesh->vertex_count,
        .indices = rs_duplicate(mesh->indices, mesh->triangle_count, sizeof(uint32_t[3]), err)};
    const bool ok = bare.indices && generate(&rules, &bare, progress, err);
    if (!ok) rs_mesh_data_free(&bare);
    *result = (rs_corner_normals){bare.normals, bare.vertex_count, bare.indices};
    return ok;
}
