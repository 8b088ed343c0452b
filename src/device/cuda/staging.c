#include "device/cuda/staging.h"

#include <string.h>

#include "base/parallel.h"
#include "device/cuda/context.h"

enum {
    COPY_BYTES = 2 << 20,        /* at most; enough to hide a copy's overhead */
    RING_BYTES = 2 * COPY_BYTES, /* locking more slows the start */
    COPY_ALIGNMENT = 256,
    /* One core fills the ring at a tenth of what the bus takes, so long writes are shared. */
    SHARED_BYTES = 64 << 20,
    SHARES = 8
};

bool rs_staging_create(rs_staging *staging, cudaStream_t stream, rs_error *err) {
    *staging = (rs_staging){.stream = stream};
    return rs_cuda(cudaMallocHost((void **)&staging->memory, RING_BYTES), "lock host memory", err);
}

void rs_staging_destroy(rs_staging *staging) {
    for (int i = 0; i < RS_STAGED_COPIES; i++) rs_drop_event(staging->copies[i].done);
    if (staging->memory) rs_cuda_release(cudaFreeHost(staging->memory));
}

static uint8_t *head_of(const rs_staging *staging) {
    return staging->memory + staging->head % RING_BYTES;
}

/* A copy stays within one half of the ring, so that the other can be filled meanwhile. */
static size_t longest_copy(const rs_staging *staging) {
    return COPY_BYTES - staging->head % COPY_BYTES;
}

/* Waits until `bytes` at the head, and an event for their copy, are free. */
static bool make_room(rs_staging *staging, size_t bytes, rs_error *err) {
    while (staging->started - staging->finished == RS_STAGED_COPIES ||
           (staging->started > staging->finished &&
            staging->head + bytes - staging->tail > RING_BYTES)) {
        const size_t oldest = staging->finished++ % RS_STAGED_COPIES;
        staging->tail = staging->copies[oldest].end;
        if (!rs_cuda(cudaEventSynchronize(staging->copies[oldest].done), "upload", err))
            return false;
    }
    return rs_need_event(&staging->copies[staging->started % RS_STAGED_COPIES].done, err);
}

/* After a copy of `bytes` at the head has been queued. */
static bool advance(rs_staging *staging, size_t bytes, cudaError_t queued, rs_error *err) {
    const size_t newest = staging->started++ % RS_STAGED_COPIES;
    staging->head += (bytes + COPY_ALIGNMENT - 1) / COPY_ALIGNMENT * COPY_ALIGNMENT;
    staging->copies[newest].end = staging->head;
    return rs_cuda(queued, "upload", err) &&
           rs_cuda(cudaEventRecord(staging->copies[newest].done, staging->stream), "upload", err);
}

bool rs_staging_flush(rs_staging *staging, rs_error *err) {
    const size_t bytes = staging->waiting;
    if (bytes == 0) return true;
    staging->waiting = 0;
    const cudaError_t queued = cudaMemcpyAsync(staging->destination, head_of(staging), bytes,
                                               cudaMemcpyHostToDevice, staging->stream);
    return advance(staging, bytes, queued, err);
}

bool rs_staging_write_rows(rs_staging *staging, cudaArray_t to, const uint8_t *from,
                           size_t row_bytes, size_t rows, rs_error *err) {
    if (!rs_staging_flush(staging, err)) return false;
    for (size_t row = 0; row < rows;) {
        if (longest_copy(staging) < row_bytes) staging->head += longest_copy(staging);
        const size_t most = longest_copy(staging) / row_bytes;
        const size_t count = rows - row < most ? rows - row : most, bytes = count * row_bytes;
        if (!make_room(staging, bytes, err)) return false;
        memcpy(head_of(staging), from + row * row_bytes, bytes);
        const cudaError_t queued =
            cudaMemcpy2DToArrayAsync(to, 0, row, head_of(staging), row_bytes, row_bytes, count,
                                     cudaMemcpyHostToDevice, staging->stream);
        if (!advance(staging, bytes, queued, err)) return false;
        row += count;
    }
    return true;
}

static bool write_in_turn(rs_staging *staging, void *to, const void *from, size_t bytes,
                          rs_error *err) {
    for (size_t done = 0; done < bytes;) {
        uint8_t *next = (uint8_t *)to + done;
        if (!rs_staging_continues(staging, next) || staging->waiting == longest_copy(staging)) {
            if (!rs_staging_flush(staging, err)) return false;
            staging->destination = next;
        }
        const size_t room = longest_copy(staging) - staging->waiting;
        const size_t part = bytes - done < room ? bytes - done : room;
        if (!make_room(staging, staging->waiting + part, err)) return false;
        memcpy(head_of(staging) + staging->waiting, (const uint8_t *)from + done, part);
        staging->waiting += part;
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
    RS_DEVICE_GUARD(guard, (uint32_t)write->device, err);
    if (guard.ok && rs_staging_create(&own, write->stream, err) &&
        write_in_turn(&own, write->to + first, write->from + first, end - first, err))
        (void)rs_staging_flush(&own, err);
    (void)rs_cuda(cudaStreamSynchronize(write->stream), "upload", err);
    rs_staging_destroy(&own);
}

bool rs_staging_write(rs_staging *staging, void *to, const void *from, size_t bytes,
                      rs_error *err) {
    /* On other threads, cudaStreamPerThread would name other streams. */
    if (bytes < SHARED_BYTES || staging->stream == cudaStreamPerThread)
        return write_in_turn(staging, to, from, bytes, err);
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
