/* Nodes are added by hand: capturing a stream would make other threads' CUDA calls fail. */
#include "device/cuda/graph.h"

static const char BUILD[] = "build the frame's graph";

static bool add_step(rs_graph *graph, uint32_t step, const rs_device_info *device, rs_error *err) {
    const rs_launch *launch = &graph->plan.steps[step].launch;
    struct cudaKernelNodeParams *params = &graph->params[step];
    *params = (struct cudaKernelNodeParams){.func = (void *)launch->kernel,
                                            .blockDim = {launch->threads, 1, 1},
                                            .kernelParams = &graph->argument};
    cudaGraphNode_t *node = &graph->nodes[step];
    return rs_size_grid(launch, device, &params->gridDim, err) &&
           rs_cuda(cudaGraphAddKernelNode(node, graph->graph, step ? node - 1 : NULL, step ? 1 : 0,
                                          params),
                   BUILD, err);
}

bool rs_graph_build(rs_graph *graph, const rs_plan *plan, const rs_frame *frame,
                    const rs_device_info *device, rs_error *err) {
    rs_graph_destroy(graph);
    graph->plan = *plan;
    graph->frame = *frame;
    graph->argument = &graph->frame;

    bool ok = rs_cuda(cudaGraphCreate(&graph->graph, 0), BUILD, err);
    for (uint32_t step = 0; step < plan->count && ok; step++)
        ok = add_step(graph, step, device, err);
    ok = ok && rs_cuda(cudaGraphInstantiateWithFlags(&graph->exec, graph->graph, 0), BUILD, err);
    if (!ok) rs_graph_destroy(graph);
    return ok;
}

bool rs_graph_set_frame(rs_graph *graph, const rs_frame *frame, rs_error *err) {
    /* Unequal padding would only cost a needless update. */
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
    if (memcmp(&graph->frame, frame, sizeof *frame) == 0) return true;
    memcpy(&graph->frame, frame, sizeof *frame);
    bool ok = true;
    for (uint32_t i = 0; i < graph->plan.count && ok; i++)
        ok = rs_cuda(
            cudaGraphExecKernelNodeSetParams(graph->exec, graph->nodes[i], &graph->params[i]),
            "update the frame's graph", err);
    if (!ok) rs_graph_destroy(graph);
    return ok;
}

void rs_graph_destroy(rs_graph *graph) {
    if (graph->exec) rs_cuda_release(cudaGraphExecDestroy(graph->exec));
    if (graph->graph) rs_cuda_release(cudaGraphDestroy(graph->graph));
    memset(graph, 0, sizeof *graph);
}
