/* Choosing a device changes the thread's current context, which the caller's own CUDA code shares.
 * It is put back through the driver API: cudaSetDevice can restore neither a context that is not a
 * primary one nor the lack of any, and would create one on device 0 instead. */
#ifndef RS_DEVICE_CUDA_CONTEXT_H
#define RS_DEVICE_CUDA_CONTEXT_H

#include <cuda.h>

#include "device/cuda/check.h"

/* The state of the calling thread, to be restored. */
typedef struct rs_device_guard {
    CUcontext context; /* NULL if it had none */
    enum cudaStreamCaptureMode capture_mode;
    bool ok; /* the device is current */
} rs_device_guard;

/* Makes a device current. It also relaxes the thread's capture mode, or else allocating or waiting
 * on a stream of ours would fail any global capture in the process. End it even if it fails. */
rs_device_guard rs_device_guard_begin(uint32_t device, rs_error *err);
void rs_device_guard_end(rs_device_guard *guard);

/* Declares a guard that ends with the enclosing block. */
#define RS_DEVICE_GUARD(name, device, err)                                                         \
    __attribute__((cleanup(rs_device_guard_end))) rs_device_guard name =                           \
        rs_device_guard_begin(device, err)

/* Gives the id of the graph capture that a stream is in, if `*capturing`. */
cudaError_t rs_find_capture(cudaStream_t stream, bool *capturing, unsigned long long *id);

#endif
