/* Kernel launches that are recorded, and later submitted together. */
#ifndef RS_DEVICE_CUDA_COMMANDS_H
#define RS_DEVICE_CUDA_COMMANDS_H

#include "device/cuda/check.h"
#include "device/device.h"

enum { RS_MAX_COMMANDS = 128, RS_COMMAND_BYTES = 128 << 10 };

typedef struct rs_command {
    const char *name;
    rs_stage stage;
    rs_launch launch;
    uint32_t count;         /* a job's second argument */
    uint32_t offset, bytes; /* of its first, in the list's `arguments` */
    rs_phase phase;
    rs_branch branch;
} rs_command;

typedef struct rs_command_list {
    rs_command commands[RS_MAX_COMMANDS];
    uint32_t count, bytes;
    _Alignas(16) uint8_t arguments[RS_COMMAND_BYTES];
} rs_command_list;

/* How many blocks of each kernel the device runs at once. It starts zeroed. */
typedef struct rs_grid_cache {
    struct {
        const void *kernel;
        uint32_t blocks;
    } entries[64];
    uint32_t count;
} rs_grid_cache;

static inline bool rs_has_fixed_grid(const rs_launch *launch) {
    return launch->blocks[0] && !launch->waves;
}

/* Settles what a launch leaves to the size of the device. */
bool rs_size_grid(rs_grid_cache *cache, uint32_t processors, rs_launch *launch, rs_error *err);

/* False if the list is full. */
bool rs_commands_add(rs_command_list *list, rs_command command, const void *arguments);

/* The result points to `parameters`, and those into the list. */
struct cudaKernelNodeParams rs_command_params(rs_command_list *list, uint32_t index,
                                              void *parameters[2]);
bool rs_command_launch(rs_command_list *list, uint32_t index, cudaStream_t stream, rs_error *err);

#endif
