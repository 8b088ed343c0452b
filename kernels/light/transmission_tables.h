#ifndef RS_LIGHT_TRANSMISSION_TABLES_H
#define RS_LIGHT_TRANSMISSION_TABLES_H

#include "kernels/core/vector.h"

/* Linear light times alpha, and alpha, as [level][view][texel], in mip levels down to 1x1. All zero
 * when there is none. */
typedef struct rs_transmission_buffer {
    rs_vec4 *texels;
    uint32_t width, height, levels;
    float white; /* the light that exposure turns to 1 if the background is transparent, else 0 */
} rs_transmission_buffer;

RS_EVERYWHERE bool rs_is_see_through(const rs_transmission_buffer *buffer) {
    return buffer->white > 0;
}

#endif
