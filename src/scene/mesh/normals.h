/* Normals for meshes that come without them. */
#ifndef RS_SCENE_MESH_NORMALS_H
#define RS_SCENE_MESH_NORMALS_H

#include "scene/mesh/faces.h"

/* Keeps the edges of a box, a chamfer and a six-sided nut, and rounds a ten-sided cylinder. */
enum { RS_DEFAULT_CREASE_DEGREES = 40 };

/* Replaces the mesh's normals. Faces that meet at one position, through the same vertex or not,
 * share a normal there if they are joined by edges that bend by at most `crease_degrees`. A vertex
 * on a crease is split, with all its attributes; a smooth mesh gains no vertex, and triangles keep
 * their order. Positions must be finite, indices in range and `map` zero. After a failure the mesh
 * can only be freed. */
bool rs_mesh_generate_normals(rs_mesh_data *mesh, float crease_degrees, rs_progress progress,
                              rs_error *err);

/* Normals with indices of their own. Both arrays are released with free(). */
typedef struct rs_corner_normals {
    float *normals; /* 3 floats each, of unit length */
    uint32_t count;
    uint32_t *indices; /* 3 to a triangle */
} rs_corner_normals;

/* The normals that rs_mesh_generate_normals gives, without changing the mesh. `groups` has a
 * smoothing group for each triangle; NULL puts them all in RS_GROUP_BY_ANGLE. */
bool rs_find_corner_normals(const rs_mesh_data *mesh, float crease_degrees, const uint32_t *groups,
                            rs_corner_normals *result, rs_progress progress, rs_error *err);

#endif
