#include "tensor/gpu.h"

#ifdef RS_WITH_CUDA
#include "device/cuda/commands.h"

bool rs_tensor_gpu_enter(const rs_tensor_call *call, rs_device_guard *guard, rs_error *err) {
    *guard = rs_device_guard_begin(call->device, err);
    if (guard->ok) return true;
    rs_device_guard_end(guard);
    (void)rs_device_count(err); /* which explains a missing or an old driver */
    return false;
}

void rs_tensor_gpu_leave(rs_device_guard *guard) {
    rs_device_guard_end(guard);
}

bool rs_tensor_gpu_zero(const rs_tensor_call *call, void *memory, size_t bytes, rs_error *err) {
    return rs_cuda(cudaMemsetAsync(memory, 0, bytes, call->stream), "clear memory", err);
}

static bool size_grid(const rs_tensor_call *call, rs_launch *launch, rs_error *err) {
    if (rs_has_fixed_grid(launch)) return true;
    /* Any grid does the same work, so a thread's devices may share what it has cached. */
    static _Thread_local rs_grid_cache cache;
    int processors = 0;
    return rs_cuda(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount,
                                          (int)call->device),
                   "describe the device", err) &&
           rs_size_grid(&cache, (uint32_t)processors, launch, err);
}

bool rs_tensor_gpu_launch(const rs_tensor_call *call, rs_launch launch, const void *arguments,
                          uint32_t count, rs_error *err) {
    void *parameters[] = {(void *)arguments, &count};
    return size_grid(call, &launch, err) &&
           rs_cuda(cudaLaunchKernel(launch.kernel,
                                    (dim3){launch.blocks[0], launch.blocks[1], launch.blocks[2]},
                                    (dim3){launch.threads, 1, 1}, parameters, 0, call->stream),
                   "launch a kernel", err);
}

#else

/* Entering fails, so the others are never reached. */
bool rs_tensor_gpu_enter(const rs_tensor_call *call, rs_device_guard *guard, rs_error *err) {
    (void)call, (void)guard;
    return rs_device_count(err) > 0;
}

void rs_tensor_gpu_leave(rs_device_guard *guard) {
    (void)guard;
}

bool rs_tensor_gpu_zero(const rs_tensor_call *call, void *memory, size_t bytes, rs_error *err) {
    (void)memory, (void)bytes;
    return rs_tensor_gpu_enter(call, NULL, err);
}

bool rs_tensor_gpu_launch(const rs_tensor_call *call, rs_launch launch, const void *arguments,
                          uint32_t count, rs_error *err) {
    (void)launch, (void)arguments, (void)count;
    return rs_tensor_gpu_enter(call, NULL, err);
}

#endif
