/* A Morton sort cuts a mesh into chunks, one for each task. Within a chunk, median splits along
 * the longest axis give full clusters with tight boxes, which runs of the curve do not. */
#include "scene/clusters/clusters.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "kernels/geometry/fit.h"
#include "scene/clusters/fit.h"
#include "scene/clusters/median_split.h"
#include "scene/clusters/order.h"
#include "scene/clusters/spacing.h"
#include "scene/clusters/spatial_order.h"

enum {
    CHUNK_CLUSTERS = 256, /* their items fit a core's L2 cache */
    WELD_BITS = 12,       /* so sparse that vertices seldom collide */
    PARENTS_PER_TASK = 256,
    CLUSTERS_PER_TASK = 256,
    CENTER_SAMPLE_STEP = 8,
    RETRIED_CLUSTERS = 4,
    CLUSTER_CORNERS = 3 * RS_CLUSTER_TRIANGLES,
    LOOKAHEAD = 48, /* triangles */
    /* This many triangles fit a cluster's vertices as a few strips. If they share no vertex, half
     * as many do. */
    CLUSTER_LINES = 90
};

_Static_assert(RS_MAX_SPLIT_POINTS / RS_CLUSTER_TRIANGLES >= CHUNK_CLUSTERS, "a chunk is split");

/* What the first pass decides for a triangle, so that the second only has to copy. */
typedef struct member {
    uint8_t corners[3];
} member;

typedef RS_LIST(rs_cluster_range) range_list;

typedef struct builder {
    const rs_mesh_data *mesh;
    uint32_t chunk_triangles;
    uint32_t *order;          /* triangle numbers */
    member *members;          /* in that order */
    range_list *planned;      /* by chunk */
    rs_cluster_range *ranges; /* all of them, in the BVH's order */
    uint32_t cluster_count;
    rs_cluster *clusters;
    rs_node *nodes;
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
    uint32_t first;  /* its place in the order */
    member *members; /* from there on */
    range_list ranges;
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
        members[i] = (member){{slot, slot, slot}};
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
    const bool may_part = mesh->deformer || mesh->dynamic;
    if ((mostly_shared || may_part) && number_keys(vertices, 1, count, members)) return true;
    if (may_part) return false;
    for (size_t i = 0; i < 3 * (size_t)count; i++)
        memcpy(positions + 3 * i, mesh->positions + 3 * (size_t)vertices[i], sizeof(float[3]));
    return number_keys(positions, 3, count, members);
}

static bool fits(const plan *chunk, uint32_t first, uint32_t count) {
    member *members = chunk->members + first;
    if (chunk->mesh->topology != RS_POINTS)
        return weld(chunk, chunk->splitter.items + first, count, members);
    number_points(count, members);
    return true;
}

static bool add_range(plan *chunk, uint32_t first, uint32_t count) {
    double sum[3] = {0};
    uint32_t samples = 0;
    for (uint32_t i = first; i < first + count; i += CENTER_SAMPLE_STEP, samples++)
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += chunk->splitter.points[rs_split_number(chunk->splitter.items[i])][axis];
    rs_cluster_range range = {.first = chunk->first + first, .count = count};
    for (int axis = 0; axis < 3; axis++) range.center[axis] = (float)(sum[axis] / samples);
    return RS_LIST_PUSH(&chunk->ranges, range, NULL);
}

/* Orders items into clusters of at most `size`, and halves any that has too many vertices. Where
 * most have, as on a mesh with many seams, a size in between wastes less. False without memory. */
// NOLINTNEXTLINE(misc-no-recursion): at most twenty deep
static bool split(plan *chunk, uint32_t first, uint32_t count, uint32_t size) {
    if (count <= size && fits(chunk, first, count)) return add_range(chunk, first, count);
    const size_t before = chunk->ranges.count;
    const uint32_t half = rs_split_point(count, count > size ? size : 1);
    rs_median_split(&chunk->splitter, chunk->splitter.items + first, count, half);
    if (!split(chunk, first, half, size) || !split(chunk, first + half, count - half, size))
        return false;

    const uint32_t made = (uint32_t)(chunk->ranges.count - before), least = RETRIED_CLUSTERS;
    if (size != capacity_of(chunk->mesh) || count != least * size || made < least + 2 ||
        made > 2 * least)
        return true;
    chunk->ranges.count = before;
    return split(chunk, first, count, (count - 1) / ((least + made) / 2) + 1);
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
        for (int axis = 0; axis < 3; axis++)
            centroid[axis] = a[axis] / 4 + b[axis] / 4 + c[axis] / 4;
        memcpy(chunk->splitter.points[i], centroid, sizeof centroid);
    }
}

static void plan_chunk(void *context, size_t index) {
    builder *build = context;
    const uint32_t count = chunk_size(build, index),
                   first = (uint32_t)index * build->chunk_triangles;
    plan chunk = {.mesh = build->mesh, .first = first, .members = build->members + first};
    chunk.primitives = rs_splitter_create(&chunk.splitter, count, sizeof(primitive));
    if (!chunk.primitives) {
        build->out_of_memory = true;
        return;
    }
    uint32_t *order = build->order + first;
    gather(&chunk, order, count);
    if (!split(&chunk, 0, count, capacity_of(build->mesh))) build->out_of_memory = true;
    build->planned[index] = chunk.ranges;
    for (uint32_t i = 0; i < count; i++)
        order[i] = chunk.primitives[rs_split_number(chunk.splitter.items[i])].number;
    rs_splitter_destroy(&chunk.splitter);
}

static bool collect_ranges(builder *build, size_t chunks, rs_error *err) {
    if (build->out_of_memory) return rs_fail(err, RS_ERR_MEMORY, "out of memory for clusters");
    for (size_t i = 0; i < chunks; i++) build->cluster_count += (uint32_t)build->planned[i].count;
    rs_cluster_range *next = build->ranges = rs_alloc(build->cluster_count, sizeof *next, err);
    for (size_t i = 0; next && i < chunks; next += build->planned[i++].count)
        memcpy(next, build->planned[i].items, build->planned[i].count * sizeof *next);
    return next != NULL;
}

/* `cluster` is zeroed. `next` is the one to be filled after it. */
static void fill_cluster(const builder *build, const rs_cluster_range *range,
                         const rs_cluster_range *next, rs_cluster *cluster) {
    const uint32_t *indices = build->mesh->indices, *order = build->order + range->first;
    const member *members = build->members + range->first;
    const uint32_t count = range->count, *coming = build->order + next->first,
                   coming_count = next->count;
    uint32_t sources[RS_CLUSTER_VERTICES];
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) sources[i] = indices[3 * (size_t)order[0]];
    for (uint32_t i = 0; i < count; i++) {
        if (i < coming_count) __builtin_prefetch(indices + 3 * (size_t)coming[i]);
        const member own = members[i];
        const size_t triangle = cluster->triangles[i] = order[i];
        uint32_t vertices[3];
        memcpy(vertices, indices + 3 * triangle, sizeof vertices);
        for (size_t corner = 0; corner < 3; corner++) {
            cluster->corners[corner][i] = own.corners[corner];
            sources[own.corners[corner]] = vertices[corner];
        }
    }
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
        const float *position = build->mesh->positions + 3 * (size_t)sources[i];
        cluster->x[i] = position[0];
        cluster->y[i] = position[1];
        cluster->z[i] = position[2];
    }
}

static void fill_clusters(void *context, size_t block) {
    const builder *build = context;
    const size_t first = block * CLUSTERS_PER_TASK, count = build->cluster_count;
    for (size_t i = first; i < first + CLUSTERS_PER_TASK && i < count; i++) {
        const rs_cluster_range *range = &build->ranges[i];
        fill_cluster(build, range, range + (i + 1 < count), &build->clusters[i]);
        build->nodes[i] = rs_fit_cluster(&build->clusters[i], range->count);
    }
}

static rs_cluster_bvh lay_out_levels(uint32_t cluster_count) {
    rs_cluster_bvh bvh = {.levels = 1, .level_start = {0, cluster_count}};
    uint32_t count = cluster_count;
    do {
        count = (count + RS_BVH_FANOUT - 1) / RS_BVH_FANOUT;
        bvh.level_start[bvh.levels + 1] = bvh.level_start[bvh.levels] + count;
        bvh.levels++;
    } while (count > 1);
    return bvh;
}

typedef struct level_job {
    const rs_cluster_bvh *bvh;
    rs_node *nodes;
    uint32_t level;
} level_job;

static void fill_parents(void *context, size_t block) {
    const level_job *job = context;
    const rs_cluster_bvh *bvh = job->bvh;
    const uint32_t first = (uint32_t)block * PARENTS_PER_TASK, level = job->level;
    for (uint32_t i = first; i < first + PARENTS_PER_TASK && i < rs_bvh_level_size(bvh, level); i++)
        job->nodes[bvh->level_start[level] + i] = rs_parent_node(
            rs_bvh_node(bvh, level - 1, i * RS_BVH_FANOUT), rs_bvh_child_count(bvh, level, i));
}

static void fill_upper_levels(const builder *build, const rs_cluster_bvh *bvh, uint32_t threads) {
    for (uint32_t level = 1; level < bvh->levels; level++)
        rs_parallel_for(threads, (rs_bvh_level_size(bvh, level) - 1) / PARENTS_PER_TASK + 1,
                        fill_parents, &(level_job){bvh, build->nodes, level});
}

static bool build_bvh(builder *build, size_t chunks, uint32_t threads, rs_cluster_bvh *bvh,
                      rs_progress progress, rs_error *err) {
    const rs_progress sorting = rs_percent(progress, chunks == 1 ? 0 : 25);
    const rs_progress planning = rs_percent(progress, chunks == 1 ? 80 : 55);
    if (chunks == 1) {
        for (uint32_t i = 0; i < build->mesh->triangle_count; i++) build->order[i] = i;
    } else if (!rs_spatial_order(build->mesh, build->chunk_triangles, threads, build->order,
                                 sorting, err)) {
        return false;
    }
    if (!rs_parallel_step(threads, chunks, plan_chunk, build, planning, err) ||
        !collect_ranges(build, chunks, err) ||
        !rs_order_clusters(build->ranges, build->cluster_count, threads, err))
        return false;

    const uint32_t total = build->cluster_count, blocks = (total - 1) / CLUSTERS_PER_TASK + 1;
    *bvh = lay_out_levels(total);
    bvh->clusters = build->clusters = rs_alloc(total, sizeof(rs_cluster), err);
    bvh->nodes = build->nodes = rs_alloc(bvh->level_start[bvh->levels], sizeof(rs_node), err);
    uint32_t *before = rs_alloc(total + 1, sizeof *before, err);
    bvh->triangles_before = before;
    if (!build->clusters || !build->nodes || !before) return false;
    for (uint32_t i = 0; i < total; i++) before[i + 1] = before[i] + build->ranges[i].count;
    if (!rs_parallel_step(threads, blocks, fill_clusters, build, rs_percent(progress, 20), err))
        return false;
    fill_upper_levels(build, bvh, threads);
    if (build->mesh->topology == RS_POINTS) bvh->spacing = rs_cloud_spacing(build->mesh, bvh);
    return true;
}

/* No clusters, under a root that is a point. */
static bool build_empty_bvh(rs_cluster_bvh *bvh, rs_error *err) {
    *bvh = (rs_cluster_bvh){.nodes = rs_alloc(1, sizeof *bvh->nodes, err),
                            .triangles_before = rs_alloc(1, sizeof *bvh->triangles_before, err),
                            .levels = 2,
                            .level_start = {0, 0, 1}};
    if (bvh->nodes && bvh->triangles_before) return true;
    rs_cluster_bvh_free(bvh);
    return false;
}

bool rs_cluster_bvh_build(rs_mesh_data *mesh, uint32_t threads, rs_progress progress,
                          rs_error *err) {
    if (mesh->triangle_count == 0) return build_empty_bvh(&mesh->bvh, err);
    const uint32_t chunk_triangles = CHUNK_CLUSTERS * capacity_of(mesh);
    const size_t chunks = ((size_t)mesh->triangle_count + chunk_triangles - 1) / chunk_triangles;
    builder build = {.mesh = mesh,
                     .chunk_triangles = chunk_triangles,
                     .order = rs_alloc(mesh->triangle_count, sizeof(uint32_t), err),
                     .members = rs_alloc(mesh->triangle_count, sizeof(member), err),
                     .planned = rs_alloc(chunks, sizeof(range_list), err)};
    const bool ok = build.order && build.members && build.planned &&
                    build_bvh(&build, chunks, threads, &mesh->bvh, progress, err);
    if (!ok) rs_cluster_bvh_free(&mesh->bvh);
    rs_free_large(build.order);
    rs_free_large(build.members);
    for (size_t i = 0; build.planned && i < chunks; i++) free(build.planned[i].items);
    free(build.planned);
    free(build.ranges);
    return ok;
}

void rs_cluster_bvh_free(rs_cluster_bvh *bvh) {
    rs_free_large((void *)bvh->clusters);
    free((void *)bvh->nodes);
    free((void *)bvh->triangles_before);
    *bvh = (rs_cluster_bvh){0};
}

bool rs_cluster_sources(const rs_mesh_data *mesh, size_t cluster, uint32_t *sources) {
    const rs_cluster *own = &mesh->bvh.clusters[cluster];
    const uint32_t *before = &mesh->bvh.triangles_before[cluster];
    bool known[RS_CLUSTER_VERTICES] = {0}, welded = false;
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) /* spare vertices repeat the first */
        sources[i] = mesh->indices[3 * (size_t)own->triangles[0]];
    for (uint32_t i = 0; i < before[1] - before[0]; i++)
        for (size_t corner = 0; corner < 3; corner++) {
            const uint32_t vertex = mesh->indices[3 * (size_t)own->triangles[i] + corner];
            const uint8_t slot = own->corners[corner][i];
            welded |= known[slot] && sources[slot] != vertex;
            known[slot] = true;
            sources[slot] = vertex;
        }
    return !welded;
}
