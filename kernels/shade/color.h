/* The sRGB curve (IEC 61966-2-1). */
#ifndef RS_SHADE_COLOR_H
#define RS_SHADE_COLOR_H

#include "shared.h"

RS_SHARED float rs_srgb_decode(float code) {
    return code <= 0.04045F ? code / 12.92F : powf((code + 0.055F) / 1.055F, 2.4F);
}

#ifndef __CUDACC__
extern const float rs_srgb_table[256]; /* the CPU's sampler decodes dozens of bytes a pixel */
#endif

RS_SHARED float rs_srgb_decode_byte(uint32_t code) {
#ifdef __CUDACC__
    return rs_srgb_decode((float)code / 255);
#else
    return rs_srgb_table[code];
#endif
}

RS_SHARED float rs_srgb_encode(float light) {
    return light <= 0.0031308F ? light * 12.92F : 1.055F * powf(light, 1 / 2.4F) - 0.055F;
}

#endif
