/* Read-back beside rendering. The frame is first set aside on the device, which takes microseconds
 * and frees its buffer for the next. A second stream then takes it to page-locked memory. */
#ifndef RS_DEVICE_CUDA_COPY_OUT_H
#define RS_DEVICE_CUDA_COPY_OUT_H

#include "device/cuda/check.h"

/* Starts zeroed, and makes what it needs when first used. */
typedef struct rs_copy_out {
    cudaStream_t stream;
    cudaEvent_t set_aside;
    void *on_device, *on_host;
    size_t capacity;
} rs_copy_out;

bool rs_copy_out_start(rs_copy_out *copy, cudaStream_t drawing, const void *from, size_t bytes,
                       rs_error *err);
const void *rs_copy_out_finish(const rs_copy_out *copy, rs_error *err);
void rs_copy_out_destroy(rs_copy_out *copy);

#endif
