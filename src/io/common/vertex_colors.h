/* The colours of scans. They are sRGB, in whatever range the writer liked. Each has four floats, of
 * which these functions leave the last alone. */
#ifndef RS_IO_COMMON_VERTEX_COLORS_H
#define RS_IO_COMMON_VERTEX_COLORS_H

#include "base/error.h"

/* The largest value of any channel, or 0. */
float rs_brightest_channel(const float *colors, size_t count);

/* The value that stands for white. A wide type does not tell it: floats hold bytes too, and so do
 * shorts. */
static inline float rs_white_for(float brightest, bool are_floats) {
    if (brightest > 256) return 65535;
    return are_floats && brightest < 2 ? 1 : 255;
}

/* Makes colours linear, from 0 to 1. NaN becomes 0. */
bool rs_decode_colors(float *colors, size_t count, float white, rs_error *err);

#endif
