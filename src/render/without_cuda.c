/* Stands in for src/cuda in a build that has no CUDA. */
#include "device/device.h"

#ifndef RS_WITH_CUDA

uint32_t rs_device_count(rs_error *why_none) {
    rs_error_set(why_none, RS_ERR_DEVICE, "this build of rastrum has no CUDA back end");
    return 0;
}

bool rs_no_gpu(rs_error *why) {
    return rs_device_count(why) == 0;
}

bool rs_device_describe(uint32_t device, rs_device_info *info, rs_error *err) {
    (void)device, (void)info;
    return rs_device_count(err) > 0;
}

rs_device *rs_cuda_open(uint32_t index, rs_error *err) {
    (void)index, (void)rs_device_count(err);
    return NULL;
}

bool rs_cuda_read_pointer(void *to, const void *from, size_t bytes, rs_error *err) {
    (void)to, (void)from, (void)bytes;
    return rs_device_count(err) > 0;
}

#endif
