#ifndef RS_SCENE_CLUSTERS_SPACING_H
#define RS_SCENE_CLUSTERS_SPACING_H

#include "kernels/scene/cluster.h"

/* The median distance from a point of a cloud to its fourth nearest, which on a square grid is the
 * grid's pitch. Points that coincide count as one. It is 0 if all do. */
float rs_cloud_spacing(const rs_cluster_bvh *bvh);

#endif
