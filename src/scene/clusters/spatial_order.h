#ifndef RS_SCENE_CLUSTERS_SPATIAL_ORDER_H
#define RS_SCENE_CLUSTERS_SPATIAL_ORDER_H

#include "scene/scene.h"

/* Fills `order` with the numbers of the mesh's triangles, so that each `run` of them is a stretch
 * of a space-filling curve. Within a run they are only roughly in order. */
bool rs_spatial_order(const rs_mesh_data *mesh, uint32_t run, uint32_t threads, uint32_t *order,
                      rs_progress progress, rs_error *err);

/* The same for one or more points of three floats, which are `stride` bytes apart. */
bool rs_spatial_order_of_points(const void *points, size_t stride, uint32_t count, uint32_t run,
                                uint32_t threads, uint32_t *order, rs_progress progress,
                                rs_error *err);

#endif
