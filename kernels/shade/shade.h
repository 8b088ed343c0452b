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
    uint8_t samples, later_samples; /* sample masks: its own, and the pixel's later fragments' */
    uint16_t transparency; /* 1 - alpha, in 65535ths; 0 but for glass on a transparent background */
} rs_fragment;

/* The pixels of a GPU's block. */
enum { RS_SHADE_WIDTH = 16, RS_SHADE_HEIGHT = 16 };

typedef struct rs_shade_args {
    rs_draw draw;
    rs_shading_mode mode;
    rs_lighting_tables lighting;
    rs_fragment *fragments; /* indexed like the visibility buffer; most pixels use one */
    /* Where plain and extended materials are mixed, a GPU shades each class in a pass of its own.
     * The first marks here the blocks in which it left fragments to the second. Else NULL. */
    bool *extended_blocks;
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
    rs_draw draw; /* whose last position is the centre */
    rs_attribute_outputs outputs;
} rs_attribute_args;

/* Which code a shading kernel holds, so that simple materials do not pay for the others. */
typedef enum rs_shader {
    RS_SHADER_PLAIN,
    RS_SHADER_EXTENDED,
    RS_SHADER_FULL, /* adds iridescence, anisotropy, dispersion, diffuse transmission, and glass on
                       a transparent background */
    RS_SHADER_INSPECT,
    RS_SHADER_SKY_SHADOWS /* the full one, with shadows from the environment */
} rs_shader;

RS_SHARED bool rs_is_full(rs_shader shader) {
    return shader == RS_SHADER_FULL || shader == RS_SHADER_SKY_SHADOWS;
}

RS_EVERYWHERE rs_shader rs_shader_of(const rs_shade_args *shade) {
    if (shade->mode > RS_MODE_UNLIT) return RS_SHADER_INSPECT;
    if (shade->lighting.sky_shadows.count) return RS_SHADER_SKY_SHADOWS;
    if (shade->draw.scene.needs_full_shader || rs_is_see_through(&shade->lighting.transmission))
        return RS_SHADER_FULL;
    return shade->draw.scene.has_extended ? RS_SHADER_EXTENDED : RS_SHADER_PLAIN;
}

/* Whether a transparent background may show through a material that is not blended. */
RS_SHARED bool rs_shows_background(const rs_shade_args *shade, const rs_material_record *material) {
    return rs_is_see_through(&shade->lighting.transmission) && material->transmits;
}

/* Gives a fragment the colour that the shader found for it. */
RS_SHARED void rs_color_fragment(const rs_shade_args *shade, rs_shader shader,
                                 const rs_material_record *material, rs_vec4 color,
                                 rs_fragment *fragment) {
    fragment->light = rs_xyz(color);
    if (rs_is_full(shader) && rs_shows_background(shade, material))
        fragment->transparency = (uint16_t)fmaf(1 - rs_saturate(color.w), 65535, 0.5F);
}

RS_LAUNCHER(rs_attributes_launch);
RS_LAUNCHER(rs_shade_launch);
RS_LAUNCHER(rs_shade_extended_launch);
RS_LAUNCHER(rs_lens_attributes_launch);
RS_LAUNCHER(rs_lens_shade_launch);
RS_LAUNCHER(rs_lens_shade_extended_launch);

#endif
