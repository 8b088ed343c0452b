/* The normals at one position of a mesh. */
#ifndef RS_SCENE_FAN_H
#define RS_SCENE_FAN_H

#include "scene/scene.h"

/* Cosines of the largest angle between faces that share a normal, and of half of it. */
typedef struct rs_crease {
    double whole, half;
} rs_crease;

typedef struct rs_smoothing {
    const rs_mesh_data *mesh;
    const uint32_t *groups, *twin_gaps; /* either may be NULL */
    rs_crease flat, by_angle, grouped;
} rs_smoothing;

rs_smoothing rs_smoothing_of(const rs_mesh_data *mesh, float crease_degrees,
                             const uint32_t *groups);

/* A face, as one of its corners sees it. */
typedef struct rs_wedge {
    rs_dvec3 cross;
    double area, angle;   /* the length of `cross`, and radians */
    uint32_t vertices[3]; /* from that corner on */
    uint32_t group;
    uint32_t sector; /* the wedge that holds this one's normal */
    float normal[3];
    rs_dvec3 sum;
} rs_wedge;

/* Many fans' corners are best measured in one call, which works on several at a time. */
void rs_measure_wedges(const rs_smoothing *rules, const uint32_t *corners, size_t count,
                       rs_wedge *wedges);

/* Gives sectors and normals to the wedges that meet at one position, and returns the number of
 * sectors. `spokes` is room for two to a wedge. */
uint32_t rs_smooth_fan(const rs_smoothing *rules, rs_wedge *wedges, uint32_t count,
                       uint64_t *spokes);

#endif
