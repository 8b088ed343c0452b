/* What all tensor calls share: their checks, their scratch memory, and running their passes at once
 * on the caller's stream or threads. */
#ifndef RS_TENSOR_CALL_H
#define RS_TENSOR_CALL_H

#include "base/error.h"
#include "base/thread_pool.h"
#include "kernels/core/job.h"
#include "kernels/core/launch.h"
#include "kernels/tensor/gradient.h"
#include "kernels/tensor/mesh.h"
#include "tensor/gpu.h"

/* A call in progress. Once it has `ended`, by a failure or by measuring, the rest does nothing. */
typedef struct rs_tensor_run {
    rs_tensor_call *call;
    rs_error *err;
    bool failed, ended, started;
    size_t scratch_used;
    rs_device_guard guard;   /* on a GPU */
    rs_thread_pool *threads; /* on the CPU */
} rs_tensor_run;

/* `desc` and `other` are the call's descriptors. False if anything is NULL. */
bool rs_tensor_open(rs_tensor_run *run, rs_tensor_call *call, const void *desc, const void *other,
                    rs_error *err);

/* Fails the call unless `holds`, which it returns. */
bool rs_tensor_require(rs_tensor_run *run, bool holds, rs_status status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Checks an array's alignment and, if it is `needed`, that it is there. */
void rs_tensor_check_array(rs_tensor_run *run, const char *name, const void *array, bool needed);
#define RS_CHECK_ARRAY(run, desc, member, needed)                                                  \
    rs_tensor_check_array(run, #member, (desc)->member, needed)

/* These give the number of pixels, or 0 after a failure. */
uint32_t rs_tensor_check_images(rs_tensor_run *run, uint32_t images, uint32_t height,
                                uint32_t width);
uint32_t rs_tensor_check_geometry(rs_tensor_run *run, const rs_tensor_geometry *geometry);

/* All scratch memory is taken before the run starts. */
void *rs_tensor_take(rs_tensor_run *run, size_t count, size_t item_bytes);
rs_gradient rs_tensor_take_gradient(rs_tensor_run *run, float *values, size_t count);

/* False if the call has failed, or only measures. */
bool rs_tensor_start(rs_tensor_run *run);

void rs_tensor_zero(rs_tensor_run *run, void *memory, size_t bytes);
void rs_tensor_job(rs_tensor_run *run, const rs_job *job, const void *arguments, uint32_t count);
void rs_tensor_launch(rs_tensor_run *run, rs_launch launch, const void *arguments); /* on a GPU */

/* Clears `gradient`, of `count` floats within `arguments`, and runs a job that adds to it. */
void rs_tensor_accumulate(rs_tensor_run *run, const rs_job *job, const void *arguments,
                          uint32_t items, rs_gradient *gradient, size_t count);

/* Returns whether the call succeeded. */
bool rs_tensor_close(rs_tensor_run *run);

static inline rs_batch rs_batch_of(const rs_tensor_geometry *geometry) {
    return (rs_batch){geometry->images, geometry->height, geometry->width};
}

static inline rs_triangle_list rs_triangle_list_of(const rs_tensor_geometry *geometry) {
    return (rs_triangle_list){geometry->triangles, geometry->triangle_count, geometry->vertex_count,
                              geometry->shares_vertices ? 0 : geometry->vertex_count};
}

static inline rs_clip_mesh rs_clip_mesh_of(const rs_tensor_geometry *geometry,
                                           const float *positions) {
    return (rs_clip_mesh){rs_triangle_list_of(geometry), (const rs_vec4 *)positions};
}

/* Of all images. */
static inline size_t rs_vertex_rows(const rs_tensor_geometry *geometry) {
    return (size_t)(geometry->shares_vertices ? 1 : geometry->images) * geometry->vertex_count;
}

#endif
