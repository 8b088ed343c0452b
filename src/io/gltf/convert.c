/* Accessors to plain arrays, on all cores when they are large. */
#include <string.h>

#include "base/parallel.h"
#include "io/gltf/accessor.h"

enum { BLOCK_SIZE = 1 << 18 }; /* elements: a millisecond's work, and worth a thread */

typedef struct conversion {
    const rs_gltf_accessor *accessor;
    size_t first, count;
    uint32_t width; /* of the result */
    float *floats;
    uint32_t *indices;
} conversion;

typedef union component_bits {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    uint32_t u32;
    float f32;
} component_bits;

uint32_t rs_gltf_index_at(const rs_gltf_elements *elements, size_t index) {
    const uint8_t *at = elements->data + index * elements->stride;
    component_bits bits;
    switch (elements->component) {
    case RS_GLTF_UINT8: return *at;
    case RS_GLTF_UINT16: memcpy(&bits, at, 2); return bits.u16;
    default: memcpy(&bits, at, 4); return bits.u32;
    }
}

static float scale(float value, float greatest, bool normalized) {
    if (!normalized) return value;
    return value < -greatest ? -1 : value / greatest; /* -128 and -127 both stand for -1 */
}

static float component_at(const uint8_t *element, size_t index, rs_gltf_component component,
                          bool normalized) {
    component_bits bits;
    switch (component) {
    case RS_GLTF_INT8:
        memcpy(&bits, element + index, 1);
        return scale(bits.i8, INT8_MAX, normalized);
    case RS_GLTF_UINT8: return scale(element[index], UINT8_MAX, normalized);
    case RS_GLTF_INT16:
        memcpy(&bits, element + 2 * index, 2);
        return scale(bits.i16, INT16_MAX, normalized);
    case RS_GLTF_UINT16:
        memcpy(&bits, element + 2 * index, 2);
        return scale(bits.u16, UINT16_MAX, normalized);
    case RS_GLTF_UINT32:
        memcpy(&bits, element + 4 * index, 4);
        return scale((float)bits.u32, (float)UINT32_MAX, normalized);
    default: memcpy(&bits, element + 4 * index, 4); return bits.f32;
    }
}

void rs_gltf_floats_at(const rs_gltf_accessor *accessor, size_t index, float *floats) {
    const rs_gltf_elements *from = &accessor->elements;
    for (size_t c = 0; from->data && c < accessor->width; c++)
        floats[c] = component_at(from->data + index * from->stride, c, from->component,
                                 accessor->normalized);
}

/* Whether the elements lie in memory just as the result will. */
static bool is_plain_copy(const conversion *job, const rs_gltf_elements *from) {
    return from->component == (job->floats ? RS_GLTF_FLOAT : RS_GLTF_UINT32) &&
           job->accessor->width == job->width && from->stride == job->width * sizeof(uint32_t);
}

/* Converts `count` elements from `source` on, into the result from `target` on. */
static void convert(const conversion *job, const rs_gltf_elements *from, size_t source,
                    size_t target, size_t count) {
    const uint8_t *element = from->data + source * from->stride;
    if (is_plain_copy(job, from)) {
        uint8_t *result = job->floats ? (uint8_t *)job->floats : (uint8_t *)job->indices;
        memcpy(result + target * from->stride, element, count * from->stride);
    } else if (job->floats) {
        const rs_gltf_accessor *accessor = job->accessor;
        for (size_t i = 0; i < count; i++)
            for (size_t c = 0; c < accessor->width; c++)
                job->floats[(target + i) * job->width + c] = component_at(
                    element + i * from->stride, c, from->component, accessor->normalized);
    } else {
        for (size_t i = 0; i < count; i++)
            job->indices[target + i] = rs_gltf_index_at(from, source + i);
    }
}

static void convert_block(void *context, size_t block) {
    const conversion *job = context;
    const size_t start = block * BLOCK_SIZE;
    const size_t count = job->count - start < BLOCK_SIZE ? job->count - start : BLOCK_SIZE;
    if (job->accessor->elements.data)
        convert(job, &job->accessor->elements, job->first + start, start, count);
    for (size_t c = job->accessor->width; job->floats && c < job->width; c++)
        for (size_t i = start; i < start + count; i++) job->floats[i * job->width + c] = 1;
}

static void convert_all(conversion job) {
    const rs_gltf_accessor *accessor = job.accessor;
    rs_parallel_for(0, (job.count + BLOCK_SIZE - 1) / BLOCK_SIZE, convert_block, &job);
    for (size_t i = 0; i < accessor->sparse_count; i++) {
        const size_t index = rs_gltf_index_at(&accessor->sparse_indices, i);
        if (index >= job.first && index - job.first < job.count)
            convert(&job, &accessor->sparse_values, i, index - job.first, 1);
    }
}

bool rs_gltf_read_floats(const rs_gltf_accessor *accessor, uint32_t first, uint32_t count,
                         uint32_t width, float **floats, rs_error *err) {
    *floats = NULL;
    if (!accessor->json) return true;
    *floats = rs_alloc(count, width * sizeof(float), err);
    if (!*floats) return false;
    convert_all((conversion){accessor, first, count, width, .floats = *floats});
    return true;
}

bool rs_gltf_read_indices(const rs_gltf *gltf, const rs_gltf_accessor *accessor,
                          uint32_t **indices) {
    if (!rs_gltf_check_unsigned(gltf, accessor->json, accessor->elements.component)) return false;
    *indices = rs_alloc(accessor->count, sizeof **indices, gltf->err);
    if (!*indices) return false;
    convert_all((conversion){accessor, 0, accessor->count, 1, .indices = *indices});
    return true;
}
