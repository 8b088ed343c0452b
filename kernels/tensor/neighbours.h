/* A pixel's four neighbours, numbered so that `side ^ 1` is the opposite one. */
#ifndef RS_TENSOR_NEIGHBOURS_H
#define RS_TENSOR_NEIGHBOURS_H

#include "kernels/tensor/mesh.h"

enum { RS_RIGHT, RS_LEFT, RS_NEXT_ROW, RS_PREVIOUS_ROW, RS_SIDES };

/* 1 towards a greater column or row, and -1 towards a lesser. */
RS_SHARED int32_t rs_step_of(int side) {
    return side % 2 ? -1 : 1;
}

RS_SHARED bool rs_is_along_row(int side) {
    return side < RS_NEXT_ROW;
}

RS_SHARED rs_pixel rs_neighbour_of(rs_pixel at, int side) {
    *(rs_is_along_row(side) ? &at.x : &at.y) += rs_step_of(side);
    return at;
}

RS_SHARED bool rs_has_neighbour(const rs_batch *batch, rs_pixel at, int side) {
    const rs_pixel next = rs_neighbour_of(at, side);
    return (uint32_t)next.x < batch->width && (uint32_t)next.y < batch->height;
}

RS_SHARED uint32_t rs_neighbour_index(const rs_batch *batch, uint32_t pixel, int side) {
    return pixel + (uint32_t)rs_step_of(side) * (rs_is_along_row(side) ? 1 : batch->width);
}

#endif
