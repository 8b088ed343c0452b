/* A triangle's edge equations at all sample positions of a pixel, so that one set-up serves them.
 * They give the bits that edges.h does. Kernels take the number of positions as a constant. */
#ifndef RS_RASTER_PIXEL_EDGES_CUH
#define RS_RASTER_PIXEL_EDGES_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/edges.h"

/* Chooses an instance of a template by a target's positions. */
#define RS_FOR_POSITIONS(target, choice)                                                           \
    ((target)->positions == 1                    ? choice<1>                                       \
     : (target)->positions == 4                  ? choice<4>                                       \
     : (target)->positions == RS_FOUR_AND_CENTER ? choice<RS_FOUR_AND_CENTER>                      \
                                                 : choice<RS_MAX_SAMPLES>)

/* Nothing is really copied: this lets the compiler see the sample pattern. */
template <int POSITIONS>
RS_SHARED rs_target rs_known_target(const rs_target *given) {
    rs_target target = *given;
    rs_target_set_samples(&target, POSITIONS);
    return target;
}

template <int POSITIONS>
struct RS_ALIGNED rs_pixel_edges {
    rs_depth_plane plane;
    uint64_t tag;
    rs_vec2 origin; /* the image's corner, from the triangle's first vertex */
    int32_t per_x[3], per_y[3], values[POSITIONS][3]; /* as in rs_edges */
};

/* The arguments are those of rs_edges_at. */
template <int POSITIONS>
RS_SHARED rs_pixel_edges<POSITIONS> rs_pixel_edges_at(const rs_target *target,
                                                      const rs_triangle *triangle, int32_t left,
                                                      int32_t top, bool small) {
    rs_pixel_edges<POSITIONS> edges;
    edges.plane = triangle->plane;
    edges.tag = triangle->tag;
    edges.origin = rs_v2((float)-triangle->x[0], (float)-triangle->y[0]);
    RS_UNROLL
    for (int position = 0; position < POSITIONS; position++) {
        const rs_edges own = rs_edges_at(target, triangle, left, top, position, small);
        RS_UNROLL
        for (int i = 0; i < 3; i++) {
            edges.values[position][i] = own.values[i];
            edges.per_x[i] = own.per_x[i];
            edges.per_y[i] = own.per_y[i];
        }
    }
    return edges;
}

template <int POSITIONS>
RS_SHARED bool rs_covers(const rs_pixel_edges<POSITIONS> *edges, int position, int32_t column,
                         int32_t row) {
    int32_t signs = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        int32_t step = edges->per_x[i] * column + edges->per_y[i] * row;
        if (POSITIONS > 1) asm("" : "+r"(step)); /* or each position would multiply again */
        signs |= edges->values[position][i] + step;
    }
    return signs >= 0;
}

/* A pixel's corner on the screen. */
RS_SHARED rs_vec2 rs_corner_of(int32_t x, int32_t y) {
    return rs_v2((float)(x * RS_PIXEL), (float)(y * RS_PIXEL));
}

template <int POSITIONS>
RS_SHARED uint64_t rs_key_in_pixel(const rs_target *target, const rs_pixel_edges<POSITIONS> *edges,
                                   rs_vec2 corner, int32_t position) {
    const float x = edges->origin.x + corner.x + (float)rs_sample_x(target, position);
    const float y = edges->origin.y + corner.y + (float)rs_sample_y(target, position);
    return rs_key(&target->layout, rs_depth_at(&edges->plane, x, y), edges->tag);
}

#endif
