/* Passes are recorded, and go on the stream in batches that can run as graphs. Small uploads are
 * kernels among them. Only a large one, which goes through the staging ring, ends a batch. */
#include <nvtx3/nvToolsExt.h>

#include "device/cuda/gpu.h"
#include "kernels/core/upload.h"

enum { SMALL_WRITE_BYTES = 4 * RS_UPLOAD_BYTES }; /* more kernels would cost more than a copy */

cudaError_t rs_gpu_load_kernel(void) {
    struct cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, rs_upload_job.on_gpu());
}

/* ---- Launching ------------------------------------------------------------------------------ */

/* A graph cannot be timed or named in parts, so the profiler's frames do without. */
static bool launch_timed(rs_gpu *self, rs_error *err) {
    static const char *const stage_names[RS_STAGE_COUNT] = {"geometry", "raster", "shade", "rop"};
    bool ok = rs_timer_start(&self->timer, self->stream, err);
    for (uint32_t i = 0; i < self->pending.count && ok; i++) {
        const rs_command *command = &self->pending.commands[i];
        nvtxRangePushA(stage_names[command->stage]);
        ok = rs_command_launch(&self->pending, i, self->stream, err) &&
             rs_timer_lap(&self->timer, self->stream,
                          (rs_lap){command->name, command->stage, command->phase}, err);
        nvtxRangePop();
    }
    return ok && rs_timer_read(&self->timer, &self->base.timing, err);
}

static bool launch(rs_gpu *self, rs_error *err) {
    cudaGraphExec_t exec = NULL;
    if (!self->base.capturing && !rs_graph_for(&self->graphs, &self->pending, &exec, err))
        return false;
    if (self->timer_state == RS_TIMER_ARMED) {
        if (!rs_timer_start(&self->timer, self->stream, err)) return false;
        self->timer_state = RS_TIMER_RUNNING;
    }
    if (exec) return rs_cuda(cudaGraphLaunch(exec, self->stream), "launch the frame", err);
    for (uint32_t i = 0; i < self->pending.count; i++)
        if (!rs_command_launch(&self->pending, i, self->stream, err)) return false;
    return true;
}

static bool submit(rs_gpu *self, rs_error *err) {
    if (self->pending.count == 0) return true;
    const bool timed = self->timer_state == RS_TIMER_ARMED && self->base.timing.by_kernel;
    const bool ok = timed ? launch_timed(self, err) : launch(self, err);
    self->pending.count = self->pending.bytes = 0;
    return ok;
}

static bool add_command(rs_gpu *self, rs_command command, const void *arguments, rs_error *err) {
    command.phase = self->base.timing.phase;
    return rs_commands_add(&self->pending, command, arguments) ||
           (submit(self, err) && rs_commands_add(&self->pending, command, arguments));
}

static rs_command command_of(const rs_job *job, uint32_t count, rs_stage stage) {
    const rs_launch launch = {job->on_gpu(), RS_JOB_THREADS,
                              .blocks = {(count - 1) / RS_JOB_THREADS + 1, 1, 1}};
    return (rs_command){job->name, stage, launch, count, .bytes = (uint32_t)job->size};
}

/* ---- Uploads -------------------------------------------------------------------------------- */

static bool write_by_kernels(rs_gpu *self, uint8_t *to, const uint8_t *from, size_t bytes,
                             rs_error *err) {
    for (size_t done = 0; done < bytes; done += RS_UPLOAD_BYTES) {
        const uint32_t part = rs_umin((uint32_t)(bytes - done), RS_UPLOAD_BYTES);
        rs_upload_args upload = {0};
        upload.to = to + done;
        memcpy(upload.bytes, from + done, part);
        if (!add_command(self, command_of(&rs_upload_job, part, RS_STAGE_GEOMETRY), &upload, err))
            return false;
    }
    return true;
}

/* Replays cannot read the staging ring. They read a copy on the device, which is never released. */
static bool write_in_capture(rs_gpu *self, void *to, const void *from, size_t bytes,
                             rs_error *err) {
    void *copy = rs_gpu_allocate(&self->base, bytes, err);
    return copy &&
           rs_cuda(cudaMemcpyAsync(copy, from, bytes, cudaMemcpyHostToDevice, self->own_stream),
                   "upload", err) &&
           rs_cuda(cudaStreamSynchronize(self->own_stream), "upload", err) && submit(self, err) &&
           rs_cuda(cudaMemcpyAsync(to, copy, bytes, cudaMemcpyDeviceToDevice, self->stream),
                   "upload", err);
}

/* While bytes wait in the staging ring, no commands are pending and none are gathered. */
static bool end_writes(rs_gpu *self, rs_error *err) {
    const size_t bytes = self->gathered.count;
    if (bytes == 0) return rs_staging_flush(&self->staging, err);
    self->gathered.count = 0;
    return bytes <= SMALL_WRITE_BYTES
               ? write_by_kernels(self, self->gathered_to, self->gathered.items, bytes, err)
               : write_in_capture(self, self->gathered_to, self->gathered.items, bytes, err);
}

bool rs_gpu_write(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err) {
    if (bytes == 0) return true;
    RS_GPU_SCOPE(self, device, err);
    if (!self) return false;
    if (rs_staging_continues(&self->staging, to))
        return rs_staging_write(&self->staging, to, from, bytes, err);
    if (self->gathered.count == 0 || to != self->gathered_to + self->gathered.count) {
        if (!end_writes(self, err)) return false;
        self->gathered_to = to;
    }
    const size_t before = self->gathered.count;
    if (before + bytes > SMALL_WRITE_BYTES && !device->capturing) {
        self->gathered.count = 0;
        return submit(self, err) &&
               rs_staging_write(&self->staging, self->gathered_to, self->gathered.items, before,
                                err) &&
               rs_staging_write(&self->staging, to, from, bytes, err);
    }
    if (!RS_LIST_RESERVE(&self->gathered, before + bytes, err)) return false;
    memcpy(self->gathered.items + before, from, bytes);
    self->gathered.count += bytes;
    return true;
}

/* ---- Passes and frames ---------------------------------------------------------------------- */

bool rs_gpu_flush(rs_gpu *self, rs_error *err) {
    const bool written = end_writes(self, err);
    return submit(self, written ? err : NULL) && written;
}

static bool record(rs_device *device, rs_command command, const void *arguments, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    return self && end_writes(self, err) &&
           rs_size_grid(&self->grids, device->info.processors, &command.launch, err) &&
           add_command(self, command, arguments, err);
}

bool rs_gpu_enqueue(rs_device *device, const rs_compute_pass *pass, const void *arguments,
                    size_t bytes, rs_error *err) {
    if (!pass->on_gpu) return true;
    const rs_command command = {pass->name, pass->stage, pass->on_gpu(arguments),
                                .bytes = (uint32_t)bytes, .branch = pass->branch};
    return record(device, command, arguments, err);
}

bool rs_gpu_enqueue_job(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                        rs_stage stage, rs_error *err) {
    return count == 0 || record(device, command_of(job, count, stage), arguments, err);
}

static bool only_uploads_are_pending(const rs_gpu *self) {
    for (uint32_t i = 0; i < self->pending.count; i++)
        if (self->pending.commands[i].launch.kernel != rs_upload_job.on_gpu()) return false;
    return true;
}

/* Earlier passes stay out of the frame's time. Small uploads, such as those of moved instances,
 * join its graph, unless each kernel is timed. */
bool rs_gpu_begin_frame(rs_device *device, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    if (!self) return false;
    self->timer_state = RS_TIMER_IDLE;
    if (!device->timing.wanted) return true;
    if ((device->timing.by_kernel || !only_uploads_are_pending(self)) && !rs_gpu_flush(self, err))
        return false;
    self->timer_state = RS_TIMER_ARMED;
    return true;
}

bool rs_gpu_end_frame(rs_device *device, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    if (!self) return false;
    const bool flushed = rs_gpu_flush(self, err);
    const bool timed = flushed && self->timer_state == RS_TIMER_RUNNING;
    self->timer_state = RS_TIMER_IDLE;
    if (!timed) return flushed;
    if (!rs_timer_lap(&self->timer, self->stream, (rs_lap){0}, err)) return false;
    self->timer_state = RS_TIMER_STOPPED;
    return true;
}

bool rs_gpu_wait(rs_device *device, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    if (!self) return false;
    if (device->capturing)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "this frame waits for the GPU, so it cannot be captured in a CUDA graph");
    const bool flushed = rs_gpu_flush(self, err);
    if (!rs_cuda(cudaStreamSynchronize(self->stream), "finish the frame", flushed ? err : NULL) ||
        !flushed)
        return false;
    if (self->timer_state != RS_TIMER_STOPPED) return true;
    self->timer_state = RS_TIMER_IDLE;
    return rs_timer_read(&self->timer, &device->timing, err);
}
