/* A parallel radix sort by the Morton code of each triangle's centroid. */
#include "scene/spatial_order.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

/* A code has ten bits an axis, and is sorted in three passes of ten bits. */
enum { DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS, PASSES = 3, SLICES = 64 };

typedef struct slice {
    float low[3], high[3];
    uint32_t cursors[DIGITS];
} slice;

typedef struct sorter {
    const rs_mesh_data *mesh;
    slice *slices;
    double low[3], cells_per_unit;
    uint32_t *codes, *triangles, *next_codes, *next_triangles;
    int shift;
} sorter;

static uint32_t slice_start(uint32_t count, size_t index) {
    return (uint32_t)((uint64_t)count * index / SLICES);
}

static void bound_slice(void *context, size_t index) {
    const sorter *sort = context;
    const rs_mesh_data *mesh = sort->mesh;
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++) low[axis] = high[axis] = mesh->positions[axis];
    const size_t end = slice_start(mesh->vertex_count, index + 1);
    for (size_t i = slice_start(mesh->vertex_count, index); i < end; i++)
        for (int axis = 0; axis < 3; axis++) {
            const float value = mesh->positions[3 * i + (size_t)axis];
            low[axis] = value < low[axis] ? value : low[axis];
            high[axis] = value > high[axis] ? value : high[axis];
        }
    memcpy(sort->slices[index].low, low, sizeof low);
    memcpy(sort->slices[index].high, high, sizeof high);
}

static void fit_grid(sorter *sort) {
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < SLICES; i++) {
            low = fmin(low, sort->slices[i].low[axis]);
            high = fmax(high, sort->slices[i].high[axis]);
        }
        sort->low[axis] = low;
        size = fmax(size, high - low);
    }
    sort->cells_per_unit = size > 0 ? (DIGITS - 0.5) / size : 0;
}

/* Puts two zeros between each of ten bits. */
static uint32_t spread(uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000FFU;
    bits = (bits | bits << 8) & 0x0300F00FU;
    bits = (bits | bits << 4) & 0x030C30C3U;
    return (bits | bits << 2) & 0x09249249U;
}

static void encode_slice(void *context, size_t index) {
    const sorter *sort = context;
    const uint32_t end = slice_start(sort->mesh->triangle_count, index + 1);
    for (uint32_t i = slice_start(sort->mesh->triangle_count, index); i < end; i++) {
        float centroid[3];
        rs_triangle_centroid(sort->mesh, i, centroid);
        uint32_t code = 0;
        for (int axis = 0; axis < 3; axis++)
            code |= spread((uint32_t)((centroid[axis] - sort->low[axis]) * sort->cells_per_unit))
                    << axis;
        sort->codes[i] = code;
    }
}

static void count_slice(void *context, size_t index) {
    const sorter *sort = context;
    uint32_t *counts = sort->slices[index].cursors;
    for (int digit = 0; digit < DIGITS; digit++) counts[digit] = 0;
    const uint32_t end = slice_start(sort->mesh->triangle_count, index + 1);
    for (uint32_t i = slice_start(sort->mesh->triangle_count, index); i < end; i++)
        counts[sort->codes[i] >> sort->shift & (DIGITS - 1)]++;
}

static void counts_to_cursors(slice *slices) {
    uint32_t total = 0;
    for (int digit = 0; digit < DIGITS; digit++)
        for (int i = 0; i < SLICES; i++) {
            const uint32_t count = slices[i].cursors[digit];
            slices[i].cursors[digit] = total;
            total += count;
        }
}

static void scatter_slice(void *context, size_t index) {
    const sorter sort = *(const sorter *)context; /* a copy, which the stores cannot alias */
    uint32_t *cursors = sort.slices[index].cursors;
    const bool last_pass = sort.shift == (PASSES - 1) * DIGIT_BITS;
    const uint32_t end = slice_start(sort.mesh->triangle_count, index + 1);
    for (uint32_t i = slice_start(sort.mesh->triangle_count, index); i < end; i++) {
        const uint32_t code = sort.codes[i], to = cursors[code >> sort.shift & (DIGITS - 1)]++;
        if (!last_pass) sort.next_codes[to] = code;
        sort.next_triangles[to] = sort.shift ? sort.triangles[i] : i;
    }
}

static void swap(uint32_t **a, uint32_t **b) {
    uint32_t *held = *a;
    *a = *b;
    *b = held;
}

static bool sort_triangles(sorter *sort, uint32_t threads, rs_progress progress, rs_error *err) {
    if (!rs_parallel_step(threads, SLICES, bound_slice, sort, rs_percent(progress, 6), err))
        return false;
    fit_grid(sort);
    if (!rs_parallel_step(threads, SLICES, encode_slice, sort, rs_percent(progress, 34), err))
        return false;
    const rs_progress pass = rs_percent(progress, 60.0 / PASSES);
    for (; sort->shift < PASSES * DIGIT_BITS; sort->shift += DIGIT_BITS) {
        if (!rs_parallel_step(threads, SLICES, count_slice, sort, rs_percent(pass, 20), err))
            return false;
        counts_to_cursors(sort->slices);
        if (!rs_parallel_step(threads, SLICES, scatter_slice, sort, rs_percent(pass, 80), err))
            return false;
        swap(&sort->codes, &sort->next_codes);
        swap(&sort->triangles, &sort->next_triangles);
    }
    return true;
}

bool rs_spatial_order(const rs_mesh_data *mesh, uint32_t threads, uint32_t *order,
                      rs_progress progress, rs_error *err) {
    const size_t count = mesh->triangle_count;
    uint32_t *scratch = rs_alloc(count, 3 * sizeof *scratch, err);
    slice *slices = rs_alloc(SLICES, sizeof *slices, err);
    bool ok = scratch && slices;
    if (ok) {
        _Static_assert(PASSES % 2 == 1, "the last pass must write to `order`");
        sorter sort = {.mesh = mesh,
                       .slices = slices,
                       .codes = scratch,
                       .triangles = scratch + count,
                       .next_codes = scratch + 2 * count};
        sort.next_triangles = order;
        ok = sort_triangles(&sort, threads, progress, err);
    }
    free(slices);
    free(scratch);
    return ok;
}
