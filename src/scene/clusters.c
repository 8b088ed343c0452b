/* A Morton sort cuts a mesh into chunks, one for each task. Within a chunk, median splits along
 * the longest axis give full clusters with tight boxes, which runs of the curve do not. */
#include "scene/clusters.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "geometry/fit.h"
#include "scene/cluster_fit.h"
#include "scene/median_split.h"
#include "scene/spatial_order.h"

enum {
    CHUNK_CLUSTERS = 256, /* their items fit a core's L2 cache */
    WELD_BITS = 12,       /* so sparse that vertices seldom collide */
    PARENTS_PER_TASK = 256,
    CLUSTER_CORNERS = 3 * RS_CLUSTER_TRIANGLES,
    LOOKAHEAD = 48, /* triangles */
    /* As a few strips they fit a cluster's vertices, and apart half of them do. */
    CLUSTER_LINES = 90
};

_Static_assert(RS_MAX_SPLIT_POINTS / RS_CLUSTER_TRIANGLES >= CHUNK_CLUSTERS, "a chunk is split");

/* What the first pass decides for a triangle, so that the second only has to copy. */
typedef struct member {
    uint8_t corners[3];
    bool ends_cluster;
} member;

typedef struct builder {
    const rs_mesh_data *mesh;
    uint32_t chunk_triangles;
    uint32_t *order;          /* triangle numbers */
    member *members;          /* in that order */
    uint32_t *chunk_clusters; /* how many each chunk has, and then where its first one is */
    rs_cluster *clusters;
    rs_node *nodes;
    uint32_t *triangles_before;
    atomic_bool out_of_memory;
} builder;

/* A copy of a triangle, so that a chunk's work stays in the cache. */
typedef struct primitive {
    uint32_t number, vertices[3];
} primitive;

/* One chunk as it is cut up. Its items are numbered by their place in `primitives`. */
typedef struct plan {
    const rs_mesh_data *mesh;
    primitive *primitives;
    rs_splitter splitter;
} plan;

typedef struct displaced {
    uint16_t corners[RS_CLUSTER_VERTICES + 3];
    uint32_t count;
} displaced;

/* How many primitives make a full cluster. */
static uint32_t capacity_of(const rs_mesh_data *mesh) {
    if (mesh->topology == RS_TRIANGLES) return RS_CLUSTER_TRIANGLES;
    return mesh->topology == RS_LINES ? CLUSTER_LINES : RS_CLUSTER_VERTICES;
}

/* Point i of a cluster is its vertex i, even where two coincide. */
static void number_points(uint32_t count, member *members) {
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t slot = (uint8_t)i;
        members[i] = (member){{slot, slot, slot}, i + 1 == count};
    }
}

static uint32_t slot_of(uint64_t key) {
    return (uint32_t)(key * 0x9E3779B97F4A7C15U >> (64 - WELD_BITS));
}

/* Whether corners `a` and `b` have the same key, which is `width` words. */
static inline bool same_key(const uint32_t *keys, size_t width, size_t a, size_t b) {
    uint32_t difference = 0;
    for (size_t word = 0; word < width; word++)
        difference |= keys[a * width + word] ^ keys[b * width + word];
    return !difference;
}

/* The first corner that is like `corner`, among those whose slot another vertex holds. */
static uint32_t find_displaced(const uint32_t *keys, size_t width, uint32_t corner,
                               displaced *list) {
    for (uint32_t i = 0; i < list->count; i++)
        if (same_key(keys, width, list->corners[i], corner)) return list->corners[i];
    list->corners[list->count++] = (uint16_t)corner;
    return corner;
}

/* Numbers the distinct keys of some triangles' corners; false if there are too many for a cluster.
 * Whether a key is new takes no branch. */
__attribute__((always_inline)) static inline bool number_keys(const uint32_t *keys, size_t width,
                                                              uint32_t count, member *members) {
    uint16_t slots[CLUSTER_CORNERS], first_in_slot[1 << WELD_BITS];
    for (uint32_t i = 3 * count; i-- > 0;) {
        uint64_t mixed = 0;
        for (size_t word = 0; word < width; word++)
            mixed = mixed * 0xC2B2AE3D27D4EB4FU + keys[i * width + word];
        slots[i] = (uint16_t)slot_of(mixed);
        first_in_slot[slots[i]] = (uint16_t)i;
    }
    displaced others = {0};
    uint8_t numbers[CLUSTER_CORNERS];
    uint32_t known = 0;
    for (uint32_t i = 0; i < count && known <= RS_CLUSTER_VERTICES; i++) {
#pragma GCC unroll 3
        for (uint32_t corner = 0; corner < 3; corner++) {
            const uint32_t at = 3 * i + corner;
            uint32_t first = first_in_slot[slots[at]];
            if (!same_key(keys, width, first, at)) first = find_displaced(keys, width, at, &others);
            numbers[at] = (uint8_t)known;
            known += first == at;
            members[i].corners[corner] = numbers[first];
        }
        members[i].ends_cluster = i + 1 == count;
    }
    return known <= RS_CLUSTER_VERTICES;
}

/* Going by index is quicker. Going by position also fills the clusters of flat-shaded and unindexed
 * meshes, but vertices that coincide at rest may part as a mesh deforms. */
static bool weld(const plan *chunk, const rs_split_item *items, uint32_t count, member *members) {
    const rs_mesh_data *mesh = chunk->mesh;
    uint32_t vertices[CLUSTER_CORNERS], positions[3 * CLUSTER_CORNERS];
    for (size_t i = 0; i < count; i++)
        memcpy(vertices + 3 * i, chunk->primitives[rs_split_number(items[i])].vertices,
               sizeof(uint32_t[3]));
    const bool mostly_shared = mesh->vertex_count <= mesh->triangle_count;
    if ((mostly_shared || mesh->deformer) && number_keys(vertices, 1, count, members)) return true;
    if (mesh->deformer) return false;
    for (size_t i = 0; i < 3 * (size_t)count; i++)
        memcpy(positions + 3 * i, mesh->positions + 3 * (size_t)vertices[i], sizeof(float[3]));
    return number_keys(positions, 3, count, members);
}

/* Near the middle, but so that clusters and the tree's nodes come out full. */
static uint32_t split_point(uint32_t count, uint32_t capacity) {
    const uint32_t group = RS_TREE_FANOUT * capacity;
    const uint32_t unit = count > group ? group : count > capacity ? capacity : 1;
    return (count + unit - 1) / unit / 2 * unit;
}

/* Orders items into clusters, and returns how many. It recurses at most a dozen deep. */
// NOLINTNEXTLINE(misc-no-recursion)
static uint32_t split(const plan *chunk, rs_split_item *items, uint32_t count, member *members) {
    const uint32_t capacity = capacity_of(chunk->mesh);
    if (count <= capacity && chunk->mesh->topology == RS_POINTS) {
        number_points(count, members);
        return 1;
    }
    if (count <= capacity && weld(chunk, items, count, members)) return 1;
    const uint32_t first = split_point(count, capacity);
    rs_median_split(&chunk->splitter, items, count, first);
    return split(chunk, items, first, members) +
           split(chunk, items + first, count - first, members + first);
}

static uint32_t chunk_size(const builder *build, size_t chunk) {
    const size_t left = build->mesh->triangle_count - chunk * build->chunk_triangles;
    return left < build->chunk_triangles ? (uint32_t)left : build->chunk_triangles;
}

static void gather(const plan *chunk, const uint32_t *order, uint32_t count) {
    const uint32_t *indices = chunk->mesh->indices;
    const float *positions = chunk->mesh->positions;
    primitive *primitives = chunk->primitives;
    for (uint32_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) __builtin_prefetch(indices + 3 * (size_t)order[i + LOOKAHEAD]);
        primitives[i].number = order[i];
        memcpy(primitives[i].vertices, indices + 3 * (size_t)order[i], sizeof(uint32_t[3]));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count)
            __builtin_prefetch(positions + 3 * (size_t)primitives[i + LOOKAHEAD].vertices[2]);
        const float *a = positions + 3 * (size_t)primitives[i].vertices[0];
        const float *b = positions + 3 * (size_t)primitives[i].vertices[1];
        const float *c = positions + 3 * (size_t)primitives[i].vertices[2];
        float centroid[4] = {0}; /* three quarters of it, which cannot overflow */
        for (int axis = 0; axis < 3; axis++) centroid[axis] = a[axis] / 4 + b[axis] / 4 + c[axis] / 4;
        memcpy(chunk->splitter.points[i], centroid, sizeof centroid);
    }
}

static void plan_chunk(void *context, size_t index) {
    builder *build = context;
    const size_t count = chunk_size(build, index), first = index * build->chunk_triangles;
    /* One block, which the allocator hands to the thread's next chunk without a page fault. */
    rs_split_item *items =
        rs_alloc(count, 2 * sizeof *items + sizeof(float[4]) + sizeof(primitive), NULL);
    if (!items) {
        build->out_of_memory = true;
        return;
    }
    const rs_splitter splitter = {(void *)(items + 2 * count), items + count};
    const plan chunk = {build->mesh, (void *)(splitter.points + count), splitter};
    uint32_t *order = build->order + first;
    gather(&chunk, order, (uint32_t)count);
    for (uint32_t i = 0; i < count; i++) items[i] = rs_split_item_of(i);
    build->chunk_clusters[index] = split(&chunk, items, (uint32_t)count, build->members + first);
    for (uint32_t i = 0; i < count; i++)
        order[i] = chunk.primitives[rs_split_number(items[i])].number;
    free(items);
}

/* Fills a zeroed cluster with the triangles from `first` on, and returns how many it took. */
static uint32_t fill_cluster(const builder *build, size_t first, rs_cluster *cluster) {
    const uint32_t *indices = build->mesh->indices, *order = build->order + first;
    const member *members = build->members + first;
    const size_t left = build->mesh->triangle_count - first;
    uint32_t sources[RS_CLUSTER_VERTICES], count = 0;
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) sources[i] = indices[3 * (size_t)order[0]];
    for (bool ended = false; !ended; count++) {
        if (count + RS_CLUSTER_TRIANGLES < left)
            __builtin_prefetch(indices + 3 * (size_t)order[count + RS_CLUSTER_TRIANGLES]);
        const member next = members[count];
        const size_t triangle = cluster->triangles[count] = order[count];
        uint32_t vertices[3];
        memcpy(vertices, indices + 3 * triangle, sizeof vertices);
        for (size_t corner = 0; corner < 3; corner++) {
            cluster->corners[corner][count] = next.corners[corner];
            sources[next.corners[corner]] = vertices[corner];
        }
        ended = next.ends_cluster;
    }
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
        const float *position = build->mesh->positions + 3 * (size_t)sources[i];
        cluster->x[i] = position[0];
        cluster->y[i] = position[1];
        cluster->z[i] = position[2];
    }
    return count;
}

static void fill_chunk(void *context, size_t chunk) {
    const builder *build = context;
    uint32_t index = build->chunk_clusters[chunk];
    for (uint32_t done = 0; done < chunk_size(build, chunk); index++) {
        rs_cluster *cluster = &build->clusters[index];
        const uint32_t count = fill_cluster(build, chunk * build->chunk_triangles + done, cluster);
        build->nodes[index] = rs_fit_cluster(cluster, count);
        done += count;
        build->triangles_before[index + 1] = (uint32_t)chunk * build->chunk_triangles + done;
    }
}

static rs_cluster_tree lay_out_levels(uint32_t cluster_count) {
    rs_cluster_tree tree = {.levels = 1, .level_start = {0, cluster_count}};
    uint32_t count = cluster_count;
    do {
        count = (count + RS_TREE_FANOUT - 1) / RS_TREE_FANOUT;
        tree.level_start[tree.levels + 1] = tree.level_start[tree.levels] + count;
        tree.levels++;
    } while (count > 1);
    return tree;
}

typedef struct level_job {
    const rs_cluster_tree *tree;
    rs_node *nodes;
    uint32_t level;
} level_job;

static void fill_parents(void *context, size_t block) {
    const level_job *job = context;
    const rs_cluster_tree *tree = job->tree;
    const uint32_t first = (uint32_t)block * PARENTS_PER_TASK, level = job->level;
    for (uint32_t i = first; i < first + PARENTS_PER_TASK && i < rs_tree_level_size(tree, level);
         i++)
        job->nodes[tree->level_start[level] + i] = rs_parent_node(
            rs_tree_node(tree, level - 1, i * RS_TREE_FANOUT), rs_tree_child_count(tree, level, i));
}

static void fill_upper_levels(const builder *build, const rs_cluster_tree *tree, uint32_t threads) {
    for (uint32_t level = 1; level < tree->levels; level++)
        rs_parallel_for(threads, (rs_tree_level_size(tree, level) - 1) / PARENTS_PER_TASK + 1,
                        fill_parents, &(level_job){tree, build->nodes, level});
}

static bool build_tree(builder *build, size_t chunks, uint32_t threads, rs_cluster_tree *tree,
                       rs_progress progress, rs_error *err) {
    const rs_progress sorting = rs_percent(progress, chunks == 1 ? 0 : 25);
    const rs_progress planning = rs_percent(progress, chunks == 1 ? 80 : 55);
    if (chunks == 1) {
        for (uint32_t i = 0; i < build->mesh->triangle_count; i++) build->order[i] = i;
    } else if (!rs_spatial_order(build->mesh, threads, build->order, sorting, err)) {
        return false;
    }
    if (!rs_parallel_step(threads, chunks, plan_chunk, build, planning, err)) return false;
    if (build->out_of_memory) return rs_fail(err, RS_ERR_MEMORY, "out of memory for clusters");

    uint32_t total = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        const uint32_t count = build->chunk_clusters[chunk];
        build->chunk_clusters[chunk] = total;
        total += count;
    }
    *tree = lay_out_levels(total);
    tree->clusters = build->clusters = rs_alloc(total, sizeof(rs_cluster), err);
    tree->nodes = build->nodes = rs_alloc(tree->level_start[tree->levels], sizeof(rs_node), err);
    tree->triangles_before = build->triangles_before = rs_alloc(total + 1, sizeof(uint32_t), err);
    if (!build->clusters || !build->nodes || !build->triangles_before) return false;
    if (!rs_parallel_step(threads, chunks, fill_chunk, build, rs_percent(progress, 20), err))
        return false;
    fill_upper_levels(build, tree, threads);
    return true;
}

bool rs_cluster_tree_build(rs_mesh_data *mesh, uint32_t threads, rs_progress progress,
                           rs_error *err) {
    const uint32_t chunk_triangles = CHUNK_CLUSTERS * capacity_of(mesh);
    const size_t chunks = ((size_t)mesh->triangle_count + chunk_triangles - 1) / chunk_triangles;
    builder build = {.mesh = mesh,
                     .chunk_triangles = chunk_triangles,
                     .order = rs_alloc(mesh->triangle_count, sizeof(uint32_t), err),
                     .members = rs_alloc(mesh->triangle_count, sizeof(member), err),
                     .chunk_clusters = rs_alloc(chunks, sizeof(uint32_t), err)};
    const bool ok = build.order && build.members && build.chunk_clusters &&
                    build_tree(&build, chunks, threads, &mesh->tree, progress, err);
    if (!ok) rs_cluster_tree_free(&mesh->tree);
    rs_free_large(build.order); rs_free_large(build.members);
    free(build.chunk_clusters);
    return ok;
}

void rs_cluster_tree_free(rs_cluster_tree *tree) {
    rs_free_large((void *)tree->clusters);
    free((void *)tree->nodes);
    free((void *)tree->triangles_before);
    *tree = (rs_cluster_tree){0};
}
