/* What a back end implements: memory, textures, and running the stages over an rs_frame. */
#ifndef RS_DEVICE_DEVICE_H
#define RS_DEVICE_DEVICE_H

#include "device/timing.h"
#include "kernels/core/frame.h"
#include "kernels/core/job.h"
#include "scene/scene.h"

typedef struct rs_device rs_device;

/* How to use a device's memory from any thread, even after the back end is destroyed. */
typedef struct rs_loose_memory {
    uint32_t index;
    bool (*settle)(uint32_t index,
                   rs_error *err); /* waits for all streams; NULL if there are none */
    /* `to` is on the host or on the same device. */
    bool (*read)(uint32_t index, void *to, const void *from, size_t bytes, rs_error *err);
    void *(*allocate)(uint32_t index, size_t bytes, rs_error *err);
    void (*release)(uint32_t index, void *memory);
} rs_loose_memory;

/* A back end's own state begins with this. */
struct rs_device {
    rs_backend backend;
    rs_device_info info;
    bool reads_host_memory;  /* so a scene's arrays need no copy */
    uint32_t busy_clusters;  /* in a frame, that leave none of it idle */
    uint32_t cached_samples; /* whose keys stay in its cache while they are drawn */
    rs_loose_memory loose;

    void *(*allocate)(rs_device *device, size_t bytes, rs_error *err);
    void (*release)(rs_device *device, void *memory);

    /* A write has taken its source on return, and lands before the next run. */
    bool (*write)(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err);
    bool (*read)(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err);

    /* Checks that a caller's memory is this device's, and waits for the caller's stream. NULL for a
     * back end that has no memory of its own. */
    bool (*await)(rs_device *device, const void *memory, void *stream, rs_error *err);

    /* For back ends with texture units, else NULL. An image is copied as a write is, and may be
     * dropped once no texture is bound to it. */
    void *(*add_image)(rs_device *device, const rs_image_data *image, rs_error *err);
    void (*drop_image)(rs_device *device, void *image);
    bool (*bind_texture)(rs_device *device, void *image, rs_texture_record *texture, rs_error *err);
    void (*unbind_textures)(rs_device *device);

    /* Runs visibility and then the stages for the frame's outputs, and waits. Adds to `timing`,
     * and copies the frame's counters to the host. */
    bool (*run)(rs_device *device, const rs_frame *frame, rs_timing *timing, rs_counters *counters,
                rs_error *err);

    /* Runs a job on items 0 to count - 1, before whatever is asked for next. With `timing` it
     * waits, and the job counts as a kernel of the frame, in `stage`. */
    bool (*dispatch)(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                     rs_stage stage, rs_timing *timing, rs_error *err);

    /* A read that goes on beside later runs, into memory that the back end keeps until the next. */
    bool (*start_copy)(rs_device *device, const void *from, size_t bytes, rs_error *err);
    const void *(*finish_copy)(rs_device *device, rs_error *err);

    void (*destroy)(rs_device *device);
};

rs_device *rs_cpu_open(uint32_t threads, rs_error *err);
rs_device *rs_cuda_open(uint32_t index, rs_error *err);

/* True, with the cause, if there is no driver, no visible device or no CUDA in this build. False if
 * there is a GPU, even one that cannot be used. */
bool rs_no_gpu(rs_error *why);

#endif
