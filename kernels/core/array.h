/* A caller's array, of any number type and strides, in the back end's memory. */
#ifndef RS_CORE_ARRAY_H
#define RS_CORE_ARRAY_H

#include "kernels/core/dvec3.h"

/* As the API's rs_scalar. */
typedef enum rs_number_type {
    RS_FLOAT32,
    RS_FLOAT64,
    RS_FLOAT16,
    RS_BFLOAT16,
    RS_UINT8,
    RS_INT8,
    RS_UINT16,
    RS_INT16,
    RS_UINT32,
    RS_INT32,
    RS_INT64
} rs_number_type;

typedef struct rs_array_ref {
    const void *data; /* NULL if it was not given */
    int64_t strides[4];
    rs_number_type type;
} rs_array_ref;

/* IEEE 754 binary16. */
RS_SHARED float rs_half_to_float(uint32_t bits) {
    const uint32_t magnitude = bits & 0x7FFF;
    const float value = magnitude >= 0x7C00 ? rs_bits_float(magnitude << 13 | 0x7F800000)
                        : magnitude < 0x400 ? (float)magnitude * 0x1p-24F
                                            : rs_bits_float((magnitude << 13) + (112 << 23));
    return bits >> 15 ? -value : value;
}

/* Indices past the array's rank are 0. */
RS_SHARED double rs_number_at(const rs_array_ref *array, uint32_t i, uint32_t j, uint32_t k,
                              uint32_t l) {
    const int64_t *strides = array->strides;
    const int64_t at = i * strides[0] + j * strides[1] + k * strides[2] + l * strides[3];
    const void *data = array->data;
    if (array->type == RS_FLOAT32) return ((const float *)data)[at];
    switch (array->type) {
    case RS_FLOAT64: return ((const double *)data)[at];
    case RS_FLOAT16: return rs_half_to_float(((const uint16_t *)data)[at]);
    case RS_BFLOAT16: return rs_bits_float((uint32_t)((const uint16_t *)data)[at] << 16);
    case RS_UINT8: return ((const uint8_t *)data)[at];
    case RS_INT8: return ((const int8_t *)data)[at];
    case RS_UINT16: return ((const uint16_t *)data)[at];
    case RS_INT16: return ((const int16_t *)data)[at];
    case RS_UINT32: return ((const uint32_t *)data)[at];
    case RS_INT32: return ((const int32_t *)data)[at];
    default: return (double)((const int64_t *)data)[at];
    }
}

/* A colour's channel: bytes count in 255ths. */
RS_SHARED float rs_channel_at(const rs_array_ref *array, uint32_t i, uint32_t j, uint32_t k,
                              uint32_t l) {
    return (float)(rs_number_at(array, i, j, k, l) / (array->type == RS_UINT8 ? 255 : 1));
}

/* Of an array whose third axis is a vector's. */
RS_SHARED rs_dvec3 rs_vector_at(const rs_array_ref *array, uint32_t i, uint32_t j) {
    return rs_dv3(rs_number_at(array, i, j, 0, 0), rs_number_at(array, i, j, 1, 0),
                  rs_number_at(array, i, j, 2, 0));
}

/* The upper three rows of a 4x4 matrix. */
typedef struct rs_affine_map {
    rs_dvec3 columns[4];
} rs_affine_map;

/* No posed coordinate is larger, so that boxes stay finite. */
#define RS_MAX_POSED_COORDINATE 1e30F

RS_SHARED bool rs_is_in_reach(rs_dvec3 v) { /* false for NaN */
    return fabs(v.x) <= RS_MAX_POSED_COORDINATE && fabs(v.y) <= RS_MAX_POSED_COORDINATE &&
           fabs(v.z) <= RS_MAX_POSED_COORDINATE;
}

/* Of an array whose last two axes are a matrix's rows and columns. False unless it is affine. */
RS_SHARED bool rs_affine_map_at(const rs_array_ref *array, uint32_t i, uint32_t j,
                                rs_affine_map *map) {
    bool finite = true;
    double off_last_row = 0;
    for (uint32_t column = 0; column < 4; column++) {
        map->columns[column] =
            rs_dv3(rs_number_at(array, i, j, 0, column), rs_number_at(array, i, j, 1, column),
                   rs_number_at(array, i, j, 2, column));
        finite &= rs_is_in_reach(map->columns[column]);
        off_last_row += fabs(rs_number_at(array, i, j, 3, column) - (column == 3));
    }
    return finite && off_last_row <= 1e-4; /* an inverse that was computed in floats rounds it */
}

#endif
