/* A Morton sort cuts a mesh into chunks, one for each task. Within a chunk, median splits along
 * the longest axis give full clusters with tight boxes, which runs of the curve do not. */
#include "scene/clusters.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "geometry/fit.h"
#include "scene/spatial_order.h"

enum {
    CHUNK_CLUSTERS = 256, /* their items fit a core's L2 cache */
    WELD_BITS = 11,       /* so sparse that probes seldom collide */
    PARENTS_PER_TASK = 256,
    CLUSTER_LINES =
        90 /* as a few strips they fit a cluster's vertices, and apart half of them do */
};

typedef struct item {
    float centroid[3];
    uint32_t triangle;
} item;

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

/* What tells one vertex from another. Going by position also fills the clusters of flat-shaded and
 * unindexed meshes, but vertices that coincide at rest may part as a mesh deforms. */
static void identify(const rs_mesh_data *mesh, uint32_t triangle, int corner, uint32_t key[3]) {
    if (mesh->deformer)
        key[0] = key[1] = key[2] = mesh->indices[(size_t)3 * triangle + (size_t)corner];
    else
        memcpy(key, rs_corner_position(mesh, triangle, corner), 3 * sizeof *key);
}

/* Numbers the distinct vertices of some triangles; false if there are too many for a cluster. */
static bool weld(const rs_mesh_data *mesh, const item *items, uint32_t count, member *members) {
    uint8_t table[1 << WELD_BITS] = {0}; /* vertex numbers plus one */
    uint32_t vertices[RS_CLUSTER_VERTICES][3], vertex_count = 0;
    /* Gathered first, so that the loads need not wait behind the search's branches. */
    uint32_t corners[RS_CLUSTER_TRIANGLES][3][3];
    for (uint32_t i = 0; i < count; i++)
        for (int corner = 0; corner < 3; corner++)
            identify(mesh, items[i].triangle, corner, corners[i][corner]);
    for (uint32_t i = 0; i < count; i++) {
        for (int corner = 0; corner < 3; corner++) {
            uint32_t bits[3];
            memcpy(bits, corners[i][corner], sizeof bits);
            const uint64_t mixed = bits[0] * 0x9E3779B97F4A7C15U + bits[1] * 0xC2B2AE3D27D4EB4FU +
                                   bits[2] * 0x165667B19E3779F9U;
            size_t slot = mixed >> (64 - WELD_BITS);
            while (table[slot] && memcmp(vertices[table[slot] - 1], bits, sizeof bits) != 0)
                slot = (slot + 1) % sizeof table;
            if (!table[slot]) {
                if (vertex_count == RS_CLUSTER_VERTICES) return false;
                memcpy(vertices[vertex_count++], bits, sizeof bits);
                table[slot] = (uint8_t)vertex_count;
            }
            members[i].corners[corner] = (uint8_t)(table[slot] - 1);
        }
        members[i].ends_cluster = i + 1 == count;
    }
    return true;
}

static int longest_axis(const item *items, uint32_t count) {
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++) low[axis] = high[axis] = items[0].centroid[axis];
    for (uint32_t i = 1; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const float value = items[i].centroid[axis];
            low[axis] = value < low[axis] ? value : low[axis];
            high[axis] = value > high[axis] ? value : high[axis];
        }
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (high[axis] - low[axis] > high[longest] - low[longest]) longest = axis;
    return longest;
}

/* Moves the items under `limit` to the front, with no branch to mispredict, and counts them. */
static uint32_t partition(item *items, uint32_t count, int axis, float limit) {
    uint32_t under = 0;
    for (uint32_t i = 0; i < count; i++) {
        const item next = items[i];
        items[i] = items[under];
        items[under] = next;
        under += next.centroid[axis] < limit;
    }
    return under;
}

/* Quickselect: leaves the `first` least items before the others. */
static void select_least(item *items, uint32_t count, uint32_t first, int axis) {
    while (first > 0 && first < count) {
        const float pivot = items[(first + count / 2) / 2].centroid[axis];
        uint32_t under = partition(items, count, axis, pivot);
        if (under == 0) { /* the pivot is the least: set its equals aside */
            under = partition(items, count, axis, nextafterf(pivot, INFINITY));
            if (first <= under) return;
        }
        if (first < under) {
            count = under;
        } else {
            items += under;
            count -= under;
            first -= under;
        }
    }
}

/* Near the middle, but so that clusters and the tree's nodes come out full. */
static uint32_t split_point(uint32_t count, uint32_t capacity) {
    const uint32_t group = RS_TREE_FANOUT * capacity;
    const uint32_t unit = count > group ? group : count > capacity ? capacity : 1;
    return (count + unit - 1) / unit / 2 * unit;
}

/* Orders items into clusters, and returns how many. It recurses at most a dozen deep. */
// NOLINTNEXTLINE(misc-no-recursion)
static uint32_t split(const rs_mesh_data *mesh, item *items, uint32_t count, member *members) {
    const uint32_t capacity = capacity_of(mesh);
    if (count <= capacity && mesh->topology == RS_POINTS) {
        number_points(count, members);
        return 1;
    }
    if (count <= capacity && weld(mesh, items, count, members)) return 1;
    const uint32_t first = split_point(count, capacity);
    select_least(items, count, first, longest_axis(items, count));
    return split(mesh, items, first, members) +
           split(mesh, items + first, count - first, members + first);
}

static uint32_t chunk_size(const builder *build, size_t chunk) {
    const size_t left = build->mesh->triangle_count - chunk * build->chunk_triangles;
    return left < build->chunk_triangles ? (uint32_t)left : build->chunk_triangles;
}

static void plan_chunk(void *context, size_t chunk) {
    builder *build = context;
    const uint32_t count = chunk_size(build, chunk);
    uint32_t *order = build->order + chunk * build->chunk_triangles;
    item *items = rs_alloc(count, sizeof *items, NULL);
    if (!items) {
        build->out_of_memory = true;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        items[i].triangle = order[i];
        rs_triangle_centroid(build->mesh, order[i], items[i].centroid);
    }
    build->chunk_clusters[chunk] =
        split(build->mesh, items, count, build->members + chunk * build->chunk_triangles);
    for (uint32_t i = 0; i < count; i++) order[i] = items[i].triangle;
    free(items);
}

static void set_vertex(rs_cluster *cluster, int vertex, const float position[3]) {
    cluster->x[vertex] = position[0];
    cluster->y[vertex] = position[1];
    cluster->z[vertex] = position[2];
}

/* Fills a zeroed cluster with the triangles from `first` on, and returns how many it took. */
static uint32_t fill_cluster(const builder *build, size_t first, rs_cluster *cluster) {
    for (int vertex = 0; vertex < RS_CLUSTER_VERTICES; vertex++)
        set_vertex(cluster, vertex, rs_corner_position(build->mesh, build->order[first], 0));
    for (uint32_t i = 0;; i++) {
        const member *next = &build->members[first + i];
        cluster->triangles[i] = build->order[first + i];
        for (int corner = 0; corner < 3; corner++) {
            cluster->corners[corner][i] = next->corners[corner];
            set_vertex(cluster, next->corners[corner],
                       rs_corner_position(build->mesh, cluster->triangles[i], corner));
        }
        if (next->ends_cluster) return i + 1;
    }
}

static void fill_chunk(void *context, size_t chunk) {
    const builder *build = context;
    uint32_t index = build->chunk_clusters[chunk];
    for (uint32_t done = 0; done < chunk_size(build, chunk); index++) {
        rs_cluster *cluster = &build->clusters[index];
        const uint32_t count = fill_cluster(build, chunk * build->chunk_triangles + done, cluster);
        build->nodes[index] = rs_cluster_node(cluster, count);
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
    free(build.order);
    free(build.members);
    free(build.chunk_clusters);
    return ok;
}

void rs_cluster_tree_free(rs_cluster_tree *tree) {
    free((void *)tree->clusters);
    free((void *)tree->nodes);
    free((void *)tree->triangles_before);
    *tree = (rs_cluster_tree){0};
}
