/* The CUDA back end. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/cuda/context.h"
#include "device/cuda/copy_out.h"
#include "device/cuda/driver.h"
#include "device/cuda/graph.h"
#include "device/cuda/staging.h"
#include "device/cuda/textures.h"
#include "device/cuda/timer.h"
#include "kernels/geometry/geometry.h"

enum {
    BUSY_WARPS = 32,      /* of a multiprocessor, with a cluster each */
    CACHE_PER_SAMPLE = 13 /* bytes: its key, and its share of all else that a frame reads */
};

typedef struct gpu {
    rs_device base;
    int index;
    cudaStream_t stream;
    rs_timer timer;
    rs_copy_out copy;
    rs_staging staging;
    rs_textures textures;
    enum { CLOCK_IDLE, CLOCK_ARMED, CLOCK_RUNNING, CLOCK_STOPPED } clock; /* of the frame's time */
    rs_command_list pending;
    rs_grid_cache grids;
    rs_graph_cache graphs;
} gpu;

/* The current device belongs to the thread, so each entry point sets it, after
 * RS_KEEP_CUDA_CONTEXT. */
static bool enter(gpu *self, rs_error *err) {
    return rs_cuda(cudaSetDevice(self->index), "use the device", err);
}

/* A graph cannot be timed or named in parts, so the profiler's frames do without. */
static bool launch_timed(gpu *self, rs_error *err) {
    static const char *const stage_names[RS_STAGE_COUNT] = {"geometry", "raster", "shade", "rop"};
    bool ok = rs_timer_start(&self->timer, err);
    for (uint32_t i = 0; i < self->pending.count && ok; i++) {
        const rs_command *command = &self->pending.commands[i];
        nvtxRangePushA(stage_names[command->stage]);
        ok = rs_command_launch(&self->pending, i, self->stream, err) &&
             rs_timer_lap(&self->timer, command->name, command->stage, err);
        nvtxRangePop();
    }
    return ok && rs_timer_read(&self->timer, &self->base.timing, err);
}

static bool launch(gpu *self, rs_error *err) {
    cudaGraphExec_t exec = NULL;
    if (!rs_graph_for(&self->graphs, &self->pending, &exec, err)) return false;
    if (self->clock == CLOCK_ARMED) {
        if (!rs_timer_start(&self->timer, err)) return false;
        self->clock = CLOCK_RUNNING;
    }
    if (exec) return rs_cuda(cudaGraphLaunch(exec, self->stream), "launch the frame", err);
    for (uint32_t i = 0; i < self->pending.count; i++)
        if (!rs_command_launch(&self->pending, i, self->stream, err)) return false;
    return true;
}

/* Puts the recorded kernels on the stream. */
static bool submit(gpu *self, rs_error *err) {
    if (self->pending.count == 0) return true;
    const bool timed = self->clock == CLOCK_ARMED && self->base.timing.by_kernel;
    const bool ok = timed ? launch_timed(self, err) : launch(self, err);
    self->pending.count = self->pending.bytes = 0;
    return ok;
}

/* Kernels and uploads never both wait, since each submits the other first. */
static bool flush(gpu *self, rs_error *err) {
    return submit(self, err) && rs_staging_flush(&self->staging, err);
}

static void *allocate_loose(uint32_t index, size_t bytes, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    void *memory = NULL;
    char action[48];
    (void)snprintf(action, sizeof action, "allocate %.1f MB", (double)bytes / 1e6);
    const bool ok = rs_cuda(cudaSetDevice((int)index), "use the device", err) &&
                    rs_cuda(cudaMalloc(&memory, bytes), action, err);
    return ok ? memory : NULL;
}

/* Staging merges writes that follow each other, but one copy cannot span two blocks. A block of an
 * odd size never ends where another begins. */
static void *allocate(rs_device *device, size_t bytes, rs_error *err) {
    return allocate_loose(device->loose.index, bytes | 1, err);
}

static void release(rs_device *device, void *memory) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    if (!enter(self, NULL)) return;
    (void)flush(self, NULL); /* some of it may use `memory` */
    rs_cuda_release(cudaStreamSynchronize(self->stream));
    rs_cuda_release(cudaFree(memory));
}

static bool write_memory(rs_device *device, void *to, const void *from, size_t bytes,
                         rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    return enter(self, err) && submit(self, err) &&
           rs_staging_write(&self->staging, to, from, bytes, err);
}

static bool read_memory(rs_device *device, void *to, const void *from, size_t bytes,
                        rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    return enter(self, err) && flush(self, err) &&
           rs_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, self->stream),
                   "read back", err) &&
           rs_cuda(cudaStreamSynchronize(self->stream), "finish the frame", err);
}

static bool await(rs_device *device, const void *memory, void *stream, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    struct cudaPointerAttributes about;
    if (!enter(self, err) ||
        !rs_cuda(cudaPointerGetAttributes(&about, memory), "find an array", err))
        return false;
    if (about.type != cudaMemoryTypeManaged &&
        (about.type != cudaMemoryTypeDevice || about.device != self->index))
        return rs_fail(err, RS_ERR_ARGUMENT, "an array is not in the memory of GPU %d",
                       self->index);
    return rs_cuda(cudaStreamSynchronize(stream), "wait for the caller's stream", err);
}

static void *add_image(rs_device *device, const rs_image_data *image, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    return enter(self, err) ? rs_image_upload(image, &self->staging, err) : NULL;
}

static void drop_image(rs_device *device, void *image) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    if (enter(self, NULL)) rs_image_drop(image, &self->staging);
}

static bool bind_texture(rs_device *device, void *image, rs_texture_record *texture,
                         rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    return enter(self, err) && rs_textures_bind(&self->textures, image, texture, err);
}

static void unbind_textures(rs_device *device) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    (void)enter(self, NULL);
    rs_textures_clear(&self->textures);
}

static bool record(gpu *self, rs_command command, const void *arguments, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    if (!enter(self, err) || !rs_staging_flush(&self->staging, err) ||
        !rs_size_grid(&self->grids, self->base.info.processors, &command.launch, err))
        return false;
    return rs_commands_add(&self->pending, command, arguments) ||
           (submit(self, err) && rs_commands_add(&self->pending, command, arguments));
}

static bool enqueue(rs_device *device, const rs_compute_pass *pass, const void *arguments,
                    size_t bytes, rs_error *err) {
    if (!pass->on_gpu) return true;
    const rs_command command = {pass->name, pass->stage, pass->on_gpu(arguments),
                                .bytes = (uint32_t)bytes};
    return record((gpu *)device, command, arguments, err);
}

static bool enqueue_job(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                        rs_stage stage, rs_error *err) {
    if (count == 0) return true;
    const rs_launch launch = {
        job->on_gpu(), RS_JOB_THREADS, {(count - 1) / RS_JOB_THREADS + 1, 1, 1}};
    const rs_command command = {job->name, stage, launch, count, .bytes = (uint32_t)job->size};
    return record((gpu *)device, command, arguments, err);
}

static bool begin_frame(rs_device *device, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    if (!enter(self, err) || !submit(self, err)) return false;
    self->clock = CLOCK_ARMED;
    return true;
}

static bool end_frame(rs_device *device, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    const bool ok =
        enter(self, err) && submit(self, err) &&
        (self->clock != CLOCK_RUNNING || rs_timer_lap(&self->timer, NULL, RS_STAGE_GEOMETRY, err));
    self->clock = ok && self->clock == CLOCK_RUNNING ? CLOCK_STOPPED : CLOCK_IDLE;
    return ok;
}

static bool wait_for_all(rs_device *device, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    if (!enter(self, err) || !flush(self, err) ||
        !rs_cuda(cudaStreamSynchronize(self->stream), "finish the frame", err))
        return false;
    if (self->clock != CLOCK_STOPPED) return true;
    self->clock = CLOCK_IDLE;
    return rs_timer_read(&self->timer, &device->timing, err);
}

static bool start_copy(rs_device *device, const void *from, size_t bytes, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    return enter(self, err) && rs_copy_out_start(&self->copy, self->stream, from, bytes, err);
}

static const void *finish_copy(rs_device *device, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    return enter(self, err) ? rs_copy_out_finish(&self->copy, err) : NULL;
}

static bool enter_and_settle(uint32_t index, rs_error *err) {
    return rs_cuda(cudaSetDevice((int)index), "use the device", err) &&
           rs_cuda(cudaDeviceSynchronize(), "wait for the device", err);
}

static bool settle(uint32_t index, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    return enter_and_settle(index, err);
}

static bool read_loose(uint32_t index, void *to, const void *from, size_t bytes, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    return rs_cuda(cudaSetDevice((int)index), "use the device", err) &&
           rs_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread),
                   "read back", err) &&
           rs_cuda(cudaStreamSynchronize(cudaStreamPerThread), "read back", err);
}

static void release_loose(uint32_t index, void *memory) {
    RS_KEEP_CUDA_CONTEXT;
    if (enter_and_settle(index, NULL)) rs_cuda_release(cudaFree(memory));
}

static void destroy(rs_device *device) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    (void)enter(self, NULL);
    rs_textures_clear(&self->textures);
    rs_graph_cache_destroy(&self->graphs);
    rs_staging_destroy(&self->staging);
    if (device->mapped) rs_cuda_release(cudaFreeHost(device->mapped));
    rs_timer_destroy(&self->timer);
    rs_copy_out_destroy(&self->copy);
    if (self->stream) rs_cuda_release(cudaStreamDestroy(self->stream));
    free(self);
}

static bool size_up(gpu *self, rs_error *err) {
    int cache_bytes = 0;
    const cudaError_t status =
        cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, self->index);
    self->base.cached_samples = (uint32_t)cache_bytes / CACHE_PER_SAMPLE;
    self->base.busy_clusters = BUSY_WARPS * self->base.info.processors;
    return rs_cuda(status, "describe the device", err);
}

static bool start(gpu *self, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    struct cudaFuncAttributes attributes; /* asking fails if the build has no code for this card */
    return enter(self, err) && size_up(self, err) &&
           rs_kernels_loaded(cudaFuncGetAttributes(&attributes, rs_groups_launch(NULL).kernel),
                             &self->base.info, err) &&
           rs_cuda(cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking),
                   "create a stream", err) &&
           rs_timer_create(&self->timer, self->stream, err) &&
           rs_cuda(cudaMallocHost(&self->base.mapped, RS_MAPPED_BYTES), "lock host memory", err) &&
           memset(self->base.mapped, 0, RS_MAPPED_BYTES) &&
           rs_staging_create(&self->staging, self->stream, err);
}

rs_device *rs_cuda_open(uint32_t index, rs_error *err) {
    rs_device_info info;
    gpu *self = rs_device_describe(index, &info, err) ? rs_alloc(1, sizeof *self, err) : NULL;
    if (!self) return NULL;
    self->index = (int)index;
    self->base = (rs_device){.backend = RS_BACKEND_CUDA,
                             .info = info,
                             .loose = {index, settle, read_loose, allocate_loose, release_loose},
                             .allocate = allocate,
                             .release = release,
                             .write = write_memory,
                             .read = read_memory,
                             .await = await,
                             .add_image = add_image,
                             .drop_image = drop_image,
                             .bind_texture = bind_texture,
                             .unbind_textures = unbind_textures,
                             .enqueue = enqueue,
                             .enqueue_job = enqueue_job,
                             .begin_frame = begin_frame,
                             .end_frame = end_frame,
                             .wait = wait_for_all,
                             .start_copy = start_copy,
                             .finish_copy = finish_copy,
                             .destroy = destroy};
    if (start(self, err)) return &self->base;
    destroy(&self->base);
    return NULL;
}
