/* Packs splats, and puts them in clusters. */
#include "scene/splats/splat_set.h"

#include <float.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "kernels/core/array.h"
#include "scene/clusters/spatial_order.h"
#include "scene/splats/subject.h"

enum { CLUSTERS_PER_TASK = 64, PREFETCH_DISTANCE = 16 };

#define LARGEST_HALF 65504.0F

rs_splat_set *rs_splat_set_create(uint64_t count, uint32_t degree, rs_error *err) {
    if (count > RS_MAX_SPLATS) {
        rs_error_set(err, RS_ERR_LIMIT, "there are %llu splats; the limit is %d",
                     (unsigned long long)count, RS_MAX_SPLATS);
        return NULL;
    }
    if (degree > RS_MAX_SPLAT_DEGREE) {
        rs_error_set(err, RS_ERR_ARGUMENT, "the harmonics have degree %u; use 0 to 3", degree);
        return NULL;
    }
    rs_splat_set *set = rs_alloc(1, sizeof *set, err);
    if (!set) return NULL;
    *set = (rs_splat_set){.count = (uint32_t)count, .degree = degree, .blur = 0.3F};
    set->gaussians = rs_alloc(count, sizeof *set->gaussians, err);
    set->colors = rs_alloc(count, rs_color_blocks(degree) * sizeof *set->colors, err);
    if (set->gaussians && set->colors) return set;
    rs_splat_set_destroy(set);
    return NULL;
}

void rs_splat_set_destroy(rs_splat_set *set) {
    if (!set) return;
    rs_free_large(set->gaussians);
    rs_free_large(set->colors);
    free(set->clusters);
    free(set);
}

/* ---- Packing ---- */

/* The product has a half's exponent, subnormal ones too. */
static uint16_t pack_half(float value) {
    const uint32_t bits = rs_float_bits(rs_min(fabsf(value), LARGEST_HALF) * 0x1p-112F);
    return (uint16_t)((bits + 0x1000) >> 13 | (value < 0 ? 0x8000 : 0));
}

static uint16_t pack_scale(float scale) {
    const float held = rs_clamp(fabsf(scale), rs_unpack_scale(0), rs_unpack_scale(UINT16_MAX));
    return (uint16_t)((rs_float_bits(held) - RS_SCALE_BIAS + (1U << (RS_SCALE_SHIFT - 1))) >>
                      RS_SCALE_SHIFT);
}

/* The largest magnitude, which is not finite if any is not. As integers, the loop is vectorised. */
static inline float largest_of(const float *values, uint32_t count) {
    uint32_t largest = 0;
    for (uint32_t i = 0; i < count; i++)
        largest = rs_umax(largest, rs_float_bits(values[i]) & 0x7FFFFFFF);
    return rs_bits_float(largest);
}

static bool pack_color(const rs_splat_values *values, uint32_t degree, rs_color_block *blocks) {
    const uint32_t count = 3 * degree * (degree + 2);
    const float *first = values->harmonics[0], *rest = (const float *)values->harmonics + 3;
    const float largest = largest_of(rest, count);
    if (!isfinite(largest) || !rs_all_finite(first, 3)) return false;
    uint16_t halves[4];
    for (int i = 0; i < 3; i++) halves[i] = pack_half(0.5F + RS_HARMONIC_0 * first[i]);
    halves[3] = pack_half(rs_max(largest / 127, 0x1p-14F));
    memcpy(blocks, halves, sizeof halves);
    const float per_step = 1 / rs_half_to_float(halves[3]);
    uint8_t *restrict bytes = (uint8_t *)blocks + sizeof halves;
    for (uint32_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)rs_clamp(rest[i] * per_step + 128.5F, 0, 255);
    return true;
}

bool rs_splat_set_put(rs_splat_set *set, uint32_t number, const rs_splat_values *values) {
    rs_gaussian *gaussian = &set->gaussians[number];
    const float largest = largest_of(values->rotation, 4);
    *gaussian = (rs_gaussian){.rotation = {INT16_MAX}};
    if (!rs_all_finite(values->position, 3) || !rs_all_finite(values->scale, 3) ||
        !isfinite(largest) || isnan(values->opacity) ||
        !pack_color(values, set->degree,
                    &set->colors[(size_t)number * rs_color_blocks(set->degree)]))
        return false;
    for (int i = 0; i < 3; i++) {
        gaussian->position[i] = values->position[i];
        gaussian->scale[i] = pack_scale(values->scale[i]);
    }
    for (int i = 0; i < 4 && largest > 0; i++)
        gaussian->rotation[i] =
            (int16_t)((int)(values->rotation[i] / largest * INT16_MAX + 32768.5F) - 32768);
    gaussian->opacity = (uint16_t)(rs_saturate(values->opacity) * UINT16_MAX + 0.5F);
    return true;
}

bool rs_splat_set_keep_digits(rs_splat_set *set, rs_exact_center *center_of, const void *source,
                              rs_error *err) {
    if (!rs_find_subject(set, err)) return false; /* strays would make any capture seem large */
    const rs_dvec3 origin = rs_box_center(&set->subject);
    if (!rs_is_far(origin, rs_box_diagonal(&set->subject))) return true;
    set->origin = origin;
    for (uint32_t i = 0; i < set->count; i++) {
        if (!set->gaussians[i].opacity) continue;
        double relative[3];
        rs_dvec3_store(relative, rs_dsub(center_of(source, i), origin));
        for (int axis = 0; axis < 3; axis++)
            set->gaussians[i].position[axis] = rs_clamp((float)relative[axis], -FLT_MAX, FLT_MAX);
    }
    return true;
}

/* ---- Clusters ---- */

typedef struct gathering {
    const rs_splat_set *from;
    rs_splat_set *to;
    const uint32_t *order;
} gathering;

/* Its extent is negative if none of the splats shows. */
static rs_splat_cluster fit_cluster(const rs_gaussian *gaussians, uint32_t count) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    uint32_t scale = 0;
    for (uint32_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3 && gaussians[i].opacity; axis++) {
            low[axis] = rs_min(low[axis], gaussians[i].position[axis]);
            high[axis] = rs_max(high[axis], gaussians[i].position[axis]);
            scale = rs_umax(scale, gaussians[i].scale[axis]);
        }
    rs_splat_cluster cluster = {.deviation = rs_unpack_scale(scale), .extent = {-1, -1, -1}};
    for (int axis = 0; axis < 3 && low[0] <= high[0]; axis++) {
        cluster.center[axis] = low[axis] / 2 + high[axis] / 2;
        cluster.extent[axis] =
            rs_max(high[axis] - cluster.center[axis], cluster.center[axis] - low[axis]);
    }
    return cluster;
}

static void gather_clusters(void *context, size_t task) {
    const gathering *job = context;
    const rs_splat_set *from = job->from, *to = job->to;
    const size_t blocks = rs_color_blocks(from->degree);
    const uint32_t start = (uint32_t)task * CLUSTERS_PER_TASK * RS_CLUSTER_SPLATS;
    const uint32_t end = rs_umin(start + CLUSTERS_PER_TASK * RS_CLUSTER_SPLATS, from->count);
    for (uint32_t i = start; i < end; i++) {
        const uint32_t number = job->order[i];
        const uint32_t later = job->order[rs_umin(i + PREFETCH_DISTANCE, end - 1)];
        __builtin_prefetch(&from->gaussians[later]);
        __builtin_prefetch(&from->colors[later * blocks]);
        __builtin_prefetch(&from->colors[later * blocks + blocks - 1]);
        to->gaussians[i] = from->gaussians[number];
        to->gaussians[i].number = number;
        for (size_t j = 0; j < blocks; j++)
            to->colors[i * blocks + j] = from->colors[number * blocks + j];
    }
    for (uint32_t i = start; i < end; i += RS_CLUSTER_SPLATS)
        to->clusters[i / RS_CLUSTER_SPLATS] =
            fit_cluster(&to->gaussians[i], rs_umin(RS_CLUSTER_SPLATS, end - i));
}

static rs_box enclose(const rs_splat_set *set) {
    rs_box box = RS_EMPTY_BOX;
    for (uint32_t i = 0; i < rs_splat_cluster_count(set->count); i++) {
        const float *c = set->clusters[i].center, *e = set->clusters[i].extent;
        for (int sign = -1; sign <= 1 && e[0] >= 0; sign += 2)
            rs_box_add(&box, (rs_dvec3){c[0] + (double)sign * e[0], c[1] + (double)sign * e[1],
                                        c[2] + (double)sign * e[2]});
    }
    return box;
}

/* Returns a new set. */
static rs_splat_set *in_clusters(const rs_splat_set *set, rs_progress progress, rs_error *err) {
    const uint32_t clusters = rs_splat_cluster_count(set->count);
    uint32_t *order = rs_alloc(set->count, sizeof *order, err);
    rs_splat_set *sorted = order ? rs_splat_set_create(set->count, set->degree, err) : NULL;
    if (sorted) sorted->clusters = rs_alloc(clusters, sizeof *sorted->clusters, err);
    gathering job = {set, sorted, order};
    const uint32_t threads = clusters <= CLUSTERS_PER_TASK ? 1 : 0;
    const bool ok =
        sorted && sorted->clusters &&
        (!set->count || rs_spatial_order_of_points(set->gaussians, sizeof *set->gaussians,
                                                   set->count, RS_CLUSTER_SPLATS, threads, order,
                                                   rs_percent(progress, 40), err)) &&
        rs_parallel_step(threads, (clusters + CLUSTERS_PER_TASK - 1) / CLUSTERS_PER_TASK,
                         gather_clusters, &job, rs_percent(progress, 60), err);
    rs_free_large(order);
    if (!ok) {
        rs_splat_set_destroy(sorted);
        return NULL;
    }
    sorted->antialiased = set->antialiased;
    sorted->linear = set->linear;
    sorted->blur = set->blur;
    sorted->up = set->up;
    sorted->origin = set->origin;
    sorted->box = enclose(sorted);
    if (rs_find_subject(sorted, err)) return sorted;
    rs_splat_set_destroy(sorted);
    return NULL;
}

rs_mesh rs_scene_adopt_splats(rs_scene *scene, rs_splat_set *set, rs_progress progress,
                              rs_error *err) {
    rs_splat_set *sorted = in_clusters(set, progress, err);
    rs_splat_set_destroy(set);
    const rs_mesh mesh = sorted ? rs_scene_add_mesh(scene, &(rs_mesh_desc){0}, err) : (rs_mesh){0};
    if (!mesh.id) {
        rs_splat_set_destroy(sorted);
        return mesh;
    }
    rs_mesh_data *added = &scene->meshes.items[mesh.id - 1];
    added->splats = sorted;
    rs_dvec3_store(added->origin, sorted->origin);
    return mesh;
}
