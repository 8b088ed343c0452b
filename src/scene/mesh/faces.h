/* What a triangle adds to the normals at its corners. They are weighted by angle, so that it does
 * not matter how a polygon was triangulated, and by area, so that a fillet does not bend the plane
 * beside it. */
#ifndef RS_SCENE_MESH_FACES_H
#define RS_SCENE_MESH_FACES_H

#include "scene/scene.h"

/* Smoothing groups. Faces share normals only within one, and in any but these two at any angle. */
#define RS_GROUP_FLAT 0U
#define RS_GROUP_BY_ANGLE UINT32_MAX

typedef struct rs_face {
    uint32_t vertices[3], group;
    rs_dvec3 cross;
    double area;     /* the length of `cross` */
    float angles[3]; /* radians */
} rs_face;

/* Fills in all but `vertices` and `group`. Many are best measured in one call. */
void rs_measure_faces(const rs_mesh_data *mesh, rs_face *faces, size_t count);

static inline rs_dvec3 rs_add_corner(rs_dvec3 sum, const rs_face *face, uint32_t corner) {
    return rs_dadd(sum, rs_dscale(face->cross, face->angles[corner]));
}

static inline rs_dvec3 rs_normal_of_sum(rs_dvec3 sum) {
    const double length = rs_dlength(sum);
    return length > 0 ? rs_dscale(sum, 1 / length) : (rs_dvec3){0, 0, 1};
}

static inline void rs_store_normal(float *normal, rs_dvec3 unit) {
    normal[0] = (float)unit.x;
    normal[1] = (float)unit.y;
    normal[2] = (float)unit.z;
}

#endif
