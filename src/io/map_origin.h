/* Float positions at map coordinates. Moved to an origin nearby, which goes into the instance's
 * double-precision transform, they stay still as the camera moves. */
#ifndef RS_IO_MAP_ORIGIN_H
#define RS_IO_MAP_ORIGIN_H

#include "scene/scene.h"

/* One for a whole file, so that meshes which share a vertex still do. It starts zeroed. */
typedef struct rs_map_origin {
    float at[3];
} rs_map_origin;

/* Subtracts the origin from the mesh's finite positions if that is exact for all of them, and
 * returns whether it did. The first mesh that lies far from zero chooses the origin. */
bool rs_move_to_map_origin(rs_map_origin *origin, rs_mesh_data *mesh);

/* What places a moved mesh where `transform` placed it before. */
rs_transform rs_from_map_origin(const rs_map_origin *origin, const rs_transform *transform);

#endif
