/* A plan as a CUDA graph. It is built once, and later frames only replace the kernels' argument. */
#ifndef RS_DEVICE_CUDA_GRAPH_H
#define RS_DEVICE_CUDA_GRAPH_H

#include "device/cuda/check.h"
#include "device/cuda/plan.h"

typedef struct rs_graph {
    rs_plan plan;
    rs_frame frame; /* the argument that its kernels have now */
    void *argument; /* its address, as CUDA takes it */

    cudaGraph_t graph;
    cudaGraphExec_t exec; /* NULL until it is built */
    cudaGraphNode_t nodes[RS_MAX_STEPS];
    struct cudaKernelNodeParams params[RS_MAX_STEPS];
} rs_graph;

/* Replaces what `graph` held, which may be nothing. */
bool rs_graph_build(rs_graph *graph, const rs_plan *plan, const rs_frame *frame,
                    const rs_device_info *device, rs_error *err);
bool rs_graph_set_frame(rs_graph *graph, const rs_frame *frame, rs_error *err);

void rs_graph_destroy(rs_graph *graph);

#endif
