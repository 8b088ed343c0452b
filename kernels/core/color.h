/* The sRGB curve (IEC 61966-2-1). */
#ifndef RS_CORE_COLOR_H
#define RS_CORE_COLOR_H

#include "kernels/core/shared.h"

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

/* `light` is 0 to 1. On the CPU powf is a call, which no loop around it can vectorise, so the curve
 * is a Chebyshev fit in the fourth root, within 0.0006 of a byte's step. */
RS_SHARED float rs_srgb_encode(float light) {
#ifdef __CUDACC__
    return light <= 0.0031308F ? light * 12.92F : 1.055F * powf(light, 1 / 2.4F) - 0.055F;
#else
    const float u = sqrtf(sqrtf(light));
    const float high =
        fmaf(fmaf(fmaf(0.061734308F, u, -0.29424763F), u, 0.62100226F), u, -0.82528F);
    const float tonemap = fmaf(fmaf(fmaf(high, u, 1.3545727F), u, 0.14195827F), u, -0.059739012F);
    return light <= 0.0031308F ? light * 12.92F : tonemap;
#endif
}

#endif
