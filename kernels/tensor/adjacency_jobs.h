/* For each edge of each triangle, the third vertex of the other triangle that has that edge.
 *
 * Half-edge 3 t + k is the edge of triangle t opposite its vertex k. A hash table keeps the last
 * half-edge of each edge, and the others then pair with that one, whatever the threads' order. */
#ifndef RS_TENSOR_ADJACENCY_JOBS_H
#define RS_TENSOR_ADJACENCY_JOBS_H

#include "kernels/core/atomics.h"
#include "kernels/core/job.h"

enum { RS_EDGE_BUCKET = 8 };

typedef struct rs_adjacency_args {
    const int32_t *indices;
    uint32_t half_edges;
    uint32_t *table;     /* half-edges plus one */
    uint32_t table_size; /* at least one bucket */
    uint32_t *opposites; /* vertices plus one, or 0 at a boundary */

    /* Unless these are NULL, the jobs do nothing for the indices of the last time. An item takes
     * several entries, so that a GPU then has few threads to start. */
    int32_t *last_indices;
    uint32_t *changed; /* starts as 0 */
    uint32_t entries_per_item;
} rs_adjacency_args;

/* Its two vertices, in order. */
RS_SHARED uint64_t rs_edge_of(const int32_t *indices, uint32_t half_edge) {
    const uint32_t corner = half_edge % 3, first = half_edge - corner;
    const uint32_t a = (uint32_t)indices[first + (corner + 1) % 3],
                   b = (uint32_t)indices[first + (corner + 2) % 3];
    return (uint64_t)rs_umin(a, b) << 32 | rs_umax(a, b);
}

/* Whether a slot holds this edge, which it does from now on if it was empty. */
RS_SHARED bool rs_claim_slot(const rs_adjacency_args *args, uint32_t slot, uint32_t half_edge,
                             uint64_t edge) {
    const uint32_t held = rs_atomic_fill_empty(&args->table[slot], half_edge + 1);
    return held == 0 || held == half_edge + 1 || rs_edge_of(args->indices, held - 1) == edge;
}

/* The slot of a half-edge's edge. It is first sought in the bucket of the edge's lower vertex, so
 * that neighbouring triangles share cache lines, and then by probing from a hash. */
RS_SHARED uint32_t *rs_slot_of_edge(const rs_adjacency_args *args, uint32_t half_edge) {
    const uint64_t edge = rs_edge_of(args->indices, half_edge),
                   product = edge * 0x9E3779B97F4A7C15U;
    const uint64_t hash = (product ^ product >> 32) * 0xD6E8FEB86659FD93U >> 32;
    const uint32_t bucket = (uint32_t)(edge >> 32) % (args->table_size / RS_EDGE_BUCKET);
    for (uint32_t i = 0; i < RS_EDGE_BUCKET; i++) {
        const uint32_t slot = bucket * RS_EDGE_BUCKET + ((uint32_t)hash + i) % RS_EDGE_BUCKET;
        if (rs_claim_slot(args, slot, half_edge, edge)) return &args->table[slot];
    }
    /* Full buckets can lie in long runs, so each step is a large prime, which reaches every slot.
     */
    uint32_t slot = (uint32_t)(hash * args->table_size >> 32);
    while (!rs_claim_slot(args, slot, half_edge, edge))
        slot = (uint32_t)((slot + 0x9E3779B1ULL) % args->table_size);
    return &args->table[slot];
}

/* An item's entries lie 32 apart, so that a warp's are side by side. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): the first argument is a name to declare
#define RS_EACH_ENTRY(entry, args, item, count)                                                    \
    for (uint32_t entry = (item) / 32 * 32 * (args)->entries_per_item + (item) % 32,               \
                  left = (args)->entries_per_item;                                                 \
         left && (entry) < (count); left--, (entry) += 32)

RS_SHARED bool rs_is_current(const rs_adjacency_args *args) {
    return args->changed && !*args->changed;
}

RS_SHARED void rs_compare_indices(const rs_adjacency_args *args, uint32_t item) {
    bool differs = false;
    RS_EACH_ENTRY(i, args, item, args->half_edges) {
        if (args->last_indices[i] == args->indices[i]) continue;
        args->last_indices[i] = args->indices[i];
        differs = true;
    }
    if (differs && !rs_atomic_load32(args->changed)) rs_atomic_or32(args->changed, 1);
}

RS_SHARED void rs_clear_edges(const rs_adjacency_args *args, uint32_t item) {
    if (rs_is_current(args)) return;
    RS_EACH_ENTRY(i, args, item, args->table_size) {
        args->table[i] = 0;
    }
}

RS_SHARED void rs_insert_edges(const rs_adjacency_args *args, uint32_t item) {
    if (rs_is_current(args)) return;
    RS_EACH_ENTRY(half_edge, args, item, args->half_edges) {
        args->opposites[half_edge] = 0;
        rs_atomic_max32(rs_slot_of_edge(args, half_edge), half_edge + 1);
    }
}

RS_SHARED void rs_pair_edges(const rs_adjacency_args *args, uint32_t item) {
    if (rs_is_current(args)) return;
    RS_EACH_ENTRY(half_edge, args, item, args->half_edges) {
        const uint32_t last = *rs_slot_of_edge(args, half_edge) - 1;
        if (last == half_edge) continue;
        args->opposites[half_edge] = (uint32_t)args->indices[last] + 1;
        rs_atomic_max32(&args->opposites[last], (uint32_t)args->indices[half_edge] + 1);
    }
}

RS_JOB(compare_indices, rs_adjacency_args)
RS_JOB(clear_edges, rs_adjacency_args)
RS_JOB(insert_edges, rs_adjacency_args)
RS_JOB(pair_edges, rs_adjacency_args)

#endif
