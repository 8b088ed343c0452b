#include "device/cuda/block.h"

#include <stdlib.h>

#include "device/cuda/context.h"

static const char ORDER[] = "order a stream after the frame";

static bool synchronize(const rs_gpu_block *self, rs_error *err) {
    return !self->writer || rs_cuda(cudaEventSynchronize(self->written), "finish the frame", err);
}

static bool copy_now(void *to, const void *from, size_t bytes, rs_error *err) {
    return rs_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread),
                   "read back", err) &&
           rs_cuda(cudaStreamSynchronize(cudaStreamPerThread), "read back", err);
}

bool rs_gpu_read_finished(uint32_t device, void *to, const void *from, size_t bytes,
                          rs_error *err) {
    RS_DEVICE_GUARD(guard, device, err);
    return guard.ok && copy_now(to, from, bytes, err);
}

static bool wait_for_frame(const rs_block *block, rs_error *err) {
    RS_DEVICE_GUARD(guard, block->device, err);
    return guard.ok && synchronize((const rs_gpu_block *)block, err);
}

static bool read_part(const rs_block *block, void *to, const void *from, size_t bytes,
                      rs_error *err) {
    RS_DEVICE_GUARD(guard, block->device, err);
    return guard.ok && synchronize((const rs_gpu_block *)block, err) &&
           copy_now(to, from, bytes, err);
}

static rs_block *copy_part(const rs_block *block, const void *from, size_t bytes, rs_error *err) {
    const rs_gpu_block *self = (const rs_gpu_block *)block;
    RS_DEVICE_GUARD(guard, block->device, err);
    if (!guard.ok || !synchronize(self, err)) return NULL;
    rs_gpu_block *copy = rs_gpu_block_create(self->pool, bytes, cudaStreamPerThread, err);
    if (!copy) return NULL;
    if (copy_now(copy->base.memory, from, bytes, err)) return &copy->base;
    rs_gpu_block_unref(copy);
    return NULL;
}

static bool add_consumer(rs_gpu_block *self, cudaStream_t stream, rs_error *err) {
    for (size_t i = 0; i < self->consumer_count; i++)
        if (self->consumers.items[i].stream == stream) return true;
    if (self->consumer_count == self->consumers.count &&
        !RS_LIST_PUSH(&self->consumers, (rs_consumer){0}, err))
        return false;
    rs_consumer *consumer = &self->consumers.items[self->consumer_count];
    if (!rs_need_event(&consumer->done, err)) return false;
    consumer->stream = stream;
    self->consumer_count++;
    return true;
}

static bool use_on_stream(rs_block *block, void *handle, rs_error *err) {
    rs_gpu_block *self = (rs_gpu_block *)block;
    cudaStream_t stream = handle ? handle : cudaStreamLegacy;
    bool capturing = false;
    unsigned long long id = 0;
    RS_DEVICE_GUARD(guard, block->device, err);
    if (!guard.ok || !rs_cuda(rs_find_capture(stream, &capturing, &id), ORDER, err)) return false;
    /* A capture can depend only on its own events. */
    if (capturing)
        return block->captured && id == self->capture_id
                   ? rs_cuda(cudaStreamWaitEvent(stream, self->written_in_capture, 0), ORDER, err)
                   : synchronize(self, err);
    if (self->writer && !rs_cuda(cudaStreamWaitEvent(stream, self->written, 0), ORDER, err))
        return false;
    /* Another thread may release the block. The legacy stream waits for every thread's own. */
    if (stream == cudaStreamPerThread) stream = cudaStreamLegacy;
    pthread_mutex_lock(&self->mutex);
    const bool ok = add_consumer(self, stream, err);
    pthread_mutex_unlock(&self->mutex);
    return ok;
}

/* False if one of them is being captured: an event would then mark none of its earlier work. */
static bool record_consumers(rs_gpu_block *self) {
    for (; self->recorded_count < self->consumer_count; self->recorded_count++) {
        const rs_consumer *consumer = &self->consumers.items[self->recorded_count];
        bool capturing = false;
        unsigned long long id = 0;
        rs_cuda_release(rs_find_capture(consumer->stream, &capturing, &id));
        if (capturing) return false;
        rs_cuda_release(cudaEventRecord(consumer->done, consumer->stream));
    }
    return true;
}

static bool recycle(rs_block *block) {
    rs_gpu_block *self = (rs_gpu_block *)block;
    if (self->consumer_count == 0) return true;
    RS_DEVICE_GUARD(guard, block->device, NULL);
    return guard.ok && record_consumers(self);
}

void rs_gpu_block_unref(rs_gpu_block *self) {
    if (atomic_fetch_sub(&self->references, 1) > 1) return;
    cudaStream_t stream = self->pool->free_stream;
    if (self->writer) rs_cuda_release(cudaStreamWaitEvent(stream, self->written, 0));
    for (size_t i = 0; i < self->recorded_count; i++)
        rs_cuda_release(cudaStreamWaitEvent(stream, self->consumers.items[i].done, 0));
    if (self->base.memory) rs_cuda_release(cudaFreeAsync(self->base.memory, stream));

    for (size_t i = 0; i < self->consumers.count; i++) rs_drop_event(self->consumers.items[i].done);
    rs_drop_event(self->written);
    rs_drop_event(self->written_in_capture);
    pthread_mutex_destroy(&self->mutex);
    rs_memory_pool_release(self->pool);
    free(self->consumers.items);
    free(self);
}

static void release_or_postpone(rs_gpu_block *self) {
    if (record_consumers(self)) {
        rs_gpu_block_unref(self);
        return;
    }
    rs_memory_pool *pool = self->pool;
    rs_gpu_block *first = atomic_load(&pool->postponed);
    do self->next_postponed = first;
    while (!atomic_compare_exchange_weak(&pool->postponed, &first, self));
}

void rs_release_postponed(rs_memory_pool *pool) {
    for (rs_gpu_block *block = atomic_exchange(&pool->postponed, NULL), *next; block;
         block = next) {
        next = block->next_postponed;
        release_or_postpone(block);
    }
}

static void release(rs_block *block) {
    rs_gpu_block *self = (rs_gpu_block *)block;
    RS_DEVICE_GUARD(guard, block->device, NULL);
    (void)guard; /* if it failed, so will CUDA's calls, and the host's memory is still freed */
    rs_release_postponed(self->pool);
    release_or_postpone(self);
}

rs_gpu_block *rs_gpu_block_create(rs_memory_pool *pool, size_t bytes, cudaStream_t stream,
                                  rs_error *err) {
    static const rs_block_functions functions = {wait_for_frame, read_part, copy_part,
                                                 use_on_stream,  recycle,   release};
    rs_gpu_block *self = rs_alloc(1, sizeof *self, err);
    if (!self) return NULL;
    self->base = (rs_block){&functions, NULL, bytes, RS_BACKEND_CUDA, .device = pool->device};
    self->pool = pool;
    pool->references++;
    self->references = 1;
    self->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (rs_need_event(&self->written, err))
        self->base.memory = rs_memory_pool_allocate(pool, bytes, stream, err);
    if (self->base.memory) return self;
    rs_gpu_block_unref(self);
    return NULL;
}
