#ifndef RS_LIGHT_SHADOW_TABLES_H
#define RS_LIGHT_SHADOW_TABLES_H

#include "kernels/core/vector.h"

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

#endif
