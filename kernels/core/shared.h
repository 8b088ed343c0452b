/* The dialect of the stage maths: what is both C11 and CUDA, and gives the same bits in each. */
#ifndef RS_CORE_SHARED_H
#define RS_CORE_SHARED_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Always inlined, so that a constant argument selects a variant as a template's would. */
#ifdef __CUDACC__
#define RS_SHARED static __device__ __forceinline__
#define RS_EVERYWHERE static __host__ __device__ __forceinline__ /* launchers call it too */
#define RS_BULKY RS_SHARED
#define RS_RARE static __device__ __noinline__ __attribute__((unused)) /* off the hot path */
#define RS_UNROLL _Pragma("unroll")
#define RS_ROLLED _Pragma("unroll 1")
#else
#ifdef RS_SANITIZED /* where so many instrumented copies would take minutes to compile */
#define RS_SHARED static inline
#else
#define RS_SHARED static inline __attribute__((always_inline))
#endif
#define RS_EVERYWHERE RS_SHARED
/* A large function with many callers is a call on the CPU, where copies only slow the build. */
#ifdef __clang__ /* version 14 exports a static function's clones, so two files' would collide */
#define RS_BULKY RS_SHARED
#else
#define RS_BULKY RS_CPU_HOT static inline
#endif
#define RS_RARE static inline
#define RS_UNROLL
#define RS_ROLLED
#endif

/* The stage maths says fmaf, which is a slow call without the instruction, and loops over it gain
 * from AVX2. The loader picks the copy that the processor can run; both give the same bits. */
#if defined(__x86_64__) && !defined(RS_SANITIZED) && __GNUC__ >= 12
#define RS_CPU_HOT __attribute__((target_clones("arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(RS_SANITIZED) /* older compilers cannot name both at once */
#define RS_CPU_HOT __attribute__((target_clones("fma", "default")))
#else
#define RS_CPU_HOT
#endif

/* RS_IN_LANES goes before a loop whose iterations are independent, to have it vectorised. GCC would
 * unroll a short one, and then not vectorise what is left. */
#if defined(__CUDACC__)
#define RS_IN_LANES RS_UNROLL
#elif defined(__clang__)
#define RS_IN_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define RS_IN_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

#ifdef __CUDACC__
enum { RS_LANES = 1 };
#else
enum { RS_LANES = 8 }; /* the floats in an AVX2 register */
#endif

#define RS_ALIGNED __attribute__((aligned(16))) /* so that a GPU loads 16 bytes at a time */
#define RS_PI 3.14159265F

RS_SHARED int32_t rs_imin(int32_t a, int32_t b) {
    return a < b ? a : b;
}

RS_SHARED int32_t rs_imax(int32_t a, int32_t b) {
    return a > b ? a : b;
}

RS_SHARED uint32_t rs_umin(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

RS_SHARED uint32_t rs_umax(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

/* These round correctly, and are never fused, even in a file that is compiled with fast maths. */
#ifdef __CUDACC__
#define rs_exact_product __dmul_rn
#define rs_exact_quotient __fdiv_rn
#define rs_exact_sqrt __fsqrt_rn
#else
#define rs_exact_product(a, b) ((a) * (b))
#define rs_exact_quotient(a, b) ((a) / (b))
#define rs_exact_sqrt sqrtf
#endif

/* A NaN in `a` gives `b`, on both back ends. On x86-64, fminf would be a call. */
RS_SHARED float rs_min(float a, float b) {
#ifdef __CUDACC__
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
}

RS_SHARED float rs_max(float a, float b) {
#ifdef __CUDACC__
    return fmaxf(a, b);
#else
    return a > b ? a : b;
#endif
}

/* NaN gives `low`. */
RS_SHARED float rs_clamp(float value, float low, float high) {
    return rs_min(rs_max(value, low), high);
}

RS_SHARED float rs_saturate(float value) {
    return rs_clamp(value, 0, 1);
}

RS_SHARED float rs_mix(float a, float b, float t) {
    return fmaf(b - a, t, a);
}

RS_SHARED uint32_t rs_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

RS_SHARED float rs_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The position of the lowest set bit; `bits` is not zero. */
RS_SHARED int rs_lowest_bit(uint32_t bits) {
#ifdef __CUDACC__
    return __ffs((int)bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

RS_SHARED int rs_lowest_bit64(uint64_t bits) {
#ifdef __CUDACC__
    return __ffsll((long long)bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

RS_SHARED int rs_bit_count(uint32_t bits) {
#ifdef __CUDACC__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
}

#endif
