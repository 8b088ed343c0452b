/* Values are held within their ranges, which exporters overstep and cubic keys overshoot. */
#include "scene/animation/parameters.h"

#include <float.h>

#include "scene/transform.h"

static float held(double value, double least, double greatest) {
    return (float)fmin(fmax(value, least), greatest);
}

bool rs_set_light_parameters(rs_light_desc *light, const rs_light_parameters *from, double scale) {
    if (light->type == RS_LIGHT_DIRECTIONAL) scale = 1;
    /* Exporters round pi / 2 upwards, and give a hard edge as two equal angles. */
    const float outer = held(from->outer_angle / rs_radians(1), 0, 90);
    light->outer_degrees = outer;
    light->inner_degrees = held(from->inner_angle / rs_radians(1), 0, outer);
    light->range = held(from->range * scale, 0, FLT_MAX);
    const double intensity = outer > 0 ? from->intensity * scale * scale : 0;
    for (int i = 0; i < 3; i++) light->color[i] = held(from->color[i] * intensity, 0, FLT_MAX);
    return outer > 0;
}

const char *rs_set_camera_parameters(rs_camera *camera, bool orthographic,
                                     const rs_camera_parameters *from, double scale) {
    const double degrees = from->size / rs_radians(1);
    if (orthographic ? from->size == 0 : degrees <= 0 || degrees >= 180)
        return "it needs a yfov between 0 and pi radians, or a ymag other than 0";
    if (from->near_distance < 0) return "its znear is negative";
    if (from->far_distance != 0 && from->far_distance <= from->near_distance)
        return "its zfar is not beyond its znear";
    if (orthographic)
        camera->ortho_height = 2 * fabs(from->size) * scale;
    else
        camera->fov_degrees = degrees;
    camera->min_aspect = fmin(fabs(orthographic ? from->width / from->size : from->width), FLT_MAX);
    camera->near_distance = from->near_distance * scale;
    camera->far_distance = from->far_distance * scale;
    return NULL;
}

void rs_set_emission(float emissive[3], const rs_emission_parameters *from) {
    for (int c = 0; c < 3; c++)
        emissive[c] = held(from->color[c] * fmax(from->strength, 0), 0, FLT_MAX);
}

/* KHR_texture_transform: scale, turn counter-clockwise as the image is seen (v runs down), move. */
void rs_set_uv_transform(float transform[6], const rs_uv_parameters *from) {
    const double c = cos(from->rotation), s = sin(from->rotation);
    const double *scale = from->scale, *offset = from->offset;
    const double matrix[] = {c * scale[0], -s * scale[0], s * scale[1],
                             c * scale[1], offset[0],     offset[1]};
    bool zero = true;
    for (int i = 0; i < 6; i++) {
        transform[i] = (float)matrix[i];
        zero = zero && (i >= 4 || transform[i] == 0);
    }
    if (zero) transform[0] = FLT_MIN; /* all zero means the identity */
}

bool rs_set_material_field(rs_material_desc *material, const rs_material_field *field,
                           const rs_parameters *from, double scale) {
    float values[6] = {0};
    switch (field->part) {
    case RS_PART_FACTOR:
        for (uint32_t i = 0; i < field->width; i++)
            values[i] = held(from->numbers[i], field->least, field->greatest);
        break;
    case RS_PART_ANGLE: values[0] = (float)fmod(from->numbers[0] / rs_radians(1), 360); break;
    case RS_PART_LENGTH: values[0] = held(from->numbers[0] * scale, 0, FLT_MAX); break;
    case RS_PART_EMISSION: rs_set_emission(values, &from->emission); break;
    case RS_PART_UV_TRANSFORM: rs_set_uv_transform(values, &from->uv); break;
    }
    float *own = rs_material_floats(material, field);
    bool changed = false;
    for (uint32_t i = 0; i < field->width; i++) {
        changed |= own[i] != values[i];
        own[i] = values[i];
    }
    return changed;
}
