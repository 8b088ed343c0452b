/* The inputs and outputs of the steps in normals.h. */
#ifndef RS_GEOMETRY_NORMAL_PASS_H
#define RS_GEOMETRY_NORMAL_PASS_H

#include "kernels/core/vector.h"

typedef struct rs_face_shape {
    double area;     /* twice it; 0 if the face has no normal */
    rs_vec3 normal;  /* of unit length, or zero */
    float angles[3]; /* radians */
} rs_face_shape;

/* Cosines of the largest angle between faces that share a normal, and of half of it. */
typedef struct rs_face_smoothing {
    uint32_t group;
    float whole, half;
} rs_face_smoothing;

/* Two corners of a fan, where the edge that leaves the first is the one that enters the second. */
typedef struct rs_shared_edge {
    uint32_t leaving, entering;
} rs_shared_edge;

/* A corner is 3 times its face plus 0, 1 or 2. A fan is the corners at one stored position. */
typedef struct rs_normal_pass {
    const rs_vec3 *positions;
    rs_vec3 *normals;
    const uint32_t *fan_starts, *fan_corners;

    /* To generate normals. Each corner is then a vertex of its own. */
    const rs_face_smoothing *smoothing; /* of each face */
    const uint32_t *edge_starts;        /* of each fan */
    const rs_shared_edge *edges;
    rs_face_shape *faces;
    uint32_t *sectors; /* a union-find forest of corners */

    /* To rotate stored normals. A fan's corners then also have the same stored normal. */
    const uint32_t *indices;
    const rs_vec3 *rest_positions, *rest_normals;
    const rs_vec4 *rest_tangents; /* may be NULL */
    rs_vec4 *tangents;
    bool keeps_normals; /* since the caller has given them */
} rs_normal_pass;

#endif
