#include "device/cuda/context.h"

#include <pthread.h>
#include <stddef.h>

#include "device/cuda/driver.h"

static pthread_once_t looked_up = PTHREAD_ONCE_INIT;
static CUresult (*get_current)(CUcontext *);
static CUresult (*set_current)(CUcontext);

static void look_up(void) {
    get_current = (CUresult(*)(CUcontext *))rs_driver_function("cuCtxGetCurrent");
    set_current = (CUresult(*)(CUcontext))rs_driver_function("cuCtxSetCurrent");
}

rs_device_guard rs_device_guard_begin(uint32_t device, rs_error *err) {
    rs_device_guard guard = {.capture_mode = cudaStreamCaptureModeRelaxed};
    pthread_once(&looked_up, look_up);
    if (get_current && get_current(&guard.context) != CUDA_SUCCESS) guard.context = NULL;
    guard.ok =
        rs_cuda(cudaSetDevice((int)device), "use the device", err) &&
        rs_cuda(cudaThreadExchangeStreamCaptureMode(&guard.capture_mode), "use the device", err);
    return guard;
}

/* This fails only where the driver is unusable, which the guarded calls have reported. */
void rs_device_guard_end(rs_device_guard *guard) {
    if (guard->ok) rs_cuda_release(cudaThreadExchangeStreamCaptureMode(&guard->capture_mode));
    if (set_current) (void)set_current(guard->context);
}

cudaError_t rs_find_capture(cudaStream_t stream, bool *capturing, unsigned long long *id) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
#if CUDART_VERSION >= 13000
    const cudaError_t status =
        cudaStreamGetCaptureInfo(stream, &capture, id, NULL, NULL, NULL, NULL);
#else
    const cudaError_t status = cudaStreamGetCaptureInfo(stream, &capture, id, NULL, NULL, NULL);
#endif
    /* The legacy stream cannot be used while a stream that synchronizes with it is captured. */
    *capturing = capture != cudaStreamCaptureStatusNone || status == cudaErrorStreamCaptureImplicit;
    return capture == cudaStreamCaptureStatusInvalidated ? cudaErrorStreamCaptureInvalidated
                                                         : status;
}
