/* Opening and checking accessors. convert.c reads them. */
#include "io/gltf/accessor.h"

#include <inttypes.h>

#include "io/gltf/property.h"

/* An accessor that is all zeros takes no bytes in the file, so its count needs a limit of its
 * own. */
enum { MAX_UNSTORED_ELEMENTS = 1 << 22 };

size_t rs_gltf_component_size(uint64_t component) {
    switch (component) {
    case RS_GLTF_INT8:
    case RS_GLTF_UINT8: return 1;
    case RS_GLTF_INT16:
    case RS_GLTF_UINT16: return 2;
    case RS_GLTF_UINT32:
    case RS_GLTF_FLOAT: return 4;
    default: return 0;
    }
}

bool rs_gltf_check_unsigned(const rs_gltf *gltf, const json_t *owner, rs_gltf_component component) {
    return component == RS_GLTF_UINT8 || component == RS_GLTF_UINT16 ||
           component == RS_GLTF_UINT32 ||
           rs_gltf_fail(gltf, owner, "componentType",
                        "indices are unsigned integers (5121, 5123 or 5125), not %d", component);
}

static bool read_component(const rs_gltf *gltf, const json_t *owner, rs_gltf_component *component) {
    uint64_t code = 0;
    if (!rs_gltf_require(gltf, owner, "componentType") ||
        !rs_gltf_whole(gltf, owner, "componentType", &code))
        return false;
    if (!rs_gltf_component_size(code))
        return rs_gltf_fail(gltf, owner, "componentType", "%" PRIu64 " is no type of glTF", code);
    *component = (rs_gltf_component)code;
    return true;
}

static bool read_count(const rs_gltf *gltf, const json_t *owner, uint32_t *count) {
    uint64_t number = 0;
    if (!rs_gltf_require(gltf, owner, "count") || !rs_gltf_whole(gltf, owner, "count", &number))
        return false;
    *count = (uint32_t)number;
    if (number <= UINT32_MAX) return true;
    rs_error_set(gltf->err, RS_ERR_LIMIT, "%" PRIu64 " is past the limit of %u", number,
                 UINT32_MAX);
    return rs_gltf_fail_in(gltf, owner, "count");
}

static bool read_width(const rs_gltf *gltf, const json_t *owner, rs_gltf_shape shape,
                       uint32_t *width) {
    const char *names[17] = {"SCALAR", "VEC2", "VEC3", "VEC4", [15] = "MAT4"};
    names[shape.max_width] = NULL;
    size_t choice = 0;
    const bool ok = rs_gltf_require(gltf, owner, "type") &&
                    rs_gltf_choice(gltf, owner, "type", names + shape.min_width - 1, &choice);
    *width = shape.min_width + (uint32_t)choice;
    return ok;
}

/* Finds `count` elements, whose component type is set, at the view and offset that `owner` has. */
static bool locate_elements(rs_gltf *gltf, const json_t *owner, uint32_t count, uint32_t width,
                            rs_gltf_elements *elements) {
    rs_gltf_view view;
    uint64_t offset = 0;
    if (!rs_gltf_open_view(gltf, owner, &view) ||
        !rs_gltf_whole(gltf, owner, "byteOffset", &offset))
        return false;
    const size_t size = width * rs_gltf_component_size(elements->component);
    elements->stride = view.stride ? view.stride : size;
    if (elements->stride < size)
        return rs_gltf_fail(gltf, owner, NULL,
                            "its elements take %zu bytes, but its view's byteStride is %zu", size,
                            elements->stride);
    if (count == 0) return true;
    size_t last = 0; /* from the first element to the last */
    if (__builtin_mul_overflow(count - 1, elements->stride, &last) || last > view.bytes.size ||
        offset + last + size > view.bytes.size)
        return rs_gltf_fail(gltf, owner, NULL,
                            "%u elements, %zu bytes apart from byte %" PRIu64
                            ", do not fit its view of %zu bytes",
                            count, elements->stride, offset, view.bytes.size);
    elements->data = view.bytes.data + offset;
    return true;
}

static bool open_sparse(rs_gltf *gltf, const json_t *sparse, rs_gltf_accessor *accessor) {
    const json_t *indices = NULL, *values = NULL;
    accessor->sparse_values.component = accessor->elements.component;
    if (!read_count(gltf, sparse, &accessor->sparse_count) ||
        !rs_gltf_require(gltf, sparse, "indices") || !rs_gltf_require(gltf, sparse, "values") ||
        !rs_gltf_object(gltf, sparse, "indices", &indices) ||
        !rs_gltf_object(gltf, sparse, "values", &values) ||
        !read_component(gltf, indices, &accessor->sparse_indices.component) ||
        !rs_gltf_check_unsigned(gltf, indices, accessor->sparse_indices.component) ||
        !locate_elements(gltf, indices, accessor->sparse_count, 1, &accessor->sparse_indices) ||
        !locate_elements(gltf, values, accessor->sparse_count, accessor->width,
                         &accessor->sparse_values))
        return false;
    for (uint32_t i = 0; i < accessor->sparse_count; i++) {
        const uint32_t index = rs_gltf_index_at(&accessor->sparse_indices, i);
        if (index >= accessor->count)
            return rs_gltf_fail(gltf, indices, NULL,
                                "index %u is %u, but the accessor has %u elements", i, index,
                                accessor->count);
    }
    return true;
}

static bool check_count(rs_gltf *gltf, const rs_gltf_accessor *accessor, uint32_t wanted) {
    if (wanted)
        return accessor->count == wanted ||
               rs_gltf_fail(gltf, accessor->json, "count",
                            "it is %u, but the attributes beside it have %u elements",
                            accessor->count, wanted);
    if (accessor->elements.data || accessor->count <= accessor->sparse_count) return true;
    gltf->unstored += accessor->count - accessor->sparse_count;
    if (gltf->unstored <= MAX_UNSTORED_ELEMENTS) return true;
    rs_error_set(gltf->err, RS_ERR_LIMIT,
                 "%u takes the file past the limit of %d elements without a bufferView",
                 accessor->count, MAX_UNSTORED_ELEMENTS);
    return rs_gltf_fail_in(gltf, accessor->json, "count");
}

bool rs_gltf_open_accessor(rs_gltf *gltf, const json_t *owner, const char *key, rs_gltf_shape shape,
                           rs_gltf_accessor *accessor) {
    *accessor = (rs_gltf_accessor){0};
    rs_gltf_item item;
    if (!rs_gltf_follow(gltf, owner, key, "accessors", &item)) return false;
    if (!item.json) return true;

    const json_t *json = accessor->json = item.json, *sparse = NULL;
    return read_component(gltf, json, &accessor->elements.component) &&
           read_width(gltf, json, shape, &accessor->width) &&
           read_count(gltf, json, &accessor->count) &&
           rs_gltf_flag(gltf, json, "normalized", &accessor->normalized) &&
           rs_gltf_use_draco(gltf, owner, key, accessor) &&
           (accessor->elements.data || !rs_gltf_get(json, "bufferView") ||
            locate_elements(gltf, json, accessor->count, accessor->width, &accessor->elements)) &&
           rs_gltf_object(gltf, json, "sparse", &sparse) &&
           (!sparse || open_sparse(gltf, sparse, accessor)) &&
           check_count(gltf, accessor, shape.count);
}
