#include "scene/mesh/faces.h"

#include "kernels/geometry/angle.h"

enum { BATCH = 64 };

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
    for (size_t i = 0; i < count; i++) { /* the compiler vectorizes this loop */
        areas[i] = sqrt(areas[i]);
        for (int corner = 0; corner < 3; corner++)
            angles[corner][i] = rs_corner_angle(areas[i], dots[corner][i]);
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
