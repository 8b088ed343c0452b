/* How a pass's kernel is launched. Each kernel takes one struct of arguments, by value. */
#ifndef RS_CORE_LAUNCH_H
#define RS_CORE_LAUNCH_H

#include <stdint.h>

typedef struct rs_launch {
    const void *kernel;
    uint32_t threads;
    /* All zero for a kernel that drains a queue, whose length only the device knows. It gets as
     * many blocks as the device runs at once. */
    uint32_t blocks[3];
    /* Unless 0, the grid's height is cut to what fills the device so many times. */
    uint32_t waves;
} rs_launch;

/* Declares the function that chooses the launch for a struct of arguments. */
#ifdef __cplusplus
#define RS_LAUNCHER(name) extern "C" rs_launch name(const void *arguments)
#else
#define RS_LAUNCHER(name) rs_launch name(const void *arguments)
#endif

#endif
