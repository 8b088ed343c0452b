#ifndef RS_LIGHT_ENVIRONMENT_TABLES_H
#define RS_LIGHT_ENVIRONMENT_TABLES_H

#include "kernels/core/vector.h"

enum {
    RS_ENVIRONMENT_LEVELS = 5, /* at even steps of roughness, from 0 to 1 */
    RS_LOBE_TABLE_SIZE = 32,
    RS_ROOT_ROWS = 8, /* of the largest patches, in twice as many columns */
    RS_ROOT_PATCHES = 2 * RS_ROOT_ROWS * RS_ROOT_ROWS,
    RS_SHEEN_LIGHTS = 88 /* a multiple of RS_LANES */
};

/* An equirectangular image, top row first. */
typedef struct rs_panorama {
    rs_vec3 *pixels;
    int32_t width, height;
} rs_panorama;

/* Light at the vertices of an octahedron whose edges are cut into `steps`, unfolded to a square of
 * 2 * steps + 1 texels with +Y in the middle. */
typedef struct rs_octahedron {
    rs_vec4 *texels;
    int32_t steps;
} rs_octahedron;

typedef struct RS_ALIGNED rs_sky_patch {
    rs_vec3 center; /* the mean of its directions, a little shorter than 1 */
    float area;     /* steradians */
    rs_vec3 power;  /* radiance times area */
    rs_vec3 source; /* the mean of its directions, weighted by their light */
} rs_sky_patch;

/* The environment as directional lights that stand for regions of about equal area. */
typedef struct rs_sheen_lights {
    float x[RS_SHEEN_LIGHTS], y[RS_SHEEN_LIGHTS], z[RS_SHEEN_LIGHTS]; /* rs_sky_patch's source */
    float red[RS_SHEEN_LIGHTS], green[RS_SHEEN_LIGHTS], blue[RS_SHEEN_LIGHTS]; /* and its power */
    float area[RS_SHEEN_LIGHTS];
} rs_sheen_lights;

/* With no environment, all but `lobes` is zero. */
typedef struct rs_environment_tables {
    rs_vec4 *lobes; /* [roughness][square root of n_v] */
    rs_panorama image;
    rs_octahedron levels[RS_ENVIRONMENT_LEVELS];
    const rs_sheen_lights *sheen;
    rs_vec3 axes[3]; /* its X, Y and Z, in the world */
    float intensity;
} rs_environment_tables;

#endif
