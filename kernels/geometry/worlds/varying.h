/* What all worlds share about the instances that differ among them. */
#ifndef RS_GEOMETRY_WORLDS_VARYING_H
#define RS_GEOMETRY_WORLDS_VARYING_H

#include "kernels/geometry/worlds/part.h"
#include "kernels/scene/tables.h"

typedef struct rs_varying_instance {
    uint32_t instance; /* in the scene */
    uint32_t column;   /* in the caller's arrays, or RS_NOT_VARYING */
    uint32_t mesh;     /* among those with new vertices, or RS_NOT_VARYING */
    bool is_empty, deforms, has_splats;
    rs_affine_map transform; /* its own */
    rs_dvec3 mesh_origin;
    rs_box box; /* the host's, of a mesh that deforms or of the subject of splats; or else zero */
} rs_varying_instance;

/* When a material needs the render pass of its alpha mode. */
typedef struct rs_alpha_rule {
    rs_render_pass pass;
    float opaque_alpha; /* the least that needs none */
    bool clear_texels;
} rs_alpha_rule;

typedef struct rs_varying_tables {
    const rs_varying_instance *instances;
    const rs_alpha_rule *alpha_rules; /* for each of the scene's materials */
    uint32_t count;
} rs_varying_tables;

RS_SHARED rs_dvec3 rs_apply_affine_map(const rs_affine_map *map, rs_dvec3 point) {
    const rs_dvec3 sum =
        rs_dadd(rs_dscale(map->columns[0], point.x), rs_dscale(map->columns[1], point.y));
    return rs_dadd(rs_dadd_scaled(sum, map->columns[2], point.z), map->columns[3]);
}

#endif
