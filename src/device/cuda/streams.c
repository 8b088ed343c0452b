/* A renderer's work is one sequence, since its frames share their memory. Where it moves from one
 * stream to another, the event `last_work` hands it over.
 *
 * A captured frame waits for that event and records it too, in external event nodes, which act at
 * each replay. A replay can come at any time, so after a capture every call ends by handing over.
 */
#include "device/cuda/gpu.h"

static const char ORDER[] = "order the frame on its stream";

static void use_stream(rs_gpu *self, cudaStream_t stream) {
    self->stream = self->staging.stream = stream;
}

static bool wait_on_stream(const rs_gpu *self, cudaEvent_t event, unsigned flags, rs_error *err) {
    return rs_cuda(cudaStreamWaitEvent(self->stream, event, flags), ORDER, err);
}

/* A capture records `event` at each replay, and `in_capture` for later work in the same graph. */
static bool record(rs_gpu *self, cudaEvent_t event, cudaEvent_t *in_capture, rs_error *err) {
    if (!self->base.capturing) return rs_cuda(cudaEventRecord(event, self->stream), ORDER, err);
    return rs_need_event(in_capture, err) &&
           rs_cuda(cudaEventRecordWithFlags(event, self->stream, cudaEventRecordExternal), ORDER,
                   err) &&
           rs_cuda(cudaEventRecord(*in_capture, self->stream), ORDER, err);
}

static bool hand_over(rs_gpu *self, rs_error *err) {
    const bool flushed = rs_gpu_flush(self, err);
    const bool recorded =
        record(self, self->last_work, &self->last_work_in_capture, flushed ? err : NULL);
    /* As on a stream of another device. Nothing could wait for this work later. */
    if (!recorded && !self->base.capturing) rs_cuda_release(cudaStreamSynchronize(self->stream));
    self->handed_over = true;
    return flushed && recorded;
}

static bool take_own_stream(rs_gpu *self, rs_error *err) {
    if (self->handed_over && !wait_on_stream(self, self->last_work, 0, err)) return false;
    self->handed_over = false;
    return true;
}

static bool take_callers_stream(rs_gpu *self, cudaStream_t stream, rs_error *err) {
    bool capturing = false;
    unsigned long long id = 0;
    if (!rs_cuda(rs_find_capture(stream, &capturing, &id), "use the stream", err) ||
        !(self->handed_over || hand_over(self, err)))
        return false;
    use_stream(self, stream);
    if (!capturing) return wait_on_stream(self, self->last_work, 0, err);
    const bool continues = self->base.captures && id == self->capture_id;
    if (!(continues ? wait_on_stream(self, self->last_work_in_capture, 0, err)
                    : wait_on_stream(self, self->last_work, cudaEventWaitExternal, err)))
        return false;
    self->base.capturing = true;
    self->capture_id = id;
    return true;
}

bool rs_gpu_enter(rs_device *device, void *stream, rs_error *err) {
    rs_gpu *self = (rs_gpu *)device;
    if (self->depth++) return true;
    self->guard = rs_device_guard_begin(device->index, err);
    if (self->guard.ok &&
        (stream ? take_callers_stream(self, stream, err) : take_own_stream(self, err)))
        return true;
    use_stream(self, self->own_stream);
    rs_device_guard_end(&self->guard);
    self->depth = 0;
    return false;
}

bool rs_gpu_leave(rs_device *device, rs_error *err) {
    rs_gpu *self = (rs_gpu *)device;
    if (self->depth > 1) {
        self->depth--;
        return true;
    }
    const bool ok = (self->stream == self->own_stream && !device->captures) || hand_over(self, err);
    if (device->capturing) {
        device->captures++;
        self->captured_textures = self->textures.count;
    }
    device->capturing = false;
    use_stream(self, self->own_stream);
    rs_device_guard_end(&self->guard);
    self->depth = 0;
    return ok;
}

/* A graph cannot wait for what came before its capture, so the host does. */
static bool wait_for_event(const rs_gpu *self, cudaEvent_t event, rs_error *err) {
    return self->base.capturing ? rs_cuda(cudaEventSynchronize(event), ORDER, err)
                                : wait_on_stream(self, event, 0, err);
}

bool rs_gpu_acquire(rs_device *device, rs_block *base, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    rs_gpu_block *block = (rs_gpu_block *)base;
    if (!self) return false;
    /* This renderer's earlier frames are in order already. */
    if (block->writer && block->writer != device && !wait_for_event(self, block->written, err))
        return false;
    for (size_t i = 0; i < block->recorded_count; i++)
        if (!wait_for_event(self, block->consumers.items[i].done, err)) return false;
    if (device->capturing) {
        if (!RS_LIST_PUSH(&self->captured_blocks, block, err)) return false;
        block->references++;
        block->capture_id = self->capture_id;
        base->captured = true;
    }
    block->writer = NULL;
    block->consumer_count = block->recorded_count = 0;
    return true;
}

bool rs_gpu_signal(rs_device *device, rs_block *base, rs_error *err) {
    RS_GPU_SCOPE(self, device, err);
    rs_gpu_block *block = (rs_gpu_block *)base;
    if (!self) return false;
    const bool flushed = rs_gpu_flush(self, err);
    block->writer = device;
    return record(self, block->written, &block->written_in_capture, flushed ? err : NULL) &&
           flushed;
}
