/* The corners that meet at one position are its fan. Creases cut a fan into sectors, and each
 * sector has one normal. */
#ifndef RS_SCENE_MESH_FAN_H
#define RS_SCENE_MESH_FAN_H

#include "scene/mesh/faces.h"

enum { RS_MAX_FACES_ON_EDGE = 8 }; /* that are compared with each other */

/* Cosines of the largest angle between faces that share a normal, and of half of it. */
typedef struct rs_crease {
    double whole, half;
} rs_crease;

typedef struct rs_smoothing {
    const rs_mesh_data *mesh;
    const uint32_t *groups, *position_remap; /* either may be NULL */
    rs_crease flat, by_angle, grouped;
} rs_smoothing;

rs_smoothing rs_smoothing_of(const rs_mesh_data *mesh, float crease_degrees,
                             const uint32_t *groups);

static inline const rs_crease *rs_crease_in(const rs_smoothing *rules, uint32_t group) {
    if (group == RS_GROUP_FLAT) return &rules->flat;
    return group == RS_GROUP_BY_ANGLE ? &rules->by_angle : &rules->grouped;
}

/* A face, as one of its corners sees it. The caller sets the first two fields. */
typedef struct rs_wedge {
    const rs_face *face;
    uint32_t corner; /* its place in the mesh's indices */
    uint32_t sector; /* the wedge that holds this one's normal */
    float normal[3];
    rs_dvec3 sum;
} rs_wedge;

static inline uint32_t rs_vertex_of(const rs_wedge *wedge) {
    return wedge->face->vertices[wedge->corner % 3];
}

/* Gives sectors and normals to the wedges that meet at one position. `spokes` is room for two to a
 * wedge. */
void rs_smooth_fan(const rs_smoothing *rules, rs_wedge *wedges, uint32_t count, uint64_t *spokes);

#endif
