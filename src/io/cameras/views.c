/* What the JSON formats of cameras share. */
#include "io/cameras/views.h"

#include <string.h>

#include "scene/transform.h"

bool rs_read_rows(const rs_field *field, const rs_json *node) {
    const size_t count = json_array_size(node->json);
    if (count != 3 && count != 4) return rs_json_fail(node, "expected 3 or 4 rows of 4 numbers");
    double rows[4][4] = {[3][3] = 1};
    for (size_t i = 0; i < count; i++) {
        const rs_json row = rs_json_element(node, i);
        if (!rs_read_doubles(&(rs_field)RS_DOUBLES(NULL, rows[i], RS_ANY), &row)) return false;
    }
    if (rs_dlength(rs_dvec3_load(rows[3])) + fabs(rows[3][3] - 1) > 1e-4)
        return rs_json_fail(node, "the last row must be 0, 0, 0, 1; is the matrix transposed?");
    for (int i = 0; i < 16; i++) field->to.doubles[i] = rows[i % 4][i / 4];
    return true;
}

bool rs_read_known_fields(const rs_json *object, const rs_field *fields, size_t count) {
    for (const rs_field *field = fields; field < fields + count; field++) {
        const rs_json member = rs_json_member(object, field->key);
        if (member.json && !json_is_null(member.json) && !field->read(field, &member)) return false;
    }
    return true;
}

/* The words were put in quotes before the file was parsed. */
static bool is_undefined(const json_t *value) {
    const char *word = json_string_value(value);
    if (!word) return json_is_null(value);
    return strcmp(word, "NaN") == 0 || strcmp(word + (*word == '-'), "Infinity") == 0;
}

bool rs_has_undefined_number(const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *element = json_array_get(array, i);
        if (is_undefined(element)) return true;
        for (size_t j = 0; j < json_array_size(element); j++)
            if (is_undefined(json_array_get(element, j))) return true;
    }
    return false;
}

void rs_invert_pose(const double camera_to_world[16], double world_to_camera[16]) {
    memcpy(world_to_camera, RS_IDENTITY.m, sizeof RS_IDENTITY.m);
    for (size_t i = 0; i < 3; i++) {
        /* Blender's matrices carry the scale of the camera's object, which changes no image. */
        const rs_dvec3 axis = rs_dnormalize(rs_dvec3_load(camera_to_world + 4 * i));
        world_to_camera[i] = axis.x;
        world_to_camera[4 + i] = axis.y;
        world_to_camera[8 + i] = axis.z;
        world_to_camera[12 + i] = -rs_ddot(axis, rs_dvec3_load(camera_to_world + 12));
    }
}
