#ifndef RS_SCENE_CLUSTERS_SPACING_H
#define RS_SCENE_CLUSTERS_SPACING_H

#include "scene/scene.h"

/* Writes the vertices at which a cloud is measured, up to RS_SPACING_SAMPLES, and counts them. */
uint32_t rs_sample_cloud(const rs_mesh_data *mesh, uint32_t *vertices);

/* The median distance from a point of a cloud to its fourth nearest, which on a square grid is the
 * grid's pitch. Points that coincide count as one. It is 0 if all do. */
float rs_cloud_spacing(const rs_mesh_data *mesh, const rs_cluster_bvh *bvh);

#endif
