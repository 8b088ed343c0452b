/* A parallel radix sort by the Morton code of each triangle's centroid. */
#include "scene/spatial_order.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

/* A code has ten bits an axis, and is sorted in two passes. Neighbours in a file are mostly
 * neighbours in space, so few of a pass's many cursors are in use at a time. */
enum {
    CELLS = 1 << 10,
    DIGIT_BITS = 15,
    DIGITS = 1 << DIGIT_BITS,
    MAX_SLICES = 64,
    SAMPLES = 256,            /* of centroids, to which the grid is fitted */
    STRAYS = 4,               /* among them, at each end of an axis */
    SLICE_TRIANGLES = 1 << 16 /* at least, to outweigh the slice's cursors */
};

typedef struct slice {
    uint32_t cursors[DIGITS];
} slice;

typedef struct sorter {
    const rs_mesh_data *mesh;
    slice *slices; /* and one more, for their totals */
    uint32_t slice_count;
    double low[3], cells_per_unit; /* for centroids times three */
    uint32_t spread[CELLS];
    uint32_t *order;       /* holds the codes until the last pass */
    uint32_t *triangles;   /* sorted by the low digit */
    uint16_t *high_digits; /* of those */
} sorter;

static uint32_t slice_start(const sorter *sort, uint32_t count, size_t index) {
    return (uint32_t)((uint64_t)count * index / sort->slice_count);
}

static void find_centroid(const rs_mesh_data *mesh, uint32_t triangle, double thrice[3]) {
    const uint32_t *vertices = mesh->indices + 3 * (size_t)triangle;
    const float *a = mesh->positions + 3 * (size_t)vertices[0];
    const float *b = mesh->positions + 3 * (size_t)vertices[1];
    const float *c = mesh->positions + 3 * (size_t)vertices[2];
    for (int axis = 0; axis < 3; axis++) thrice[axis] = (double)a[axis] + b[axis] + c[axis];
}

static int compare_doubles(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* Around the bulk of the triangles, with a margin. In the box of them all, one stray point of a
 * scan could leave the rest in a single cell. */
static void fit_grid(sorter *sort) {
    double samples[3][SAMPLES], size = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        const uint32_t fraction = i * 0x9E3779B9U; /* the golden ratio falls in step with no rows */
        double centroid[3];
        find_centroid(sort->mesh, (uint32_t)((uint64_t)fraction * sort->mesh->triangle_count >> 32),
                      centroid);
        for (int axis = 0; axis < 3; axis++) samples[axis][i] = centroid[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        qsort(samples[axis], SAMPLES, sizeof(double), compare_doubles);
        size = fmax(size, samples[axis][SAMPLES - 1 - STRAYS] - samples[axis][STRAYS]);
    }
    const double margin = size / 8;
    for (int axis = 0; axis < 3; axis++) sort->low[axis] = samples[axis][STRAYS] - margin;
    sort->cells_per_unit = size > 0 ? CELLS / (size + 2 * margin) : 0;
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
    const rs_mesh_data *mesh = sort->mesh;
    uint32_t *counts = sort->slices[index].cursors;
    const uint32_t end = slice_start(sort, mesh->triangle_count, index + 1);
    for (uint32_t i = slice_start(sort, mesh->triangle_count, index); i < end; i++) {
        double centroid[3];
        find_centroid(mesh, i, centroid);
        uint32_t code = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double cell = (centroid[axis] - sort->low[axis]) * sort->cells_per_unit;
            code |= sort->spread[cell < 0 ? 0 : cell < CELLS ? (int)cell : CELLS - 1] << axis;
        }
        sort->order[i] = code;
        counts[code % DIGITS]++;
    }
}

/* It goes along the slices' rows, since a walk down a column would miss the cache at each step. */
static void counts_to_cursors(const sorter *sort) {
    uint32_t *next = sort->slices[sort->slice_count].cursors, total = 0;
    memset(next, 0, DIGITS * sizeof *next);
    for (uint32_t i = 0; i < sort->slice_count; i++)
        for (int digit = 0; digit < DIGITS; digit++) next[digit] += sort->slices[i].cursors[digit];
    for (int digit = 0; digit < DIGITS; digit++) {
        total += next[digit];
        next[digit] = total;
    }
    for (uint32_t i = sort->slice_count; i-- > 0;)
        for (int digit = 0; digit < DIGITS; digit++)
            sort->slices[i].cursors[digit] = next[digit] -= sort->slices[i].cursors[digit];
}

static void scatter_by_low_digit(void *context, size_t index) {
    const sorter *sort = context;
    uint32_t *cursors = sort->slices[index].cursors;
    const uint32_t end = slice_start(sort, sort->mesh->triangle_count, index + 1);
    for (uint32_t i = slice_start(sort, sort->mesh->triangle_count, index); i < end; i++) {
        const uint32_t code = sort->order[i], to = cursors[code % DIGITS]++;
        sort->triangles[to] = i;
        sort->high_digits[to] = (uint16_t)(code / DIGITS);
    }
}

static void count_high_digits(void *context, size_t index) {
    const sorter *sort = context;
    uint32_t *counts = memset(sort->slices[index].cursors, 0, DIGITS * sizeof *counts);
    const uint32_t end = slice_start(sort, sort->mesh->triangle_count, index + 1);
    for (uint32_t i = slice_start(sort, sort->mesh->triangle_count, index); i < end; i++)
        counts[sort->high_digits[i]]++;
}

static void scatter_by_high_digit(void *context, size_t index) {
    const sorter *sort = context;
    uint32_t *cursors = sort->slices[index].cursors;
    const uint32_t end = slice_start(sort, sort->mesh->triangle_count, index + 1);
    for (uint32_t i = slice_start(sort, sort->mesh->triangle_count, index); i < end; i++)
        sort->order[cursors[sort->high_digits[i]]++] = sort->triangles[i];
}

static bool sort_triangles(sorter *sort, uint32_t threads, rs_progress progress, rs_error *err) {
    const size_t count = sort->slice_count;

    fit_grid(sort);
    for (uint32_t i = 0; i < CELLS; i++) sort->spread[i] = spread(i);
    if (!rs_parallel_step(threads, count, encode_slice, sort, rs_percent(progress, 45), err))
        return false;
    counts_to_cursors(sort);
    const rs_progress scatter = rs_percent(progress, 25);
    if (!rs_parallel_step(threads, count, scatter_by_low_digit, sort, scatter, err) ||
        !rs_parallel_step(threads, count, count_high_digits, sort, rs_percent(progress, 5), err))
        return false;
    counts_to_cursors(sort);
    return rs_parallel_step(threads, count, scatter_by_high_digit, sort, scatter, err);
}

bool rs_spatial_order(const rs_mesh_data *mesh, uint32_t threads, uint32_t *order,
                      rs_progress progress, rs_error *err) {
    const uint32_t count = mesh->triangle_count, wanted = count / SLICE_TRIANGLES + 1;
    sorter sort = {.mesh = mesh, .slice_count = wanted < MAX_SLICES ? wanted : MAX_SLICES};
    sort.order = order;
    sort.slices = rs_alloc(sort.slice_count + 1, sizeof *sort.slices, err);
    sort.triangles = rs_alloc(count, sizeof *sort.triangles, err);
    sort.high_digits = rs_alloc(count, sizeof *sort.high_digits, err);
    const bool ok = sort.slices && sort.triangles && sort.high_digits &&
                    sort_triangles(&sort, threads, progress, err);
    free(sort.slices);
    rs_free_large(sort.triangles);
    rs_free_large(sort.high_digits);
    return ok;
}
