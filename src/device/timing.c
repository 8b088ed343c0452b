#include "device/timing.h"

#include <string.h>

void rs_timing_add(rs_timing *timing, const char *name, rs_stage stage, rs_phase phase, double ms) {
    if (!timing->by_kernel) return;
    timing->phases.ms[phase][stage] += (float)ms;
    uint32_t i = 0;
    while (i < timing->kernel_count && strcmp(timing->kernels[i].name, name) != 0) i++;
    if (i == RS_MAX_KERNELS) return;
    if (i == timing->kernel_count)
        timing->kernels[timing->kernel_count++] = (rs_kernel_time){.name = name, .stage = stage};
    timing->kernels[i].ms += (float)ms;
}
