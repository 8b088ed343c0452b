#ifndef RS_LIGHT_SHADOW_TABLES_H
#define RS_LIGHT_SHADOW_TABLES_H

#include "kernels/core/dvec3.h"

/* What a light sees through one frustum. Its rows take a point, given from the eye, to the light's
 * space without scaling it: x to the right, y down and z forward. The map lies in the plane of
 * (x, y) / w, where w is z in perspective and otherwise 1. */
typedef struct RS_ALIGNED rs_shadow_map {
    rs_vec4 x, y, z;
    float texels_per_unit;    /* of that plane */
    float center_x, center_y; /* of the map, in texels from the plane's origin */
    float fade;               /* the weight that it gains with each texel from its edge */
    float half_width, half_height;
    float d_per_z, d_at_zero; /* d is as in raster/snap.h */
    const float *depths;      /* as in keys: greater is nearer */
    float slack;              /* a bound on how far rounding moves a point */
    bool perspective;
} rs_shadow_map;

/* A light's maps, finest first. */
typedef struct rs_shadow_range {
    uint32_t first, end;
} rs_shadow_range;

/* All zero when there are no shadows. */
typedef struct rs_shadow_tables {
    const rs_shadow_map *maps;
    const rs_shadow_range *ranges; /* [view][light] */
} rs_shadow_tables;

#define RS_SKY_NEAREST 65535.0F /* the greatest depth in an rs_sky_map; 0 is empty */

/* One of the environment's lights, and what it sees of a world. Points are given from that world's
 * centre. */
typedef struct RS_ALIGNED rs_sky_map {
    rs_vec3 towards;
    float spread; /* this and the power are as in rs_sky_light */
    rs_vec3 power;
    float texel;  /* its width in the world */
    rs_vec4 x, y; /* the rows that give a point's place, in texels from the first texel's centre */
    float depth_per_unit, depth_at_center;
    const uint16_t *depths; /* greater is nearer */
} rs_sky_map;

typedef struct rs_sky_world {
    rs_dvec3 center;     /* of its box */
    float ground_height; /* above that */
    float ground_unit;   /* the length that the ground's texture is scaled by */
    float ground_lux;    /* from the whole environment, at an intensity of 1 */
} rs_sky_world;

/* All zero when the environment casts no shadows. */
typedef struct rs_sky_shadow_tables {
    const rs_sky_world *worlds;
    const rs_sky_map *maps; /* [world][light] */
    uint32_t count;         /* of lights */
    int32_t side;
} rs_sky_shadow_tables;

/* All zero with no ground. */
typedef struct rs_ground_tables {
    const rs_sky_world *worlds;
    const float *texels; /* [world][row][column], or NULL with no environment */
    int32_t side;
    rs_shadow_tables shadows; /* of the lights, whether or not the scene receives them */
} rs_ground_tables;

/* The shares of the environment's light that a surface's lobes lose. */
typedef struct rs_sky_shadow {
    rs_vec3 diffuse, specular;
} rs_sky_shadow;

RS_SHARED rs_vec3 rs_in_shadow(rs_vec3 light, rs_vec3 lost) {
    return rs_mul(light, rs_sub(rs_splat(1), lost));
}

#endif
