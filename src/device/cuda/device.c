/* The CUDA back end: its start, its end, and reading results. gpu.h lists its other parts. */
#include <stdlib.h>

#include "device/cuda/driver.h"
#include "device/cuda/gpu.h"

enum {
    BUSY_WARPS = 32,      /* of a multiprocessor, with a cluster each */
    CACHE_PER_SAMPLE = 13 /* bytes: its key, and its share of all else that a frame reads */
};

static bool read_memory(rs_device *device, void *to, const void *from, size_t bytes,
                        rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    if (!self) return false;
    if (device->capturing) return rs_gpu_wait(device, err); /* which says why it cannot */
    return rs_gpu_flush(self, err) &&
           rs_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, self->stream),
                   "read back", err) &&
           rs_cuda(cudaStreamSynchronize(self->stream), "finish the frame", err);
}

static bool check_memory(rs_device *device, const void *memory, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    struct cudaPointerAttributes about;
    if (!self || !rs_cuda(cudaPointerGetAttributes(&about, memory), "find an array", err))
        return false;
    if (about.type != cudaMemoryTypeManaged &&
        (about.type != cudaMemoryTypeDevice || about.device != (int)device->index))
        return rs_fail(err, RS_ERR_ARGUMENT, "an array is not in the memory of GPU %u",
                       device->index);
    return true;
}

static bool await(rs_device *device, const void *memory, void *stream, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    return self && check_memory(device, memory, err) &&
           rs_cuda(cudaStreamSynchronize(stream), "wait for the caller's stream", err);
}

static bool start_copy(rs_device *device, const void *from, size_t bytes, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    return self && rs_copy_out_start(&self->copy, self->stream, from, bytes, err);
}

static const void *finish_copy(rs_device *device, rs_error *err) {
    RS_DEVICE_GUARD(guard, device->index, err);
    return guard.ok ? rs_copy_out_finish(&((rs_gpu *)device)->copy, err) : NULL;
}

static void destroy(rs_device *device) {
    rs_gpu *self = (rs_gpu *)device;
    RS_DEVICE_GUARD(guard, device->index, NULL);
    if (guard.ok && self->own_stream) (void)rs_gpu_wait(device, NULL);
    rs_graph_cache_destroy(&self->graphs);
    rs_gpu_free_resources(self);
    rs_staging_destroy(&self->staging);
    if (device->mapped) rs_cuda_release(cudaFreeHost(device->mapped));
    rs_timer_destroy(&self->timer);
    rs_copy_out_destroy(&self->copy);
    rs_drop_event(self->last_work);
    rs_drop_event(self->last_work_in_capture);
    if (self->own_stream) rs_cuda_release(cudaStreamDestroy(self->own_stream));
    free(self->gathered.items);
    free(self);
}

static bool size_up(rs_device *device, rs_error *err) {
    int cache_bytes = 0;
    const cudaError_t status =
        cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, (int)device->index);
    device->cached_samples = (uint32_t)cache_bytes / CACHE_PER_SAMPLE;
    device->busy_clusters = BUSY_WARPS * device->info.processors;
    return rs_cuda(status, "describe the device", err);
}

static bool start(rs_gpu *self, rs_error *err) {
    rs_device *device = &self->base;
    RS_DEVICE_GUARD(guard, device->index, err);
    if (!guard.ok || !size_up(device, err) ||
        !rs_kernels_loaded(rs_gpu_load_kernel(), &device->info, err) ||
        !rs_cuda(cudaStreamCreateWithFlags(&self->own_stream, cudaStreamNonBlocking),
                 "create a stream", err))
        return false;
    self->stream = self->own_stream;
    if (!rs_need_event(&self->last_work, err) ||
        !rs_cuda(cudaMallocHost(&device->mapped, RS_MAPPED_BYTES), "lock host memory", err) ||
        !rs_staging_create(&self->staging, self->stream, err))
        return false;
    memset(device->mapped, 0, RS_MAPPED_BYTES);
    self->pool = rs_memory_pool_create(device->index, err);
    return self->pool != NULL;
}

rs_device *rs_cuda_open(uint32_t index, rs_error *err) {
    rs_device_info info;
    rs_gpu *self = rs_device_describe(index, &info, err) ? rs_alloc(1, sizeof *self, err) : NULL;
    if (!self) return NULL;
    self->base = (rs_device){.backend = RS_BACKEND_CUDA,
                             .info = info,
                             .index = index,
                             .enter = rs_gpu_enter,
                             .leave = rs_gpu_leave,
                             .allocate = rs_gpu_allocate,
                             .release = rs_gpu_release,
                             .allocate_mapped = rs_gpu_allocate_mapped,
                             .find_free_bytes = rs_gpu_find_free_bytes,
                             .create_block = rs_gpu_create_block,
                             .acquire = rs_gpu_acquire,
                             .signal = rs_gpu_signal,
                             .write = rs_gpu_write,
                             .read = read_memory,
                             .read_finished = rs_gpu_read_finished,
                             .check_memory = check_memory,
                             .await = await,
                             .add_image = rs_gpu_add_image,
                             .drop_image = rs_gpu_drop_image,
                             .bind_texture = rs_gpu_bind_texture,
                             .unbind_textures = rs_gpu_unbind_textures,
                             .enqueue = rs_gpu_enqueue,
                             .enqueue_job = rs_gpu_enqueue_job,
                             .begin_frame = rs_gpu_begin_frame,
                             .end_frame = rs_gpu_end_frame,
                             .wait = rs_gpu_wait,
                             .start_copy = start_copy,
                             .finish_copy = finish_copy,
                             .destroy = destroy};
    if (start(self, err)) return &self->base;
    destroy(&self->base);
    return NULL;
}
