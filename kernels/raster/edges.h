/* A triangle's edge equations over a block of pixels, at one sample position. Every raster path
 * draws through this, so they agree to the bit on coverage and on depth. */
#ifndef RS_RASTER_EDGES_H
#define RS_RASTER_EDGES_H

#include "kernels/raster/setup.h"

typedef struct RS_ALIGNED rs_edges {
    rs_depth_plane plane;
    uint64_t tag;
    float offset_x, offset_y; /* of the block's first sample from the triangle's first vertex */
    /* Edge functions, not negative inside. They are divided by RS_PIXEL and rounded down, which
     * keeps their sign at every whole-pixel step. */
    int32_t values[3], per_x[3], per_y[3];
} rs_edges;

/* Twice the area of (edge, point), less one unless the edge is a top or a left edge. A sample
 * exactly on an edge so belongs to one of the two triangles that share it (D3D11.3, 3.4.2). */
RS_SHARED int32_t rs_fill_bias(int32_t dx, int32_t dy) {
    return dy < (dx > 0 ? 1 : 0) ? 0 : 1; /* it goes up, or is level and goes right */
}

/* Differences reach 2^23, and the result 2^47. */
RS_SHARED int64_t rs_edge_function(const rs_triangle *triangle, int edge, int32_t x, int32_t y) {
    const int32_t from_x = triangle->x[edge], dx = triangle->x[(edge + 1) % 3] - from_x;
    const int32_t from_y = triangle->y[edge], dy = triangle->y[(edge + 1) % 3] - from_y;
    return (int64_t)dx * (y - from_y) - (int64_t)dy * (x - from_x) - rs_fill_bias(dx, dy);
}

/* The block starts at pixel (left, top). If `small`, that touches the box of a tiny or medium
 * triangle, and the compiler can work in 32 bits. Otherwise the block is a tile: across it an edge
 * function changes by under 2^29, so clamping to 2^30 changes no sign. */
RS_SHARED rs_edges rs_edges_at(const rs_target *target, const rs_triangle *triangle, int32_t left,
                               int32_t top, int32_t sample, bool small) {
    const int32_t x = left * RS_PIXEL + rs_sample_x(target, sample);
    const int32_t y = top * RS_PIXEL + rs_sample_y(target, sample);
    const int64_t limit = (int64_t)RS_PIXEL << 30;
    rs_edges edges;
    edges.plane = triangle->plane;
    edges.tag = triangle->tag;
    edges.offset_x = (float)(x - triangle->x[0]);
    edges.offset_y = (float)(y - triangle->y[0]);
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const int64_t edge = rs_edge_function(triangle, i, x, y);
        const int64_t clamped = edge < -limit ? -limit : edge > limit ? limit : edge;
        edges.values[i] =
            small ? (int32_t)edge >> RS_SUBPIXEL_BITS : (int32_t)(clamped >> RS_SUBPIXEL_BITS);
        edges.per_x[i] = triangle->y[i] - triangle->y[(i + 1) % 3];
        edges.per_y[i] = triangle->x[(i + 1) % 3] - triangle->x[i];
    }
    return edges;
}

RS_SHARED int32_t rs_edge_value(const rs_edges *edges, int edge, int32_t column, int32_t row) {
    return edges->values[edge] + edges->per_x[edge] * column + edges->per_y[edge] * row;
}

RS_SHARED bool rs_edges_cover(const rs_edges *edges, int32_t column, int32_t row) {
    return (rs_edge_value(edges, 0, column, row) | rs_edge_value(edges, 1, column, row) |
            rs_edge_value(edges, 2, column, row)) >= 0;
}

/* The offsets from the first vertex are whole numbers under 2^24, and so exact however they were
 * reached. The clamp holds a sliver's steep plane to its vertices' depths. */
RS_SHARED float rs_depth_at(const rs_depth_plane *plane, float offset_x, float offset_y) {
    const float depth = fmaf(plane->per_y, offset_y, fmaf(plane->per_x, offset_x, plane->farthest));
    return rs_clamp(depth, plane->farthest, plane->nearest);
}

RS_SHARED uint64_t rs_key_at(const rs_target *target, const rs_edges *edges, int32_t column,
                             int32_t row) {
    const float depth = rs_depth_at(&edges->plane, fmaf((float)column, RS_PIXEL, edges->offset_x),
                                    fmaf((float)row, RS_PIXEL, edges->offset_y));
    return rs_key(&target->layout, depth, edges->tag);
}

/* False if some edge has the whole of `part`, of the block, outside it. */
RS_SHARED bool rs_edges_may_cover(const rs_edges *edges, rs_rect part) {
    int32_t signs = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        signs |= rs_edge_value(edges, i, edges->per_x[i] > 0 ? part.right - 1 : part.left,
                               edges->per_y[i] > 0 ? part.bottom - 1 : part.top);
    return signs >= 0;
}

/* The pixels of the image whose given sample is in a box. */
RS_SHARED rs_rect rs_samples_within(const rs_target *target, rs_rect box, int32_t sample) {
    const int32_t round_x = RS_PIXEL - 1 - rs_sample_x(target, sample);
    const int32_t round_y = RS_PIXEL - 1 - rs_sample_y(target, sample);
    const rs_rect pixels = {
        (box.left + round_x) >> RS_SUBPIXEL_BITS, (box.top + round_y) >> RS_SUBPIXEL_BITS,
        (box.right + round_x) >> RS_SUBPIXEL_BITS, (box.bottom + round_y) >> RS_SUBPIXEL_BITS};
    return rs_rect_within(pixels, target->width, target->height);
}

RS_SHARED rs_rect rs_sample_box(const rs_target *target, const rs_triangle *triangle,
                                int32_t sample) {
    return rs_samples_within(target, rs_rect_around(triangle->x, triangle->y), sample);
}

/* The squares, 2^bits units wide, that a triangle's box touches. */
RS_SHARED rs_rect rs_squares_touched(const rs_triangle *triangle, int bits) {
    const rs_rect box = rs_rect_around(triangle->x, triangle->y);
    const rs_rect squares = {box.left >> bits, box.top >> bits, ((box.right - 1) >> bits) + 1,
                             ((box.bottom - 1) >> bits) + 1};
    return squares;
}

RS_SHARED rs_rect rs_pixel_box(const rs_target *target, const rs_triangle *triangle) {
    return rs_rect_within(rs_squares_touched(triangle, RS_SUBPIXEL_BITS), target->width,
                          target->height);
}

RS_SHARED rs_rect rs_tile_box(const rs_target *target, const rs_triangle *triangle) {
    return rs_rect_within(rs_squares_touched(triangle, RS_SUBPIXEL_BITS + RS_TILE_BITS),
                          target->tiles_x, target->tiles_y);
}

/* False if some edge has the whole of these pixels outside it. */
RS_SHARED bool rs_may_cover(const rs_triangle *triangle, rs_rect pixels) {
    int64_t signs = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3;
        signs |= rs_edge_function(
            triangle, i,
            (triangle->y[next] < triangle->y[i] ? pixels.right : pixels.left) * RS_PIXEL,
            (triangle->x[next] > triangle->x[i] ? pixels.bottom : pixels.top) * RS_PIXEL);
    }
    return signs >= 0;
}

RS_SHARED rs_rect rs_tile_rect(int32_t tile_x, int32_t tile_y) {
    const rs_rect first = {0, 0, RS_TILE, RS_TILE};
    return rs_rect_moved(first, tile_x * RS_TILE, tile_y * RS_TILE);
}

#endif
