/* A radix select: a histogram finds the bin that holds the median, one pass partitions the items
 * around it, and only that bin's items are looked at again. */
#include "scene/clusters/median_split.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    LATTICE = 32767,
    COARSE = 64, /* steps: a set that spans fewer gets a lattice of its own */
    BINS = 256,
    BATCH = 8,
    LANES = 4
};

typedef struct span {
    int axis, low, length;
} span;

void *rs_splitter_create(rs_splitter *splitter, size_t count, size_t own_size) {
    float(*points)[4] =
        rs_alloc(count, sizeof *points + 2 * sizeof(rs_split_item) + own_size, NULL);
    if (!points) return NULL;
    rs_split_item *items = (void *)(points + count);
    /* An item starts at the lattice's origin, and is placed when it is first split. */
    for (size_t i = 0; i < count; i++) items[i] = (rs_split_item){{0, 0, 0, (int16_t)i}};
    *splitter = (rs_splitter){points, items, items + count};
    return items + 2 * count;
}

void rs_splitter_destroy(rs_splitter *splitter) {
    free(splitter->points);
}

static void place_on_lattice(const rs_splitter *splitter, rs_split_item *items, uint32_t count) {
    float low[LANES], high[LANES];
    memcpy(low, splitter->points[rs_split_number(items[0])], sizeof low);
    memcpy(high, low, sizeof high);
    for (uint32_t i = 1; i < count; i++) {
        const float *point = splitter->points[rs_split_number(items[i])];
        for (int lane = 0; lane < LANES; lane++) {
            low[lane] = point[lane] < low[lane] ? point[lane] : low[lane];
            high[lane] = point[lane] > high[lane] ? point[lane] : high[lane];
        }
    }
    double size = 0;
    for (int axis = 0; axis < 3; axis++)
        if ((double)high[axis] - low[axis] > size) size = (double)high[axis] - low[axis];
    const double scale = size > 0 ? LATTICE / size : 0;
    for (uint32_t i = 0; i < count; i++) {
        const float *point = splitter->points[rs_split_number(items[i])];
        for (int axis = 0; axis < 3; axis++)
            items[i].lanes[axis] = (int16_t)(((double)point[axis] - low[axis]) * scale);
    }
}

static inline void widen(int16_t *low, int16_t *high, const int16_t *values, int count) {
    for (int i = 0; i < count; i++) {
        const int16_t value = values[i];
        low[i] = (int16_t)(value < low[i] ? value : low[i]);
        high[i] = (int16_t)(value > high[i] ? value : high[i]);
    }
}

/* A batch fills several vectors, so that they need not wait for each other. */
static span longest_span(const rs_split_item *items, uint32_t count) {
    enum { WIDTH = BATCH * LANES };
    int16_t low[WIDTH], high[WIDTH];
    for (int lane = 0; lane < WIDTH; lane++) low[lane] = high[lane] = items->lanes[lane % LANES];
    uint32_t i = 0;
    for (; i + BATCH <= count; i += BATCH) widen(low, high, (const int16_t *)(items + i), WIDTH);
    for (; i < count; i++) widen(low, high, items[i].lanes, LANES);
    for (int half = WIDTH / 2; half >= LANES; half /= 2) {
        widen(low, high, low + half, half);
        widen(low, high, high + half, half);
    }
    span longest = {0, 0, -1};
    for (int axis = 0; axis < 3; axis++)
        if (high[axis] - low[axis] > longest.length)
            longest = (span){axis, low[axis], high[axis] - low[axis]};
    return longest;
}

/* It reads a batch before it writes any of it: a processor that may not let loads pass
 * stores, as in many virtual machines, would otherwise wait at every item. */
static void count_bins(const rs_split_item *items, uint32_t count, span range, int shift,
                       uint32_t *counts) {
    uint32_t i = 0;
    for (; i + BATCH <= count; i += BATCH) {
        int bins[BATCH];
        for (int k = 0; k < BATCH; k++)
            bins[k] = ((items + i)[k].lanes[range.axis] - range.low) >> shift;
        for (int k = 0; k < BATCH; k++) counts[bins[k]]++;
    }
    for (; i < count; i++) counts[(items[i].lanes[range.axis] - range.low) >> shift]++;
}

/* Partitions the items into those below `range`, those in it and the rest, with only a rare
 * branch. */
static void partition(rs_split_item *items, uint32_t count, span range, rs_split_item *spare) {
    rs_split_item *left = items, *middle = spare + count, *right = spare;
    const int high = range.low + range.length;
    for (uint32_t i = 0; i < count; i++) {
        const rs_split_item item = items[i];
        const int value = items[i].lanes[range.axis];
        *left = *right = item;
        left += value < range.low;
        right += value > high;
        if ((unsigned)(value - range.low) <= (unsigned)range.length) *--middle = item;
    }
    for (const rs_split_item *next = spare + count; next > middle;) *left++ = *--next;
    memcpy(left, spare, (size_t)(right - spare) * sizeof *spare);
}

void rs_median_split(const rs_splitter *splitter, rs_split_item *items, uint32_t count,
                     uint32_t first) {
    span range = longest_span(items, count);
    if (range.length < COARSE) {
        place_on_lattice(splitter, items, count);
        range = longest_span(items, count);
    }
    while (first > 0 && range.length > 0) {
        const int bins = count < BINS * 2 ? BINS / 4 : BINS;
        int shift = 0;
        while (range.length >> shift >= bins) shift++;
        uint32_t counts[BINS];
        memset(counts, 0, (size_t)bins * sizeof *counts);
        count_bins(items, count, range, shift, counts);
        uint32_t before = 0, bin = 0;
        while (before + counts[bin] <= first) before += counts[bin++];

        range.low += (int)bin << shift;
        range.length = (1 << shift) - 1;
        partition(items, count, range, splitter->spare);
        items += before;
        first -= before;
        count = counts[bin];
    }
}
