/* The arguments of the shade stage's passes, which read the visibility buffer. */
#ifndef RS_SHADE_SHADE_H
#define RS_SHADE_SHADE_H

#include "kernels/core/launch.h"
#include "kernels/light/lighting.h"
#include "kernels/scene/draw.h"

typedef enum rs_shading_mode {
    RS_MODE_PBR,
    RS_MODE_UNLIT,
    RS_MODE_NORMALS,
    RS_MODE_DEPTH,
    RS_MODE_IDS,
    RS_MODE_WIREFRAME,
    RS_MODE_OVERDRAW
} rs_shading_mode;

/* The light that leaves one triangle through some samples of one pixel. */
typedef struct RS_ALIGNED rs_fragment {
    rs_vec3 light;
    uint16_t samples, later_samples; /* sample masks: its own, and the pixel's later fragments' */
} rs_fragment;

typedef struct rs_shade_args {
    rs_draw draw;
    rs_shading_mode mode;
    rs_lighting_tables lighting;
    rs_fragment *fragments; /* indexed like the visibility buffer; most pixels use one */
} rs_shade_args;

enum { RS_EYE_DOME_RINGS = 2 }; /* of neighbours, each a point's size further out */

/* Which code an attributes kernel holds, so that a frame does not pay for outputs that it lacks.
 * Each level adds to the one before it. */
typedef enum rs_attribute_level {
    RS_ATTRIBUTES_NONE,
    RS_ATTRIBUTES_VISIBILITY,
    RS_ATTRIBUTES_GEOMETRY,
    RS_ATTRIBUTES_MATERIAL
} rs_attribute_level;

/* Each image is NULL when it is not wanted. */
typedef struct rs_attribute_outputs {
    rs_attribute_level level; /* the highest among them; they are listed by level */
    uint32_t channels;        /* of `attribute` */

    float *depth;
    int32_t *ids;
    uint8_t *mask;

    rs_vec3 *position, *barycentrics, *normals, *camera_normals;
    rs_vec2 *uv;
    float *attribute;

    rs_vec3 *albedo, *emission, *mapped_normals, *camera_mapped_normals;
    float *roughness, *metallic;

    rs_vec2 *flow; /* which a pass of its own writes */
} rs_attribute_outputs;

typedef struct rs_attribute_args {
    rs_draw draw; /* with one sample */
    rs_attribute_outputs outputs;
} rs_attribute_args;

/* Which code a shading kernel holds, so that plain materials do not pay for the others. */
typedef enum rs_shader {
    RS_SHADER_PLAIN,
    RS_SHADER_EXTENDED,
    RS_SHADER_INSPECT,
    RS_SHADER_SKY_SHADOWS /* the extended one, with shadows from the environment */
} rs_shader;

RS_EVERYWHERE rs_shader rs_shader_of(const rs_shade_args *shade) {
    if (shade->mode > RS_MODE_UNLIT) return RS_SHADER_INSPECT;
    if (shade->lighting.sky_shadows.count) return RS_SHADER_SKY_SHADOWS;
    return shade->draw.scene.has_extended ? RS_SHADER_EXTENDED : RS_SHADER_PLAIN;
}

RS_LAUNCHER(rs_attributes_launch);
RS_LAUNCHER(rs_shade_launch);
RS_LAUNCHER(rs_lens_attributes_launch);
RS_LAUNCHER(rs_lens_shade_launch);

#endif
