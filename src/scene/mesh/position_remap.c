/* The high bits of a position's hash choose a task, whose table then fits in its core's cache. */
#include "scene/mesh/position_remap.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "scene/mesh/buckets.h"

enum {
    BUCKET_VERTICES = 1 << 12, /* larger tables take long to fault in on every thread */
    MAX_BUCKETS = 1 << 10,     /* more would slow the scatter by more than small tables save */
    LOOKAHEAD = 32
};

typedef struct search {
    const float *positions;
    size_t bucket_count;
    rs_buckets buckets;
    uint32_t *remap;
    atomic_bool found, out_of_memory;
} search;

typedef struct entry {
    float position[3];
    uint32_t vertex;
} entry;

static uint64_t hash_position(const float position[3]) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float value = position[axis] + 0.0F; /* turns -0 into 0 */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return hash;
}

static bool same_position(const float *a, const float *b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static size_t find_buckets(const void *context, uint32_t first, uint32_t count,
                           rs_bucket_entry *entries) {
    const search *job = context;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t high_bits = hash_position(job->positions + 3 * (size_t)(first + i)) >> 32;
        entries[i] = (rs_bucket_entry){first + i, (uint32_t)(high_bits * job->bucket_count >> 32)};
    }
    return count;
}

/* `table` holds entries, counted from 1. Returns whether any two vertices share a position. */
static bool match(const entry *entries, size_t count, uint32_t *table, size_t mask,
                  uint32_t *remap) {
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        const float *position = entries[i].position;
        size_t slot = hash_position(position) & mask;
        while (table[slot] && !same_position(position, entries[table[slot] - 1].position))
            slot = (slot + 1) & mask;
        if (table[slot]) {
            remap[entries[i].vertex] = entries[i].vertex - entries[table[slot] - 1].vertex;
            found = true;
        } else {
            table[slot] = (uint32_t)i + 1;
        }
    }
    return found;
}

static void search_bucket(void *context, size_t bucket) {
    search *job = context;
    const uint32_t *vertices = job->buckets.items + job->buckets.starts[bucket];
    const size_t count = job->buckets.starts[bucket + 1] - job->buckets.starts[bucket];
    size_t slots = 1;
    while (slots < 4 * count) slots *= 2;
    entry *entries = rs_alloc(count * sizeof *entries + slots * sizeof(uint32_t), 1, NULL);
    if (!entries) {
        job->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count)
            __builtin_prefetch(job->positions + 3 * (size_t)vertices[i + LOOKAHEAD]);
        memcpy(entries[i].position, job->positions + 3 * (size_t)vertices[i], sizeof(float[3]));
        entries[i].vertex = vertices[i];
    }
    if (match(entries, count, (uint32_t *)(entries + count), slots - 1, job->remap))
        job->found = true;
    free(entries);
}

bool rs_build_position_remap(const rs_mesh_data *mesh, uint32_t **remap, rs_progress progress,
                             rs_error *err) {
    const size_t wanted = mesh->vertex_count / BUCKET_VERTICES + 1;
    search job = {.positions = mesh->positions,
                  .bucket_count = wanted < MAX_BUCKETS ? wanted : MAX_BUCKETS,
                  .remap = rs_alloc(mesh->vertex_count, sizeof **remap, err)};
    const bool ok =
        job.remap &&
        rs_buckets_fill(&job.buckets, mesh->vertex_count, job.bucket_count, find_buckets, &job,
                        rs_percent(progress, 40), err) &&
        rs_parallel_step(0, job.bucket_count, search_bucket, &job, rs_percent(progress, 60), err) &&
        (!job.out_of_memory || rs_fail(err, RS_ERR_MEMORY, "out of memory for joining vertices"));
    rs_buckets_free(&job.buckets);
    *remap = job.found ? job.remap : NULL;
    if (!job.found) free(job.remap);
    return ok;
}
