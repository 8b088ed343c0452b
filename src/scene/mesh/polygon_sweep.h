/* Triangulation of a flat polygon in O(n log n). */
#ifndef RS_SCENE_MESH_POLYGON_SWEEP_H
#define RS_SCENE_MESH_POLYGON_SWEEP_H

#include "base/memory.h"

typedef struct rs_point2 {
    double x, y;
} rs_point2;

/* Writes the 3 * (count - 2) indices of a counter-clockwise outline's triangles. The outline may
 * touch itself; triangles that it then does not need have no area. `covered` is false, and the
 * indices are of no use, if it crosses itself. Fails only for memory. */
bool rs_sweep_polygon(const rs_point2 *points, uint32_t count, uint32_t *triangles, bool *covered,
                      rs_error *err);

#endif
