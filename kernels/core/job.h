/* Work that needs no scheduling of its own: one function, called once for each item.
 *
 * After `RS_SHARED void rs_NAME(const TYPE *arguments, uint32_t item)`, RS_JOB(NAME, TYPE) makes it
 * a kernel in the one .cu file that includes it, and, in the one C file that does, a loop and the
 * rs_job `rs_NAME_job`, which either back end can dispatch. */
#ifndef RS_CORE_JOB_H
#define RS_CORE_JOB_H

#include "kernels/core/shared.h"

enum { RS_JOB_THREADS = 128 };

#ifdef __CUDACC__

#define RS_JOB(name, type)                                                                         \
    static __global__ void name##_kernel(const __grid_constant__ type arguments, uint32_t count) { \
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

#endif
#endif
