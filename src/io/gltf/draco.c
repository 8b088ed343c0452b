/* KHR_draco_mesh_compression: while a primitive is read, its accessors are the decoded arrays. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/gltf/accessor.h"
#include "io/gltf/draco_shim.h"
#include "io/gltf/property.h"

static const char extension_name[] = "KHR_draco_mesh_compression";

#ifdef RS_WITH_DRACO

struct rs_gltf_draco {
    const json_t *primitive, *ids;
    rs_draco *decoded;
    RS_LIST(void *) arrays;
};

bool rs_gltf_open_draco(rs_gltf *gltf, const json_t *primitive) {
    const json_t *extension = NULL;
    if (!rs_gltf_extension(gltf, primitive, extension_name, &extension)) return false;
    if (!extension) return true;
    struct rs_gltf_draco *draco = gltf->draco = rs_alloc(1, sizeof *draco, gltf->err);
    rs_gltf_view view;
    if (!draco || !rs_gltf_require(gltf, extension, "attributes") ||
        !rs_gltf_object(gltf, extension, "attributes", &draco->ids) ||
        !rs_gltf_open_view(gltf, extension, &view))
        return false;
    draco->primitive = primitive;
    const rs_status status = rs_draco_decode(view.bytes.data, view.bytes.size, &draco->decoded);
    if (status == RS_OK) return true;
    rs_error_set(gltf->err, status, "%s",
                 status == RS_ERR_MEMORY ? "out of memory while decoding it"
                                         : "the compressed data is damaged or truncated");
    return rs_gltf_fail_in(gltf, extension, NULL);
}

void rs_gltf_close_draco(rs_gltf *gltf) {
    struct rs_gltf_draco *draco = gltf->draco;
    if (!draco) return;
    for (size_t i = 0; i < draco->arrays.count; i++) free(draco->arrays.items[i]);
    free(draco->arrays.items);
    rs_draco_free(draco->decoded);
    free(draco);
    gltf->draco = NULL;
}

static void *new_array(const rs_gltf *gltf, size_t count, size_t item_size) {
    void *array = rs_alloc(count, item_size, gltf->err);
    if (!array || RS_LIST_PUSH(&gltf->draco->arrays, array, gltf->err)) return array;
    free(array);
    return NULL;
}

static bool decode_indices(const rs_gltf *gltf, rs_gltf_accessor *accessor) {
    const uint32_t triangles = rs_draco_triangle_count(gltf->draco->decoded);
    if (triangles > RS_MAX_TRIANGLES)
        return rs_fail(gltf->err, RS_ERR_LIMIT, "%u triangles are past the limit of %d in a mesh",
                       triangles, RS_MAX_TRIANGLES);
    uint32_t *indices = new_array(gltf, triangles, 3 * sizeof *indices);
    if (!indices) return false;
    rs_draco_indices(gltf->draco->decoded, indices);
    accessor->count = 3 * triangles;
    accessor->elements = (rs_gltf_elements){
        .data = (uint8_t *)indices, .stride = sizeof *indices, .component = RS_GLTF_UINT32};
    return true;
}

/* In place, as the integers that the accessor declares. Each is no wider than a float. */
static void narrow(float *values, size_t count, rs_gltf_component component) {
    const size_t size = rs_gltf_component_size(component);
    for (size_t i = 0; i < count; i++) {
        const int64_t whole = fabsf(values[i]) < 0x1p32F ? (int64_t)values[i] : 0;
        memcpy((uint8_t *)values + i * size, &whole, size);
    }
}

static bool decode_attribute(const rs_gltf *gltf, const char *name, rs_gltf_accessor *accessor) {
    const struct rs_gltf_draco *draco = gltf->draco;
    uint64_t id = 0;
    if (!rs_gltf_whole(gltf, draco->ids, name, &id)) return false;
    /* Encoders split vertices, and many leave the accessor's count as it was before. */
    accessor->count = rs_draco_vertex_count(draco->decoded);
    float *values = new_array(gltf, accessor->count, accessor->width * sizeof *values);
    if (!values) return false;
    if (id > UINT32_MAX || !rs_draco_attribute(draco->decoded, id, accessor->width, values))
        return rs_gltf_fail(gltf, draco->ids, name,
                            "the compressed data has no attribute %" PRIu64 " of %u components", id,
                            accessor->width);
    rs_gltf_elements *elements = &accessor->elements;
    if (elements->component != RS_GLTF_FLOAT)
        narrow(values, (size_t)accessor->count * accessor->width, elements->component);
    elements->data = (uint8_t *)values;
    elements->stride = accessor->width * rs_gltf_component_size(elements->component);
    return true;
}

bool rs_gltf_use_draco(const rs_gltf *gltf, const json_t *owner, const char *key,
                       rs_gltf_accessor *accessor) {
    const struct rs_gltf_draco *draco = gltf->draco;
    if (!draco) return true;
    if (owner == draco->primitive) return decode_indices(gltf, accessor);
    const bool compressed =
        owner == rs_gltf_get(draco->primitive, "attributes") && rs_gltf_get(draco->ids, key);
    return !compressed || decode_attribute(gltf, key, accessor);
}

#else

/* A file may hold an uncompressed copy for readers such as this. */
bool rs_gltf_open_draco(rs_gltf *gltf, const json_t *primitive) {
    const json_t *extension = NULL;
    rs_gltf_item positions;
    if (!rs_gltf_extension(gltf, primitive, extension_name, &extension) ||
        !rs_gltf_follow(gltf, rs_gltf_get(primitive, "attributes"), "POSITION", "accessors",
                        &positions))
        return false;
    return !extension || rs_gltf_get(positions.json, "bufferView") ||
           rs_gltf_fail(gltf, extension, NULL,
                        "rastrum was built without Draco; install libdraco-dev and build it again");
}

void rs_gltf_close_draco(rs_gltf *gltf) {
    (void)gltf;
}

bool rs_gltf_use_draco(const rs_gltf *gltf, const json_t *owner, const char *key,
                       rs_gltf_accessor *accessor) {
    (void)gltf, (void)owner, (void)key, (void)accessor;
    return true;
}

#endif
