/* A frame's times, added up over its runs and jobs. */
#ifndef RS_DEVICE_TIMING_H
#define RS_DEVICE_TIMING_H

#include "rastrum.h"

enum { RS_MAX_KERNELS = 64 }; /* more than there are */

typedef struct rs_timing {
    bool wanted; /* on a GPU, timing costs the host some microseconds */
    bool by_kernel;
    rs_phase phase; /* of what is enqueued now */
    double frame_ms;
    rs_phase_times phases;
    uint32_t kernel_count;
    rs_kernel_time kernels[RS_MAX_KERNELS];
} rs_timing;

static inline void rs_timing_start(rs_timing *timing, bool wanted, bool by_kernel) {
    timing->wanted = wanted || by_kernel;
    timing->by_kernel = by_kernel;
    timing->phase = RS_PHASE_OPAQUE;
    timing->frame_ms = 0;
    timing->phases = (rs_phase_times){0};
    timing->kernel_count = 0;
}

/* Adds to that kernel's time and its phase's, if times are kept by kernel, but not to the frame's.
 */
void rs_timing_add(rs_timing *timing, const char *name, rs_stage stage, rs_phase phase, double ms);

#endif
