#include "device/cuda/staging.h"

#include <string.h>

#include "base/parallel.h"

enum {
    BUFFER_BYTES = 2 << 20, /* enough to hide a copy's overhead; locking more slows the start */
    /* One core fills buffers at a tenth of what the bus takes, so long writes are shared. */
    SHARED_BYTES = 64 << 20,
    SHARES = 8
};

bool rs_staging_create(rs_staging *staging, cudaStream_t stream, rs_error *err) {
    *staging = (rs_staging){.stream = stream};
    bool ok = rs_cuda(cudaMallocHost((void **)&staging->memory, (size_t)2 * BUFFER_BYTES),
                      "lock host memory", err);
    for (int i = 0; i < 2 && ok; i++)
        ok = rs_cuda(cudaEventCreateWithFlags(&staging->copied[i], cudaEventDisableTiming),
                     "create an event", err);
    return ok;
}

void rs_staging_destroy(rs_staging *staging) {
    for (int i = 0; i < 2; i++)
        if (staging->copied[i]) rs_cuda_release(cudaEventDestroy(staging->copied[i]));
    if (staging->memory) rs_cuda_release(cudaFreeHost(staging->memory));
}

static uint8_t *current_buffer(const rs_staging *staging) {
    return staging->memory + (size_t)staging->current * BUFFER_BYTES;
}

/* After a copy from the current buffer has been queued, waits until the other is free. */
static bool swap_buffers(rs_staging *staging, cudaError_t queued, rs_error *err) {
    cudaEvent_t copied = staging->copied[staging->current];
    staging->current ^= 1;
    return rs_cuda(queued, "upload", err) &&
           rs_cuda(cudaEventRecord(copied, staging->stream), "upload", err) &&
           rs_cuda(cudaEventSynchronize(staging->copied[staging->current]), "upload", err);
}

bool rs_staging_flush(rs_staging *staging, rs_error *err) {
    if (staging->waiting == 0) return true;
    const cudaError_t queued =
        cudaMemcpyAsync(staging->destination, current_buffer(staging), staging->waiting,
                        cudaMemcpyHostToDevice, staging->stream);
    staging->waiting = 0;
    return swap_buffers(staging, queued, err);
}

bool rs_staging_write_rows(rs_staging *staging, cudaArray_t to, const uint8_t *from,
                           size_t row_bytes, size_t rows, rs_error *err) {
    const size_t most = BUFFER_BYTES / row_bytes;
    bool ok = rs_staging_flush(staging, err);
    for (size_t row = 0; ok && row < rows; row += most) {
        const size_t count = rows - row < most ? rows - row : most;
        memcpy(current_buffer(staging), from + row * row_bytes, count * row_bytes);
        const cudaError_t queued =
            cudaMemcpy2DToArrayAsync(to, 0, row, current_buffer(staging), row_bytes, row_bytes,
                                     count, cudaMemcpyHostToDevice, staging->stream);
        ok = swap_buffers(staging, queued, err);
    }
    return ok;
}

static bool write_in_turn(rs_staging *staging, void *to, const void *from, size_t bytes,
                          rs_error *err) {
    for (size_t done = 0; done < bytes;) {
        uint8_t *next = (uint8_t *)to + done;
        size_t offset = (uintptr_t)next - (uintptr_t)staging->destination;
        if (staging->waiting == 0 || offset != staging->waiting || offset >= BUFFER_BYTES) {
            if (!rs_staging_flush(staging, err)) return false;
            staging->destination = next;
            offset = 0;
        }
        const size_t room = BUFFER_BYTES - offset, part = bytes - done < room ? bytes - done : room;
        memcpy(current_buffer(staging) + offset, (const uint8_t *)from + done, part);
        staging->waiting = offset + part;
        done += part;
    }
    return true;
}

typedef struct shared_write {
    int device;
    cudaStream_t stream;
    uint8_t *to;
    const uint8_t *from;
    size_t bytes;
    rs_error errors[SHARES];
} shared_write;

static void write_share(void *context, size_t share) {
    shared_write *write = context;
    const size_t first = write->bytes * share / SHARES, end = write->bytes * (share + 1) / SHARES;
    rs_error *err = &write->errors[share];
    rs_staging own = {0};
    if (rs_cuda(cudaSetDevice(write->device), "use the device", err) &&
        rs_staging_create(&own, write->stream, err) &&
        write_in_turn(&own, write->to + first, write->from + first, end - first, err))
        (void)rs_staging_flush(&own, err);
    (void)rs_cuda(cudaStreamSynchronize(write->stream), "upload", err);
    rs_staging_destroy(&own);
}

bool rs_staging_write(rs_staging *staging, void *to, const void *from, size_t bytes,
                      rs_error *err) {
    if (bytes < SHARED_BYTES) return write_in_turn(staging, to, from, bytes, err);
    shared_write write = {.stream = staging->stream, .to = to, .from = from, .bytes = bytes};
    if (!rs_staging_flush(staging, err) ||
        !rs_cuda(cudaGetDevice(&write.device), "use the device", err))
        return false;
    rs_parallel_for(0, SHARES, write_share, &write);
    for (int i = 0; i < SHARES; i++)
        if (write.errors[i].status != RS_OK)
            return rs_fail(err, write.errors[i].status, "%s", write.errors[i].message);
    return true;
}
