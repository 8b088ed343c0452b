/* A warp's entries for one queue, gathered in shared memory. An atomic for every few would make
 * the warp wait each time, and all warps wait on one address. */
#ifndef RS_CORE_QUEUE_WRITER_CUH
#define RS_CORE_QUEUE_WRITER_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/core/queue.h"

enum { RS_WRITER_SIZE = 3 * RS_WARP };

template <typename entry>
struct rs_queue_writer {
    entry *held; /* RS_WRITER_SIZE of them */
    const rs_queue *queue;
    uint32_t count;
};

template <typename entry>
RS_SHARED void rs_flush(rs_queue_writer<entry> *writer) {
    if (writer->count == 0) return;
    __syncwarp();
    const uint64_t first = __shfl_sync(
        RS_ALL_LANES,
        rs_lane() == 0 ? atomicAdd((unsigned long long *)writer->queue->length, writer->count) : 0,
        0);
    RS_ROLLED
    for (uint32_t i = rs_lane(); i < writer->count && first + i < writer->queue->capacity;
         i += RS_WARP)
        ((entry *)writer->queue->entries)[first + i] = writer->held[i];
    __syncwarp();
    writer->count = 0;
}

/* All lanes call it together. */
template <typename entry>
RS_SHARED void rs_push(rs_queue_writer<entry> *writer, bool wanted, entry item) {
    const uint32_t lanes = __ballot_sync(RS_ALL_LANES, wanted);
    if (wanted) writer->held[writer->count + rs_rank_among(lanes)] = item;
    writer->count += __popc(lanes);
    if (writer->count > RS_WRITER_SIZE - RS_WARP) rs_flush(writer);
}

#endif
