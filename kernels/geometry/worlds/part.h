/* The worlds that are in the back end's memory at one time: a part of those of a call. */
#ifndef RS_GEOMETRY_WORLDS_PART_H
#define RS_GEOMETRY_WORLDS_PART_H

#include "kernels/core/array.h"
#include "kernels/core/bounds.h"

/* As the API's rs_fault. */
enum {
    RS_BAD_TRANSFORM = 1,
    RS_BAD_DETERMINANT = 2,
    RS_BAD_COLOR = 4,
    RS_BAD_MATERIAL = 8,
    RS_BAD_VERTEX = 16,
    RS_BAD_LIGHT = 32,
    RS_BAD_CAMERA = 64
};

/* The caller's arrays count worlds from the call's first, and all else from the part's. */
typedef struct rs_world_part {
    uint32_t first;
    uint32_t *faults;
    rs_atomic_box *bounds;
} rs_world_part;

RS_SHARED void rs_report_fault(const rs_world_part *part, uint32_t world, uint32_t fault) {
    rs_atomic_or32(&part->faults[world], fault);
}

#endif
