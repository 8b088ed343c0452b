/* The counters from which the profiler estimates costs. */
#ifndef RS_PROFILE_COST_TABLES_H
#define RS_PROFILE_COST_TABLES_H

#include "kernels/scene/tables.h"

typedef enum rs_cost_unit {
    RS_UNIT_GEOMETRY,     /* primitives assembled */
    RS_UNIT_RASTER,       /* pixels covered, hidden ones too */
    RS_UNIT_SHADE,        /* fragments, weighted by their material and lights */
    RS_UNIT_TRANSMISSION, /* fragments that read the transmission buffer */
    RS_UNIT_SHADOW_GEOMETRY,
    RS_UNIT_SHADOW_RASTER,
    RS_COST_UNITS
} rs_cost_unit;

typedef struct rs_instance_counts {
    uint64_t units[RS_COST_UNITS], fragments;
    uint32_t pass; /* the rs_render_pass in which the picture has it */
} rs_instance_counts;

typedef struct rs_light_counts {
    uint64_t opaque_units, blended_units; /* its part of RS_UNIT_SHADE */
    uint64_t fragments;
} rs_light_counts;

/* A frame either counts or, once the counts have given rates, paints the heat map. */
typedef struct rs_cost_tables {
    rs_instance_counts *instances;
    rs_light_counts *lights;
    /* Each pixel's time less that of the pixel to its left, modulo 2^64, in rows of width + 1. A
     * span then takes two atomics, however long it is. */
    uint64_t *heat;
    bool paints;
    float rates[RS_RENDER_PASSES][RS_COST_UNITS]; /* the heat of a unit */
} rs_cost_tables;

#endif
