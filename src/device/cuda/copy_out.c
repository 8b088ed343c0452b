#include "device/cuda/copy_out.h"

static const char COPY[] = "copy the frame out";

static bool make_room(rs_copy_out *copy, size_t bytes, rs_error *err) {
    if (bytes <= copy->capacity) return rs_copy_out_finish(copy, err) != NULL;
    rs_copy_out_destroy(copy);
    const bool ok = rs_cuda(cudaStreamCreateWithFlags(&copy->stream, cudaStreamNonBlocking),
                            "create a stream", err) &&
                    rs_need_event(&copy->set_aside, err) &&
                    rs_cuda(cudaMalloc(&copy->on_device, bytes), COPY, err) &&
                    rs_cuda(cudaMallocHost(&copy->on_host, bytes), "lock host memory", err);
    if (ok) copy->capacity = bytes;
    return ok;
}

bool rs_copy_out_start(rs_copy_out *copy, cudaStream_t drawing, const void *from, size_t bytes,
                       rs_error *err) {
    return make_room(copy, bytes, err) &&
           rs_cuda(cudaMemcpyAsync(copy->on_device, from, bytes, cudaMemcpyDeviceToDevice, drawing),
                   COPY, err) &&
           rs_cuda(cudaEventRecord(copy->set_aside, drawing), COPY, err) &&
           rs_cuda(cudaStreamWaitEvent(copy->stream, copy->set_aside, 0), COPY, err) &&
           rs_cuda(cudaMemcpyAsync(copy->on_host, copy->on_device, bytes, cudaMemcpyDeviceToHost,
                                   copy->stream),
                   COPY, err);
}

const void *rs_copy_out_finish(const rs_copy_out *copy, rs_error *err) {
    return rs_cuda(cudaStreamSynchronize(copy->stream), COPY, err) ? copy->on_host : NULL;
}

void rs_copy_out_destroy(rs_copy_out *copy) {
    if (copy->stream) {
        rs_cuda_release(cudaStreamSynchronize(copy->stream));
        rs_cuda_release(cudaStreamDestroy(copy->stream));
    }
    rs_drop_event(copy->set_aside);
    if (copy->on_device) rs_cuda_release(cudaFree(copy->on_device));
    if (copy->on_host) rs_cuda_release(cudaFreeHost(copy->on_host));
    *copy = (rs_copy_out){0};
}
