#include "render/scene/mesh_packing.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "kernels/core/key.h"
#include "kernels/scene/tables.h"

enum {
    CORNERS = 3 * RS_CLUSTER_TRIANGLES,
    GEOMETRY_BYTES =
        offsetof(rs_cluster, triangles), /* positions and corners, which stay as they are */
    CLUSTER_ALIGNMENT = 32,              /* a GPU's sector */
    SPARE_WORDS = 2,                     /* for rs_unpack */
    MOST_COLUMNS = 16,
    COLUMN_WORDS = CORNERS + sizeof(rs_column) / sizeof(uint32_t), /* at most */
    SAMPLED_CLUSTERS = 256,
    CLUSTERS_PER_TASK = 64,
    RUNS_PER_TASK = 1024
};

bool rs_can_pack(const rs_mesh_data *mesh) {
    return mesh->topology == RS_TRIANGLES && mesh->triangle_count && !mesh->deformer &&
           !mesh->dynamic && rs_bvh_level_size(&mesh->bvh, 0) <= UINT32_MAX / RS_CLUSTER_TRIANGLES;
}

static size_t tasks_for(size_t items, size_t per_task) {
    return (items + per_task - 1) / per_task;
}

static size_t end_of_task(size_t task, size_t items, size_t per_task) {
    return (task + 1) * per_task < items ? (task + 1) * per_task : items;
}

/* ---- Values --------------------------------------------------------------------------------- */

RS_SHARED rs_column fit_column(const uint32_t *values, uint32_t count) {
    uint32_t least = UINT32_MAX, greatest = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = rs_umin(least, values[i]);
        greatest = rs_umax(greatest, values[i]);
    }
    return (rs_column){least,
                       .bits = (uint8_t)(least < greatest ? rs_bits_to_hold(greatest - least) : 0)};
}

/* Returns the number of words that it wrote. */
RS_SHARED uint32_t write_values(const uint32_t *values, uint32_t count, rs_column column,
                                uint32_t *words) {
    uint64_t pending = 0;
    uint32_t bits = 0, written = 0;
    for (uint32_t i = 0; i < count; i++) {
        pending |= (uint64_t)(values[i] - column.least) << bits;
        bits += column.bits;
        if (bits < 32) continue;
        words[written++] = (uint32_t)pending;
        pending >>= 32;
        bits -= 32;
    }
    if (bits) words[written++] = (uint32_t)pending;
    return written;
}

/* ---- Clusters ------------------------------------------------------------------------------- */

static const float *values_of(const rs_mesh_data *mesh, rs_vertex_attribute attribute) {
    const float *const arrays[RS_VERTEX_ATTRIBUTES] = {[RS_NORMALS] = mesh->normals,
                                                       [RS_COLORS] = mesh->colors,
                                                       [RS_FIRST_UVS] = mesh->uvs[0],
                                                       [RS_SECOND_UVS] = mesh->uvs[1],
                                                       [RS_TANGENTS] = mesh->tangents};
    return arrays[attribute];
}

static uint32_t count_columns(const rs_mesh_data *mesh) {
    uint32_t columns = 1;
    for (rs_vertex_attribute attribute = 0; attribute < RS_VERTEX_ATTRIBUTES; attribute++)
        if (values_of(mesh, attribute)) columns += rs_components_of(attribute);
    return columns;
}

/* The mesh's vertices in a cluster. */
typedef struct cluster_sources {
    uint32_t corners[CORNERS], corner_count;
    uint32_t vertices[RS_CLUSTER_VERTICES], vertex_count;
    uint8_t slots[CORNERS]; /* of the corners, among `vertices` */
    bool welded;            /* some corners share a slot, and not a vertex */
} cluster_sources;

RS_SHARED void find_sources(const rs_mesh_data *mesh, const rs_cluster *cluster, uint32_t triangles,
                            cluster_sources *found) {
    found->corner_count = 3 * triangles;
    for (size_t i = 0; i < triangles; i++)
        memcpy(found->corners + 3 * i, mesh->indices + 3 * (size_t)cluster->triangles[i],
               sizeof(uint32_t[3]));
    uint32_t last = 0, differences = 0;
    for (uint32_t i = 0; i < RS_CLUSTER_VERTICES; i++)
        found->vertices[i] = mesh->indices[3 * (size_t)cluster->triangles[0]];
    for (uint32_t i = 0; i < triangles; i++)
        for (uint32_t corner = 0; corner < 3; corner++) {
            const uint8_t slot = found->slots[3 * i + corner] = cluster->corners[corner][i];
            found->vertices[slot] = found->corners[3 * i + corner];
            last = rs_umax(last, slot);
        }
    for (uint32_t i = 0; i < found->corner_count; i++)
        differences |= found->vertices[found->slots[i]] ^ found->corners[i];
    found->vertex_count = last + 1;
    found->welded = differences != 0;
}

/* One component of an attribute. */
typedef struct component {
    const float *values;
    uint32_t stride, index;
    bool predicted;
} component;

RS_SHARED uint32_t value_at(component part, uint32_t vertex) {
    const float *own = part.values + (size_t)part.stride * vertex;
    const uint32_t bits = rs_float_bits(own[part.index]);
    if (!part.predicted) return bits;
    return bits - rs_predicted_bits(own[part.index == 0 ? 1 : 0], own[part.index == 2 ? 1 : 2]);
}

static uint32_t largest_axis(const float *normal) {
    const uint32_t axis = fabsf(normal[1]) > fabsf(normal[0]);
    return fabsf(normal[2]) > fabsf(normal[axis]) ? 2 : axis;
}

/* Returns the number of words that it wrote. */
RS_SHARED uint32_t pack_component(const cluster_sources *sources, component part, rs_column *column,
                                  uint32_t *words) {
    uint32_t of_vertices[RS_CLUSTER_VERTICES], of_corners[CORNERS];
    for (uint32_t i = 0; i < sources->vertex_count; i++)
        of_vertices[i] = value_at(part, sources->vertices[i]);
    bool by_corner = false;
    for (uint32_t i = 0; sources->welded && i < sources->corner_count; i++) {
        of_corners[i] = value_at(part, sources->corners[i]);
        by_corner |= of_corners[i] != of_vertices[sources->slots[i]];
    }
    const uint32_t *values = by_corner ? of_corners : of_vertices;
    const uint32_t count = by_corner ? sources->corner_count : sources->vertex_count;
    *column = fit_column(values, count);
    column->flags = (by_corner ? RS_BY_CORNER : 0) | (part.predicted ? RS_PREDICTED : 0);
    return write_values(values, count, *column, words);
}

static size_t cluster_bytes(uint32_t words) {
    const size_t bytes = GEOMETRY_BYTES + (words + SPARE_WORDS) * sizeof(uint32_t);
    return tasks_for(bytes, CLUSTER_ALIGNMENT) * CLUSTER_ALIGNMENT;
}

/* Writes what follows a cluster's positions and corners. Returns the size of the whole. */
RS_CPU_HOT static size_t pack_columns(const rs_mesh_data *mesh, size_t index, uint8_t *to) {
    const rs_cluster *cluster = &mesh->bvh.clusters[index];
    const uint32_t triangles = rs_triangles_in_cluster(&mesh->bvh, cluster);
    cluster_sources sources;
    find_sources(mesh, cluster, triangles, &sources);
    rs_column *column = (rs_column *)to;
    uint32_t *words = (uint32_t *)to;
    uint32_t used = count_columns(mesh) * (uint32_t)(sizeof *column / sizeof *words);
    *column = fit_column(cluster->triangles, triangles);
    column->count = (uint8_t)triangles;
    column->first_word = (uint16_t)used;
    used += write_values(cluster->triangles, triangles, *column, words + used);
    for (rs_vertex_attribute attribute = 0; attribute < RS_VERTEX_ATTRIBUTES; attribute++) {
        const float *values = values_of(mesh, attribute);
        const uint32_t components = values ? rs_components_of(attribute) : 0;
        for (uint32_t i = 0; i < components; i++) {
            const uint32_t first = used;
            const bool predicted = attribute == RS_NORMALS &&
                                   i == largest_axis(values + 3 * (size_t)sources.vertices[0]);
            used += pack_component(&sources, (component){values, components, i, predicted},
                                   ++column, words + used);
            column->first_word = (uint16_t)first;
        }
    }
    const size_t bytes = cluster_bytes(used);
    memset(words + used, 0, bytes - GEOMETRY_BYTES - used * sizeof *words);
    return bytes;
}

uint64_t rs_unpacked_bytes(const rs_mesh_data *mesh) {
    const uint64_t floats_per_vertex = 3 + count_columns(mesh) - 1;
    return mesh->triangle_count * sizeof(uint32_t[3]) +
           mesh->vertex_count * floats_per_vertex * sizeof(float) +
           rs_bvh_level_size(&mesh->bvh, 0) * sizeof(rs_cluster);
}

uint64_t rs_estimate_packed_bytes(const rs_mesh_data *mesh) {
    const uint32_t clusters = rs_bvh_level_size(&mesh->bvh, 0);
    const uint64_t samples = rs_umin(clusters, SAMPLED_CLUSTERS);
    uint32_t scratch[MOST_COLUMNS * COLUMN_WORDS + SPARE_WORDS + CLUSTER_ALIGNMENT];
    uint64_t bytes = 0;
    for (uint64_t i = 0; i < samples; i++)
        bytes += pack_columns(mesh, i * clusters / samples, (uint8_t *)scratch);
    const uint64_t map_bits =
        rs_bits_to_hold((uint64_t)clusters * RS_CLUSTER_TRIANGLES); /* at worst */
    return (samples ? bytes * clusters / samples : 0) + mesh->triangle_count * map_bits / 8;
}

/* Columns are made apart, `stride` bytes each, and the clusters are then joined. */
typedef struct cluster_job {
    const rs_mesh_data *mesh;
    size_t first, count, stride;
    rs_packed_clusters *packed;
} cluster_job;

static void pack_some_columns(void *context, size_t task) {
    const cluster_job *job = context;
    for (size_t i = task * CLUSTERS_PER_TASK; i < end_of_task(task, job->count, CLUSTERS_PER_TASK);
         i++)
        job->packed->starts.items[i + 1] =
            pack_columns(job->mesh, job->first + i, job->packed->scratch.items + i * job->stride);
}

static void join_some_clusters(void *context, size_t task) {
    const cluster_job *job = context;
    const size_t *starts = job->packed->starts.items;
    for (size_t i = task * CLUSTERS_PER_TASK; i < end_of_task(task, job->count, CLUSTERS_PER_TASK);
         i++) {
        uint8_t *to = job->packed->bytes.items + starts[i];
        memcpy(to, &job->mesh->bvh.clusters[job->first + i], GEOMETRY_BYTES);
        memcpy(to + GEOMETRY_BYTES, job->packed->scratch.items + i * job->stride,
               starts[i + 1] - starts[i] - GEOMETRY_BYTES);
    }
}

bool rs_pack_clusters(const rs_mesh_data *mesh, uint32_t first, uint32_t count,
                      rs_packed_clusters *packed, rs_error *err) {
    const uint32_t most_words = count_columns(mesh) * COLUMN_WORDS;
    cluster_job job = {mesh, first, count, cluster_bytes(most_words) - GEOMETRY_BYTES, packed};
    const size_t tasks = tasks_for(count, CLUSTERS_PER_TASK);
    if (!RS_LIST_RESERVE(&packed->starts, job.count + 1, err) ||
        !RS_LIST_RESERVE(&packed->scratch, job.count * job.stride, err))
        return false;
    rs_parallel_for(0, tasks, pack_some_columns, &job);
    size_t *starts = packed->starts.items;
    starts[0] = 0;
    for (size_t i = 0; i < count; i++) starts[i + 1] += starts[i];
    if (!RS_LIST_RESERVE(&packed->bytes, starts[count], err)) return false;
    packed->bytes.count = starts[count];
    rs_parallel_for(0, tasks, join_some_clusters, &job);
    return true;
}

void rs_packed_clusters_free(rs_packed_clusters *packed) {
    rs_free_large(packed->bytes.items);
    rs_free_large(packed->scratch.items);
    free(packed->starts.items);
}

/* ---- The map -------------------------------------------------------------------------------- */

typedef struct map_job {
    const rs_mesh_data *mesh;
    uint32_t *places;
    size_t runs;
    rs_packed_map *map;
} map_job;

static void find_some_places(void *context, size_t task) {
    const map_job *job = context;
    const rs_cluster_bvh *bvh = &job->mesh->bvh;
    const size_t end = end_of_task(task, rs_bvh_level_size(bvh, 0), RUNS_PER_TASK);
    for (size_t i = task * RUNS_PER_TASK; i < end; i++) {
        const uint32_t count = rs_triangles_in_cluster(bvh, &bvh->clusters[i]);
        for (uint32_t slot = 0; slot < count; slot++)
            job->places[bvh->clusters[i].triangles[slot]] =
                (uint32_t)i * RS_CLUSTER_TRIANGLES + slot;
    }
}

static uint32_t length_of_run(const map_job *job, size_t run) {
    return (uint32_t)(end_of_task(run, job->mesh->triangle_count, RS_MAP_RUN) - run * RS_MAP_RUN);
}

static void fit_some_runs(void *context, size_t task) {
    const map_job *job = context;
    for (size_t i = task * RUNS_PER_TASK; i < end_of_task(task, job->runs, RUNS_PER_TASK); i++) {
        const rs_column fit = fit_column(job->places + i * RS_MAP_RUN, length_of_run(job, i));
        job->map->runs[i].least = fit.least;
        job->map->runs[i + 1].bits_before = fit.bits;
    }
}

static void write_some_runs(void *context, size_t task) {
    const map_job *job = context;
    for (size_t i = task * RUNS_PER_TASK; i < end_of_task(task, job->runs, RUNS_PER_TASK); i++) {
        const rs_map_run *run = &job->map->runs[i];
        const rs_column fit = {run->least,
                               .bits = (uint8_t)(run[1].bits_before - run->bits_before)};
        (void)write_values(job->places + i * RS_MAP_RUN, length_of_run(job, i), fit,
                           job->map->words + (size_t)run->bits_before * (RS_MAP_RUN / 32));
    }
}

bool rs_pack_map(const rs_mesh_data *mesh, rs_packed_map *map, rs_error *err) {
    const size_t runs = tasks_for(mesh->triangle_count, RS_MAP_RUN);
    *map = (rs_packed_map){rs_alloc(runs + 1, sizeof *map->runs, err), .run_count = runs + 1};
    map_job job = {mesh, rs_alloc(mesh->triangle_count, sizeof *job.places, err), runs, map};
    if (map->runs && job.places) {
        const size_t clusters = rs_bvh_level_size(&mesh->bvh, 0);
        rs_parallel_for(0, tasks_for(clusters, RUNS_PER_TASK), find_some_places, &job);
        rs_parallel_for(0, tasks_for(runs, RUNS_PER_TASK), fit_some_runs, &job);
        for (size_t i = 0; i < runs; i++) map->runs[i + 1].bits_before += map->runs[i].bits_before;
        map->word_count = (size_t)map->runs[runs].bits_before * (RS_MAP_RUN / 32) + SPARE_WORDS;
        map->words = rs_alloc(map->word_count, sizeof *map->words, err);
    }
    if (map->words) rs_parallel_for(0, tasks_for(runs, RUNS_PER_TASK), write_some_runs, &job);
    rs_free_large(job.places);
    return map->words != NULL;
}

void rs_packed_map_free(rs_packed_map *map) {
    free(map->runs);
    rs_free_large(map->words);
}
