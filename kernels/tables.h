/* A scene as the stages read it. Every pointer is to the back end's memory. */
#ifndef RS_TABLES_H
#define RS_TABLES_H

#include "geometry/cluster.h"
#include "shade/mip.h"
#include "vector.h"

/* Attributes that a mesh lacks are NULL. */
typedef struct RS_ALIGNED rs_mesh_record {
    const uint32_t *indices;
    const rs_vec3 *positions, *normals;
    const rs_vec4 *tangents, *colors;
    const rs_vec2 *uvs[2];
    rs_cluster_tree tree;
} rs_mesh_record;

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
    bool two_sided, masked, unlit;
} rs_material_record;

typedef struct RS_ALIGNED rs_instance_record {
    const rs_mesh_record *mesh;
    const rs_material_record *material;
    uint64_t first_id; /* of its triangles. Ids run through the scene in file order, from 1 */
    double origin[3];
    rs_vec3 axes[3]; /* the columns of its transform */
} rs_instance_record;

typedef struct RS_ALIGNED rs_light_record {
    rs_vec3 color;
    float inverse_range; /* 0 is unlimited */
    rs_vec3 direction;
    bool directional;
    float cone_scale, cone_offset; /* a spot's falloff from the cosine; 0 and 1 for a point */
    double position[3];
} rs_light_record;

/* A subtree of one instance: the unit in which culling is shared out. */
typedef struct RS_ALIGNED rs_seed {
    const rs_cluster_tree *tree;
    uint32_t instance;
    uint32_t level : 4, index : 28; /* of its top node, which is not itself tested */
} rs_seed;

typedef struct rs_scene_tables {
    const rs_instance_record *instances;
    const rs_light_record *lights;
    const rs_seed *seeds;
    const uint32_t *id_index; /* entry i is the instance that has id i << id_index_shift */
    uint32_t instance_count, light_count, seed_count;
    uint32_t id_index_shift;
    uint32_t id_bits; /* at least 33 */
    bool has_masks;
} rs_scene_tables;

RS_SHARED uint32_t rs_instance_with_id(const rs_scene_tables *scene, uint64_t id) {
    const uint32_t *entry = scene->id_index + (id >> scene->id_index_shift);
    uint32_t low = entry[0], high = entry[1];
    while (low < high) {
        const uint32_t middle = (low + high + 1) / 2;
        if (scene->instances[middle].first_id <= id) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

#endif
