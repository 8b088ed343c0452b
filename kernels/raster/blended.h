/* Coverage of blended triangles. They write no key: the blend pass asks for their fragments. */
#ifndef RS_RASTER_BLENDED_H
#define RS_RASTER_BLENDED_H

#include "kernels/raster/edges.h"

/* At a point of the screen; the same bits as rs_key_at. */
RS_SHARED uint64_t rs_triangle_key(const rs_target *target, const rs_triangle *triangle, int32_t x,
                                   int32_t y) {
    const float depth =
        rs_depth_at(&triangle->plane, (float)(x - triangle->x[0]), (float)(y - triangle->y[0]));
    return rs_key(&target->layout, depth, triangle->tag);
}

/* A fragment of a blended triangle, as an A-buffer holds it (Carpenter 1984). */
typedef struct RS_ALIGNED rs_blended_fragment {
    uint64_t nearest;  /* the greatest of its keys at the samples that are being blended */
    uint32_t farthest; /* the upper half of the least of them */
    uint32_t samples;  /* a mask of all that it covers in front of the opaque surface; see also
                          rop/gather.cuh */
} rs_blended_fragment;

/* A triangle's fragment in one pixel, with the depth range of the samples in the mask `wanted`. */
RS_SHARED rs_blended_fragment rs_blended_fragment_at(const rs_target *target,
                                                     const rs_triangle *triangle, rs_pixel at,
                                                     uint32_t wanted) {
    const int32_t x = at.x * RS_PIXEL, y = at.y * RS_PIXEL;
    int64_t edges[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) edges[i] = rs_edge_function(triangle, i, x, y);
    uint32_t samples = 0, nearest = 0, farthest = UINT32_MAX;
    for (int32_t i = 0; i < target->samples; i++) {
        const int32_t dx = rs_sample_x(target, i), dy = rs_sample_y(target, i);
        int64_t signs = 0;
        RS_UNROLL
        for (int from = 0; from < 3; from++) {
            const int to = (from + 1) % 3;
            signs |= edges[from] + (int64_t)(triangle->x[to] - triangle->x[from]) * dy +
                     (int64_t)(triangle->y[from] - triangle->y[to]) * dx;
        }
        const uint64_t key = rs_triangle_key(target, triangle, x + dx, y + dy);
        if ((signs < 0) | (key <= *rs_key_slot(target, at, i))) continue;
        samples |= 1U << i;
        if (!(wanted >> i & 1)) continue;
        nearest = rs_umax(nearest, rs_key_high(key));
        farthest = rs_umin(farthest, rs_key_high(key));
    }
    const rs_blended_fragment fragment = {rs_key_with_high(triangle->tag, nearest), farthest,
                                          samples};
    return fragment;
}

#endif
