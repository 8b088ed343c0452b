/* A scene as the stages read it. Every pointer is to the back end's memory. */
#ifndef RS_SCENE_TABLES_H
#define RS_SCENE_TABLES_H

#include "kernels/core/dvec3.h"
#include "kernels/scene/gaussian.h"
#include "kernels/scene/material_record.h"
#include "kernels/scene/packed.h"

/* The geometry and raster stages run once for each render pass that the scene has. Opaque geometry
 * goes first, so that what it hides needs no more work. */
typedef enum rs_render_pass {
    RS_PASS_OPAQUE,
    RS_PASS_LATE, /* opaque too: what was predicted to be occluded, and was not */
    RS_PASS_MASKED,
    RS_PASS_BLENDED,
    RS_RENDER_PASSES
} rs_render_pass;

/* A line is stored as the triangle (a, b, b) and a point as (a, a, a). Together they are strokes.
 */
typedef enum rs_primitive {
    RS_PRIMITIVE_TRIANGLE,
    RS_PRIMITIVE_LINE,
    RS_PRIMITIVE_POINT
} rs_primitive;

/* The caller's values at a mesh's vertices. They have the stored mesh's indices, since a copy that
 * takes new vertices may have others. */
typedef struct RS_ALIGNED rs_mesh_attribute {
    const uint32_t *indices;
    const float *values; /* or NULL */
} rs_mesh_attribute;

/* In the order of a packed mesh's columns. */
typedef enum rs_vertex_attribute {
    RS_NORMALS,
    RS_COLORS,
    RS_FIRST_UVS,
    RS_SECOND_UVS,
    RS_TANGENTS,
    RS_VERTEX_ATTRIBUTES
} rs_vertex_attribute;

RS_SHARED uint32_t rs_components_of(rs_vertex_attribute attribute) {
    return attribute == RS_NORMALS ? 3 : attribute == RS_COLORS || attribute == RS_TANGENTS ? 4 : 2;
}

/* Attributes that a mesh lacks are NULL. In a packed mesh that is all that their pointers tell. */
typedef struct RS_ALIGNED rs_mesh_record {
    const uint32_t *indices;
    const rs_vec3 *positions, *normals;
    const rs_vec4 *tangents, *colors;
    const rs_vec2 *uvs[2];
    rs_cluster_bvh bvh;
    rs_triangle_map map; /* of a packed mesh */
    const rs_mesh_attribute
        *attribute; /* apart, so that an edit reaches every copy of the record */
} rs_mesh_record;

RS_SHARED const void *rs_array_of(const rs_mesh_record *mesh, rs_vertex_attribute attribute) {
    if (attribute == RS_NORMALS) return mesh->normals;
    if (attribute == RS_COLORS) return mesh->colors;
    if (attribute == RS_TANGENTS) return mesh->tangents;
    return mesh->uvs[attribute - RS_FIRST_UVS];
}

typedef struct RS_ALIGNED rs_instance_record {
    const rs_mesh_record *mesh;
    const rs_material_record *material;
    uint64_t first_id; /* of its triangles. Ids run through the scene in file order, from 1 */
    double origin[3];
    rs_vec3 axes[3]; /* the columns of its transform */
    uint8_t pass;    /* its rs_render_pass, or RS_RENDER_PASSES if it is hidden */
    uint8_t primitive;
    bool shows_splats; /* if its mesh has any; its pass is then always RS_RENDER_PASSES */
} rs_instance_record;

/* Whether points would all have one colour, though their material does not ask for that. */
RS_SHARED bool rs_is_featureless(bool has_colors_or_normals, const rs_material_record *material) {
    return !has_colors_or_normals && !material->unlit && !material->maps[RS_MAP_BASE_COLOR];
}

/* Whether the plain shader will not do. It leaves out the emission of points and lines. */
RS_SHARED bool rs_needs_extended_shader(const rs_material_record *material, bool is_stroke) {
    return material->extended || (is_stroke && rs_largest(material->emissive) > 0);
}

typedef struct RS_ALIGNED rs_light_record {
    rs_vec3 color;
    float inverse_range; /* 0 is unlimited */
    rs_vec3 direction;
    bool directional;
    float cone_scale, cone_offset; /* a spot's falloff from the cosine; 0 and 1 for a point */
    double position[3], precise_direction[3];
} rs_light_record;

RS_SHARED void rs_aim_light(rs_light_record *light, rs_dvec3 direction) {
    const rs_dvec3 unit = rs_dnormalize(direction);
    light->direction = rs_narrow(unit);
    rs_dvec3_store(light->precise_direction, unit);
}

/* A node of one instance's BVH, and all below it. Traversal starts from many of these roots. */
typedef struct RS_ALIGNED rs_subtree {
    const rs_cluster_bvh *bvh;
    uint32_t view_instance;         /* in the scene's own roots, that of the first view */
    uint32_t level : 4, index : 28; /* of its top node */
} rs_subtree;

enum {
    RS_GROUP = 32,      /* neighbouring instances under one box, and so one to a lane */
    RS_FEW_CLUSTERS = 8 /* a mesh with no more has them as its roots: a warp would be mostly idle */
};

RS_EVERYWHERE uint32_t rs_root_level(const rs_cluster_bvh *bvh, uint32_t wanted) {
    if (bvh->level_start[1] <= RS_FEW_CLUSTERS) return 0;
    return wanted < bvh->levels ? wanted : bvh->levels - 1;
}

#define RS_NOT_VARYING UINT32_MAX

/* What each of several worlds has in place of the scene's own. Without worlds it is zero. */
typedef struct rs_world_tables {
    const uint32_t
        *slots; /* for each instance, its place among those that vary, or RS_NOT_VARYING */
    const rs_instance_record *instances; /* [world][slot] */
    const rs_light_record *lights;       /* [world][light], or NULL */
    uint32_t instances_per_world;
    bool has_meshes;
} rs_world_tables;

typedef struct rs_scene_tables {
    const rs_instance_record *instances;
    const rs_light_record *lights;
    /* Where there are many small instances, they are members of groups, and only those in view are
     * set up and traversed. The others are ungrouped, and have their traversal roots here. */
    const rs_subtree *roots;
    const uint32_t *members, *ungrouped; /* the latter is NULL if there are no groups */
    rs_node *groups;
    double group_origin[3]; /* in the world, of those boxes */
    uint32_t member_count, group_count, ungrouped_count;

    const uint32_t *id_index; /* entry i is the instance that has id i << id_index_shift */
    uint64_t last_id;
    uint32_t instance_count, light_count, root_count;
    uint32_t id_index_shift;
    uint8_t passes, stroke_passes; /* masks of those that have anything, and that have strokes */

    bool has_large_meshes, has_packed_meshes; /* the second kind are among the first */

    /* Among its instances' materials. */
    bool has_plain, has_extended, needs_full_shader, has_transmission;
    bool has_lit, has_points, has_featureless_points;
    rs_world_tables worlds;
    rs_splat_tables splats;
} rs_scene_tables;

RS_SHARED const rs_light_record *rs_lights_of_world(const rs_scene_tables *scene, uint32_t world) {
    return scene->worlds.lights ? scene->worlds.lights + (size_t)world * scene->light_count
                                : scene->lights;
}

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
