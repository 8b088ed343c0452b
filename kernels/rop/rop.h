/* The arguments of the ROP stage's passes, which turn fragments into pixels. */
#ifndef RS_ROP_ROP_H
#define RS_ROP_ROP_H

#include "kernels/geometry/geometry.h"
#include "kernels/raster/blended.h"
#include "kernels/rop/tonemap.h"
#include "kernels/shade/shade.h"

/* How light becomes a picture. */
typedef struct rs_display {
    rs_vec4 background;       /* sRGB, and an alpha of 0 or 1 */
    bool shows_environment;   /* instead of that */
    const uint32_t *backdrop; /* likewise, unless NULL: sRGB bytes for each pixel of the run */
    float *ground_shadow;     /* unless NULL, the alpha of black over all those, for each pixel */
    rs_tonemap_operator tonemap;
    float exposure;
} rs_display;

/* Each is NULL when it is not wanted. */
typedef struct rs_color_outputs {
    uint32_t *color;
    rs_vec4 *radiance; /* the samples' mean light before exposure, times alpha, and alpha */
    int32_t first_row; /* those above it overlap the band before, and are not written */
} rs_color_outputs;

typedef struct rs_resolve_args {
    rs_draw draw;
    rs_environment_tables environment;
    rs_display display;
    const rs_fragment *fragments;
    rs_color_outputs outputs;
} rs_resolve_args;

typedef struct rs_shade_resolve_args {
    rs_shade_args shade;
    rs_resolve_args resolve;
} rs_shade_resolve_args;

/* On a GPU, where warps sort the blended fragments of the pixels in hand. Half of it is shared out
 * evenly, and warps that meet deeper pixels claim more from the other half. */
typedef struct rs_a_buffer {
    rs_blended_fragment *fragments;
    uint32_t capacity; /* at least RS_SMALLEST_A_BUFFER */
} rs_a_buffer;

enum { RS_SMALLEST_A_BUFFER = 256 };

/* What was blended, kept for the splats that may lie before and behind it. Zero without any. */
typedef struct rs_blended_layer {
    rs_vec4 *colors;   /* of each sample, with premultiplied alpha */
    uint32_t *nearest; /* of each pixel: the upper half of a key; 0 if it has no such colours */
} rs_blended_layer;

typedef struct rs_blend_args {
    rs_overflow_args geometry; /* whose raster arguments hold the blended triangles */
    rs_shade_args shade;
    rs_resolve_args resolve;
    rs_a_buffer a_buffer;
    bool counts_work; /* for the profiler */
    rs_blended_layer layer;
} rs_blend_args;

RS_LAUNCHER(rs_resolve_launch);
RS_LAUNCHER(rs_shade_resolve_launch);
RS_LAUNCHER(rs_blend_launch);
RS_LAUNCHER(rs_lens_resolve_launch);
RS_LAUNCHER(rs_lens_shade_resolve_launch);
RS_LAUNCHER(rs_lens_blend_launch);

#endif
