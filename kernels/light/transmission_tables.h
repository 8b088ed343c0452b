#ifndef RS_LIGHT_TRANSMISSION_TABLES_H
#define RS_LIGHT_TRANSMISSION_TABLES_H

#include "kernels/core/vector.h"

/* Linear light as [level][view][texel], in mip levels down to 1x1. All zero when there is none. */
typedef struct rs_transmission_buffer {
    rs_vec4 *texels;
    uint32_t width, height, levels;
} rs_transmission_buffer;

#endif
