/* Triangles in an order that keeps neighbours together. */
#ifndef RS_SCENE_SPATIAL_ORDER_H
#define RS_SCENE_SPATIAL_ORDER_H

#include "scene/scene.h"

/* Fills `order` with the mesh's triangle numbers along a Morton curve. */
bool rs_spatial_order(const rs_mesh_data *mesh, uint32_t threads, uint32_t *order,
                      rs_progress progress, rs_error *err);

#endif
