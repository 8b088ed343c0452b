/* Choosing a device changes the thread's current context, which the caller's own CUDA code shares.
 * It is put back through the driver API: cudaSetDevice can restore neither a context that is not a
 * primary one nor the lack of any, and would create one on device 0 instead. */
#ifndef RS_DEVICE_CUDA_CONTEXT_H
#define RS_DEVICE_CUDA_CONTEXT_H

#include <cuda.h>

CUcontext rs_cuda_get_context(void); /* NULL if the thread has none */
void rs_cuda_restore_context(const CUcontext *context);

/* Restores the thread's current context when the enclosing block ends. */
#define RS_KEEP_CUDA_CONTEXT                                                                       \
    __attribute__((cleanup(rs_cuda_restore_context), unused)) CUcontext callers_context =          \
        rs_cuda_get_context()

#endif
