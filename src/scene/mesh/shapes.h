/* Built-in meshes. Their triangles are counter-clockwise from outside, and all have normals. */
#ifndef RS_SCENE_MESH_SHAPES_H
#define RS_SCENE_MESH_SHAPES_H

#include "scene/scene.h"

/* Each is centred on the origin and reaches from -1 to 1, but for the bumpy sphere's bumps. */
typedef enum rs_shape {
    RS_SHAPE_PLANE, /* in XZ, facing +Y */
    RS_SHAPE_BOX,
    RS_SHAPE_SPHERE,
    RS_SHAPE_CYLINDER, /* this and the next three stand around the Y axis */
    RS_SHAPE_CONE,
    RS_SHAPE_TORUS,
    RS_SHAPE_KNOT,
    RS_SHAPE_BUMPY_SPHERE /* rs_shape_dense_sphere; the only one without texture coordinates */
} rs_shape;

typedef struct rs_shape_desc {
    rs_shape shape;
    uint32_t segments; /* along a side (1) or around a circle (64; at least 3) */
    double thickness;  /* the radius of a torus's tube (0.25) or a knot's (0.16) */
    rs_progress progress;

} rs_shape_desc;

/* Both fill `mesh` for rs_scene_adopt_mesh, and leave it zeroed on failure. */
bool rs_shape_create(const rs_shape_desc *desc, rs_mesh_data *mesh, rs_error *err);

/* A cube's n x n grids projected on the unit sphere, then raised to the radius
 * 1 + 0.04 sin 17x sin 19y sin 23z: 12 n^2 triangles on 6 n^2 + 2 vertices, made on all cores. */
bool rs_shape_dense_sphere(uint32_t n, rs_mesh_data *mesh, rs_error *err);

#endif
