#include "render/arrays.h"

#include <stdlib.h>

#include "render/scene/records.h"

RS_SAME_CHOICE(RS_BFLOAT16, RS_SCALAR_BFLOAT16);
RS_SAME_CHOICE(RS_INT64, RS_SCALAR_INT64);

static const size_t NUMBER_BYTES[] = {4, 8, 2, 2, 1, 1, 2, 2, 4, 4, 8};
static const double MOST_NUMBERS = 0x1p50; /* so that no offset overflows */

/* The numbers that an array has, and the stretch of memory in which they lie. An axis that is
 * broadcast counts once. */
typedef struct extent {
    double count, low, high; /* the latter two are offsets from the first number */
} extent;

static extent measure(const rs_array_ref *array, rs_array_shape shape) {
    extent whole = {1, 0, 0};
    for (int axis = 0; axis < 4; axis++) {
        const double reach = (double)array->strides[axis] * (shape.sizes[axis] - 1);
        if (array->strides[axis]) whole.count *= shape.sizes[axis];
        *(reach < 0 ? &whole.low : &whole.high) += reach;
    }
    return whole;
}

static void make_contiguous(int64_t strides[4], rs_array_shape shape) {
    double step = 1;
    for (int axis = 3; axis >= 0; axis--) {
        if (!strides[axis]) continue;
        strides[axis] = (int64_t)fmin(step, 2 * MOST_NUMBERS);
        step *= shape.sizes[axis];
    }
}

/* For a thin slice of a large array, whose whole stretch would be too much to send. */
static void send_gathered(rs_packer *out, rs_array_ref *array, rs_array_shape shape, size_t count) {
    const size_t size = NUMBER_BYTES[array->type];
    uint8_t *numbers = rs_packer_writes(out) ? rs_alloc(count, size, out->err) : NULL;
    out->failed |= out->writing && !numbers;
    for (size_t i = 0; numbers && i < count; i++) {
        int64_t at = 0;
        size_t left = i;
        for (int axis = 3; axis >= 0; axis--) {
            if (!array->strides[axis]) continue;
            at += (int64_t)(left % shape.sizes[axis]) * array->strides[axis];
            left /= shape.sizes[axis];
        }
        memcpy(numbers + i * size, (const uint8_t *)array->data + at * (int64_t)size, size);
    }
    array->data = rs_pack_copy(out, numbers, count, size);
    make_contiguous(array->strides, shape);
    free(numbers);
}

static void send(rs_packer *out, rs_array_ref *array, rs_array_shape shape, extent whole) {
    const double stretch = whole.high - whole.low + 1;
    if (stretch > 4 * whole.count) {
        send_gathered(out, array, shape, (size_t)whole.count);
        return;
    }
    const size_t size = NUMBER_BYTES[array->type], before = (size_t)-whole.low * size;
    const uint8_t *copy =
        rs_pack_copy(out, (const uint8_t *)array->data - before, (size_t)stretch, size);
    array->data = copy ? copy + before : NULL;
}

static bool is_absent(const rs_array *array, rs_array_shape shape) {
    const uint32_t *sizes = shape.sizes;
    return !array->data || !sizes[0] || !sizes[1] || !sizes[2] || !sizes[3];
}

static rs_array_ref refer_to(const rs_array *array, rs_array_shape shape) {
    rs_array_ref ref = {.data = array->data, .type = (rs_number_type)array->type};
    for (int axis = 0; axis < 4; axis++)
        ref.strides[axis] = shape.sizes[axis] == 1 ? 0 : array->strided ? array->strides[axis] : 1;
    if (!array->strided) make_contiguous(ref.strides, shape);
    return ref;
}

static bool check_layout(const rs_array *array, extent whole, rs_error *err) {
    if ((unsigned)array->type > RS_SCALAR_INT64)
        return rs_fail(err, RS_ERR_ARGUMENT, "its type is not an rs_scalar");
    if ((uintptr_t)array->data % NUMBER_BYTES[array->type])
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "it does not start at a multiple of its numbers' size");
    if (whole.high - whole.low > MOST_NUMBERS)
        return rs_fail(err, RS_ERR_LIMIT, "it spans %.3g numbers; the limit is 2^50",
                       whole.high - whole.low);
    return true;
}

static bool check(const rs_packer *out, const rs_array *array, extent whole) {
    rs_device *device = out->allocator->device;
    if (!check_layout(array, whole, out->err)) return false;
    if (!array->on_device || out->writing) return true;
    return device->check_memory
               ? device->check_memory(device, array->data, out->err)
               : rs_fail(out->err, RS_ERR_ARGUMENT, "it is on a GPU, and the renderer is not");
}

bool rs_array_on_host(const rs_array *array, rs_array_shape shape, rs_array_ref *ref, void **copy,
                      rs_error *err) {
    *ref = (rs_array_ref){0};
    if (is_absent(array, shape)) return true;
    *ref = refer_to(array, shape);
    const extent whole = measure(ref, shape);
    if (!check_layout(array, whole, err)) return false;
    if (!array->on_device) return true;
    const size_t size = NUMBER_BYTES[array->type], before = (size_t)-whole.low * size;
    const size_t stretch = (size_t)(whole.high - whole.low + 1);
    *copy = rs_alloc(stretch, size, err);
    if (!*copy) return false;
    ref->data = (const uint8_t *)*copy + before;
    return rs_cuda_read_pointer(*copy, (const uint8_t *)array->data - before, stretch * size, err);
}

rs_array_ref rs_pack_array(rs_packer *out, const char *name, const rs_array *array,
                           rs_array_shape shape) {
    if (out->failed || is_absent(array, shape)) return (rs_array_ref){0};
    rs_array_ref ref = refer_to(array, shape);
    const extent whole = measure(&ref, shape);
    if (!check(out, array, whole)) {
        out->failed = !rs_fail_in(out->err, "%s", name);
        return (rs_array_ref){0};
    }
    if (!array->on_device && !out->allocator->device->reads_host_memory)
        send(out, &ref, shape, whole);
    return ref;
}

rs_array_ref rs_pack_colors(rs_packer *out, const char *name, const rs_array *array,
                            rs_array_shape shape) {
    if (!out->failed && array->data && array->type > RS_SCALAR_UINT8)
        out->failed = !rs_fail(out->err, RS_ERR_ARGUMENT,
                               "%s: give floats from 0 to 1, or unsigned bytes", name);
    return rs_pack_array(out, name, array, shape);
}
