#include "device/cuda/memory_pool.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

rs_memory_pool *rs_memory_pool_create(uint32_t device, rs_error *err) {
    rs_memory_pool *pool = rs_alloc(1, sizeof *pool, err);
    if (!pool) return NULL;
    pool->references = 1;
    pool->device = device;
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = (int)device}};
    if (rs_cuda(cudaMemPoolCreate(&pool->handle, &properties), "create a memory pool", err) &&
        rs_cuda(cudaStreamCreateWithFlags(&pool->free_stream, cudaStreamNonBlocking),
                "create a stream", err))
        return pool;
    rs_memory_pool_release(pool);
    return NULL;
}

/* CUDA destroys the stream and the pool once their pending frees are done. */
void rs_memory_pool_release(rs_memory_pool *pool) {
    if (atomic_fetch_sub(&pool->references, 1) > 1) return;
    if (pool->free_stream) rs_cuda_release(cudaStreamDestroy(pool->free_stream));
    if (pool->handle) rs_cuda_release(cudaMemPoolDestroy(pool->handle));
    free(pool);
}

void *rs_memory_pool_allocate(const rs_memory_pool *pool, size_t bytes, cudaStream_t stream,
                              rs_error *err) {
    void *memory = NULL;
    char action[48];
    (void)snprintf(action, sizeof action, "allocate %.1f MB", (double)bytes / 1e6);
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool->handle, stream);
    if (rs_cuda(status, action, err)) return memory;
    rs_cuda_release(cudaMemPoolTrimTo(pool->handle, 0)); /* what it gathered before it gave up */
    return NULL;
}
