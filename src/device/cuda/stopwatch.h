/* Times laps of work on a stream, with events. */
#ifndef RS_DEVICE_CUDA_STOPWATCH_H
#define RS_DEVICE_CUDA_STOPWATCH_H

#include "base/memory.h"
#include "device/cuda/commands.h"
#include "device/timing.h"

typedef struct rs_stopwatch {
    cudaStream_t stream;
    cudaEvent_t marks[RS_MAX_COMMANDS + 1];
    rs_kernel_time laps[RS_MAX_COMMANDS];
    uint32_t lap_count;
} rs_stopwatch;

bool rs_stopwatch_create(rs_stopwatch *watch, cudaStream_t stream, rs_error *err);
void rs_stopwatch_destroy(rs_stopwatch *watch); /* accepts what a failed create leaves */
bool rs_stopwatch_start(rs_stopwatch *watch, rs_error *err);

/* Ends a lap: a kernel's, or with no name a whole frame's. */
bool rs_stopwatch_lap(rs_stopwatch *watch, const char *name, rs_stage stage, rs_error *err);

/* Waits for the last lap, and adds them all to `timing`. */
bool rs_stopwatch_read(const rs_stopwatch *watch, rs_timing *timing, rs_error *err);

#endif
