/* Bounds that many threads extend, by atomic maxima, which do not depend on their order. */
#ifndef RS_CORE_BOUNDS_H
#define RS_CORE_BOUNDS_H

#include "kernels/core/atomics.h"
#include "kernels/core/dvec3.h"

/* An integer that sorts as the double does. It is never 0. */
RS_SHARED uint64_t rs_sortable(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

RS_SHARED double rs_from_sortable(uint64_t sortable) {
    const uint64_t bits = sortable >> 63 ? sortable ^ (uint64_t)1 << 63 : ~sortable;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Zero is an empty box. */
typedef struct rs_atomic_box {
    uint64_t minus_low[3], high[3]; /* from rs_sortable */
} rs_atomic_box;

RS_SHARED void rs_extend_box(rs_atomic_box *box, int axis, double low, double high) {
    rs_atomic_max(&box->minus_low[axis], rs_sortable(-low));
    rs_atomic_max(&box->high[axis], rs_sortable(high));
}

/* An empty one becomes the origin. */
RS_SHARED rs_box rs_read_box(const rs_atomic_box *box) {
    rs_box read = {{0, 0, 0}, {0, 0, 0}};
    for (int axis = 0; axis < 3 && box->high[0]; axis++) {
        read.low[axis] = 0 - rs_from_sortable(box->minus_low[axis]);
        read.high[axis] = rs_from_sortable(box->high[axis]);
    }
    return read;
}

#endif
