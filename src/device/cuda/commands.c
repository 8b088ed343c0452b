#include "device/cuda/commands.h"

#include <string.h>

#include "base/memory.h"

bool rs_size_grid(rs_grid_cache *cache, uint32_t processors, rs_launch *launch, rs_error *err) {
    if (rs_has_fixed_grid(launch)) return true;
    const uint32_t room = RS_COUNT_OF(cache->entries);
    uint32_t i = 0;
    while (i < room && cache->entries[i].kernel != launch->kernel) i++;
    if (i == room) {
        int resident = 0;
        if (!rs_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, launch->kernel,
                                                                   (int)launch->threads, 0),
                     "load a kernel", err))
            return false;
        i = cache->count++ % room;
        cache->entries[i].kernel = launch->kernel;
        cache->entries[i].blocks = (uint32_t)resident * processors;
    }
    uint32_t *blocks = launch->blocks;
    const uint32_t at_once = cache->entries[i].blocks;
    if (blocks[0]) {
        const uint32_t height = launch->waves * at_once / (blocks[0] * blocks[2]);
        if (height < blocks[1]) blocks[1] = height ? height : 1;
    } else {
        blocks[0] = at_once;
        blocks[1] = blocks[2] = 1;
    }
    return true;
}

bool rs_commands_add(rs_command_list *list, rs_command command, const void *arguments) {
    if (list->count == RS_MAX_COMMANDS || command.bytes > RS_COMMAND_BYTES - list->bytes)
        return false;
    command.offset = list->bytes;
    memcpy(list->arguments + command.offset, arguments, command.bytes);
    list->commands[list->count++] = command;
    list->bytes += (command.bytes + 15) / 16 * 16;
    return true;
}

struct cudaKernelNodeParams rs_command_params(rs_command_list *list, uint32_t index,
                                              void *parameters[2]) {
    rs_command *command = &list->commands[index];
    const uint32_t *blocks = command->launch.blocks;
    parameters[0] = list->arguments + command->offset;
    parameters[1] = &command->count; /* CUDA reads only as many as the kernel takes */
    return (struct cudaKernelNodeParams){.func = (void *)command->launch.kernel,
                                         .gridDim = {blocks[0], blocks[1], blocks[2]},
                                         .blockDim = {command->launch.threads, 1, 1},
                                         .kernelParams = parameters};
}

bool rs_command_launch(rs_command_list *list, uint32_t index, cudaStream_t stream, rs_error *err) {
    void *parameters[2];
    const struct cudaKernelNodeParams params = rs_command_params(list, index, parameters);
    return rs_cuda(
        cudaLaunchKernel(params.func, params.gridDim, params.blockDim, parameters, 0, stream),
        "launch a kernel", err);
}
