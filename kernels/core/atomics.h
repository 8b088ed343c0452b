/* Atomic operations, on either back end. */
#ifndef RS_CORE_ATOMICS_H
#define RS_CORE_ATOMICS_H

#include "kernels/core/shared.h"

#ifdef __CUDACC__

/* The lanes that arrive together, which all pass the same counter, share one atomic. */
RS_SHARED uint64_t rs_atomic_increment(uint64_t *counter) {
    const unsigned lanes = __activemask(), lane = threadIdx.x % 32;
    const int leader = rs_lowest_bit(lanes);
    unsigned long long first = 0;
    if (lane == (unsigned)leader) first = atomicAdd((unsigned long long *)counter, __popc(lanes));
    return __shfl_sync(lanes, first, leader) + __popc(lanes & ((1U << lane) - 1));
}

RS_SHARED uint64_t rs_atomic_load(const uint64_t *slot) {
    return __ldcg((const unsigned long long *)slot);
}

/* Reading the slot first would make the thread wait, where the bare atomic does not. */
RS_SHARED void rs_atomic_max(uint64_t *slot, uint64_t value) {
    atomicMax((unsigned long long *)slot, value);
}

RS_SHARED void rs_atomic_add(uint64_t *sum, uint64_t amount) {
    atomicAdd((unsigned long long *)sum, amount);
}

RS_SHARED uint32_t rs_atomic_exchange(uint32_t *slot, uint32_t value) {
    return atomicExch(slot, value);
}

RS_SHARED uint32_t rs_atomic_fetch_add32(uint32_t *sum, uint32_t amount) {
    return atomicAdd(sum, amount);
}

RS_SHARED void rs_atomic_max32(uint32_t *slot, uint32_t value) {
    atomicMax(slot, value);
}

RS_SHARED uint32_t rs_atomic_load32(const uint32_t *slot) {
    return __ldcg(slot);
}

RS_SHARED void rs_atomic_or32(uint32_t *slot, uint32_t bits) {
    atomicOr(slot, bits);
}

RS_SHARED void rs_atomic_add_float(float *sum, float amount) {
    atomicAdd(sum, amount);
}

/* Writes the slot if it is 0. Returns what it held. */
RS_SHARED uint32_t rs_atomic_fill_empty(uint32_t *slot, uint32_t value) {
    return atomicCAS(slot, 0, value);
}

#else

// NOLINTBEGIN(readability-non-const-parameter): the builtins write through them
RS_SHARED uint64_t rs_atomic_increment(uint64_t *counter) {
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

RS_SHARED uint64_t rs_atomic_load(const uint64_t *slot) {
    return __atomic_load_n(slot, __ATOMIC_RELAXED);
}

RS_SHARED void rs_atomic_max(uint64_t *slot, uint64_t value) {
    uint64_t seen = rs_atomic_load(slot);
    while (seen < value && !__atomic_compare_exchange_n(slot, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
}

RS_SHARED void rs_atomic_add(uint64_t *sum, uint64_t amount) {
    __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
}

RS_SHARED uint32_t rs_atomic_exchange(uint32_t *slot, uint32_t value) {
    return __atomic_exchange_n(slot, value, __ATOMIC_RELAXED);
}

RS_SHARED uint32_t rs_atomic_fetch_add32(uint32_t *sum, uint32_t amount) {
    return __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
}

RS_SHARED void rs_atomic_max32(uint32_t *slot, uint32_t value) {
    uint32_t seen = __atomic_load_n(slot, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(slot, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
}

RS_SHARED uint32_t rs_atomic_load32(const uint32_t *slot) {
    return __atomic_load_n(slot, __ATOMIC_RELAXED);
}

RS_SHARED void rs_atomic_or32(uint32_t *slot, uint32_t bits) {
    __atomic_fetch_or(slot, bits, __ATOMIC_RELAXED);
}

RS_SHARED void rs_atomic_add_float(float *sum, float amount) {
    float seen, total;
    __atomic_load(sum, &seen, __ATOMIC_RELAXED);
    do {
        total = seen + amount;
    } while (
        !__atomic_compare_exchange(sum, &seen, &total, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

RS_SHARED uint32_t rs_atomic_fill_empty(uint32_t *slot, uint32_t value) {
    uint32_t held = 0;
    (void)__atomic_compare_exchange_n(slot, &held, value, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED);
    return held;
}
// NOLINTEND(readability-non-const-parameter)

#endif

#endif
