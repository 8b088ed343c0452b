/* Halves sets of points along their longest axis, in linear time. */
#ifndef RS_SCENE_CLUSTERS_MEDIAN_SPLIT_H
#define RS_SCENE_CLUSTERS_MEDIAN_SPLIT_H

#include <stddef.h>
#include <stdint.h>

enum { RS_MAX_SPLIT_POINTS = 1 << 15 };

/* A point's place on a lattice, in lanes 0 to 2, and its number. So small an item moves in one
 * instruction, and its coordinates can be counted into bins. */
typedef struct rs_split_item {
    int16_t lanes[4];
} rs_split_item;

typedef struct rs_splitter {
    float (*points)[4];           /* finite; the fourth float pads each to a vector */
    rs_split_item *items, *spare; /* as many of each as there are points */
} rs_splitter;

/* Makes room for `count` points, which the caller fills, and an item for each. Returns room for
 * `own_size` more bytes a point, or NULL. It is all one block, which the allocator hands to the
 * thread's next task without a page fault. */
void *rs_splitter_create(rs_splitter *splitter, size_t count, size_t own_size);
void rs_splitter_destroy(rs_splitter *splitter);

/* Near the middle of `count`, but a multiple of `unit`, which is less. */
static inline uint32_t rs_split_point(uint32_t count, uint32_t unit) {
    return (count + unit - 1) / unit / 2 * unit;
}

static inline uint32_t rs_split_number(rs_split_item item) {
    return (uint32_t)item.lanes[3];
}

/* Leaves the `first` least items before the others. Ties keep their order. */
void rs_median_split(const rs_splitter *splitter, rs_split_item *items, uint32_t count,
                     uint32_t first);

#endif
