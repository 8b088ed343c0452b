/* The kernels of a frame, in order. */
#ifndef RS_DEVICE_CUDA_PLAN_H
#define RS_DEVICE_CUDA_PLAN_H

#include "device/cuda/check.h"
#include "device/device.h"
#include "kernels/core/launch.h"

enum { RS_MAX_STEPS = 32 };

typedef struct rs_step {
    const char *name;
    rs_stage stage;
    rs_launch launch;
} rs_step;

typedef struct rs_plan {
    rs_step steps[RS_MAX_STEPS];
    uint32_t count;
} rs_plan;

/* Fails if the frame needs more than RS_MAX_STEPS. */
bool rs_plan_frame(const rs_frame *frame, rs_plan *plan, rs_error *err);

/* Gives a kernel that drains a queue as many blocks as the device runs at once. */
bool rs_size_grid(const rs_launch *launch, const rs_device_info *device, dim3 *grid, rs_error *err);

bool rs_plans_match(const rs_plan *a, const rs_plan *b);

#endif
