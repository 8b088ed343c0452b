/* The CPU's counterparts of the kernels. Each is a task for rs_parallel_for, over an rs_cpu_run. */
#ifndef RS_CPU_STEPS_H
#define RS_CPU_STEPS_H

#include "frame.h"
#include "job.h"

/* Calls function(frame, layer, ...) with the layer as a constant, which selects its variant. */
#define RS_CALL_IN_LAYER(function, frame, layer, ...)                                              \
    ((layer) == RS_LAYER_OPAQUE   ? function(frame, RS_LAYER_OPAQUE, __VA_ARGS__)                  \
     : (layer) == RS_LAYER_LATE   ? function(frame, RS_LAYER_LATE, __VA_ARGS__)                    \
     : (layer) == RS_LAYER_MASKED ? function(frame, RS_LAYER_MASKED, __VA_ARGS__)                  \
                                  : function(frame, RS_LAYER_BLENDED, __VA_ARGS__))

enum { RS_CPU_BATCH = 64 }; /* instances, clusters or small triangles to a task */

typedef struct rs_cpu_run {
    const rs_frame *frame;
    rs_layer layer;
    size_t items; /* that the current step has, in all */
} rs_cpu_run;

static inline size_t rs_cpu_batch_end(const rs_cpu_run *run, size_t batch) {
    const size_t end = (batch + 1) * RS_CPU_BATCH;
    return end < run->items ? end : run->items;
}

/* Rows are numbered through all views. */
static inline rs_pixel rs_cpu_row_start(const rs_frame *frame, size_t row) {
    return rs_nth_pixel(frame, (uint32_t)row * (uint32_t)frame->width);
}

void rs_cpu_clear_row(void *run, size_t row); /* of the keys, in all their planes */
void rs_cpu_place(void *run, size_t batch);
void rs_cpu_groups(void *run, size_t group);
void rs_cpu_cull(void *run, size_t seed); /* in the pass that `layer` names */
void rs_cpu_pyramid(void *run, size_t tile);
void rs_cpu_clusters(void *run, size_t batch);
void rs_cpu_strokes(void *run, size_t batch);
void rs_cpu_clip(void *run, size_t batch);
void rs_cpu_medium(void *run, size_t batch);
void rs_cpu_tile_row(void *run, size_t row);
void rs_cpu_shade_row(void *run, size_t row);
void rs_cpu_shade_veils(void *run, size_t batch);
void rs_cpu_attribute_row(void *run, size_t row);
void rs_cpu_resolve_row(void *run, size_t row);

#endif
