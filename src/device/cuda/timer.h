/* Times laps of work on a stream, with events. */
#ifndef RS_DEVICE_CUDA_TIMER_H
#define RS_DEVICE_CUDA_TIMER_H

#include "base/memory.h"
#include "device/cuda/commands.h"
#include "device/timing.h"

typedef struct rs_lap {
    const char *name; /* of a kernel, or NULL for a whole frame */
    rs_stage stage;
    rs_phase phase;
} rs_lap;

/* It starts zeroed. */
typedef struct rs_timer {
    cudaEvent_t marks[RS_MAX_COMMANDS + 1];
    rs_lap laps[RS_MAX_COMMANDS];
    uint32_t lap_count;
} rs_timer;

void rs_timer_destroy(rs_timer *timer);
bool rs_timer_start(rs_timer *timer, cudaStream_t stream, rs_error *err);

/* Ends a lap. */
bool rs_timer_lap(rs_timer *timer, cudaStream_t stream, rs_lap lap, rs_error *err);

/* Waits for the last lap, and adds them all to `timing`. */
bool rs_timer_read(const rs_timer *timer, rs_timing *timing, rs_error *err);

#endif
