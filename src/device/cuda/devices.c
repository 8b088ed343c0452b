/* The GPUs that there are, or why there are none. */
#include <stdio.h>

#include "device/cuda/driver.h"
#include "device/device.h"

uint32_t rs_device_count(rs_error *why_none) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0) return (uint32_t)count;
    rs_explain_no_device(status, why_none);
    return 0;
}

bool rs_no_gpu(rs_error *why) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if ((status == cudaSuccess && count > 0) || !rs_means_no_gpu(status)) return false;
    rs_explain_no_device(status, why);
    return true;
}

bool rs_device_describe(uint32_t device, rs_device_info *info, rs_error *err) {
    const uint32_t count = rs_device_count(err);
    if (count == 0 || !rs_given(info, err)) return false;
    if (device >= count)
        return rs_fail(err, RS_ERR_ARGUMENT, "there is no CUDA device %u: the last is %u", device,
                       count - 1);
    struct cudaDeviceProp properties;
    if (!rs_cuda(cudaGetDeviceProperties(&properties, (int)device), "describe the device", err))
        return false;
    *info = (rs_device_info){.compute_major = (uint32_t)properties.major,
                             .compute_minor = (uint32_t)properties.minor,
                             .processors = (uint32_t)properties.multiProcessorCount,
                             .memory_bytes = properties.totalGlobalMem};
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    return true;
}
