/* The relative cost of shading one fragment. The weights follow times on the CPU back end. */
#ifndef RS_PROFILE_SHADING_COST_H
#define RS_PROFILE_SHADING_COST_H

#include "kernels/shade/fragment.h"

enum {
    RS_COST_EMPTY_PIXEL = 1,
    RS_COST_UNLIT = 8,
    RS_COST_LIT = 20,
    RS_COST_MAP = 13,
    RS_COST_EXTENDED = 45,
    RS_COST_COAT = 35,
    RS_COST_SHEEN = 100, /* it sums the environment's sheen lights */
    RS_COST_TRANSMISSION = 60,
    RS_COST_LIGHT_TEST = 2,
    RS_COST_LIGHT = 14,
    RS_COST_LIGHT_LAYER = 6,
    RS_COST_SHADOW = 50
};

RS_SHARED bool rs_is_lit(const rs_shade_args *shade, const rs_instance_record *instance) {
    return shade->mode == RS_MODE_PBR && !instance->material->unlit &&
           (instance->primitive == RS_PRIMITIVE_TRIANGLE || instance->mesh->normals);
}

RS_SHARED bool rs_has_sheen(const rs_material_record *material) {
    return rs_largest(material->extensions.sheen_color) > 0;
}

/* Without punctual lights. */
RS_SHARED uint32_t rs_material_cost(const rs_material_record *material, bool lit) {
    if (!lit) return RS_COST_UNLIT + (material->maps[RS_MAP_BASE_COLOR] ? RS_COST_MAP : 0);
    uint32_t cost = RS_COST_LIT;
    for (int map = 0; map < RS_MAP_COUNT; map++)
        if (material->maps[map] && !(map == RS_MAP_OCCLUSION && material->packs_occlusion))
            cost += RS_COST_MAP;
    if (material->extended) cost += RS_COST_EXTENDED;
    if (material->extensions.coat > 0) cost += RS_COST_COAT;
    if (rs_has_sheen(material)) cost += RS_COST_SHEEN;
    if (material->transmits) cost += RS_COST_TRANSMISSION;
    return cost;
}

/* Of a light that reaches the fragment, beyond the test. */
RS_SHARED uint32_t rs_light_cost(const rs_shade_args *shade, const rs_material_record *material) {
    const uint32_t layers = (uint32_t)(material->extensions.coat > 0) + rs_has_sheen(material) +
                            (uint32_t)material->transmits;
    return RS_COST_LIGHT + layers * RS_COST_LIGHT_LAYER +
           (rs_casts_shadows(&shade->lighting.shadows) ? RS_COST_SHADOW : 0);
}

/* The test of rs_add_punctual, for a surface that has only a view, a position and a normal. */
RS_SHARED bool rs_light_is_evaluated(const rs_shade_args *shade, const rs_material_record *material,
                                     const rs_surface *surface, uint32_t light) {
    const rs_light_sample sample =
        rs_sample_light(shade, rs_lights_in(&shade->draw, surface->view), light, surface);
    return sample.strength > 0 &&
           (material->extended || rs_dot(surface->normal, sample.to_light) > 0);
}

#endif
