/* The diagnostic shading modes: normals, depth, ids, wireframe and overdraw. */
#ifndef RS_SHADE_INSPECT_H
#define RS_SHADE_INSPECT_H

#include "kernels/shade/surface.h"

/* The linear light that the resolve pass encodes as these sRGB values. */
RS_SHARED rs_vec3 rs_from_display(rs_vec3 values) {
    return rs_v3(rs_srgb_decode(values.x), rs_srgb_decode(values.y), rs_srgb_decode(values.z));
}

/* Red, green and blue at 0, 1/3 and 2/3. */
RS_SHARED rs_vec3 rs_hue(float turns) {
    const float sixths = 6 * (turns - floorf(turns));
    return rs_clamp3(rs_v3(fabsf(sixths - 3) - 1, 2 - fabsf(sixths - 2), 2 - fabsf(sixths - 4)), 0,
                     1);
}

/* Each doubling is a step: blue, cyan, green, yellow, red, and white from 32. */
RS_SHARED rs_vec3 rs_overdraw_color(uint64_t hits) {
    const float doublings = rs_log2((float)hits);
    return rs_from_display(
        rs_mix3(rs_hue((4 - rs_min(doublings, 4)) / 6), rs_splat(1), rs_saturate(doublings - 4)));
}

/* Steps of the golden ratio keep neighbouring numbers far apart in [0, 1). */
RS_SHARED float rs_golden_hash(uint32_t number) {
    return (float)(number * 0x9E3779B9U >> 8) * 0x1p-24F;
}

RS_SHARED rs_vec3 rs_color_of_id(uint32_t instance, uint32_t primitive) {
    const rs_vec3 hue = rs_mix3(rs_splat(1), rs_hue(rs_golden_hash(instance)), 0.7F);
    return rs_scale(hue, rs_mix(1, 0.5F, rs_golden_hash(primitive)));
}

/* The lower bound on the range shows a flat scene as white, not as rounding noise. */
RS_SHARED float rs_grey_of_distance(float distance, float nearest, float farthest) {
    return 1 - rs_saturate((distance - nearest) / rs_max(farthest - nearest, 1e-3F * farthest));
}

RS_SHARED rs_vec3 rs_wireframe_color(const rs_shade_args *shade, const rs_hit *hit) {
    const rs_barycentrics *barycentrics = &hit->barycentrics;
    const rs_vec3 slopes = rs_add(rs_mul(barycentrics->per_x, barycentrics->per_x),
                                  rs_mul(barycentrics->per_y, barycentrics->per_y));
    const float pixels_from_edge = rs_smallest(rs_v3(barycentrics->at.x / sqrtf(slopes.x),
                                                     barycentrics->at.y / sqrtf(slopes.y),
                                                     barycentrics->at.z / sqrtf(slopes.z)));
    const float grey =
        rs_mix(0.55F, 0.9F,
               fabsf(rs_dot(rs_front_normal(hit),
                            rs_camera_of(&shade->draw, hit->source.view)->backward)));
    return rs_splat(grey * rs_mix(0.15F, 1, rs_saturate(pixels_from_edge)));
}

RS_SHARED rs_vec3 rs_normal_color(const rs_hit *hit) {
    const rs_map_reader maps = rs_maps_at(RS_SHADER_INSPECT, hit);
    const rs_vec3 normal =
        rs_shading_normal(hit, &maps, RS_MAP_NORMAL, maps.material->normal_scale);
    return rs_add_scaled(rs_splat(0.5F), normal, 0.5F);
}

RS_SHARED rs_vec3 rs_inspect_hit(const rs_shade_args *shade, const rs_hit *hit) {
    if (shade->mode == RS_MODE_NORMALS) return rs_from_display(rs_normal_color(hit));
    if (shade->mode == RS_MODE_IDS)
        return rs_from_display(rs_color_of_id(hit->source.instance_index, hit->source.triangle));
    if (shade->mode == RS_MODE_WIREFRAME) return rs_from_display(rs_wireframe_color(shade, hit));
    const rs_projection *camera = rs_camera_of(&shade->draw, hit->source.view);
    return rs_from_display(rs_splat(rs_grey_of_distance(
        rs_hit_distance(&shade->draw, hit), camera->nearest_distance, camera->farthest_distance)));
}

#endif
