/* Gaussian splats as they are stored: 32 bytes of shape and up to 64 of colour each, in clusters of
 * neighbours. */
#ifndef RS_SCENE_GAUSSIAN_H
#define RS_SCENE_GAUSSIAN_H

#include "kernels/core/vector.h"

enum { RS_CLUSTER_SPLATS = 256, RS_MAX_SPLAT_DEGREE = 3 };

#define RS_HARMONIC_0 0.28209479F /* the basis function of degree 0 */

typedef struct RS_ALIGNED rs_gaussian {
    float position[3];
    uint32_t number;     /* in its file or arrays */
    int16_t rotation[4]; /* a quaternion w, x, y, z, of any length but zero */
    uint16_t scale[3];   /* for rs_unpack_scale */
    uint16_t opacity;    /* in 65535ths */
} rs_gaussian;

/* A float with 6 bits of exponent and 10 of fraction, from 2^-40 to 2^24. */
enum { RS_SCALE_SHIFT = 13, RS_SCALE_BIAS = (127 - 40) << 23 };

RS_SHARED float rs_unpack_scale(uint32_t bits) {
    return rs_bits_float((bits << RS_SCALE_SHIFT) + RS_SCALE_BIAS);
}

/* A splat's colour is one, two or four of these. The first four halves are the colour of degree 0
 * and a step. A byte b follows for each channel of each further coefficient: (b - 128) steps. */
typedef struct RS_ALIGNED rs_color_block {
    uint32_t words[4];
} rs_color_block;

RS_EVERYWHERE uint32_t rs_color_blocks(uint32_t degree) {
    return degree == 0 ? 1 : degree < 3 ? 2 : 4;
}

/* A box around the centres of RS_CLUSTER_SPLATS splats, or of the last few. */
typedef struct RS_ALIGNED rs_splat_cluster {
    float center[3];
    float deviation; /* the largest of any of them */
    float extent[3];
} rs_splat_cluster;

RS_EVERYWHERE uint32_t rs_splat_cluster_count(uint32_t splats) {
    return (splats + RS_CLUSTER_SPLATS - 1) / RS_CLUSTER_SPLATS;
}

#endif
