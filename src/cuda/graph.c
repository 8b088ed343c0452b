/* Nodes are added by hand: capturing a stream would make other threads' CUDA calls fail. */
#include "cuda/graph.h"

#include <stdlib.h>

static const char BUILD[] = "build the frame's graph";

static bool size_grid(const rs_launch *launch, const rs_device_info *device,
                      struct cudaKernelNodeParams *params, rs_error *err) {
    *params = (struct cudaKernelNodeParams){
        .func = (void *)launch->kernel,
        .gridDim = {launch->blocks[0], launch->blocks[1], launch->blocks[2]},
        .blockDim = {launch->threads, 1, 1}};
    if (launch->blocks[0]) return true;
    int resident = 0;
    if (!rs_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, launch->kernel,
                                                               (int)launch->threads, 0),
                 "load a kernel", err))
        return false;
    params->gridDim = (dim3){(unsigned)resident * device->processors, 1, 1};
    return true;
}

/* Lets the kernel start while the one before still runs; see rs_follow_previous_kernel. */
static bool add_overlapping(rs_graph *graph, uint32_t step, rs_error *err) {
    cudaGraphNode_t *node = &graph->nodes[step];
#if CUDART_VERSION >= 13000
    struct cudaFuncAttributes attributes;
    if (!rs_cuda(cudaFuncGetAttributes(&attributes, graph->params[step].func), "load a kernel",
                 err))
        return false;
    if (attributes.ptxVersion >= 90 && !getenv("RS_TUNE_NO_PDL")) {
        const cudaGraphEdgeData edge = {.from_port = cudaGraphKernelNodePortProgrammatic,
                                        .type = cudaGraphDependencyTypeProgrammatic};
        return rs_cuda(cudaGraphAddKernelNode(node, graph->graph, NULL, 0, &graph->params[step]),
                       BUILD, err) &&
               rs_cuda(cudaGraphAddDependencies(graph->graph, node - 1, node, &edge, 1), BUILD,
                       err);
    }
#endif
    return rs_cuda(cudaGraphAddKernelNode(node, graph->graph, node - 1, 1, &graph->params[step]),
                   BUILD, err);
}

/* Records marks[index] after the step before it. */
static bool add_mark(rs_graph *graph, uint32_t index, cudaGraphNode_t *node, rs_error *err) {
    return rs_cuda(cudaEventCreate(&graph->marks[index]), BUILD, err) &&
           rs_cuda(cudaGraphAddEventRecordNode(node, graph->graph,
                                               index ? &graph->nodes[index - 1] : NULL,
                                               index ? 1 : 0, graph->marks[index]),
                   BUILD, err);
}

static bool add_step(rs_graph *graph, uint32_t step, const rs_device_info *device, rs_error *err) {
    struct cudaKernelNodeParams *params = &graph->params[step];
    if (!size_grid(&graph->plan.steps[step].launch, device, params, err)) return false;
    params->kernelParams = &graph->argument;
    if (!graph->timed && step > 0) return add_overlapping(graph, step, err);
    cudaGraphNode_t mark = NULL;
    return (!graph->timed || add_mark(graph, step, &mark, err)) &&
           rs_cuda(cudaGraphAddKernelNode(&graph->nodes[step], graph->graph, mark ? &mark : NULL,
                                          mark ? 1 : 0, params),
                   BUILD, err);
}

bool rs_graph_build(rs_graph *graph, const rs_plan *plan, const rs_frame *frame, bool timed,
                    const rs_device_info *device, rs_error *err) {
    rs_graph_destroy(graph);
    graph->plan = *plan;
    graph->frame = *frame;
    graph->argument = &graph->frame;
    graph->timed = timed;
    bool ok = rs_cuda(cudaGraphCreate(&graph->graph, 0), BUILD, err);
    for (uint32_t step = 0; step < plan->count && ok; step++)
        ok = add_step(graph, step, device, err);
    cudaGraphNode_t last_mark;
    ok = ok && (!timed || add_mark(graph, plan->count, &last_mark, err)) &&
         rs_cuda(cudaGraphInstantiateWithFlags(&graph->exec, graph->graph, 0), BUILD, err);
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

bool rs_graph_read_times(const rs_graph *graph, rs_timing *timing, rs_error *err) {
    for (uint32_t i = 0; i < graph->plan.count; i++) {
        rs_kernel_time *time = &timing->kernels[timing->kernel_count++];
        *time = (rs_kernel_time){.name = graph->plan.steps[i].name,
                                 .stage = graph->plan.steps[i].stage};
        if (!rs_cuda(cudaEventElapsedTime(&time->ms, graph->marks[i], graph->marks[i + 1]),
                     "time a kernel", err))
            return false;
    }
    return true;
}

void rs_graph_destroy(rs_graph *graph) {
    if (graph->exec) rs_cuda_release(cudaGraphExecDestroy(graph->exec));
    if (graph->graph) rs_cuda_release(cudaGraphDestroy(graph->graph));
    for (size_t i = 0; i < RS_COUNT_OF(graph->marks); i++)
        if (graph->marks[i]) rs_cuda_release(cudaEventDestroy(graph->marks[i]));
    memset(graph, 0, sizeof *graph);
}
