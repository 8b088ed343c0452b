/* The order of a mesh's clusters, which decides what each node of its BVH holds. */
#ifndef RS_SCENE_CLUSTERS_ORDER_H
#define RS_SCENE_CLUSTERS_ORDER_H

#include "base/error.h"

/* A cluster that is planned: a run of the sorted triangles, and a point amid them. */
typedef struct rs_cluster_range {
    uint32_t first, count;
    float center[3];
} rs_cluster_range;

/* Reorders clusters that follow a space-filling curve, so that those under one node lie close. */
bool rs_order_clusters(rs_cluster_range *ranges, uint32_t count, uint32_t threads, rs_error *err);

#endif
