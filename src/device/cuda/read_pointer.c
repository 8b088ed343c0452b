/* Reads a caller's device memory, with no renderer. */
#include "device/cuda/context.h"
#include "device/device.h"

bool rs_cuda_read_pointer(void *to, const void *from, size_t bytes, rs_error *err) {
    struct cudaPointerAttributes attributes;
    if (!rs_cuda(cudaPointerGetAttributes(&attributes, from), "find the array", err)) return false;
    if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged)
        return rs_fail(err, RS_ERR_ARGUMENT, "it is not in a GPU's memory");
    RS_DEVICE_GUARD(guard, (uint32_t)attributes.device, err);
    return guard.ok &&
           rs_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "read the array", err);
}
