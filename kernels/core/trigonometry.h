/* Trigonometry that, unlike the libraries', gives the same bits on both back ends. Each function is
 * within 4e-7. */
#ifndef RS_CORE_TRIGONOMETRY_H
#define RS_CORE_TRIGONOMETRY_H

#include "kernels/core/vector.h"

/* The polynomial is Abramowitz and Stegun's 4.4.49. */
RS_SHARED float rs_atan2(float y, float x) {
    const float across = fabsf(y), along = fabsf(x);
    const float t = rs_exact_quotient(rs_min(across, along), rs_max(rs_max(across, along), 1e-30F));
    const float s = t * t;
    float sum =
        fmaf(fmaf(fmaf(0.0028662257F, s, -0.0161657367F), s, 0.0429096138F), s, -0.07528964F);
    sum = fmaf(fmaf(fmaf(sum, s, 0.1065626393F), s, -0.1420889944F), s, 0.1999355085F);
    float angle = fmaf(fmaf(sum, s, -0.3333314528F) * s, t, t);
    if (across > along) angle = RS_PI / 2 - angle;
    if (x < 0) angle = RS_PI - angle;
    return y < 0 ? -angle : angle;
}

/* Taylor's series, for up to a little over a right angle either way. */
RS_SHARED float rs_small_sine(float angle) {
    const float s = angle * angle;
    float sum = fmaf(fmaf(1 / 6227020800.0F, s, -1 / 39916800.0F), s, 1 / 362880.0F);
    sum = fmaf(fmaf(fmaf(sum, s, -1 / 5040.0F), s, 1 / 120.0F), s, -1 / 6.0F);
    return fmaf(sum * s, angle, angle);
}

/* The cosine and the sine, of up to three right angles either way. */
RS_SHARED rs_vec2 rs_on_circle(float angle) {
    const float size = fabsf(angle), folded = size > RS_PI ? fmaf(2, RS_PI, -size) : size;
    const float sine = rs_small_sine(rs_min(size, RS_PI - size));
    return rs_v2(rs_small_sine(RS_PI / 2 - folded), angle < 0 ? -sine : sine);
}

#endif
