/* Each world's own copy of a mesh, with the caller's vertices: the steps of a vertex update, for
 * all worlds at once and with nothing read back. */
#ifndef RS_GEOMETRY_WORLDS_MESH_JOBS_H
#define RS_GEOMETRY_WORLDS_MESH_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/normals.h"
#include "kernels/geometry/spacing.h"
#include "kernels/geometry/worlds/part.h"
#include "kernels/scene/tables.h"

/* What is written is given for the first world. Each later world's lies `stride` bytes on. */
typedef struct rs_world_mesh_args {
    rs_world_part part;
    uint32_t items; /* of each world, in this job */
    uint32_t level; /* that rs_fit_world_parent fills */
    size_t stride;

    rs_array_ref given_positions, given_normals;
    const uint32_t *numbers; /* as in rs_dynamic_plan, like the next */
    uint32_t own_vertices;
    rs_dvec3 origin;
    const uint32_t *sources; /* as in rs_posed_mesh */
    const rs_cluster *stored_clusters;

    rs_vec3 *positions;
    rs_normal_pass normal_pass;
    rs_spacing_pass spacing_pass;
    rs_cluster *clusters;
    rs_node *nodes;
    rs_mesh_record record;
    rs_mesh_record *records; /* this mesh's, in the first world */
    uint32_t meshes_per_world;
} rs_world_mesh_args;

/* NULL stays NULL. */
RS_SHARED void *rs_in_world(const rs_world_mesh_args *args, const void *first, uint32_t world) {
    return first ? (char *)first + world * args->stride : NULL;
}

/* An item is a world. */
RS_SHARED void rs_describe_world_mesh(const rs_world_mesh_args *args, uint32_t world) {
    rs_mesh_record record = args->record;
    record.positions = (rs_vec3 *)rs_in_world(args, args->positions, world);
    record.normals = (rs_vec3 *)rs_in_world(args, args->normal_pass.normals, world);
    if (args->normal_pass.tangents)
        record.tangents = (rs_vec4 *)rs_in_world(args, args->normal_pass.tangents, world);
    record.bvh.clusters = (rs_cluster *)rs_in_world(args, args->clusters, world);
    record.bvh.nodes = (rs_node *)rs_in_world(args, args->nodes, world);
    args->records[(size_t)world * args->meshes_per_world] = record;
}

/* A bad vertex becomes zero, so that the later steps meet finite numbers alone. */
RS_SHARED void rs_take_world_vertex(const rs_world_mesh_args *args, uint32_t item) {
    const uint32_t world = item / args->items, vertex = item % args->items;
    const uint32_t row = args->part.first + world, number = args->numbers[vertex];
    const rs_dvec3 position = rs_vector_at(&args->given_positions, row, number);
    const rs_dvec3 normal = args->given_normals.data
                                ? rs_vector_at(&args->given_normals, row, number)
                                : rs_dv3(0, 0, 0);
    const bool valid = rs_is_in_reach(position) && rs_is_in_reach(normal);
    if (!valid && vertex < args->own_vertices) rs_report_fault(&args->part, world, RS_BAD_VERTEX);
    ((rs_vec3 *)rs_in_world(args, args->positions, world))[vertex] =
        valid ? rs_narrow(rs_dsub(position, args->origin)) : rs_splat(0);
    if (args->given_normals.data)
        ((rs_vec3 *)rs_in_world(args, args->normal_pass.normals, world))[vertex] =
            valid ? rs_narrow(normal) : rs_splat(0);
}

/* An item is one vertex of one cluster. It also copies its share of the cluster's triangles. */
RS_SHARED void rs_fill_world_cluster(const rs_world_mesh_args *args, uint32_t item) {
    const uint32_t world = item / args->items, own = item % args->items;
    const uint32_t index = own / RS_CLUSTER_VERTICES, slot = own % RS_CLUSTER_VERTICES;
    rs_cluster *cluster = (rs_cluster *)rs_in_world(args, args->clusters, world) + index;
    const rs_cluster *stored = &args->stored_clusters[index];
    const rs_vec3 position =
        ((rs_vec3 *)rs_in_world(args, args->positions, world))[args->sources[own]];
    cluster->x[slot] = position.x;
    cluster->y[slot] = position.y;
    cluster->z[slot] = position.z;
    for (uint32_t i = slot; i < RS_CLUSTER_TRIANGLES; i += RS_CLUSTER_VERTICES) {
        cluster->triangles[i] = stored->triangles[i];
        for (int corner = 0; corner < 3; corner++)
            cluster->corners[corner][i] = stored->corners[corner][i];
    }
}

RS_SHARED void rs_fit_world_cluster(const rs_world_mesh_args *args, uint32_t item) {
    const uint32_t world = item / args->items, index = item % args->items / RS_FIT_ITEMS;
    const uint32_t *before = &args->record.bvh.triangles_before[index];
    rs_fit_cluster_node((rs_cluster *)rs_in_world(args, args->clusters, world) + index,
                        before[1] - before[0], item % RS_FIT_ITEMS,
                        (rs_node *)rs_in_world(args, args->nodes, world) + index);
}

RS_SHARED void rs_fit_world_parent(const rs_world_mesh_args *args, uint32_t item) {
    const uint32_t world = item / args->items, index = item % args->items, level = args->level;
    const rs_cluster_bvh *bvh = &args->record.bvh;
    rs_node *nodes = (rs_node *)rs_in_world(args, args->nodes, world);
    nodes[bvh->level_start[level] + index] =
        rs_parent_node(nodes + bvh->level_start[level - 1] + (size_t)index * RS_BVH_FANOUT,
                       rs_bvh_child_count(bvh, level, index));
}

RS_SHARED rs_normal_pass rs_normal_pass_in(const rs_world_mesh_args *args, uint32_t world) {
    rs_normal_pass pass = args->normal_pass;
    pass.positions = (rs_vec3 *)rs_in_world(args, args->positions, world);
    pass.normals = (rs_vec3 *)rs_in_world(args, pass.normals, world);
    pass.faces = (rs_face_shape *)rs_in_world(args, pass.faces, world);
    pass.sectors = (uint32_t *)rs_in_world(args, pass.sectors, world);
    pass.tangents = (rs_vec4 *)rs_in_world(args, pass.tangents, world);
    return pass;
}

/* The job `world_NAME`, which is normal_jobs.h's NAME in every world. */
#define RS_NORMAL_JOB_IN_WORLDS(name)                                                              \
    RS_SHARED void rs_world_##name(const rs_world_mesh_args *args, uint32_t item) {                \
        const rs_normal_pass pass = rs_normal_pass_in(args, item / args->items);                   \
        rs_##name(&pass, item % args->items);                                                      \
    }                                                                                              \
    RS_JOB(world_##name, rs_world_mesh_args)

RS_SHARED rs_spacing_pass rs_spacing_pass_in(const rs_world_mesh_args *args, uint32_t world) {
    rs_mesh_record *record = &args->records[(size_t)world * args->meshes_per_world];
    rs_spacing_pass pass = args->spacing_pass;
    pass.bvh = &record->bvh;
    pass.positions = record->positions;
    pass.found = (rs_neighbours *)rs_in_world(args, pass.found, world);
    pass.distances = (float *)rs_in_world(args, pass.distances, world);
    pass.spacing = &record->bvh.spacing;
    return pass;
}

/* Likewise for a step of spacing.h. */
#define RS_SPACING_JOB_IN_WORLDS(name)                                                             \
    RS_SHARED void rs_world_##name(const rs_world_mesh_args *args, uint32_t item) {                \
        const rs_spacing_pass pass = rs_spacing_pass_in(args, item / args->items);                 \
        rs_##name(&pass, item % args->items);                                                      \
    }                                                                                              \
    RS_JOB(world_##name, rs_world_mesh_args)

RS_JOB(describe_world_mesh, rs_world_mesh_args)
RS_JOB(take_world_vertex, rs_world_mesh_args)
RS_JOB(fill_world_cluster, rs_world_mesh_args)
RS_JOB(fit_world_cluster, rs_world_mesh_args)
RS_JOB(fit_world_parent, rs_world_mesh_args)
RS_NORMAL_JOB_IN_WORLDS(measure_face)
RS_NORMAL_JOB_IN_WORLDS(generate_normals)
RS_NORMAL_JOB_IN_WORLDS(restore_normal)
RS_NORMAL_JOB_IN_WORLDS(turn_normals)
RS_SPACING_JOB_IN_WORLDS(guess_neighbours)
RS_SPACING_JOB_IN_WORLDS(search_neighbours)
RS_SPACING_JOB_IN_WORLDS(merge_neighbours)
RS_SPACING_JOB_IN_WORLDS(choose_spacing)

#endif
