/* The CPU's counterparts of the kernels. Each takes an rs_cpu_run, and a range of its items. */
#ifndef RS_DEVICE_CPU_STEPS_H
#define RS_DEVICE_CPU_STEPS_H

#include "base/thread_pool.h"
#include "kernels/core/frame.h"

/* Calls function(frame, layer, ...) with the layer as a constant, which selects its variant. */
#define RS_CALL_IN_LAYER(function, frame, pass, ...)                                               \
    ((pass) == RS_PASS_OPAQUE   ? function(frame, RS_PASS_OPAQUE, __VA_ARGS__)                     \
     : (pass) == RS_PASS_LATE   ? function(frame, RS_PASS_LATE, __VA_ARGS__)                       \
     : (pass) == RS_PASS_MASKED ? function(frame, RS_PASS_MASKED, __VA_ARGS__)                     \
                                : function(frame, RS_PASS_BLENDED, __VA_ARGS__))

/* Before a loop whose turns are independent. GCC would unroll a short one, and then not vectorise
 * what is left. */
#ifdef __clang__
#define RS_IN_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define RS_IN_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

enum { RS_LANES = 8 }; /* the floats in an AVX2 register */

typedef struct rs_cpu_run {
    const rs_frame *frame;
    rs_render_pass pass;
} rs_cpu_run;

/* Rows are numbered through all views. */
static inline rs_pixel rs_cpu_row_start(const rs_frame *frame, uint32_t row) {
    return rs_nth_pixel(frame, row * (uint32_t)frame->width);
}

rs_range_task rs_cpu_clear;   /* rows */
rs_range_task rs_cpu_place;   /* loose instances, and lights */
rs_range_task rs_cpu_groups;  /* of instances */
rs_range_task rs_cpu_cull;    /* seeds, in the pass that `layer` names */
rs_range_task rs_cpu_pyramid; /* tiles */
rs_range_task rs_cpu_clusters, rs_cpu_strokes, rs_cpu_clip, rs_cpu_shade_veils; /* their queues */
rs_range_task rs_cpu_bands;
rs_range_task rs_cpu_attributes, rs_cpu_shade, rs_cpu_resolve; /* rows */

#endif
