/* Builds the clusters of a mesh, and the BVH over them. */
#ifndef RS_SCENE_CLUSTERS_CLUSTERS_H
#define RS_SCENE_CLUSTERS_CLUSTERS_H

#include "scene/scene.h"

enum { RS_CLUSTER_COST = 100 }; /* rough nanoseconds for a triangle, on one core */

/* Fills mesh->bvh. The result is the same on any number of threads (0 is all cores). */
bool rs_cluster_bvh_build(rs_mesh_data *mesh, uint32_t threads, rs_progress progress,
                          rs_error *err);
void rs_cluster_bvh_free(rs_cluster_bvh *bvh);

/* Finds the mesh's vertex for each of a cluster's RS_CLUSTER_VERTICES. False if one of them stands
 * for several, which were welded because they coincide. */
bool rs_cluster_sources(const rs_mesh_data *mesh, size_t cluster, uint32_t *sources);

#endif
