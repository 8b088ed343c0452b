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

CUcontext rs_cuda_get_context(void) {
    CUcontext context = NULL;
    pthread_once(&looked_up, look_up);
    return get_current && get_current(&context) == CUDA_SUCCESS ? context : NULL;
}

/* This fails only where the driver is unusable, which the call itself has reported. */
void rs_cuda_restore_context(const CUcontext *context) {
    if (set_current) (void)set_current(*context);
}
