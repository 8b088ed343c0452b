/* The depth, normal and id outputs, from a frame of one sample. */
#ifndef RS_SHADE_ATTRIBUTES_H
#define RS_SHADE_ATTRIBUTES_H

#include "shade/surface.h"

RS_SHARED void rs_write_attributes(const rs_frame *frame, int32_t x, int32_t y) {
    const size_t pixel = rs_sample_index(frame, x, y, 0);
    const uint64_t key = frame->keys[pixel];
    int32_t instance = -1, triangle = -1;
    float distance = 0;
    rs_vec3 normal = rs_splat(0);
    if (rs_key_id(frame, key)) {
        const rs_hit hit =
            rs_hit_at(frame, key, x * RS_PIXEL + RS_PIXEL / 2, y * RS_PIXEL + RS_PIXEL / 2);
        instance = (int32_t)hit.source.instance_index;
        triangle = (int32_t)hit.source.triangle;
        /* From the triangle, not the key, whose depth was snapped and may have lost bits to ids. */
        distance = rs_hit_distance(frame, &hit);
        const bool bare_stroke =
            hit.source.placement->primitive != RS_PRIMITIVE_TRIANGLE && !hit.source.mesh->normals;
        if (frame->normals)
            normal = bare_stroke ? frame->camera.backward
                                 : rs_scale(rs_front_normal(&hit), hit.front ? 1.0F : -1.0F);
    }
    if (frame->depth) frame->depth[pixel] = distance;
    if (frame->normals) frame->normals[pixel] = normal;
    if (frame->ids) {
        frame->ids[2 * pixel] = instance;
        frame->ids[2 * pixel + 1] = triangle;
    }
}

#endif
