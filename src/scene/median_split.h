/* Halves sets of points along their longest axis, in linear time. */
#ifndef RS_SCENE_MEDIAN_SPLIT_H
#define RS_SCENE_MEDIAN_SPLIT_H

#include <stdint.h>

enum { RS_MAX_SPLIT_POINTS = 1 << 15 };

/* A point's place on a lattice, in lanes 0 to 2, and its number. So small an item moves in one
 * instruction, and its coordinates can be counted into bins. */
typedef struct rs_split_item {
    int16_t lanes[4];
} rs_split_item;

typedef struct rs_splitter {
    float (*points)[4];   /* finite; the fourth float pads each to a vector */
    rs_split_item *spare; /* room for as many items as there are points */
} rs_splitter;

/* An item starts at the lattice's origin, and is placed when it is first split. */
static inline rs_split_item rs_split_item_of(uint32_t number) {
    return (rs_split_item){{0, 0, 0, (int16_t)number}};
}

static inline uint32_t rs_split_number(rs_split_item item) {
    return (uint32_t)item.lanes[3];
}

/* Leaves the `first` least items before the others. Ties keep their order. */
void rs_median_split(const rs_splitter *splitter, rs_split_item *items, uint32_t count,
                     uint32_t first);

#endif
