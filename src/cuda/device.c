/* The CUDA back end. */
#include <stdio.h>
#include <stdlib.h>

#include "cuda/graph.h"
#include "cuda/staging.h"
#include "cuda/textures.h"

enum { GRAPHS = 4 }; /* the colour run and the run at pixel centres, each timed or not */

typedef struct gpu {
    rs_device base;
    int index;
    cudaStream_t stream;
    cudaEvent_t started, finished;
    rs_counters *counters; /* page-locked */
    rs_staging staging;
    rs_textures textures;
    rs_graph graphs[GRAPHS];
    uint32_t graphs_built;
} gpu;

/* The current device belongs to the thread, which may also serve other renderers. */
static bool enter(gpu *self, rs_error *err) {
    return rs_cuda(cudaSetDevice(self->index), "use the device", err);
}

static void *allocate(rs_device *device, size_t bytes, rs_error *err) {
    void *memory = NULL;
    char action[48];
    (void)snprintf(action, sizeof action, "allocate %.1f MB", (double)bytes / 1e6);
    return enter((gpu *)device, err) && rs_cuda(cudaMalloc(&memory, bytes), action, err) ? memory
                                                                                         : NULL;
}

static void release(rs_device *device, void *memory) {
    gpu *self = (gpu *)device;
    if (!enter(self, NULL)) return;
    (void)rs_staging_flush(&self->staging, NULL); /* some of it may be bound for `memory` */
    rs_cuda_release(cudaStreamSynchronize(self->stream));
    rs_cuda_release(cudaFree(memory));
}

static bool write_memory(rs_device *device, void *to, const void *from, size_t bytes,
                         rs_error *err) {
    gpu *self = (gpu *)device;
    return enter(self, err) && rs_staging_write(&self->staging, to, from, bytes, err);
}

static bool read_memory(rs_device *device, void *to, const void *from, size_t bytes,
                        rs_error *err) {
    gpu *self = (gpu *)device;
    return enter(self, err) &&
           rs_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, self->stream),
                   "read back", err) &&
           rs_cuda(cudaStreamSynchronize(self->stream), "finish the frame", err);
}

static bool add_image(rs_device *device, const rs_image_data *image, rs_error *err) {
    gpu *self = (gpu *)device;
    return enter(self, err) && rs_textures_add_image(&self->textures, image, self->stream, err);
}

static bool bind_texture(rs_device *device, uint32_t image, rs_texture_record *texture,
                         rs_error *err) {
    gpu *self = (gpu *)device;
    return enter(self, err) && rs_textures_bind(&self->textures, image, texture, err);
}

static void drop_images(rs_device *device) {
    gpu *self = (gpu *)device;
    (void)enter(self, NULL);
    rs_textures_clear(&self->textures);
}

static rs_graph *graph_for(gpu *self, const rs_frame *frame, bool timed, rs_error *err) {
    const rs_plan plan = rs_plan_frame(frame);
    for (rs_graph *graph = self->graphs; graph < self->graphs + GRAPHS; graph++)
        if (graph->exec && graph->timed == timed && rs_plans_match(&graph->plan, &plan))
            return rs_graph_set_frame(graph, frame, err) ? graph : NULL;
    rs_graph *oldest = &self->graphs[self->graphs_built++ % GRAPHS];
    return rs_graph_build(oldest, &plan, frame, timed, &self->base.info, err) ? oldest : NULL;
}

static bool run(rs_device *device, const rs_frame *frame, bool time_kernels, rs_timing *timing,
                rs_counters *counters, rs_error *err) {
    gpu *self = (gpu *)device;
    if (!enter(self, err) || !rs_staging_flush(&self->staging, err)) return false;
    const rs_graph *graph = graph_for(self, frame, time_kernels, err);
    float ms = 0;
    if (!graph || !rs_cuda(cudaEventRecord(self->started, self->stream), "time the frame", err) ||
        !rs_cuda(cudaGraphLaunch(graph->exec, self->stream), "launch the frame", err) ||
        !rs_cuda(cudaEventRecord(self->finished, self->stream), "time the frame", err) ||
        !read_memory(device, self->counters, frame->counters, sizeof *counters, err) ||
        !rs_cuda(cudaEventElapsedTime(&ms, self->started, self->finished), "time the frame", err))
        return false;
    *counters = *self->counters;
    timing->frame_ms += ms;
    return !time_kernels || rs_graph_read_times(graph, timing, err);
}

static void destroy(rs_device *device) {
    gpu *self = (gpu *)device;
    drop_images(device);
    for (int i = 0; i < GRAPHS; i++) rs_graph_destroy(&self->graphs[i]);
    rs_staging_destroy(&self->staging);
    if (self->counters) rs_cuda_release(cudaFreeHost(self->counters));
    if (self->started) rs_cuda_release(cudaEventDestroy(self->started));
    if (self->finished) rs_cuda_release(cudaEventDestroy(self->finished));
    if (self->stream) rs_cuda_release(cudaStreamDestroy(self->stream));
    free(self);
}

static bool start(gpu *self, rs_error *err) {
    struct cudaFuncAttributes attributes; /* asking fails if the build has no code for this card */
    return enter(self, err) &&
           rs_cuda(cudaFuncGetAttributes(&attributes, rs_begin_launch().kernel), "load the kernels",
                   err) &&
           rs_cuda(cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking),
                   "create a stream", err) &&
           rs_cuda(cudaEventCreate(&self->started), "create an event", err) &&
           rs_cuda(cudaEventCreate(&self->finished), "create an event", err) &&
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
                             .allocate = allocate,
                             .release = release,
                             .write = write_memory,
                             .read = read_memory,
                             .add_image = add_image,
                             .bind_texture = bind_texture,
                             .drop_images = drop_images,
                             .run = run,
                             .destroy = destroy};
    if (start(self, err)) return &self->base;
    destroy(&self->base);
    return NULL;
}
