/* CUDA's statuses as rastrum's errors. */
#ifndef RS_DEVICE_CUDA_CHECK_H
#define RS_DEVICE_CUDA_CHECK_H

#include <cuda_runtime_api.h>

#include "base/error.h"

/* `action` completes "cannot ...". */
static inline bool rs_cuda(cudaError_t status, const char *action, rs_error *err) {
    if (status == cudaSuccess) return true;
    if (status == cudaErrorMemoryAllocation)
        return rs_fail(err, RS_ERR_MEMORY, "out of device memory: cannot %s", action);
    const char *likely_cause =
        status == cudaErrorInitializationError
            ? " (CUDA does not work after a fork from a process that has used it)"
            : "";
    return rs_fail(err, RS_ERR_DEVICE, "CUDA cannot %s: %s%s", action, cudaGetErrorString(status),
                   likely_cause);
}

/* An event for ordering alone, unless `*event` is one already. */
static inline bool rs_need_event(cudaEvent_t *event, rs_error *err) {
    return *event ||
           rs_cuda(cudaEventCreateWithFlags(event, cudaEventDisableTiming), "create an event", err);
}

/* For releasing things: that fails only after a fault which an earlier call has reported. */
static inline void rs_cuda_release(cudaError_t status) {
    (void)status;
}

static inline void rs_drop_event(cudaEvent_t event) {
    if (event) rs_cuda_release(cudaEventDestroy(event));
}

#endif
