/* The CUDA back end's state, and the parts of rs_device that each of its files implements. */
#ifndef RS_DEVICE_CUDA_GPU_H
#define RS_DEVICE_CUDA_GPU_H

#include "device/cuda/block.h"
#include "device/cuda/context.h"
#include "device/cuda/copy_out.h"
#include "device/cuda/graph.h"
#include "device/cuda/textures.h"
#include "device/cuda/timer.h"

typedef struct rs_allocation {
    void *memory;
    uint64_t captures; /* before it was made; any later one may use it */
    bool mapped;       /* host memory */
} rs_allocation;

typedef struct rs_gpu {
    rs_device base;

    /* streams.c */
    uint32_t depth; /* of calls to `enter` */
    rs_device_guard guard;
    cudaStream_t own_stream;
    cudaStream_t stream;   /* that takes work now. A caller's is not kept after leaving. */
    cudaEvent_t last_work; /* what the next stream must wait for, if `handed_over` */
    bool handed_over;      /* if not, all work is ordered on the own stream */
    cudaEvent_t last_work_in_capture;
    unsigned long long capture_id;
    RS_LIST(rs_gpu_block *) captured_blocks;

    /* submit.c */
    rs_command_list pending;
    rs_grid_cache grids;
    rs_graph_cache graphs;
    RS_LIST(uint8_t) gathered; /* adjacent small writes, which come after the pending commands */
    uint8_t *gathered_to;
    rs_staging staging;
    rs_timer timer;
    enum { RS_TIMER_IDLE, RS_TIMER_ARMED, RS_TIMER_RUNNING, RS_TIMER_STOPPED } timer_state;

    /* resources.c */
    rs_memory_pool *pool;
    RS_LIST(rs_allocation) allocations;
    struct rs_gpu_image *captured_images; /* a list of those that were dropped */
    rs_textures textures;
    size_t captured_textures; /* the first so many */

    rs_copy_out copy;
} rs_gpu;

/* ---- streams.c: which stream takes the work, and what it waits for -------------------------- */

bool rs_gpu_enter(rs_device *device, void *stream, rs_error *err);
bool rs_gpu_leave(rs_device *device, rs_error *err);
bool rs_gpu_acquire(rs_device *device, rs_block *block, rs_error *err);
bool rs_gpu_signal(rs_device *device, rs_block *block, rs_error *err);

static inline void rs_gpu_end_scope(rs_gpu *const *self) {
    if (*self) (void)rs_gpu_leave(&(*self)->base, NULL);
}

/* Enters the device until the enclosing block ends. `self` is NULL if that fails. */
#define RS_GPU_SCOPE(self, device, err)                                                            \
    __attribute__((cleanup(rs_gpu_end_scope))) rs_gpu *const self =                                \
        rs_gpu_enter(device, NULL, err) ? (rs_gpu *)(device) : NULL

/* ---- submit.c: passes and uploads, batched and timed ---------------------------------------- */

bool rs_gpu_enqueue(rs_device *device, const rs_compute_pass *pass, const void *arguments,
                    size_t bytes, rs_error *err);
bool rs_gpu_enqueue_job(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                        rs_stage stage, rs_error *err);
bool rs_gpu_write(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err);
bool rs_gpu_begin_frame(rs_device *device, rs_error *err);
bool rs_gpu_end_frame(rs_device *device, rs_error *err);
bool rs_gpu_wait(rs_device *device, rs_error *err);

/* Puts all that was enqueued on the stream. */
bool rs_gpu_flush(rs_gpu *self, rs_error *err);

/* Loads the upload kernel, which fails if the build has no code for this card. */
cudaError_t rs_gpu_load_kernel(void);

/* ---- resources.c: memory and textures, and keeping them for captured frames ----------------- */

void *rs_gpu_allocate(rs_device *device, size_t bytes, rs_error *err);
void *rs_gpu_allocate_mapped(rs_device *device, size_t bytes, rs_error *err);
bool rs_gpu_find_free_bytes(rs_device *device, uint64_t *bytes, rs_error *err);
void rs_gpu_release(rs_device *device, void *memory);
rs_block *rs_gpu_create_block(rs_device *device, size_t bytes, rs_error *err);
void *rs_gpu_add_image(rs_device *device, const rs_image_data *data, rs_error *err);
void rs_gpu_drop_image(rs_device *device, void *handle);
bool rs_gpu_bind_texture(rs_device *device, void *image, rs_texture_record *texture, rs_error *err);
void rs_gpu_unbind_textures(rs_device *device);

/* Frees all that is left, once the device has finished with it. */
void rs_gpu_free_resources(rs_gpu *self);

#endif
