/* The depth, normal, albedo and id outputs, from a frame of one sample. */
#ifndef RS_SHADE_ATTRIBUTES_H
#define RS_SHADE_ATTRIBUTES_H

#include "kernels/shade/surface.h"

RS_SHARED void rs_write_attributes(const rs_attribute_args *attributes, rs_pixel at) {
    const rs_draw *draw = &attributes->draw;
    const rs_attribute_outputs *out = &attributes->outputs;
    const size_t pixel = rs_pixel_index(&draw->target, at);
    const uint64_t key = draw->target.keys[pixel];
    int32_t instance = -1, triangle = -1;
    float distance = 0;
    rs_vec3 normal = rs_splat(0), albedo = normal;
    if (rs_key_id(&draw->target.layout, key)) {
        const rs_hit hit =
            rs_hit_at(draw, key, at.x * RS_PIXEL + RS_PIXEL / 2, at.y * RS_PIXEL + RS_PIXEL / 2);
        instance = (int32_t)hit.source.instance_index;
        triangle = (int32_t)hit.source.triangle;
        /* From the triangle, not the key, whose depth was snapped and may have lost bits to ids. */
        distance = rs_hit_distance(draw, &hit);
        const bool bare_stroke = hit.source.view_instance->primitive != RS_PRIMITIVE_TRIANGLE &&
                                 !hit.source.mesh->normals;
        if (out->normals)
            normal = bare_stroke ? rs_camera_of(draw, at.view)->backward
                                 : rs_scale(rs_front_normal(&hit), hit.front ? 1.0F : -1.0F);
        if (out->albedo) {
            const rs_map_reader maps = rs_maps_at(RS_SHADER_EXTENDED, &hit);
            albedo =
                rs_xyz(rs_mul4(rs_base_color_factor(&hit), rs_read_map(&maps, RS_MAP_BASE_COLOR)));
        }
    }
    if (out->depth) out->depth[pixel] = distance;
    if (out->normals) out->normals[pixel] = normal;
    if (out->albedo) out->albedo[pixel] = albedo;
    if (out->ids) {
        out->ids[2 * pixel] = instance;
        out->ids[2 * pixel + 1] = triangle;
    }
}

#endif
