/* Normals for meshes that come without them. */
#ifndef RS_SCENE_NORMALS_H
#define RS_SCENE_NORMALS_H

#include "scene/scene.h"

/* Keeps the edges of a box, a chamfer and a six-sided nut, and rounds a ten-sided cylinder. */
enum { RS_DEFAULT_CREASE_DEGREES = 40 };

/* Replaces the mesh's normals. Faces that meet at one position, through the same vertex or not,
 * share a normal there if they are joined by edges that bend by at most `crease_degrees`. A vertex
 * on a crease is split, with all its attributes; a smooth mesh gains no vertex, and triangles keep
 * their order. Positions must be finite and indices in range. After a failure the mesh is fit only
 * for rs_mesh_data_free. */
bool rs_mesh_generate_normals(rs_mesh_data *mesh, float crease_degrees, rs_error *err);

/* The same with a smoothing group for each triangle: a normal is shared only within a group, and
 * group 0 is flat. Without `groups`, every triangle is in group 1. */
bool rs_mesh_generate_grouped_normals(rs_mesh_data *mesh, float crease_degrees,
                                      const uint32_t *groups, rs_error *err);

#endif
