/* Triangles in an order that keeps neighbours together. */
#ifndef RS_SCENE_SPATIAL_ORDER_H
#define RS_SCENE_SPATIAL_ORDER_H

#include "scene/scene.h"

/* Fills `order` with the mesh's triangle numbers along a Morton curve. */
bool rs_spatial_order(const rs_mesh_data *mesh, uint32_t threads, uint32_t *order,
                      rs_progress progress, rs_error *err);

static inline const float *rs_corner_position(const rs_mesh_data *mesh, uint32_t triangle,
                                              int corner) {
    return mesh->positions + (size_t)3 * mesh->indices[(size_t)3 * triangle + (size_t)corner];
}

#endif
