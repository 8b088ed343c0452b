/* Repairs meshes as they come from files. */
#ifndef RS_SCENE_MESH_REPAIR_H
#define RS_SCENE_MESH_REPAIR_H

#include "scene/scene.h"

/* Whether every position is finite. */
bool rs_mesh_is_defined(const rs_mesh_data *mesh);

/* Drops the triangles that use a position which is infinite or not a number, and counts them in
 * `dropped`. Those positions become copies of a finite one, so they add nothing to the bounds.
 * Indices must be in range. Returns whether any triangle is left. */
bool rs_mesh_drop_undefined(rs_mesh_data *mesh, uint32_t *dropped);

#endif
