/* Work that needs no scheduling of its own: one function, called once for each item.
 *
 * After `RS_SHARED void rs_NAME(const TYPE *arguments, uint32_t item)`, RS_JOB(NAME, TYPE) makes it
 * a kernel in the one .cu file that includes it, and, in the one C file that does, a loop and the
 * rs_job `rs_NAME_job`, which either back end can dispatch. RS_LEAN_JOB also limits the kernel's
 * registers, for a job that mostly waits for memory and so needs many threads at once. */
#ifndef RS_CORE_JOB_H
#define RS_CORE_JOB_H

#include "kernels/core/shared.h"

enum { RS_JOB_THREADS = 128 };

#ifdef __CUDACC__

#define RS_JOB(name, type) RS_JOB_KERNEL(name, type, )
#define RS_LEAN_JOB(name, type, registers)                                                         \
    RS_JOB_KERNEL(name, type, __launch_bounds__(RS_JOB_THREADS, RS_BLOCKS_WITH(registers)))

/* A multiprocessor has 65,536 registers. Only these are sure to hold over 1,024 threads. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
#define RS_BLOCKS_WITH(registers) (65536 / RS_JOB_THREADS / (registers))
#else
#define RS_BLOCKS_WITH(registers) (65536 / RS_JOB_THREADS / ((registers) > 64 ? (registers) : 64))
#endif

#define RS_JOB_KERNEL(name, type, bounds)                                                          \
    static __global__ void bounds name##_kernel(const __grid_constant__ type arguments,            \
                                                uint32_t count) {                                  \
        const uint32_t item = blockIdx.x * blockDim.x + threadIdx.x;                               \
        if (item < count) rs_##name(&arguments, item);                                             \
    }                                                                                              \
    extern "C" const void *rs_##name##_kernel(void) {                                              \
        return (const void *)name##_kernel;                                                        \
    }

#else

typedef struct rs_job {
    const char *name;
    size_t size; /* of its arguments */
    void (*on_cpu)(const void *arguments, uint32_t first, uint32_t end);
    const void *(*on_gpu)(void);
} rs_job;

#ifdef RS_WITH_CUDA
#define RS_KERNEL_OF(name) rs_##name##_kernel
#else
#define RS_KERNEL_OF(name) NULL
#endif

#define RS_JOB(name, type)                                                                         \
    const void *rs_##name##_kernel(void);                                                          \
    RS_CPU_HOT static void name##_loop(const void *arguments, uint32_t first, uint32_t end) {      \
        for (uint32_t item = first; item < end; item++) rs_##name((const type *)arguments, item);  \
    }                                                                                              \
    static const rs_job rs_##name##_job = {#name, sizeof(type), name##_loop, RS_KERNEL_OF(name)};
#define RS_LEAN_JOB(name, type, registers) RS_JOB(name, type)

#endif
#endif
