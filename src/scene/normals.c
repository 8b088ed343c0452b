/* Corners are dealt to blocks of positions, and a task smooths each block's fans. A vertex takes
 * the normal of its first corner, and is copied for corners that have another. */
#include "scene/normals.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "scene/buckets.h"
#include "scene/fan.h"
#include "scene/twins.h"

enum {
    BLOCK = 1 << 13,          /* positions to a task */
    MAX_COPIES_SEARCHED = 32, /* at the tip of a cone; past it a vertex is copied again */
    FANS_AT_ONCE = 32,        /* their wedges fit the first cache */
    LOOKAHEAD = 48            /* corners */
};

typedef struct copy {
    uint32_t source;
    float normal[3];
} copy;

/* A corner that is to use one of its block's copies. */
typedef struct move {
    uint32_t corner, copy;
} move;

typedef struct block {
    RS_LIST(copy) copies;
    RS_LIST(move) moves;
    size_t first_copy; /* its number as a vertex */
} block;

/* A task's scratch. */
typedef struct room {
    RS_LIST(rs_wedge) wedges;
    RS_LIST(uint64_t) spokes;
} room;

typedef struct smoother {
    rs_smoothing rules;
    rs_buckets corners; /* by block */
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

static bool same_normal(const float a[3], const float b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* ---- Smoothing ------------------------------------------------------------------------------ */

/* The fan's own copies start at `first`. */
static bool move_to_copy(block *own, size_t first, uint32_t corner, copy wanted) {
    const size_t count = own->copies.count;
    size_t found = count - first > MAX_COPIES_SEARCHED ? count - MAX_COPIES_SEARCHED : first;
    while (found < count && !(own->copies.items[found].source == wanted.source &&
                              same_normal(own->copies.items[found].normal, wanted.normal)))
        found++;
    return (found < count || RS_LIST_PUSH(&own->copies, wanted, NULL)) &&
           RS_LIST_PUSH(&own->moves, ((move){corner, (uint32_t)found}), NULL);
}

static bool assign_normals(const smoother *job, const uint32_t *corners, const rs_wedge *wedges,
                           uint32_t count, uint32_t sectors, block *own) {
    for (uint32_t i = count; i-- > 0;)
        memcpy(job->normals + 3 * (size_t)wedges[i].vertices[0], wedges[wedges[i].sector].normal,
               sizeof wedges->normal);
    const size_t first = own->copies.count;
    for (uint32_t i = 0; sectors > 1 && i < count; i++) {
        const float *normal = wedges[wedges[i].sector].normal;
        const copy wanted = {wedges[i].vertices[0], {normal[0], normal[1], normal[2]}};
        if (!same_normal(job->normals + 3 * (size_t)wanted.source, normal) &&
            !move_to_copy(own, first, corners[i], wanted))
            return false;
    }
    return true;
}

/* Fan i has the corners from starts[i] to starts[i + 1]. */
static bool smooth_fans(const smoother *job, const uint32_t *corners, const uint32_t *starts,
                        size_t fans, room *scratch, block *own) {
    const size_t total = starts[fans] - starts[0];
    if (!RS_LIST_RESERVE(&scratch->wedges, total, NULL) ||
        !RS_LIST_RESERVE(&scratch->spokes, 2 * total, NULL))
        return false;
    rs_measure_wedges(&job->rules, corners + starts[0], total, scratch->wedges.items);
    for (size_t i = 0; i < fans; i++) {
        const uint32_t count = starts[i + 1] - starts[i];
        if (!count) continue;
        rs_wedge *wedges = scratch->wedges.items + (starts[i] - starts[0]);
        const uint32_t sectors = rs_smooth_fan(&job->rules, wedges, count, scratch->spokes.items);
        if (!assign_normals(job, corners + starts[i], wedges, count, sectors, own)) return false;
    }
    return true;
}

static size_t block_size(const smoother *job, size_t index) {
    const size_t left = job->rules.mesh->vertex_count - index * BLOCK;
    return left < BLOCK ? left : BLOCK;
}

/* A counting sort of a block's corners by position. `starts` is zeroed. */
static void gather_fans(const smoother *job, size_t index, uint32_t *fans, uint32_t *starts,
                        uint16_t *places) {
    const uint32_t *corners = job->corners.items + job->corners.starts[index];
    const uint32_t *indices = job->rules.mesh->indices;
    const size_t count = job->corners.starts[index + 1] - job->corners.starts[index];
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) __builtin_prefetch(indices + corners[i + LOOKAHEAD]);
        places[i] = rs_first_twin(job->rules.twin_gaps, indices[corners[i]]) % BLOCK;
    }
    for (size_t i = 0; i < count; i++) starts[places[i]]++;
    for (size_t i = 0; i < block_size(job, index); i++) starts[i + 1] += starts[i];
    for (size_t i = count; i-- > 0;) fans[--starts[places[i]]] = corners[i];
}

static void smooth_block(void *context, size_t index) {
    smoother *job = context;
    const size_t corners = job->corners.starts[index + 1] - job->corners.starts[index];
    const size_t positions = block_size(job, index);
    uint32_t *fans = rs_alloc(corners + (positions + 1) + (corners + 1) / 2, sizeof *fans, NULL);
    if (!fans) {
        job->out_of_memory = true;
        return;
    }
    uint32_t *starts = fans + corners;
    gather_fans(job, index, fans, starts, (uint16_t *)(starts + positions + 1));
    block own = {0}; /* local, since neighbours in `blocks` share cache lines */
    room scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < positions; i += FANS_AT_ONCE)
        ok = smooth_fans(job, fans, starts + i,
                         positions - i < FANS_AT_ONCE ? positions - i : FANS_AT_ONCE, &scratch,
                         &own);
    if (!ok) job->out_of_memory = true;
    job->blocks[index] = own;
    free(scratch.wedges.items);
    free(scratch.spokes.items);
    free(fans);
}

static void find_blocks(const void *context, size_t first, size_t count, uint32_t *blocks) {
    const rs_smoothing *rules = context;
    const uint32_t *indices = rules->mesh->indices + first;
    for (size_t i = 0; i < count; i++)
        blocks[i] = rs_first_twin(rules->twin_gaps, indices[i]) / BLOCK;
}

static bool smooth(smoother *job, rs_progress progress, rs_error *err) {
    const rs_mesh_data *mesh = job->rules.mesh;
    uint32_t *gaps = NULL;
    bool ok = rs_find_twins(mesh, &gaps, rs_percent(progress, 15), err);
    job->rules.twin_gaps = gaps;
    ok = ok &&
         rs_buckets_fill(&job->corners, 3 * mesh->triangle_count, job->block_count, find_blocks,
                         &job->rules, rs_percent(progress, 20), err) &&
         rs_parallel_step(0, job->block_count, smooth_block, job, rs_percent(progress, 60), err);
    rs_buckets_free(&job->corners);
    rs_free_large(gaps);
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
        count += job->blocks[i].copies.count;
    }
    if (count >= UINT32_MAX)
        return rs_fail(err, RS_ERR_LIMIT, "a mesh needs more than %u vertices", UINT32_MAX);
    job->count = count;
    return count == target->vertex_count ||
           (extend(&job->normals, 3, count, err) && extend(&target->positions, 3, count, err) &&
            extend(&target->tangents, 4, count, err) && extend(&target->uvs[0], 2, count, err) &&
            extend(&target->uvs[1], 2, count, err) && extend(&target->colors, 4, count, err));
}

static void repeat(float *attribute, size_t width, size_t to, size_t from) {
    if (attribute) memcpy(attribute + width * to, attribute + width * from, width * sizeof(float));
}

static void finish_block(void *context, size_t index) {
    const smoother *job = context;
    const rs_mesh_data *target = job->target;
    const block *own = &job->blocks[index];
    for (size_t i = 0; i < own->copies.count; i++) {
        const copy *added = &own->copies.items[i];
        const size_t vertex = own->first_copy + i;
        memcpy(job->normals + 3 * vertex, added->normal, sizeof added->normal);
        repeat(target->positions, 3, vertex, added->source);
        repeat(target->tangents, 4, vertex, added->source);
        repeat(target->uvs[0], 2, vertex, added->source);
        repeat(target->uvs[1], 2, vertex, added->source);
        repeat(target->colors, 4, vertex, added->source);
    }
    for (size_t i = 0; i < own->moves.count; i++) {
        const move next = own->moves.items[i];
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
        free(job.blocks[i].copies.items);
        free(job.blocks[i].moves.items);
    }
    free(job.blocks);
    free(target->normals);
    target->normals = job.normals;
    if (ok) target->vertex_count = (uint32_t)job.count;
    return ok;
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
