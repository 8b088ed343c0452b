/* A mesh as the geometry stage reads it: clusters of triangles under a 32-way BVH of boxes and
 * normal cones. */
#ifndef RS_SCENE_CLUSTER_H
#define RS_SCENE_CLUSTER_H

#include "kernels/core/vector.h"

enum {
    RS_CLUSTER_VERTICES = 96, /* three to a lane; a compact cluster of 128 triangles has about 85 */
    RS_CLUSTER_TRIANGLES = 128, /* four to a lane */
    RS_BVH_FANOUT_BITS = 5,
    RS_BVH_FANOUT = 1 << RS_BVH_FANOUT_BITS, /* a child to a lane */
    RS_BVH_MAX_LEVELS = 7, /* 32^6 clusters is more than RS_MAX_TRIANGLES can fill */
    RS_CONE_ONE = 32767
};

/* Its size is fixed, so a warp reads one with no header to wait for. Spare vertices repeat the
 * first, and spare triangles have it at all three corners. */
typedef struct rs_cluster {
    float x[RS_CLUSTER_VERTICES], y[RS_CLUSTER_VERTICES], z[RS_CLUSTER_VERTICES];
    uint8_t corners[3][RS_CLUSTER_TRIANGLES];
    uint32_t triangles[RS_CLUSTER_TRIANGLES]; /* their numbers in the mesh; not if it is packed */
} rs_cluster;

RS_SHARED rs_vec3 rs_cluster_position(const rs_cluster *cluster, int vertex) {
    return rs_v3(cluster->x[vertex], cluster->y[vertex], cluster->z[vertex]);
}

/* A box around some triangles, and a cone around their normals. */
typedef struct RS_ALIGNED rs_node {
    float center[3], extent[3];
    int16_t cone_axis[3];
    int16_t cone_sine; /* of the half angle; RS_CONE_ONE if no cone holds them */
} rs_node;

/* Level 0 has a node for each cluster. Node i of a higher level holds nodes 32 i to 32 i + 31 of
 * the level below. The top level is a single root, and is never level 0. */
typedef struct rs_cluster_bvh {
    const rs_cluster *clusters;
    const rs_cluster *const *packed; /* or each one's address, if they are as packed.h has them */
    const rs_node *nodes;
    const uint32_t *triangles_before; /* each cluster, and then in all */
    uint32_t levels;
    uint32_t level_start[RS_BVH_MAX_LEVELS + 1]; /* in `nodes`; the one after the top is the end */
    float spacing; /* of a point cloud: the usual distance to the fourth nearest point */
} rs_cluster_bvh;

RS_SHARED uint32_t rs_bvh_level_size(const rs_cluster_bvh *bvh, uint32_t level) {
    return bvh->level_start[level + 1] - bvh->level_start[level];
}

RS_SHARED const rs_cluster *rs_bvh_cluster(const rs_cluster_bvh *bvh, uint32_t index) {
    return bvh->packed ? bvh->packed[index] : bvh->clusters + index;
}

RS_SHARED const rs_node *rs_bvh_node(const rs_cluster_bvh *bvh, uint32_t level, uint32_t index) {
    return bvh->nodes + bvh->level_start[level] + index;
}

RS_SHARED const rs_node *rs_bvh_root(const rs_cluster_bvh *bvh) {
    return rs_bvh_node(bvh, bvh->levels - 1, 0);
}

RS_SHARED uint32_t rs_bvh_child_count(const rs_cluster_bvh *bvh, uint32_t level, uint32_t index) {
    const uint32_t left = rs_bvh_level_size(bvh, level - 1) - index * RS_BVH_FANOUT;
    return left < RS_BVH_FANOUT ? left : (uint32_t)RS_BVH_FANOUT;
}

#endif
