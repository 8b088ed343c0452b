/* Memory and textures. A captured frame may use any that exist during its capture, and its replays
 * are unseen, so those are kept until the back end is destroyed. */
#include <stdlib.h>

#include "device/cuda/gpu.h"

typedef struct rs_gpu_image {
    cudaMipmappedArray_t levels;
    uint64_t captures; /* before it was made */
    struct rs_gpu_image *next;
} gpu_image;

static bool may_be_replayed(const rs_gpu *self, uint64_t captures_before) {
    return self->base.capturing || self->base.captures > captures_before;
}

/* On a capturing stream, an allocation would become a node of the graph. */
static cudaStream_t allocating_stream(const rs_gpu *self) {
    return self->base.capturing ? self->own_stream : self->stream;
}

static bool finish_allocating(const rs_gpu *self, rs_error *err) {
    return !self->base.capturing ||
           rs_cuda(cudaStreamSynchronize(self->own_stream), "allocate", err);
}

/* Writes that follow each other are merged, but one copy cannot span two allocations. One of an
 * odd size never ends where another begins. */
void *rs_gpu_allocate(rs_device *device, size_t bytes, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    if (!self || !RS_LIST_RESERVE(&self->allocations, self->allocations.count + 1, err))
        return NULL;
    void *memory = rs_memory_pool_allocate(self->pool, bytes | 1, allocating_stream(self), err);
    if (!memory) return NULL;
    self->allocations.items[self->allocations.count++] =
        (rs_allocation){memory, device->captures, false};
    return finish_allocating(self, err) ? memory : NULL;
}

void *rs_gpu_allocate_mapped(rs_device *device, size_t bytes, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    void *memory = NULL;
    if (!self || !RS_LIST_RESERVE(&self->allocations, self->allocations.count + 1, err) ||
        !rs_cuda(cudaMallocHost(&memory, bytes), "lock host memory for what the GPU cannot hold",
                 err))
        return NULL;
    self->allocations.items[self->allocations.count++] =
        (rs_allocation){memory, device->captures, true};
    return memory;
}

/* What the pool has taken from the driver, and does not use, is free too. */
bool rs_gpu_find_free_bytes(rs_device *device, uint64_t *bytes, rs_error *err) {
    static const char action[] = "measure the free memory";
    RS_GPU_SCOPE(self, device, err);
    size_t free_bytes = 0, total = 0;
    uint64_t reserved = 0, used = 0;
    if (!self || !rs_cuda(cudaMemGetInfo(&free_bytes, &total), action, err) ||
        !rs_cuda(cudaMemPoolGetAttribute(self->pool->handle, cudaMemPoolAttrReservedMemCurrent,
                                         &reserved),
                 action, err) ||
        !rs_cuda(cudaMemPoolGetAttribute(self->pool->handle, cudaMemPoolAttrUsedMemCurrent, &used),
                 action, err))
        return false;
    *bytes = free_bytes + (reserved > used ? reserved - used : 0);
    return true;
}

static void free_allocation(rs_allocation allocation, cudaStream_t stream) {
    rs_cuda_release(allocation.mapped ? cudaFreeHost(allocation.memory)
                                      : cudaFreeAsync(allocation.memory, stream));
}

void rs_gpu_release(rs_device *device, void *memory) {
    RS_GPU_SCOPE(self, device, NULL);
    if (!self) return;
    rs_allocation *allocation = self->allocations.items;
    while (allocation->memory != memory) allocation++;
    if (may_be_replayed(self, allocation->captures)) return;
    const rs_allocation ended = *allocation;
    *allocation = self->allocations.items[--self->allocations.count];
    /* Enqueued work may use it, and only device memory is freed in a stream's order. */
    (void)(ended.mapped ? rs_gpu_wait(device, NULL) : rs_gpu_flush(self, NULL));
    free_allocation(ended, self->stream);
}

rs_block *rs_gpu_create_block(rs_device *device, size_t bytes, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    rs_gpu_block *block =
        self ? rs_gpu_block_create(self->pool, bytes, allocating_stream(self), err) : NULL;
    if (!block) return NULL;
    if (finish_allocating(self, err)) return &block->base;
    rs_gpu_block_unref(block);
    return NULL;
}

void *rs_gpu_add_image(rs_device *device, const rs_image_data *data, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    gpu_image *image = self ? rs_alloc(1, sizeof *image, err) : NULL;
    if (!image) return NULL;
    *image = (gpu_image){rs_image_upload(data, &self->staging, err), .captures = device->captures};
    if (image->levels) return image;
    free(image);
    return NULL;
}

static void free_image(gpu_image *image) {
    rs_cuda_release(cudaFreeMipmappedArray(image->levels));
    free(image);
}

/* CUDA has no stream-ordered way to free an array or a texture object, so these two wait. */
void rs_gpu_drop_image(rs_device *device, void *handle) {
    rs_gpu *self = (rs_gpu *)device;
    gpu_image *image = handle;
    if (may_be_replayed(self, image->captures)) {
        image->next = self->captured_images;
        self->captured_images = image;
        return;
    }
    RS_DEVICE_GUARD(guard, device->index, NULL);
    if (guard.ok) (void)rs_gpu_wait(device, NULL);
    free_image(image);
}

void rs_gpu_unbind_textures(rs_device *device) {
    RS_GPU_SCOPE(self, device, NULL);
    if (!self || device->capturing || self->textures.count == self->captured_textures) return;
    (void)rs_gpu_wait(device, NULL);
    rs_textures_trim(&self->textures, self->captured_textures);
}

bool rs_gpu_bind_texture(rs_device *device, void *image, rs_texture_record *texture,
                         rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    return self && rs_textures_bind(&self->textures, ((gpu_image *)image)->levels, texture, err);
}

void rs_gpu_free_resources(rs_gpu *self) {
    rs_textures_trim(&self->textures, 0);
    for (gpu_image *image = self->captured_images, *next; image; image = next) {
        next = image->next;
        free_image(image);
    }
    for (size_t i = 0; i < self->allocations.count; i++)
        free_allocation(self->allocations.items[i], self->own_stream);
    for (size_t i = 0; i < self->captured_blocks.count; i++)
        rs_gpu_block_unref(self->captured_blocks.items[i]);
    if (self->pool) {
        rs_release_postponed(self->pool);
        /* This gives the memory back, even if outputs keep the pool alive. */
        rs_cuda_release(cudaStreamSynchronize(self->own_stream));
        rs_memory_pool_release(self->pool);
    }
    free(self->textures.items);
    free(self->allocations.items);
    free((void *)self->captured_blocks.items);
}
