/* The least time that a frame of this design could take on a GPU, by a simple model. */
#ifndef RS_BENCH_FLOOR_H
#define RS_BENCH_FLOOR_H

#include "rastrum.h"

/* The floor is the longest of three times, as if they overlapped and all else were free. */
typedef struct frame_floor {
    double ms;
    const char *bound; /* "bytes", "atomics" or "launch" */
    double bytes, atomics;
} frame_floor;

/* Bytes a second, from the memory clock and the bus width that a GPU reports; 0 if it does not. */
double floor_bandwidth(uint32_t device);

/* `work` counts all `views`. Without a bandwidth, the floor is zeroed. */
frame_floor floor_of(const rs_view *view, uint32_t views, const rs_work *work, double bandwidth);

#endif
