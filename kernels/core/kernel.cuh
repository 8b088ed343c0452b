/* What every kernel shares: its position in the grid, and warp operations. */
#ifndef RS_CORE_KERNEL_CUH
#define RS_CORE_KERNEL_CUH

#include "kernels/core/atomics.h"
#include "kernels/core/launch.h"

/* Before a kernel's argument. It stays in the constant bank even though its address is taken. */
#define RS_ARGS const __grid_constant__

#define RS_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum : unsigned { RS_WARP = 32, RS_ALL_LANES = 0xFFFFFFFF };

/* For launch bounds. Turing's multiprocessors hold 1,024 threads, and later ones 1,536 or more. */
#if __CUDA_ARCH__ >= 800
#define RS_BLOCKS_AT_MOST(threads, blocks)                                                         \
    ((blocks) * (threads) > 1536 ? 1536 / (threads) : (blocks))
#else
#define RS_BLOCKS_AT_MOST(threads, blocks)                                                         \
    ((blocks) * (threads) > 1024 ? 1024 / (threads) : (blocks))
#endif

static inline uint32_t rs_blocks_for(size_t items, uint32_t items_per_block) {
    return items ? (uint32_t)((items + items_per_block - 1) / items_per_block) : 1;
}

RS_SHARED void rs_prefetch(const void *address) {
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

RS_SHARED void rs_prefetch_to_l2(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

RS_SHARED uint32_t rs_lane() {
    return threadIdx.x % RS_WARP;
}

RS_SHARED uint32_t rs_thread_in_grid() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

RS_SHARED uint32_t rs_threads_in_grid() {
    return gridDim.x * blockDim.x;
}

/* All lanes call it together. The shuffle tells the compiler that they get the same number, and so
 * that they stay together in loops which depend on it. */
RS_SHARED uint32_t rs_warp_in_block() {
    return __shfl_sync(RS_ALL_LANES, threadIdx.x / RS_WARP, 0);
}

/* Consecutive warps are in different blocks, so a short queue spreads over all multiprocessors. */
RS_SHARED uint32_t rs_warp_in_grid() {
    return rs_warp_in_block() * gridDim.x + blockIdx.x;
}

RS_SHARED uint32_t rs_warps_in_grid() {
    return rs_threads_in_grid() / RS_WARP;
}

/* How many of `lanes` are below this one. */
RS_SHARED uint32_t rs_rank_among(uint32_t lanes) {
    uint32_t below;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
    return __popc(lanes & below);
}

/* Lanes that arrive together with the same `name` pass the same counter, and share an atomic. */
RS_SHARED uint32_t rs_increment_own(uint32_t *counter, uint32_t name) {
    const uint32_t active = __activemask(), lanes = __match_any_sync(active, name),
                   rank = rs_rank_among(lanes);
    const uint32_t first = rank == 0 ? atomicAdd(counter, __popc(lanes)) : 0;
    return __shfl_sync(active, first, rs_lowest_bit(lanes)) + rank;
}

RS_SHARED uint32_t rs_warp_max(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(RS_ALL_LANES, value);
#else
    for (int distance = 16; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(RS_ALL_LANES, value, distance));
    return value;
#endif
}

RS_SHARED uint32_t rs_warp_or(uint32_t bits) {
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(RS_ALL_LANES, bits);
#else
    for (int distance = 16; distance > 0; distance /= 2)
        bits |= __shfl_xor_sync(RS_ALL_LANES, bits, distance);
    return bits;
#endif
}

RS_SHARED uint32_t rs_warp_sum(uint32_t value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(RS_ALL_LANES, value, distance);
    return value;
}

/* Of this lane's value and those of the lanes below. */
template <typename Number>
RS_SHARED Number rs_warp_inclusive_sum(Number value) {
    RS_UNROLL
    for (uint32_t distance = 1; distance < RS_WARP; distance *= 2) {
        const Number below = __shfl_up_sync(RS_ALL_LANES, value, distance);
        if (rs_lane() >= distance) value += below;
    }
    return value;
}

RS_SHARED uint32_t rs_warp_min(uint32_t value) {
    return ~rs_warp_max(~value);
}

#endif
