/* The numbers of lights, cameras and materials that animations may drive, in glTF's terms. */
#ifndef RS_SCENE_ANIMATION_PARAMETERS_H
#define RS_SCENE_ANIMATION_PARAMETERS_H

#include "rastrum.h"

/* Angles are in radians. */
typedef struct rs_light_parameters {
    double color[3], intensity, range, inner_angle, outer_angle;
} rs_light_parameters;

typedef struct rs_camera_parameters {
    double size, width; /* yfov and aspectRatio, or ymag and xmag */
    double near_distance, far_distance;
} rs_camera_parameters;

typedef struct rs_emission_parameters {
    double color[3], strength;
} rs_emission_parameters;

typedef struct rs_uv_parameters {
    double offset[2], rotation, scale[2];
} rs_uv_parameters;

/* Numbers that are turned into the scene's fields together. All are within the range of a float. */
typedef union rs_parameters {
    double numbers[sizeof(rs_light_parameters) / sizeof(double)];
    rs_light_parameters light;
    rs_camera_parameters camera;
    rs_emission_parameters emission;
    rs_uv_parameters uv;
} rs_parameters;

typedef enum rs_material_part {
    RS_PART_FACTOR,
    RS_PART_ANGLE, /* a field in degrees */
    RS_PART_LENGTH,
    RS_PART_EMISSION,
    RS_PART_UV_TRANSFORM
} rs_material_part;

/* Some floats of an rs_material_desc. */
typedef struct rs_material_field {
    rs_material_part part;
    size_t offset;
    uint32_t width;
    float least, greatest; /* of a factor */
} rs_material_field;

static inline float *rs_material_floats(rs_material_desc *material,
                                        const rs_material_field *field) {
    return (float *)((char *)material + field->offset);
}

/* `scale` is how many times larger the scene is than its file. */

/* Sets all but the light's type and place. False if it is a spot that is shut, and so is black. */
bool rs_set_light_parameters(rs_light_desc *light, const rs_light_parameters *from, double scale);

/* Returns NULL, or leaves the camera as it was and returns why it could show nothing. */
const char *rs_set_camera_parameters(rs_camera *camera, bool orthographic,
                                     const rs_camera_parameters *from, double scale);

void rs_set_emission(float emissive[3], const rs_emission_parameters *from);
void rs_set_uv_transform(float transform[6], const rs_uv_parameters *from);

/* Returns whether the material has changed. */
bool rs_set_material_field(rs_material_desc *material, const rs_material_field *field,
                           const rs_parameters *from, double scale);

#endif
