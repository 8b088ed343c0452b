/* What the jobs of ambient occlusion read and write, beside the map. */
#ifndef RS_LIGHT_AO_TABLES_H
#define RS_LIGHT_AO_TABLES_H

#include "kernels/light/ao_map.h"

enum {
    RS_AO_PATTERNS = 16,
    RS_AO_SLICES = 4,
    RS_AO_STEPS = 4, /* to each side */
    RS_AO_MARGIN = 4 /* cells of the border that are filled too, for a panorama's sides to meet */
};

typedef struct rs_ao_step {
    int8_t x, y; /* cells */
} rs_ao_step;

typedef struct rs_ao_taps {
    int32_t radius; /* in cells; no step is longer */
    rs_ao_step steps[RS_AO_PATTERNS][RS_AO_SLICES][RS_AO_STEPS];
} rs_ao_taps;

/* Arrays that are indexed like the map. Positions are in view space: x right, y down, z ahead. */
typedef struct rs_ao_cells {
    float *x, *y; /* only through a lens; a pinhole's follow from z */
    float *z, *width;
    float *normal[3];
    float *occlusion;                  /* before the filter */
    int32_t inner_quarter, inner_rows; /* of the cells that are computed */
} rs_ao_cells;

#endif
