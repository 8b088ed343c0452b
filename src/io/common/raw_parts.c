/* Converts a repaired mesh to instances. What belongs to a corner or a triangle moves to vertices,
 * which are split where their corners disagree. */
#include "base/parallel.h"
#include "io/common/raw_mesh.h"
#include "io/common/welder.h"
#include "scene/mesh/vertex_list.h"

enum { BLOCK = 1 << 14 }; /* triangles to a task */

typedef struct corner {
    uint32_t vertex;
    float uv[2], color[3];
} corner;

_Static_assert(sizeof(corner) == sizeof(rs_weld_key), "a corner is welded by its bits");

typedef struct block {
    rs_welder welder;
    size_t first_vertex;
    bool ok;
} block;

typedef struct extraction {
    const rs_raw_mesh *raw;
    const uint32_t *triangles; /* those of the raw mesh to take; NULL for all */
    bool colored;
    rs_mesh_data mesh;
    block *blocks;
    size_t block_count;
} extraction;

static size_t block_end(const extraction *job, size_t index) {
    return index + 1 < job->block_count ? (index + 1) * BLOCK : job->mesh.triangle_count;
}

static rs_weld_key key_of(const extraction *job, size_t triangle, size_t within) {
    const rs_raw_mesh *raw = job->raw;
    corner c = {.vertex = raw->mesh.indices[3 * triangle + within]};
    if (raw->corner_uvs) memcpy(c.uv, raw->corner_uvs + 6 * triangle + 2 * within, sizeof c.uv);
    if (raw->triangle_colors && job->colored)
        memcpy(c.color, raw->triangle_colors + 4 * triangle, sizeof c.color);
    rs_weld_key key;
    memcpy(&key, &c, sizeof key);
    return key;
}

static void weld_block(void *context, size_t index) {
    const extraction *job = context;
    const size_t first = index * BLOCK, end = block_end(job, index);
    rs_welder welder;
    bool ok = rs_welder_begin(&welder, 3 * (end - first), NULL);
    for (size_t i = first; ok && i < end; i++)
        for (size_t within = 0; ok && within < 3; within++)
            ok = rs_weld(&welder, key_of(job, job->triangles ? job->triangles[i] : i, within),
                         &job->mesh.indices[3 * i + within], NULL);
    rs_welder_end(&welder);
    job->blocks[index] = (block){.welder = welder, .ok = ok};
}

static void store_vertex(const extraction *job, size_t at, const corner *c) {
    const rs_mesh_data *from = &job->raw->mesh, *to = &job->mesh;
    const size_t source = c->vertex;
    to->map.numbers[at] = rs_file_vertex(from, c->vertex);
    memcpy(to->positions + 3 * at, from->positions + 3 * source, 3 * sizeof(float));
    if (to->normals) memcpy(to->normals + 3 * at, from->normals + 3 * source, 3 * sizeof(float));
    if (to->uvs[0])
        memcpy(to->uvs[0] + 2 * at, job->raw->corner_uvs ? c->uv : from->uvs[0] + 2 * source,
               sizeof c->uv);
    if (!to->colors) return;
    memcpy(to->colors + 4 * at, job->raw->triangle_colors ? c->color : from->colors + 4 * source,
           sizeof c->color);
    to->colors[4 * at + 3] = 1;
}

static void store_block(void *context, size_t index) {
    const extraction *job = context;
    const block *b = &job->blocks[index];
    for (size_t i = 0; i < b->welder.keys.count; i++) {
        corner c;
        memcpy(&c, &b->welder.keys.items[i], sizeof c);
        store_vertex(job, b->first_vertex + i, &c);
    }
    for (size_t i = 3 * index * BLOCK; i < 3 * block_end(job, index); i++)
        job->mesh.indices[i] += (uint32_t)b->first_vertex;
}

static bool allocate_vertices(extraction *job, rs_error *err) {
    const rs_raw_mesh *raw = job->raw;
    rs_mesh_data *mesh = &job->mesh;
    size_t count = 0;
    for (size_t i = 0; i < job->block_count; i++) {
        if (!job->blocks[i].ok)
            return rs_fail(err, RS_ERR_MEMORY, "out of memory while building meshes");
        job->blocks[i].first_vertex = count;
        count += job->blocks[i].welder.keys.count;
    }
    mesh->vertex_count = mesh->map.count = (uint32_t)count;
    mesh->map.numbers = rs_alloc(count, sizeof *mesh->map.numbers, err);
    return mesh->map.numbers && rs_raw_allocate(true, &mesh->positions, count, 3, err) &&
           rs_raw_allocate(raw->mesh.normals, &mesh->normals, count, 3, err) &&
           rs_raw_allocate(raw->corner_uvs || raw->mesh.uvs[0], &mesh->uvs[0], count, 2, err) &&
           rs_raw_allocate(job->colored, &mesh->colors, count, 4, err);
}

static bool add_part(const rs_reader *reader, const rs_raw_mesh *raw, rs_vertex_list *list,
                     const rs_raw_part *part, const uint32_t *triangles, uint32_t count) {
    rs_error *err = reader->err;
    const rs_progress none = rs_percent(reader->progress, 0);
    extraction job = {.raw = raw,
                      .triangles = triangles,
                      .colored = !part->colorless && (raw->triangle_colors || raw->mesh.colors),
                      .mesh = {.triangle_count = count,
                               .topology = raw->mesh.topology,
                               .map.list = list,
                               .normals_generated = raw->mesh.normals_generated},
                      .block_count = ((size_t)count + BLOCK - 1) / BLOCK};
    job.mesh.indices = rs_alloc(count, 3 * sizeof(uint32_t), err);
    job.blocks = rs_alloc(job.block_count, sizeof *job.blocks, err);
    const bool ok = job.mesh.indices && job.blocks &&
                    rs_parallel_step(0, job.block_count, weld_block, &job, none, err) &&
                    allocate_vertices(&job, err) &&
                    rs_parallel_step(0, job.block_count, store_block, &job, none, err) &&
                    rs_add_mesh_at(reader, &job.mesh, raw->origin, part->material, part->name);
    for (size_t i = 0; job.blocks && i < job.block_count; i++)
        free(job.blocks[i].welder.keys.items);
    free(job.blocks);
    rs_mesh_data_free(&job.mesh);
    return ok;
}

/* A counting sort of the triangles by part. */
static bool add_parts(const rs_reader *reader, const rs_raw_mesh *raw, rs_vertex_list *list,
                      const rs_raw_part *parts, size_t part_count) {
    const uint32_t count = raw->mesh.triangle_count;
    uint32_t *starts = rs_alloc(part_count + 1, sizeof *starts, reader->err);
    uint32_t *order = rs_alloc(count, sizeof *order, reader->err);
    bool ok = starts && order;
    if (ok) {
        for (uint32_t i = 0; i < count; i++) starts[raw->triangle_parts[i]]++;
        for (size_t i = 0; i < part_count; i++) starts[i + 1] += starts[i];
        for (uint32_t i = count; i-- > 0;) order[--starts[raw->triangle_parts[i]]] = i;
    }
    for (size_t i = 0; ok && i < part_count; i++)
        if (starts[i + 1] > starts[i])
            ok = add_part(reader, raw, list, &parts[i], order + starts[i],
                          starts[i + 1] - starts[i]);
    free(order);
    free(starts);
    return ok;
}

/* The raw positions become the vertex list that the meshes share. */
static bool add_split(const rs_reader *reader, rs_raw_mesh *raw, const rs_raw_part *parts,
                      size_t part_count) {
    rs_vertex_list *list = rs_scene_add_vertex_list(reader->scene, rs_file_vertex_count(&raw->mesh),
                                                    raw->origin, reader->err);
    if (!list) return false;
    const bool ok = raw->triangle_parts
                        ? add_parts(reader, raw, list, parts, part_count)
                        : add_part(reader, raw, list, parts, NULL, raw->mesh.triangle_count);
    list->positions = raw->mesh.positions;
    raw->mesh.positions = NULL;
    return ok;
}

bool rs_raw_mesh_add(const rs_reader *reader, rs_raw_mesh *raw, const rs_raw_part *parts,
                     size_t part_count) {
    if (raw->triangle_parts || raw->corner_uvs || raw->triangle_colors)
        return add_split(reader, raw, parts, part_count);
    if (parts->colorless) {
        free(raw->mesh.colors);
        raw->mesh.colors = NULL;
    }
    return rs_add_mesh_at(reader, &raw->mesh, raw->origin, parts->material, parts->name);
}
