/* Material colours that a model gives from 0 to 255, where its format asks for 0 to 1. A colour of
 * a few units may as well be one made brighter, and an emission of any size a lamp, so those follow
 * the file's other materials. */
#ifndef RS_IO_COMMON_BYTE_COLORS_H
#define RS_IO_COMMON_BYTE_COLORS_H

#include <math.h>
#include <stdbool.h>

/* A warning's format, which takes the brightest value. */
#define RS_AMBIGUOUS_COLOR                                                                         \
    "a colour of %g is drawn as 1, since it is not clearly from 0 to 255; write it from 0 to 1"

static inline float rs_brightest(const float color[3]) {
    return fmaxf(color[0], fmaxf(color[1], color[2]));
}

/* Whether this base colour shows that its file's colours are from 0 to 255. */
static inline bool rs_color_implies_bytes(const float color[3]) {
    return rs_brightest(color) >= 16;
}

/* Brings a colour to 0 to 1. Returns false if it is still 2 or more, and so ambiguous. */
static inline bool rs_settle_color(float color[3], bool in_bytes) {
    const float brightest = rs_brightest(color);
    if (isnan(brightest) || brightest < 2) return true;
    if (!in_bytes || brightest > 255) return false;
    for (int i = 0; i < 3; i++) color[i] /= 255;
    return true;
}

/* For a colour that may exceed 1, such as an emission. */
static inline void rs_settle_unbounded_color(float color[3], bool in_bytes) {
    (void)rs_settle_color(color, in_bytes || rs_brightest(color) == 255);
}

/* Such files give alpha in either range. */
static inline float rs_settle_alpha(float alpha, bool in_bytes) {
    return in_bytes && alpha >= 2 ? alpha / 255 : alpha;
}

#endif
