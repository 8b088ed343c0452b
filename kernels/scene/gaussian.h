/* Gaussian splats as they are stored: 32 bytes of shape and up to 64 of colour each, in clusters of
 * neighbours. */
#ifndef RS_SCENE_GAUSSIAN_H
#define RS_SCENE_GAUSSIAN_H

#include "kernels/core/vector.h"

enum {
    RS_CLUSTER_SPLATS = 256,
    RS_MAX_SPLAT_DEGREE = 3,
    RS_MAX_DRAWN_SPLAT_CLUSTERS = 1 << 23 /* so that no tile's cursor overflows */
};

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

/* An instance of a set of splats. Its transform is in its rs_instance_record. */
typedef struct RS_ALIGNED rs_splat_instance {
    rs_splat_cluster box; /* around all the set's centres */
    const rs_gaussian *gaussians;
    const rs_color_block *colors;
    const rs_splat_cluster *clusters;
    uint32_t count, degree;
    uint32_t instance;      /* in the scene */
    uint32_t first_cluster; /* clusters are numbered through all instances */
    float blur;
    bool antialiased, linear;
} rs_splat_instance;

typedef struct rs_splat_tables {
    const rs_splat_instance *instances;
    uint32_t instance_count, cluster_count;
    bool linear; /* all are, and so are blended in linear light */
} rs_splat_tables;

#endif
