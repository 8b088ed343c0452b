/* Blended triangles leave no key. Each leaves a veil in every pixel where some sample of it is in
 * front of the opaque keys, and the ROP puts those in order. */
#ifndef RS_RASTER_VEIL_H
#define RS_RASTER_VEIL_H

#include "kernels/raster/edges.h"

/* A queued triangle, in 32 bits. The blended layer is the last, so its queues stay as they are. */
RS_SHARED uint32_t rs_triangle_handle(rs_queue queue, uint32_t place) {
    return (uint32_t)queue << 30 | place;
}

RS_SHARED const rs_triangle *rs_triangle_at(const rs_frame *frame, uint32_t name) {
    return &frame->triangles[name >> 30][name & 0x3FFFFFFF];
}

/* At a point of the screen; the same bits as rs_key_at. */
RS_SHARED uint64_t rs_triangle_key(const rs_frame *frame, const rs_triangle *triangle, int32_t x,
                                   int32_t y) {
    const float depth =
        rs_depth_at(&triangle->plane, (float)(x - triangle->x[0]), (float)(y - triangle->y[0]));
    return rs_key(frame, depth, triangle->tag);
}

/* The samples of a pixel where a triangle shows, as a mask. */
RS_SHARED uint32_t rs_visible_samples(const rs_frame *frame, const rs_triangle *triangle, int32_t x,
                                      int32_t y) {
    int64_t edges[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        edges[i] = rs_edge_function(triangle, i, x * RS_PIXEL, y * RS_PIXEL);
    const rs_pixel at = rs_pixel_at(rs_view_of(frame, triangle->tag), x, y);
    uint32_t samples = 0;
    for (int32_t i = 0; i < frame->samples; i++) {
        const int32_t dx = rs_sample_x(frame, i), dy = rs_sample_y(frame, i);
        const int32_t at_x = x * RS_PIXEL + dx, at_y = y * RS_PIXEL + dy;
        int64_t signs = 0;
        RS_UNROLL
        for (int from = 0; from < 3; from++) {
            const int to = (from + 1) % 3;
            signs |= edges[from] + (int64_t)(triangle->x[to] - triangle->x[from]) * dy +
                     (int64_t)(triangle->y[from] - triangle->y[to]) * dx;
        }
        const bool in_front = rs_triangle_key(frame, triangle, at_x, at_y) >
                              frame->keys[rs_sample_index(frame, at, i)];
        samples |= (uint32_t)((signs >= 0) & in_front) << i;
    }
    return samples;
}

RS_SHARED uint32_t rs_pack_pixel(int32_t x, int32_t y) {
    return (uint32_t)y << 16 | (uint32_t)x;
}

RS_SHARED void rs_draw_veil(const rs_frame *frame, const rs_triangle *triangle, uint32_t name,
                            int32_t x, int32_t y) {
    rs_veil veil = {rs_pack_pixel(x, y), name, rs_visible_samples(frame, triangle, x, y), 0};
    uint32_t place;
    if (!veil.samples || !rs_queue_claim(frame, RS_PASS_BLENDED, RS_QUEUE_VEILS, &place)) return;
    const rs_pixel at = rs_pixel_at(rs_view_of(frame, triangle->tag), x, y);
    veil.next = rs_atomic_exchange(&frame->first_veils[rs_pixel_index(frame, at)], place + 1);
    frame->veils[place] = veil;
}

#endif
