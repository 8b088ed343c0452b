/* Polygons to triangles. */
#ifndef RS_SCENE_MESH_POLYGON_H
#define RS_SCENE_MESH_POLYGON_H

#include "base/memory.h"
#include "scene/transform.h"

enum { RS_MAX_POLYGON_CORNERS = 1 << 16 };

/* Starts zeroed, and keeps its memory from one polygon to the next. */
typedef struct rs_polygon {
    RS_LIST(rs_dvec3) points;    /* in: 3 to RS_MAX_POLYGON_CORNERS finite corners, in order */
    RS_LIST(uint32_t) triangles; /* out: 3 indices of `points` to a triangle */
    RS_LIST(struct rs_polygon_corner) corners;
    RS_LIST(struct rs_polygon_notch) reflex;
    RS_LIST(uint32_t) queue;
} rs_polygon;

/* Makes two triangles fewer than there are points, wound as the polygon is. A convex polygon
 * becomes a fan from its first corner. It may also be concave, slightly bent, or reach holes
 * through doubled edges; one that crosses itself is filled in some way. Fails only for memory. */
bool rs_polygon_triangulate(rs_polygon *polygon, rs_error *err);

void rs_polygon_free(rs_polygon *polygon);

#endif
