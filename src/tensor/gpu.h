/* A tensor call's work on the caller's GPU and stream. A CUDA graph can capture all of it. */
#ifndef RS_TENSOR_GPU_H
#define RS_TENSOR_GPU_H

#include "kernels/core/launch.h"
#include "rastrum.h"

#ifdef RS_WITH_CUDA
#include "device/cuda/context.h"
#else
typedef bool rs_device_guard;
#endif

/* Makes the call's GPU current. Leaving, which follows a success, restores the thread's state. */
bool rs_tensor_gpu_enter(const rs_tensor_call *call, rs_device_guard *guard, rs_error *err);
void rs_tensor_gpu_leave(rs_device_guard *guard);

bool rs_tensor_gpu_zero(const rs_tensor_call *call, void *memory, size_t bytes, rs_error *err);

/* `count` is a job's second argument. */
bool rs_tensor_gpu_launch(const rs_tensor_call *call, rs_launch launch, const void *arguments,
                          uint32_t count, rs_error *err);

#endif
