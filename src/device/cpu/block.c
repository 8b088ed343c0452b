#include "device/cpu/block.h"

#include <stdlib.h>

static bool wait_for_frame(const rs_block *block, rs_error *err) {
    (void)block, (void)err;
    return true;
}

static bool read_part(const rs_block *block, void *to, const void *from, size_t bytes,
                      rs_error *err) {
    (void)block, (void)err;
    memcpy(to, from, bytes);
    return true;
}

static rs_block *copy_part(const rs_block *block, const void *from, size_t bytes, rs_error *err) {
    (void)block;
    rs_block *copy = rs_host_block_create(bytes, err);
    if (copy) memcpy(copy->memory, from, bytes);
    return copy;
}

static bool use_on_stream(rs_block *block, void *stream, rs_error *err) {
    (void)block, (void)stream, (void)err;
    return true;
}

static bool recycle(rs_block *block) {
    (void)block;
    return true;
}

static void release(rs_block *block) {
    free(block);
}

rs_block *rs_host_block_create(size_t bytes, rs_error *err) {
    static const rs_block_functions functions = {wait_for_frame, read_part, copy_part,
                                                 use_on_stream,  recycle,   release};
    /* Outputs are under 2^56 bytes. */
    rs_block *block = rs_alloc(sizeof *block + RS_BLOCK_ALIGNMENT + bytes, 1, err);
    if (!block) return NULL;
    uint8_t *memory = (uint8_t *)(block + 1);
    memory += -(uintptr_t)memory % RS_BLOCK_ALIGNMENT;
    *block = (rs_block){&functions, memory, bytes, .backend = RS_BACKEND_CPU};
    return block;
}
