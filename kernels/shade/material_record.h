/* Materials and their textures, as the stages read them. */
#ifndef RS_SHADE_MATERIAL_RECORD_H
#define RS_SHADE_MATERIAL_RECORD_H

#include "shade/mip.h"
#include "vector.h"

typedef enum rs_address { RS_ADDRESS_REPEAT, RS_ADDRESS_CLAMP, RS_ADDRESS_MIRROR } rs_address;

typedef struct RS_ALIGNED rs_texture_record {
    rs_vec4 to_u, to_v; /* rows of the transform of (u, v, 1); w is that axis's size in texels */
    uint64_t object;    /* for the texture units */
    uint8_t uv_set, levels, address_u, address_v;
    bool nearest, linear;
    const uint32_t *texels; /* for the software sampler; a GPU has those of alpha masks alone */
    uint32_t level_start[RS_MAX_MIP_LEVELS];
} rs_texture_record;

typedef enum rs_map {
    RS_MAP_BASE_COLOR,
    RS_MAP_METALLIC_ROUGHNESS,
    RS_MAP_NORMAL,
    RS_MAP_OCCLUSION,
    RS_MAP_EMISSIVE,
    RS_MAP_COUNT
} rs_map;

typedef struct RS_ALIGNED rs_material_record {
    rs_vec4 base_color;
    rs_vec3 emissive;
    float alpha_cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    const rs_texture_record *maps[RS_MAP_COUNT]; /* or NULL */
    bool two_sided, unlit;
    bool extended;  /* it needs more than the core of glTF */
    bool transmits; /* it shows the backdrop */
} rs_material_record;

#endif
