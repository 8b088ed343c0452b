/* Why the NVIDIA driver cannot run this build, and what would cure that. */
#ifndef RS_DEVICE_CUDA_DRIVER_H
#define RS_DEVICE_CUDA_DRIVER_H

#include "device/cuda/check.h"

/* A function of the driver API, to be cast to its own type. NULL if the driver lacks it, or if
 * there is no driver. */
typedef void rs_any_function(void);
rs_any_function *rs_driver_function(const char *name);

/* Whether a cudaGetDeviceCount that returned `status` and found no device means that there is no
 * GPU, rather than one that cannot be used. */
bool rs_means_no_gpu(cudaError_t status);

/* Explains a cudaGetDeviceCount that returned `status` and found no device. */
void rs_explain_no_device(cudaError_t status, rs_error *why);

/* As rs_cuda, for the first call that needs a kernel's code on `device`. */
bool rs_kernels_loaded(cudaError_t status, const rs_device_info *device, rs_error *err);

#endif
