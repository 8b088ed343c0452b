/* KHR_gaussian_splatting: a primitive of points, whose attributes make each a Gaussian splat. */
#include <stdio.h>
#include <stdlib.h>

#include "io/gltf/accessor.h"
#include "io/gltf/property.h"
#include "io/splats/decode.h"

#define PREFIX RS_GLTF_SPLATTING ":"

enum { POSITION, SCALE, ROTATION, OPACITY, HARMONICS, ATTRIBUTES = HARMONICS + 16 };

typedef struct splat_primitive {
    rs_gltf *gltf;
    const json_t *attributes;
    rs_gltf_accessor accessors[ATTRIBUTES];
    float *expanded[ATTRIBUTES]; /* of those that are sparse */
    uint32_t count, degree, *indices;
} splat_primitive;

static bool open_attribute(splat_primitive *part, size_t slot, const char *name, uint32_t width) {
    rs_gltf *gltf = part->gltf;
    rs_gltf_accessor *accessor = &part->accessors[slot];
    const rs_gltf_shape shape = {width, width, part->accessors[POSITION].count};
    if (!rs_gltf_require(gltf, part->attributes, name) ||
        !rs_gltf_open_accessor(gltf, part->attributes, name, shape, accessor))
        return false;
    if (!accessor->sparse_count) return true;
    if (!rs_gltf_read_floats(accessor, 0, accessor->count, width, &part->expanded[slot], gltf->err))
        return false;
    accessor->elements = (rs_gltf_elements){(const uint8_t *)part->expanded[slot],
                                            width * sizeof(float), RS_GLTF_FLOAT};
    return true;
}

typedef struct attribute_name {
    char text[64];
} attribute_name;

static attribute_name name_of_coefficient(uint32_t degree, uint32_t number) {
    attribute_name name;
    (void)snprintf(name.text, sizeof name.text, PREFIX "SH_DEGREE_%u_COEF_%u", degree, number);
    return name;
}

/* A degree is there whole, or not at all. */
static bool open_harmonics(splat_primitive *part) {
    for (uint32_t degree = 0; degree <= RS_MAX_SPLAT_DEGREE; degree++) {
        if (degree && !rs_gltf_get(part->attributes, name_of_coefficient(degree, 0).text)) break;
        part->degree = degree;
        for (uint32_t i = 0; i <= 2 * degree; i++)
            if (!open_attribute(part, HARMONICS + degree * degree + i,
                                name_of_coefficient(degree, i).text, 3))
                return false;
    }
    return true;
}

static bool open_attributes(splat_primitive *part, const json_t *primitive) {
    if (!rs_gltf_require(part->gltf, primitive, "attributes") ||
        !rs_gltf_object(part->gltf, primitive, "attributes", &part->attributes) ||
        !open_attribute(part, POSITION, "POSITION", 3))
        return false;
    part->count = part->accessors[POSITION].count;
    if (part->count == 0) return true;
    if (!part->accessors[POSITION].elements.data)
        return rs_gltf_fail(part->gltf, part->attributes, "POSITION",
                            "it has no data; splats that an extension compresses are not read");
    return open_attribute(part, SCALE, PREFIX "SCALE", 3) &&
           open_attribute(part, ROTATION, PREFIX "ROTATION", 4) &&
           open_attribute(part, OPACITY, PREFIX "OPACITY", 1) && open_harmonics(part);
}

static bool read_indices(splat_primitive *part, const json_t *primitive) {
    rs_gltf_accessor accessor;
    if (!rs_gltf_open_accessor(part->gltf, primitive, "indices", (rs_gltf_shape){1, 1, 0},
                               &accessor))
        return false;
    if (!accessor.json) return true;
    if (!rs_gltf_read_indices(part->gltf, &accessor, &part->indices)) return false;
    for (uint32_t i = 0; i < accessor.count; i++)
        if (part->indices[i] >= part->count)
            return rs_gltf_fail(part->gltf, primitive, "indices",
                                "index %u is out of range: POSITION has %u vertices",
                                part->indices[i], part->count);
    part->count = accessor.count;
    return true;
}

static void decode(const void *source, size_t index, rs_splat_values *values) {
    const splat_primitive *part = source;
    const rs_gltf_accessor *accessors = part->accessors;
    const size_t vertex = part->indices ? part->indices[index] : index;
    float xyzw[4] = {0};
    rs_gltf_floats_at(&accessors[POSITION], vertex, values->position);
    rs_gltf_floats_at(&accessors[SCALE], vertex, values->scale);
    rs_gltf_floats_at(&accessors[OPACITY], vertex, &values->opacity);
    rs_gltf_floats_at(&accessors[ROTATION], vertex, xyzw);
    for (int i = 0; i < 4; i++) values->rotation[(i + 1) % 4] = xyzw[i];
    for (uint32_t k = 0; k <= rs_higher_coefficients(part->degree); k++)
        rs_gltf_floats_at(&accessors[HARMONICS + k], vertex, values->harmonics[k]);
}

static bool add_set(const splat_primitive *part, bool linear, rs_progress progress, rs_mesh *mesh) {
    const rs_reader *reader = part->gltf->reader;
    rs_splat_set *set = rs_begin_splats(reader, part->count, part->degree);
    if (!set) return false;
    set->linear = linear;
    const rs_progress half = rs_percent(progress, 50);
    if (rs_decode_splats(reader, set, decode, part, half))
        *mesh = rs_scene_adopt_splats(reader->scene, set, half, reader->err);
    else
        rs_splat_set_destroy(set);
    return mesh->id;
}

bool rs_gltf_add_splats(rs_gltf *gltf, const json_t *primitive, const json_t *extension,
                        rs_progress progress, rs_mesh *mesh) {
    static const char *const kernels[] = {"ellipse", NULL};
    static const char *const spaces[] = {"srgb_rec709_display", "lin_rec709_display", NULL};
    splat_primitive part = {.gltf = gltf};
    size_t kernel = 0, space = 0;
    *mesh = (rs_mesh){0};
    const bool ok = rs_gltf_choice(gltf, extension, "kernel", kernels, &kernel) &&
                    rs_gltf_choice(gltf, extension, "colorSpace", spaces, &space) &&
                    rs_gltf_open_draco(gltf, primitive) && open_attributes(&part, primitive) &&
                    read_indices(&part, primitive) &&
                    (part.count == 0 || add_set(&part, space == 1, progress, mesh) ||
                     rs_gltf_fail_in(gltf, primitive, NULL));
    for (int i = 0; i < ATTRIBUTES; i++) free(part.expanded[i]);
    free(part.indices);
    return ok;
}
