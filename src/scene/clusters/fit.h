/* A cluster's box and cone, on the host. */
#ifndef RS_SCENE_CLUSTERS_FIT_H
#define RS_SCENE_CLUSTERS_FIT_H

#include "kernels/scene/cluster.h"

/* What rs_fit_cluster_node writes, in loops that the compiler vectorizes. */
rs_node rs_fit_cluster(const rs_cluster *cluster, uint32_t triangle_count);

#endif
