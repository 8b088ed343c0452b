/* What a back end implements: memory, textures, and running the stages over an rs_frame. */
#ifndef RS_RENDER_BACKEND_H
#define RS_RENDER_BACKEND_H

#include "frame.h"
#include "scene/scene.h"

enum { RS_MAX_KERNELS = 48 }; /* in a frame, which may be two runs */

typedef struct rs_timing {
    double frame_ms;
    uint32_t kernel_count;
    rs_kernel_time kernels[RS_MAX_KERNELS];
} rs_timing;

typedef struct rs_device rs_device;

/* A back end's own state begins with this. */
struct rs_device {
    rs_backend backend;
    rs_device_info info;
    bool reads_host_memory; /* so a scene's arrays need no copy */

    void *(*allocate)(rs_device *device, size_t bytes, rs_error *err);
    void (*release)(rs_device *device, void *memory);

    /* A write has taken its source on return, and lands before the next run. It may clobber the
     * padding, under 128 bytes, between its destination and the end of the write before it. */
    bool (*write)(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err);
    bool (*read)(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err);

    /* For back ends with texture units, else NULL. Images are numbered from 0 as they are added. */
    bool (*add_image)(rs_device *device, const rs_image_data *image, rs_error *err);
    bool (*bind_texture)(rs_device *device, uint32_t image, rs_texture_record *texture,
                         rs_error *err);
    void (*drop_images)(rs_device *device);

    /* Runs visibility and then the stages for the frame's outputs, and waits. Adds to `timing`,
     * and copies the frame's counters to the host. */
    bool (*run)(rs_device *device, const rs_frame *frame, bool time_kernels, rs_timing *timing,
                rs_counters *counters, rs_error *err);

    void (*destroy)(rs_device *device);
};

rs_device *rs_cpu_open(uint32_t threads, rs_error *err);
rs_device *rs_cuda_open(uint32_t index, rs_error *err);

#endif
