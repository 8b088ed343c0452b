/* Materials and their textures, as the stages read them. */
#ifndef RS_SCENE_MATERIAL_RECORD_H
#define RS_SCENE_MATERIAL_RECORD_H

#include "kernels/core/vector.h"
#include "kernels/scene/mip.h"

typedef enum rs_address { RS_ADDRESS_REPEAT, RS_ADDRESS_CLAMP, RS_ADDRESS_MIRROR } rs_address;

/* The choices in which a texture takes the nearest texel or level, as bits. */
enum { RS_NEAREST_MAGNIFY = 1, RS_NEAREST_MINIFY = 2, RS_NEAREST_LEVEL = 4 };

typedef struct RS_ALIGNED rs_texture_record {
    rs_vec4 to_u, to_v;  /* rows of the transform of (u, v, 1); w is that axis's size in texels */
    uint64_t objects[2]; /* for the texture units: at level 0, and beyond it */
    uint8_t uv_set, levels, address_u, address_v;
    uint8_t nearest;
    bool anisotropic, linear;
    const uint32_t *texels; /* for the software sampler; a GPU has those of alpha masks alone */
    uint32_t level_start[RS_MAX_MIP_LEVELS];
} rs_texture_record;

typedef enum rs_map {
    RS_MAP_BASE_COLOR,
    RS_MAP_METALLIC_ROUGHNESS,
    RS_MAP_NORMAL,
    RS_MAP_OCCLUSION,
    RS_MAP_EMISSIVE,
    RS_MAP_SPECULAR, /* the first of the extensions' */
    RS_MAP_SPECULAR_COLOR,
    RS_MAP_COAT,
    RS_MAP_COAT_ROUGHNESS,
    RS_MAP_COAT_NORMAL,
    RS_MAP_SHEEN_COLOR,
    RS_MAP_SHEEN_ROUGHNESS,
    RS_MAP_TRANSMISSION,
    RS_MAP_THICKNESS,
    RS_MAP_SPECULAR_GLOSSINESS,
    RS_MAP_IRIDESCENCE, /* the first of the full shader's */
    RS_MAP_IRIDESCENCE_THICKNESS,
    RS_MAP_ANISOTROPY,
    RS_MAP_DIFFUSE_TRANSMISSION,
    RS_MAP_DIFFUSE_TRANSMISSION_COLOR,
    RS_MAP_COUNT
} rs_map;

#define RS_DIELECTRIC_F0 0.04F

/* What the extensions add to a material. */
typedef struct RS_ALIGNED rs_material_extensions {
    rs_vec3 f0;     /* a dielectric's reflectance head-on, */
    float specular; /* and the weight of all that it reflects */
    rs_vec3 sheen_color;
    float sheen_roughness;
    float coat, coat_roughness, coat_normal_scale;
    float transmission;
    rs_vec3 absorption; /* halvings of light in a unit of the world */
    float thickness;    /* in the mesh's units */
    float inverse_ior;
    float scattering; /* the share of the roughness that blurs what is seen through it */

    /* For the full shader. */
    rs_vec2 anisotropy_direction; /* in tangent space */
    rs_vec3 diffuse_transmission_color;
    float diffuse_transmission;
    float iridescence, film_ior;
    float film_thickness, thinnest_film; /* nanometres, where its map is 1 and 0 */
    float anisotropy;
    float ior_spread; /* how far the indices of red and blue lie from green's */
} rs_material_extensions;

typedef struct RS_ALIGNED rs_material_record {
    rs_vec4 base_color;
    rs_vec3 emissive;
    float alpha_cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    bool two_sided, unlit;
    bool extended; /* it needs `extensions`, a second UV set or rotated tangents */
    bool needs_full_shader;
    bool transmits;              /* it reads the transmission buffer */
    bool packs_occlusion;        /* that map is the metallic-roughness map */
    uint8_t repeated_footprints; /* a mask of the core maps that lie as the map before them does */
    const rs_texture_record *maps[RS_MAP_COUNT]; /* or NULL */
    rs_material_extensions extensions;
} rs_material_record;

#endif
