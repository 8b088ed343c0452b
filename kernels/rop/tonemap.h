/* Tone mapping: linear Rec. 709 in, and linear values from 0 to 1 out. */
#ifndef RS_ROP_TONEMAP_H
#define RS_ROP_TONEMAP_H

#include "kernels/core/vector.h"

typedef enum rs_tonemap_operator {
    RS_OPERATOR_NEUTRAL,
    RS_OPERATOR_ACES,
    RS_OPERATOR_NONE
} rs_tonemap_operator;

/* Khronos PBR Neutral: true to base colours up to 0.76, then compressed and drawn towards white. */
RS_SHARED rs_vec3 rs_tonemap_neutral(rs_vec3 light) {
    const float knee = 0.76F, room = 1 - knee, darkest = rs_smallest(light);
    light = rs_sub(light, rs_splat(darkest < 0.08F ? darkest - 6.25F * darkest * darkest : 0.04F));
    const float peak = rs_largest(light);
    if (peak < knee) return light;
    const float new_peak = 1 - room * room / (peak + room - knee);
    return rs_mix3(rs_scale(light, new_peak / peak), rs_splat(new_peak),
                   1 - 1 / fmaf(0.15F, peak - new_peak, 1));
}

/* Narkowicz's fit (2016) to the ACES filmic curve, with the exposure of the original. */
RS_SHARED float rs_tonemap_aces(float light) {
    const float x = 0.6F * light;
    return x * fmaf(2.51F, x, 0.03F) / fmaf(x, fmaf(2.43F, x, 0.59F), 0.14F);
}

RS_SHARED rs_vec3 rs_apply_tonemap(rs_tonemap_operator tonemap, rs_vec3 light) {
    light = rs_clamp3(light, 0, 1e9F); /* NaN turns black, and infinity finite */
    if (tonemap == RS_OPERATOR_NEUTRAL) light = rs_tonemap_neutral(light);
    if (tonemap == RS_OPERATOR_ACES)
        light = rs_v3(rs_tonemap_aces(light.x), rs_tonemap_aces(light.y), rs_tonemap_aces(light.z));
    return rs_clamp3(light, 0, 1);
}

#endif
