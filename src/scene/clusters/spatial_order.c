/* A radix sort by the Morton code of each triangle's centroid. All cores scatter the triangles into
 * cells by the code's high digit, and then the cells in which a run ends are sorted by the low. */
#include "scene/clusters/spatial_order.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

/* A code has ten bits an axis. */
enum {
    CELLS = 1 << 10,
    DIGIT_BITS = 15,
    DIGITS = 1 << DIGIT_BITS,
    MAX_SLICES = 128,
    BATCH = 256,
    CELLS_PER_TASK = 16,
    SAMPLES = 256,             /* of centroids, to which the grid is fitted */
    OUTLIERS = 4,              /* among them, at each end of an axis */
    SLICE_TRIANGLES = 1 << 16, /* at least, to outweigh the slice's cursors */
    LONG_SLICE = 1 << 20       /* a thread takes several of these, in case it is held up */
};

typedef struct slice {
    uint32_t cursors[DIGITS];
} slice;

typedef struct sorter {
    const rs_mesh_data *mesh; /* or else points, which count as triangles */
    const char *points;
    size_t stride;
    uint32_t count;
    slice *slices; /* and one more, for where each cell starts */
    uint32_t slice_count;
    double low[3], cells_per_unit; /* for centroids times three */
    uint32_t spread[CELLS];
    uint32_t *codes, *order;
    uint16_t *low_digits; /* in that order */
    uint32_t run;
    atomic_bool out_of_memory;
} sorter;

static uint32_t slice_start(const sorter *sort, size_t index) {
    return (uint32_t)((uint64_t)sort->count * index / sort->slice_count);
}

static void find_centroid(const sorter *sort, uint32_t triangle, double thrice[3]) {
    const rs_mesh_data *mesh = sort->mesh;
    if (!mesh) {
        const float *point = (const void *)(sort->points + triangle * sort->stride);
        for (int axis = 0; axis < 3; axis++) thrice[axis] = 3.0 * point[axis];
        return;
    }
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

/* Fits the grid to most of the triangles, with a margin. With the full bounds, one outlier in a
 * scan could put all the rest in a single cell. */
static void fit_grid(sorter *sort) {
    double samples[3][SAMPLES], size = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        const uint32_t fraction = i * 0x9E3779B9U; /* golden-ratio steps do not alias with rows */
        double centroid[3];
        find_centroid(sort, (uint32_t)((uint64_t)fraction * sort->count >> 32), centroid);
        for (int axis = 0; axis < 3; axis++) samples[axis][i] = centroid[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        qsort(samples[axis], SAMPLES, sizeof(double), compare_doubles);
        size = fmax(size, samples[axis][SAMPLES - 1 - OUTLIERS] - samples[axis][OUTLIERS]);
    }
    const double margin = size / 8;
    for (int axis = 0; axis < 3; axis++) sort->low[axis] = samples[axis][OUTLIERS] - margin;
    sort->cells_per_unit = size > 0 ? CELLS / (size + 2 * margin) : 0;
}

/* Puts two zeros between each of ten bits. */
static uint32_t spread(uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000FFU;
    bits = (bits | bits << 8) & 0x0300F00FU;
    bits = (bits | bits << 4) & 0x030C30C3U;
    return (bits | bits << 2) & 0x09249249U;
}

static uint32_t encode(const sorter *sort, uint32_t triangle) {
    double centroid[3];
    find_centroid(sort, triangle, centroid);
    uint32_t code = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double cell = (centroid[axis] - sort->low[axis]) * sort->cells_per_unit;
        code |= sort->spread[cell < 0 ? 0 : cell < CELLS ? (int)cell : CELLS - 1] << axis;
    }
    return code;
}

/* Counting has its own loop: where loads may not pass stores, it would make each triangle wait for
 * the last one's code. */
static void encode_slice(void *context, size_t index) {
    const sorter *sort = context;
    uint32_t *counts = sort->slices[index].cursors, *codes = sort->codes;
    const uint32_t end = slice_start(sort, index + 1);
    for (uint32_t first = slice_start(sort, index); first < end; first += BATCH) {
        const uint32_t last = end - first < BATCH ? end : first + BATCH;
        for (uint32_t i = first; i < last; i++) codes[i] = encode(sort, i);
        for (uint32_t i = first; i < last; i++) counts[codes[i] / DIGITS]++;
    }
}

/* It goes along the slices' rows, since a walk down a column would miss the cache at each step. */
static void counts_to_cursors(const sorter *sort) {
    uint32_t *next = sort->slices[sort->slice_count].cursors, total = 0;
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

static void scatter_to_cells(void *context, size_t index) {
    const sorter *sort = context;
    uint32_t *cursors = sort->slices[index].cursors;
    const uint32_t end = slice_start(sort, index + 1);
    for (uint32_t i = slice_start(sort, index); i < end; i++) {
        const uint32_t code = sort->codes[i], to = cursors[code / DIGITS]++;
        sort->order[to] = i;
        sort->low_digits[to] = code % DIGITS;
    }
}

/* The codes are no longer needed, so their memory serves as scratch space. */
static bool sort_cell(const sorter *sort, uint32_t first, uint32_t end) {
    uint32_t *cursors = rs_alloc(DIGITS, sizeof *cursors, NULL), *sorted = sort->codes + first;
    if (!cursors) return false;
    for (uint32_t i = first; i < end; i++) cursors[sort->low_digits[i]]++;
    for (int digit = 1; digit < DIGITS; digit++) cursors[digit] += cursors[digit - 1];
    for (uint32_t i = end; i-- > first;) sorted[--cursors[sort->low_digits[i]]] = sort->order[i];
    memcpy(sort->order + first, sorted, (end - first) * sizeof *sorted);
    free(cursors);
    return true;
}

static void sort_cells(void *context, size_t block) {
    sorter *sort = context;
    const uint32_t *starts = sort->slices[sort->slice_count].cursors;
    for (size_t cell = block * CELLS_PER_TASK; cell < (block + 1) * CELLS_PER_TASK; cell++) {
        const uint32_t first = starts[cell];
        const uint32_t end = cell + 1 < DIGITS ? starts[cell + 1] : sort->count;
        if (end - first > sort->run - first % sort->run && !sort_cell(sort, first, end))
            sort->out_of_memory = true;
    }
}

static bool sort_triangles(sorter *sort, uint32_t threads, rs_progress progress, rs_error *err) {
    const size_t count = sort->slice_count;
    fit_grid(sort);
    for (uint32_t i = 0; i < CELLS; i++) sort->spread[i] = spread(i);
    if (!rs_parallel_step(threads, count, encode_slice, sort, rs_percent(progress, 50), err))
        return false;
    counts_to_cursors(sort);
    const rs_progress quarter = rs_percent(progress, 25);
    return rs_parallel_step(threads, count, scatter_to_cells, sort, quarter, err) &&
           rs_parallel_step(threads, DIGITS / CELLS_PER_TASK, sort_cells, sort, quarter, err) &&
           (!sort->out_of_memory || rs_fail(err, RS_ERR_MEMORY, "out of memory for clusters"));
}

/* The order does not depend on it. */
static uint32_t count_slices(uint32_t triangles, uint32_t threads) {
    const uint32_t most = triangles / SLICE_TRIANGLES + 1;
    const uint32_t even = threads * (triangles / LONG_SLICE / threads + 1);
    const uint32_t wanted = most < even ? most : even;
    return wanted < MAX_SLICES ? wanted : MAX_SLICES;
}

static bool find_order(sorter *sort, uint32_t threads, uint32_t *order, rs_progress progress,
                       rs_error *err) {
    sort->order = order;
    sort->slice_count = count_slices(sort->count, threads ? threads : rs_core_count());
    sort->slices = rs_alloc(sort->slice_count + 1, sizeof *sort->slices, err);
    sort->codes = rs_alloc(sort->count, sizeof *sort->codes, err);
    sort->low_digits = rs_alloc(sort->count, sizeof *sort->low_digits, err);
    const bool ok = sort->slices && sort->codes && sort->low_digits &&
                    sort_triangles(sort, threads, progress, err);
    free(sort->slices);
    rs_free_large(sort->codes);
    rs_free_large(sort->low_digits);
    return ok;
}

bool rs_spatial_order(const rs_mesh_data *mesh, uint32_t run, uint32_t threads, uint32_t *order,
                      rs_progress progress, rs_error *err) {
    sorter sort = {.mesh = mesh, .count = mesh->triangle_count, .run = run};
    return find_order(&sort, threads, order, progress, err);
}

bool rs_spatial_order_of_points(const void *points, size_t stride, uint32_t count, uint32_t run,
                                uint32_t threads, uint32_t *order, rs_progress progress,
                                rs_error *err) {
    sorter sort = {.points = points, .stride = stride, .count = count, .run = run};
    return find_order(&sort, threads, order, progress, err);
}
