/* What a back end implements: memory, textures, and running passes in the order given. */
#ifndef RS_DEVICE_DEVICE_H
#define RS_DEVICE_DEVICE_H

#include "device/timing.h"
#include "kernels/core/job.h"
#include "kernels/core/launch.h"
#include "kernels/scene/material_record.h"
#include "scene/scene.h"

typedef struct rs_device rs_device;
struct rs_cpu_threads;

/* A pass on the trunk follows all earlier ones. One on a branch follows only those of the trunk and
 * of that branch, so a back end can run branches side by side. */
typedef enum rs_branch { RS_TRUNK, RS_BRANCH_A, RS_BRANCH_B, RS_BRANCH_C, RS_BRANCHES } rs_branch;

/* One step of the pipeline, over one struct of arguments. A back end passes over it if it has no
 * function here. */
typedef struct rs_compute_pass {
    const char *name;
    rs_stage stage;
    rs_launch (*on_gpu)(const void *arguments);
    void (*on_cpu)(struct rs_cpu_threads *threads, const void *arguments);
    rs_branch branch;
} rs_compute_pass;

enum { RS_BLOCK_ALIGNMENT = 256 }; /* that DLPack's consumers expect */

/* Memory that frames write, and that any thread can use, even after the back end is destroyed. */
typedef struct rs_block rs_block;

typedef struct rs_block_functions {
    bool (*wait)(const rs_block *block, rs_error *err); /* for its last frame */

    /* These copy a part of it, after its last frame: to the host, and to a new block. */
    bool (*read)(const rs_block *block, void *to, const void *from, size_t bytes, rs_error *err);
    rs_block *(*copy)(const rs_block *block, const void *from, size_t bytes, rs_error *err);

    /* Has a stream wait for its last frame, and notes the stream as a consumer. */
    bool (*use_on_stream)(rs_block *block, void *stream, rs_error *err);

    /* Each ends the use of its contents, after the work that its consumers have by now. If the
     * first succeeds, another frame can write the block. Neither waits. */
    bool (*recycle)(rs_block *block);
    void (*release)(rs_block *block);
} rs_block_functions;

struct rs_block {
    const rs_block_functions *functions;
    uint8_t *memory;
    size_t bytes;
    rs_backend backend;
    uint32_t device;
    bool captured; /* replays of a caller's graph write it, so no other frame may */
};

enum { RS_MAPPED_BYTES = 4096 };

#define RS_DEFAULT_STREAM ((void *)1) /* cudaStreamLegacy */

/* A back end's own state begins with this. */
struct rs_device {
    rs_backend backend;
    rs_device_info info;
    bool reads_host_memory;  /* so a scene's arrays need no copy */
    uint32_t busy_clusters;  /* the fewest in a frame that leave none of the device idle */
    uint32_t cached_samples; /* the most whose keys stay in its cache while they are drawn */
    uint32_t index;          /* which GPU */
    void *mapped;            /* RS_MAPPED_BYTES of zeroed host memory, which passes can write */
    rs_timing timing;        /* up to date after a wait */

    bool capturing;    /* what is enqueued now goes into a caller's CUDA graph */
    uint64_t captures; /* frames that have; their replays may come between any two calls */

    /* What is enqueued between these goes on a caller's stream, after all earlier work. NULL is the
     * back end's own stream, as it is outside them. They nest, and the outermost stream counts.
     * Calls between them are cheaper, as the device stays current. Leave only if entering worked.
     */
    bool (*enter)(rs_device *device, void *stream, rs_error *err);
    bool (*leave)(rs_device *device, rs_error *err);

    /* In the order of the passes. What a captured frame may use lasts until `destroy`. */
    void *(*allocate)(rs_device *device, size_t bytes, rs_error *err);
    void (*release)(rs_device *device, void *memory);

    /* Host memory that passes can read, for `release`; and how much of its own the back end could
     * still allocate. Both are NULL for a back end that has no memory of its own. */
    void *(*allocate_mapped)(rs_device *device, size_t bytes, rs_error *err);
    bool (*find_free_bytes)(rs_device *device, uint64_t *bytes, rs_error *err);

    /* The passes that use a block go between `acquire` and `signal`. A wait can take the place of
     * `signal`. */
    rs_block *(*create_block)(rs_device *device, size_t bytes, rs_error *err);
    bool (*acquire)(rs_device *device, rs_block *block, rs_error *err);
    bool (*signal)(rs_device *device, rs_block *block, rs_error *err);

    /* A write has taken its source on return, and lands between the passes around it. */
    bool (*write)(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err);
    bool (*read)(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err);

    /* Reads what finished passes have written, from any thread. */
    bool (*read_finished)(uint32_t index, void *to, const void *from, size_t bytes, rs_error *err);

    /* The first checks that a caller's memory is this device's, and the second also waits for the
     * caller's stream. Both are NULL for a back end that has no memory of its own. */
    bool (*check_memory)(rs_device *device, const void *memory, rs_error *err);
    bool (*await)(rs_device *device, const void *memory, void *stream, rs_error *err);

    /* For back ends with texture units, else NULL. An image is copied as a write is, and may be
     * dropped once no texture is bound to it. */
    void *(*add_image)(rs_device *device, const rs_image_data *image, rs_error *err);
    void (*drop_image)(rs_device *device, void *image);
    bool (*bind_texture)(rs_device *device, void *image, rs_texture_record *texture, rs_error *err);
    void (*unbind_textures)(rs_device *device);

    /* These copy the arguments. A job runs on items 0 to count - 1. */
    bool (*enqueue)(rs_device *device, const rs_compute_pass *pass, const void *arguments,
                    size_t bytes, rs_error *err);
    bool (*enqueue_job)(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                        rs_stage stage, rs_error *err);

    /* What is enqueued between these is under way after the second, and adds to `timing`. */
    bool (*begin_frame)(rs_device *device, rs_error *err);
    bool (*end_frame)(rs_device *device, rs_error *err);

    bool (*wait)(rs_device *device, rs_error *err); /* for all that was enqueued */

    /* A read that goes on beside later frames, into memory that the back end keeps until the next.
     */
    bool (*start_copy)(rs_device *device, const void *from, size_t bytes, rs_error *err);
    const void *(*finish_copy)(rs_device *device, rs_error *err);

    void (*destroy)(rs_device *device);
};

/* For work that is done once and kept, which a graph would repeat or never do. */
static inline bool rs_check_not_capturing(const rs_device *device, const char *work,
                                          rs_error *err) {
    return !device->capturing ||
           rs_fail(err, RS_ERR_ARGUMENT,
                   "%s cannot be captured in a CUDA graph; draw one such frame first", work);
}

rs_device *rs_cpu_open(uint32_t threads, rs_error *err);
rs_device *rs_cuda_open(uint32_t index, rs_error *err);

/* Copies from any GPU to the host, after the work on its default stream. */
bool rs_cuda_read_pointer(void *to, const void *from, size_t bytes, rs_error *err);

/* True, with the cause, if there is no driver, no visible device or no CUDA in this build. False if
 * there is a GPU, even one that cannot be used. */
bool rs_no_gpu(rs_error *why);

#endif
