#include "scene/faces.h"

#include <float.h>

enum { BATCH = 64 };

/* atan2(y, x) for y >= 0, within 0.00012 and with no branch. Two angles that make a right one still
 * do, and rounding leaves no needle without an angle. */
static float angle_of(double y, double x) {
    const float r = (float)((fabs(x) - y) / (fabs(x) + y + DBL_MIN)), square = r * r;
    const float bend = (1 - square) * (0.213809F + square * (-0.107279F + square * 0.038638F));
    const float eighth = (float)M_PI_4, least = 5e-7F;
    return 2 * eighth + least - (float)copysign(1, x) * (eighth + r * (eighth + bend));
}

static rs_dvec3 position_of(const rs_mesh_data *mesh, size_t vertex) {
    const float *position = mesh->positions + 3 * vertex;
    return (rs_dvec3){position[0], position[1], position[2]};
}

static void measure_batch(const rs_mesh_data *mesh, rs_face *faces, size_t count) {
    double areas[BATCH], dots[3][BATCH];
    float angles[3][BATCH];
    for (size_t i = 0; i < count; i++) {
        const uint32_t *vertices = faces[i].vertices;
        const rs_dvec3 a = position_of(mesh, vertices[0]), b = position_of(mesh, vertices[1]),
                       c = position_of(mesh, vertices[2]);
        const rs_dvec3 ab = rs_dsub(b, a), ac = rs_dsub(c, a), bc = rs_dsub(c, b);
        const rs_dvec3 cross = faces[i].cross = rs_dcross(ab, ac);
        areas[i] = rs_ddot(cross, cross);
        dots[0][i] = rs_ddot(ab, ac);
        dots[1][i] = -rs_ddot(ab, bc);
        dots[2][i] = rs_ddot(ac, bc);
    }
    for (size_t i = 0; i < count; i++) { /* this loop takes vectors */
        areas[i] = sqrt(areas[i]);
        for (int corner = 0; corner < 3; corner++)
            angles[corner][i] = angle_of(areas[i], dots[corner][i]);
    }
    for (size_t i = 0; i < count; i++) {
        faces[i].area = areas[i];
        for (int corner = 0; corner < 3; corner++) faces[i].angles[corner] = angles[corner][i];
    }
}

void rs_measure_faces(const rs_mesh_data *mesh, rs_face *faces, size_t count) {
    for (size_t done = 0; done < count; done += BATCH)
        measure_batch(mesh, faces + done, count - done < BATCH ? count - done : BATCH);
}
