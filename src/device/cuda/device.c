/* The CUDA back end. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/cuda/context.h"
#include "device/cuda/copy_out.h"
#include "device/cuda/driver.h"
#include "device/cuda/graph.h"
#include "device/cuda/staging.h"
#include "device/cuda/stopwatch.h"
#include "device/cuda/textures.h"

enum {
    GRAPHS = 8,           /* one for each kind of run that frames are made of */
    BUSY_WARPS = 32,      /* of a multiprocessor, with a cluster each */
    CACHE_PER_SAMPLE = 13 /* bytes: its key, and its share of all else that a frame reads */
};

typedef struct gpu {
    rs_device base;
    int index;
    cudaStream_t stream;
    rs_stopwatch watch;
    rs_copy_out copy;
    rs_counters *counters; /* page-locked */
    rs_staging staging;
    rs_textures textures;
    rs_graph graphs[GRAPHS];
    uint32_t graphs_built;
} gpu;

/* The current device belongs to the thread, so each entry point sets it, after
 * RS_KEEP_CUDA_CONTEXT. */
static bool enter(gpu *self, rs_error *err) {
    return rs_cuda(cudaSetDevice(self->index), "use the device", err);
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
    (void)rs_staging_flush(&self->staging, NULL); /* some of it may be bound for `memory` */
    rs_cuda_release(cudaStreamSynchronize(self->stream));
    rs_cuda_release(cudaFree(memory));
}

static bool write_memory(rs_device *device, void *to, const void *from, size_t bytes,
                         rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    return enter(self, err) && rs_staging_write(&self->staging, to, from, bytes, err);
}

static bool read_memory(rs_device *device, void *to, const void *from, size_t bytes,
                        rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    return enter(self, err) && rs_staging_flush(&self->staging, err) &&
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

static rs_graph *graph_for(gpu *self, const rs_frame *frame, rs_error *err) {
    rs_plan plan;
    if (!rs_plan_frame(frame, &plan, err)) return NULL;
    for (rs_graph *graph = self->graphs; graph < self->graphs + GRAPHS; graph++)
        if (graph->exec && rs_plans_match(&graph->plan, &plan))
            return rs_graph_set_frame(graph, frame, err) ? graph : NULL;
    rs_graph *oldest = &self->graphs[self->graphs_built++ % GRAPHS];
    return rs_graph_build(oldest, &plan, frame, &self->base.info, err) ? oldest : NULL;
}

static bool replay(gpu *self, const rs_frame *frame, rs_error *err) {
    const rs_graph *graph = graph_for(self, frame, err);
    return graph && rs_stopwatch_start(&self->watch, err) &&
           rs_cuda(cudaGraphLaunch(graph->exec, self->stream), "launch the frame", err) &&
           rs_stopwatch_lap(&self->watch, NULL, RS_STAGE_GEOMETRY, err);
}

/* A graph cannot be timed or named in parts, so the profiler's frames do without. */
static bool launch_one_by_one(gpu *self, const rs_frame *frame, rs_error *err) {
    static const char *const stage_names[RS_STAGE_COUNT] = {"geometry", "raster", "shade", "rop"};
    rs_plan plan;
    if (!rs_plan_frame(frame, &plan, err)) return false;
    dim3 grids[RS_MAX_STEPS];
    bool ok = true;
    for (uint32_t i = 0; i < plan.count && ok; i++)
        ok = rs_size_grid(&plan.steps[i].launch, &self->base.info, &grids[i], err);
    ok = ok && rs_stopwatch_start(&self->watch, err);
    for (uint32_t i = 0; i < plan.count && ok; i++) {
        const rs_step *step = &plan.steps[i];
        void *argument = (void *)frame;
        nvtxRangePushA(stage_names[step->stage]);
        ok = rs_cuda(cudaLaunchKernel(step->launch.kernel, grids[i],
                                      (dim3){step->launch.threads, 1, 1}, &argument, 0,
                                      self->stream),
                     "launch a kernel", err) &&
             rs_stopwatch_lap(&self->watch, step->name, step->stage, err);
        nvtxRangePop();
    }
    return ok;
}

static bool run(rs_device *device, const rs_frame *frame, rs_timing *timing, rs_counters *counters,
                rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    gpu *self = (gpu *)device;
    if (!enter(self, err) || !rs_staging_flush(&self->staging, err) ||
        !(timing->by_kernel ? launch_one_by_one : replay)(self, frame, err) ||
        !read_memory(device, self->counters, frame->counters, sizeof *counters, err))
        return false;
    *counters = *self->counters;
    return rs_stopwatch_read(&self->watch, timing, err);
}

static bool dispatch(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                     rs_stage stage, rs_timing *timing, rs_error *err) {
    RS_KEEP_CUDA_CONTEXT;
    if (count == 0) return true;
    gpu *self = (gpu *)device;
    void *parameters[] = {(void *)arguments, &count};
    const dim3 grid = {(count - 1) / RS_JOB_THREADS + 1, 1, 1}, block = {RS_JOB_THREADS, 1, 1};
    return enter(self, err) && rs_staging_flush(&self->staging, err) &&
           (!timing || rs_stopwatch_start(&self->watch, err)) &&
           rs_cuda(cudaLaunchKernel(job->on_gpu(), grid, block, parameters, 0, self->stream),
                   "launch a kernel", err) &&
           (!timing || (rs_stopwatch_lap(&self->watch, job->name, stage, err) &&
                        rs_stopwatch_read(&self->watch, timing, err)));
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
    for (int i = 0; i < GRAPHS; i++) rs_graph_destroy(&self->graphs[i]);
    rs_staging_destroy(&self->staging);
    if (self->counters) rs_cuda_release(cudaFreeHost(self->counters));
    rs_stopwatch_destroy(&self->watch);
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
           rs_kernels_loaded(cudaFuncGetAttributes(&attributes, rs_groups_launch().kernel),
                             &self->base.info, err) &&
           rs_cuda(cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking),
                   "create a stream", err) &&
           rs_stopwatch_create(&self->watch, self->stream, err) &&
           rs_cuda(cudaMallocHost((void **)&self->counters, sizeof *self->counters),
                   "lock host memory", err) &&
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
                             .run = run,
                             .dispatch = dispatch,
                             .start_copy = start_copy,
                             .finish_copy = finish_copy,
                             .destroy = destroy};
    if (start(self, err)) return &self->base;
    destroy(&self->base);
    return NULL;
}
