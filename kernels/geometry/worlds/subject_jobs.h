/* How low each world's vertices reach, for its ground. The box that the passes use is loose around
 * what is rotated or posed, and has no splats. This is src/scene/bounds.c's exact one, on the sides
 * that face down. */
#ifndef RS_GEOMETRY_WORLDS_SUBJECT_JOBS_H
#define RS_GEOMETRY_WORLDS_SUBJECT_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/worlds/varying.h"

typedef struct rs_world_subject_args {
    rs_varying_tables varying;
    const rs_instance_record *instances; /* [world][slot] */
    rs_atomic_box shared;                /* of the instances that do not vary */
    double up[3];
    rs_atomic_box *subjects;
} rs_world_subject_args;

/* An item is a world. */
RS_SHARED void rs_begin_subject(const rs_world_subject_args *args, uint32_t world) {
    args->subjects[world] = args->shared;
}

/* A node that only ties with the farthest vertex so far, as all those of a floor do, falls short by
 * a float's rounding, and so is not opened. */
RS_SHARED double rs_node_reach(const double direction[3], const rs_node *node) {
    double reach = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const double center = node->center[i], extent = node->extent[i];
        reach += direction[i] * center +
                 fabs(direction[i]) * (extent - 0x1p-22 * (fabs(center) + extent));
    }
    return reach;
}

RS_SHARED double rs_cluster_reach(const double direction[3], const rs_cluster *cluster) {
    double farthest = -INFINITY;
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
        const double reach = direction[0] * cluster->x[i] + direction[1] * cluster->y[i] +
                             direction[2] * cluster->z[i];
        if (reach > farthest) farthest = reach;
    }
    return farthest;
}

/* It starts from the cluster under the farthest boxes, which rules out most others. */
RS_SHARED double rs_mesh_reach(const double direction[3], const rs_cluster_bvh *bvh) {
    uint32_t likeliest = 0;
    for (uint32_t level = bvh->levels - 1; level > 0; level--) {
        const uint32_t first = likeliest * RS_BVH_FANOUT,
                       end = first + rs_bvh_child_count(bvh, level, likeliest);
        double most = -INFINITY;
        likeliest = first;
        for (uint32_t i = first; i < end; i++) {
            const double reach = rs_node_reach(direction, rs_bvh_node(bvh, level - 1, i));
            if (reach > most) most = reach, likeliest = i;
        }
    }
    double farthest = rs_cluster_reach(direction, rs_bvh_cluster(bvh, likeliest));
    for (uint32_t parent = 0; parent < rs_bvh_level_size(bvh, 1); parent++) {
        if (rs_node_reach(direction, rs_bvh_node(bvh, 1, parent)) <= farthest) continue;
        const uint32_t first = parent * RS_BVH_FANOUT,
                       end = first + rs_bvh_child_count(bvh, 1, parent);
        for (uint32_t i = first; i < end; i++)
            if (i != likeliest && rs_node_reach(direction, rs_bvh_node(bvh, 0, i)) > farthest)
                farthest = fmax(farthest, rs_cluster_reach(direction, rs_bvh_cluster(bvh, i)));
    }
    return farthest;
}

/* An item is an axis of a varying instance of a world. A level axis has no say in the height. */
RS_SHARED void rs_extend_subject(const rs_world_subject_args *args, uint32_t item) {
    const int axis = (int)(item % 3);
    const rs_instance_record *record = &args->instances[item / 3];
    const rs_varying_instance *own = &args->varying.instances[item / 3 % args->varying.count];
    if (own->has_splats ? !record->shows_splats : record->pass == RS_RENDER_PASSES) return;
    const double down = args->up[axis] > 0 ? -1 : 1;
    double direction[3], reach = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const rs_vec3 column = record->axes[i];
        direction[i] = down * (axis == 0 ? column.x : axis == 1 ? column.y : column.z);
        reach += direction[i] * (direction[i] < 0 ? own->box.low[i] : own->box.high[i]);
    }
    if (!own->has_splats && args->up[axis] != 0)
        reach = rs_mesh_reach(direction, &record->mesh->bvh);
    const double side = record->origin[axis] + down * reach;
    rs_extend_box(&args->subjects[item / 3 / args->varying.count], axis, side, side);
}

RS_JOB(begin_subject, rs_world_subject_args)
RS_JOB(extend_subject, rs_world_subject_args)

#endif
