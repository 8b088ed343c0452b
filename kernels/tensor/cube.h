/* Cube maps, with OpenGL's faces: +x, -x, +y, -y, +z and -z. */
#ifndef RS_TENSOR_CUBE_H
#define RS_TENSOR_CUBE_H

#include "kernels/core/vector.h"

/* x wins ties, and then y. */
RS_SHARED uint32_t rs_cube_face(rs_vec3 direction) {
    const rs_vec3 size = rs_abs(direction);
    if (size.x >= size.y && size.x >= size.z) return direction.x < 0;
    return size.y >= size.z ? 2U + (direction.y < 0) : 4U + (direction.z < 0);
}

/* To a face's axes: along s, along t, and outwards. */
RS_SHARED rs_vec3 rs_into_face(uint32_t face, rs_vec3 v) {
    const float sign = face % 2 ? -1.0F : 1.0F;
    if (face < 2) return rs_v3(-sign * v.z, -v.y, sign * v.x);
    return face < 4 ? rs_v3(v.x, sign * v.z, sign * v.y) : rs_v3(sign * v.x, -v.y, sign * v.z);
}

/* The inverse, which is also the transpose. */
RS_SHARED rs_vec3 rs_out_of_face(uint32_t face, rs_vec3 v) {
    const float sign = face % 2 ? -1.0F : 1.0F;
    if (face < 2) return rs_v3(sign * v.z, -v.y, -sign * v.x);
    return face < 4 ? rs_v3(v.x, sign * v.z, sign * v.y) : rs_v3(sign * v.x, -v.y, sign * v.z);
}

/* Moves a texel that lies just past one side of its face onto the neighbouring face. In half texels
 * from the cube's centre, all coordinates are whole numbers. */
RS_SHARED void rs_cross_cube_edge(int32_t side, uint32_t *face, int32_t *column, int32_t *row) {
    const float size = (float)side;
    const rs_vec3 point =
        rs_out_of_face(*face, rs_v3(rs_clamp((float)(2 * *column + 1 - side), -size, size),
                                    rs_clamp((float)(2 * *row + 1 - side), -size, size), size - 1));
    *face = rs_cube_face(point);
    const rs_vec3 local = rs_into_face(*face, point);
    *column = ((int32_t)local.x + side - 1) / 2;
    *row = ((int32_t)local.y + side - 1) / 2;
}

#endif
