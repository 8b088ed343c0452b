/* A block of device memory, with the events that order its frames and its consumers. */
#ifndef RS_DEVICE_CUDA_BLOCK_H
#define RS_DEVICE_CUDA_BLOCK_H

#include <pthread.h>

#include "device/cuda/memory_pool.h"
#include "device/device.h"

typedef struct rs_consumer {
    cudaStream_t stream;
    cudaEvent_t done;
} rs_consumer;

typedef struct rs_gpu_block {
    rs_block base;
    rs_memory_pool *pool;
    atomic_uint references; /* its holder's and, once it is captured, the renderer's */

    cudaEvent_t written;
    const rs_device *writer; /* that recorded it, or NULL if all is finished; only compared */
    cudaEvent_t written_in_capture;
    unsigned long long capture_id;

    pthread_mutex_t mutex;
    RS_LIST(rs_consumer) consumers; /* with spare ones, whose events are kept for later frames */
    size_t consumer_count;
    size_t recorded_count; /* those whose events mark the end of their use */
    struct rs_gpu_block *next_postponed;
} rs_gpu_block;

/* These need the device to be current. */
rs_gpu_block *rs_gpu_block_create(rs_memory_pool *pool, size_t bytes, cudaStream_t stream,
                                  rs_error *err);
void rs_gpu_block_unref(rs_gpu_block *self);

/* Releases the blocks that had to wait for the end of a consumer's capture. */
void rs_release_postponed(rs_memory_pool *pool);

bool rs_gpu_read_finished(uint32_t device, void *to, const void *from, size_t bytes, rs_error *err);

#endif
