/* A warp's medium and large triangles, gathered in shared memory. A queue's length takes under one
 * atomic a nanosecond, so each must claim many entries, and they are then written in whole lines.
 */
#ifndef RS_RASTER_TRIANGLE_WRITER_CUH
#define RS_RASTER_TRIANGLE_WRITER_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/raster/setup.h"

enum { RS_HELD_TRIANGLES = 2 * RS_WARP };

/* Medium triangles fill it from the start, and large ones from the end. */
struct rs_triangle_writer {
    rs_triangle *held; /* RS_HELD_TRIANGLES of them */
    uint32_t medium, large;
};

/* Lane RS_SIZE_MEDIUM and lane RS_SIZE_LARGE each look after that queue. */
RS_SHARED uint32_t rs_held_for_lane(const rs_triangle_writer *writer) {
    return rs_lane() == RS_SIZE_MEDIUM  ? writer->medium
           : rs_lane() == RS_SIZE_LARGE ? writer->large
                                        : 0;
}

RS_SHARED uint32_t rs_claim_for_lane(const rs_raster_args *raster, uint32_t count) {
    if (!count) return 0;
    uint64_t *length = rs_lane() == RS_SIZE_MEDIUM ? raster->triangles[RS_SIZE_MEDIUM].length
                                                   : raster->triangles[RS_SIZE_LARGE].length;
    return (uint32_t)min(atomicAdd((unsigned long long *)length, count), 1ULL << 31);
}

/* `claimed` is the first entry in the lane's queue. */
RS_SHARED void rs_write_held(const rs_raster_args *raster, rs_triangle_writer *writer,
                             uint32_t claimed) {
    constexpr uint32_t PIECES = sizeof(rs_triangle) / sizeof(uint4);
    __syncwarp();
    RS_UNROLL
    for (int size = RS_SIZE_MEDIUM; size <= RS_SIZE_LARGE; size++) {
        const uint32_t first = __shfl_sync(RS_ALL_LANES, claimed, size);
        const uint32_t count = size == RS_SIZE_MEDIUM ? writer->medium : writer->large;
        const uint32_t room = max(raster->triangles[size].capacity, first) - first;
        const uint4 *from =
            (const uint4 *)&writer->held[size == RS_SIZE_MEDIUM ? 0 : RS_HELD_TRIANGLES - count];
        uint4 *to = (uint4 *)(rs_queued_triangles(raster, (rs_size)size) + first);
        RS_ROLLED
        for (uint32_t i = rs_lane(); i < min(count, room) * PIECES; i += RS_WARP) to[i] = from[i];
    }
    __syncwarp();
    writer->medium = writer->large = 0;
}

/* As rs_queue_triangle. All lanes call it together. */
RS_SHARED void rs_push_triangle(const rs_raster_args *raster, rs_triangle_writer *writer,
                                bool wanted, rs_size size, const rs_triangle *triangle) {
    const bool is_large = size == RS_SIZE_LARGE, is_held = wanted && size != RS_SIZE_HUGE;
    const uint32_t medium = __ballot_sync(RS_ALL_LANES, is_held && !is_large);
    const uint32_t large = __ballot_sync(RS_ALL_LANES, is_held && is_large);
    if (is_held)
        writer->held[is_large ? RS_HELD_TRIANGLES - 1 - writer->large - rs_rank_among(large)
                              : writer->medium + rs_rank_among(medium)] = *triangle;
    if (wanted && !is_held) (void)rs_queue_triangle(raster, RS_SIZE_HUGE, triangle);
    writer->medium += __popc(medium);
    writer->large += __popc(large);
    if (writer->medium + writer->large > RS_HELD_TRIANGLES - RS_WARP)
        rs_write_held(raster, writer, rs_claim_for_lane(raster, rs_held_for_lane(writer)));
}

/* Writes what is left. The warps of a block call it together, and share one claim. */
template <uint32_t WARPS>
RS_SHARED void rs_flush_block(const rs_raster_args *raster, rs_triangle_writer *writer) {
    constexpr uint32_t QUEUES = RS_SIZE_LARGE + 1;
    __shared__ uint32_t counts[WARPS][QUEUES], firsts[QUEUES];
    const uint32_t warp = threadIdx.x / RS_WARP, queue = rs_lane() % QUEUES;
    if (rs_lane() < QUEUES) counts[warp][queue] = rs_held_for_lane(writer);
    if (!__syncthreads_or(writer->medium | writer->large)) return;
    uint32_t total = 0, before = 0;
    RS_UNROLL
    for (uint32_t i = 0; i < WARPS; i++) {
        if (i == warp) before = total;
        total += counts[i][queue];
    }
    if (threadIdx.x < QUEUES) firsts[queue] = rs_claim_for_lane(raster, total);
    __syncthreads();
    rs_write_held(raster, writer, firsts[queue] + before);
}

#endif
