/* A row of any number of channels, read and written four at a time. Rows whose length is even lie
 * aligned, so a GPU moves two or four floats at once. */
#ifndef RS_TENSOR_CHANNELS_H
#define RS_TENSOR_CHANNELS_H

#include "kernels/core/vector.h"

/* Channels `first` to `first + 3`, where `first` is a multiple of 4. Those past the end are 0. */
RS_SHARED rs_vec4 rs_load_channels(const float *rows, size_t row, uint32_t channels,
                                   uint32_t first) {
    const float *from = rows + row * channels + first;
    const uint32_t left = channels - first;
    if (channels % 4 == 0) return *(const rs_vec4 *)from;
    if (channels == 2) {
        const rs_vec2 pair = *(const rs_vec2 *)from;
        return rs_v4(pair.x, pair.y, 0, 0);
    }
    return rs_v4(from[0], left > 1 ? from[1] : 0, left > 2 ? from[2] : 0, left > 3 ? from[3] : 0);
}

RS_SHARED void rs_store_channels(float *rows, size_t row, uint32_t channels, uint32_t first,
                                 rs_vec4 values) {
    float *to = rows + row * channels + first;
    const uint32_t left = channels - first;
    if (channels % 4 == 0) {
        *(rs_vec4 *)to = values;
    } else if (channels == 2) {
        *(rs_vec2 *)to = rs_v2(values.x, values.y);
    } else {
        to[0] = values.x;
        if (left > 1) to[1] = values.y;
        if (left > 2) to[2] = values.z;
        if (left > 3) to[3] = values.w;
    }
}

/* Calls `function(arguments, channels, item)`, with the usual counts of channels as constants. */
#define RS_WITH_CHANNELS(function, arguments, channels, item)                                      \
    ((channels) == 3   ? function(arguments, 3, item)                                              \
     : (channels) == 2 ? function(arguments, 2, item)                                              \
     : (channels) == 4 ? function(arguments, 4, item)                                              \
                       : function(arguments, channels, item))

RS_SHARED rs_vec4 rs_zero4(void) {
    return rs_v4(0, 0, 0, 0);
}

RS_SHARED rs_vec4 rs_add4(rs_vec4 a, rs_vec4 b) {
    return rs_v4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

RS_SHARED rs_vec4 rs_sub4(rs_vec4 a, rs_vec4 b) {
    return rs_v4(a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w);
}

RS_SHARED rs_vec4 rs_scale4(rs_vec4 v, float factor) {
    return rs_v4(v.x * factor, v.y * factor, v.z * factor, v.w * factor);
}

RS_SHARED float rs_dot4(rs_vec4 a, rs_vec4 b) {
    return fmaf(a.w, b.w, rs_dot(rs_xyz(a), rs_xyz(b)));
}

RS_SHARED bool rs_is_zero4(rs_vec4 v) {
    return (v.x == 0) & (v.y == 0) & (v.z == 0) & (v.w == 0);
}

#endif
