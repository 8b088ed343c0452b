/* A renderer's stream-ordered memory. It lasts until the renderer and all its blocks are gone. The
 * pool's release threshold stays at zero, so what is freed goes back to the device, for other
 * libraries too, at the next synchronization. */
#ifndef RS_DEVICE_CUDA_MEMORY_POOL_H
#define RS_DEVICE_CUDA_MEMORY_POOL_H

#include <stdatomic.h>

#include "device/cuda/check.h"

typedef struct rs_memory_pool {
    atomic_uint references;
    uint32_t device;
    cudaMemPool_t handle;
    cudaStream_t free_stream; /* where a block waits for its consumers before it is freed */
    _Atomic(struct rs_gpu_block *) postponed; /* a list of blocks that are yet to be released */
} rs_memory_pool;

/* These need the device to be current. */
rs_memory_pool *rs_memory_pool_create(uint32_t device, rs_error *err);
void rs_memory_pool_release(rs_memory_pool *pool);
void *rs_memory_pool_allocate(const rs_memory_pool *pool, size_t bytes, cudaStream_t stream,
                              rs_error *err);

#endif
