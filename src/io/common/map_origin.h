/* Float positions at map coordinates. Relative to an origin nearby, which is added in doubles, they
 * stay still as the camera moves. */
#ifndef RS_IO_COMMON_MAP_ORIGIN_H
#define RS_IO_COMMON_MAP_ORIGIN_H

#include "scene/scene.h"

/* One for a whole file, so that meshes which share a vertex still do. It starts zeroed. */
typedef struct rs_map_origin {
    float at[3];
} rs_map_origin;

/* Gives the mesh that origin, if subtracting it is exact for all its finite positions. The first
 * mesh that lies far from zero chooses the origin. */
void rs_move_to_map_origin(rs_map_origin *origin, rs_mesh_data *mesh);

#endif
