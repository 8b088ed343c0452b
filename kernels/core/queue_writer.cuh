/* A warp's entries for one queue, gathered in shared memory. An atomic for every few would make
 * the warp wait each time, and all warps wait on one address. */
#ifndef RS_CORE_QUEUE_WRITER_CUH
#define RS_CORE_QUEUE_WRITER_CUH

#include "kernels/core/kernel.cuh"

enum { RS_WRITER_SIZE = 3 * RS_WARP };

template <typename entry>
struct rs_queue_writer {
    entry *held; /* RS_WRITER_SIZE of them */
    entry *queue;
    uint64_t *length;
    uint32_t capacity, count;
};

template <typename entry>
RS_SHARED void rs_flush(rs_queue_writer<entry> *box) {
    if (box->count == 0) return;
    __syncwarp();
    const uint64_t first = __shfl_sync(
        RS_ALL_LANES, rs_lane() == 0 ? atomicAdd((unsigned long long *)box->length, box->count) : 0,
        0);
    RS_ROLLED
    for (uint32_t i = rs_lane(); i < box->count && first + i < box->capacity; i += RS_WARP)
        box->queue[first + i] = box->held[i];
    __syncwarp();
    box->count = 0;
}

/* All lanes call it together. */
template <typename entry>
RS_SHARED void rs_post(rs_queue_writer<entry> *box, bool wanted, entry item) {
    const uint32_t lanes = __ballot_sync(RS_ALL_LANES, wanted);
    if (wanted) box->held[box->count + rs_rank_among(lanes)] = item;
    box->count += __popc(lanes);
    if (box->count > RS_WRITER_SIZE - RS_WARP) rs_flush(box);
}

#endif
