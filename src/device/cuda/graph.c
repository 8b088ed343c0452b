/* Nodes are added by hand: capturing a stream would make other threads' CUDA calls fail. */
#include "device/cuda/graph.h"

#include <string.h>

#include "base/memory.h"

static const char BUILD[] = "build the frame's graph";

static void forget(rs_graph *graph) {
    if (graph->exec) rs_cuda_release(cudaGraphExecDestroy(graph->exec));
    if (graph->graph) rs_cuda_release(cudaGraphDestroy(graph->graph));
    graph->exec = NULL;
    graph->graph = NULL;
    graph->list.count = 0;
}

static bool same_kernels(const rs_command_list *a, const rs_command_list *b) {
    bool same = a->count == b->count;
    for (uint32_t i = 0; i < a->count && same; i++)
        same = a->commands[i].launch.kernel == b->commands[i].launch.kernel &&
               a->commands[i].branch == b->commands[i].branch;
    return same;
}

/* Copies a command of a list that has the same kernels, and returns whether it differed. */
static bool take_command(rs_graph *graph, const rs_command_list *list, uint32_t index) {
    const rs_command *command = &list->commands[index];
    rs_command *own = &graph->list.commands[index];
    const uint8_t *from = list->arguments + command->offset;
    uint8_t *to = graph->list.arguments + command->offset;
    const bool differs =
        own->count != command->count ||
        memcmp(own->launch.blocks, command->launch.blocks, sizeof own->launch.blocks) != 0 ||
        memcmp(to, from, command->bytes) != 0;
    *own = *command;
    if (differs) memcpy(to, from, command->bytes);
    return differs;
}

/* `last` has the last node of the trunk and of each branch since then, or NULL. Gives the nodes
 * that a new one must follow, and returns their number. */
static size_t find_dependencies(rs_branch branch, const cudaGraphNode_t last[RS_BRANCHES],
                                cudaGraphNode_t found[RS_BRANCHES]) {
    size_t count = 0;
    for (rs_branch other = RS_BRANCH_A; other < RS_BRANCHES; other++)
        if (last[other] && (branch == RS_TRUNK || branch == other)) found[count++] = last[other];
    if (count == 0 && last[RS_TRUNK]) found[count++] = last[RS_TRUNK];
    return count;
}

static bool build(rs_graph *graph, const rs_command_list *list, rs_error *err) {
    bool ok = rs_cuda(cudaGraphCreate(&graph->graph, 0), BUILD, err);
    cudaGraphNode_t last[RS_BRANCHES] = {NULL}, needed[RS_BRANCHES];
    for (uint32_t i = 0; i < list->count && ok; i++) {
        (void)take_command(graph, list, i);
        void *parameters[2];
        const struct cudaKernelNodeParams params = rs_command_params(&graph->list, i, parameters);
        const rs_branch branch = list->commands[i].branch;
        const size_t count = find_dependencies(branch, last, needed);
        ok = rs_cuda(cudaGraphAddKernelNode(&graph->nodes[i], graph->graph, count ? needed : NULL,
                                            count, &params),
                     BUILD, err);
        if (branch == RS_TRUNK) memset((void *)last, 0, sizeof last);
        last[branch] = graph->nodes[i];
    }
    return ok && rs_cuda(cudaGraphInstantiateWithFlags(&graph->exec, graph->graph, 0), BUILD, err);
}

static bool update(rs_graph *graph, const rs_command_list *list, rs_error *err) {
    for (uint32_t i = 0; i < list->count; i++) {
        if (!take_command(graph, list, i)) continue;
        void *parameters[2];
        const struct cudaKernelNodeParams params = rs_command_params(&graph->list, i, parameters);
        if (!rs_cuda(cudaGraphExecKernelNodeSetParams(graph->exec, graph->nodes[i], &params),
                     "update the frame's graph", err))
            return false;
    }
    return true;
}

bool rs_graph_for(rs_graph_cache *cache, const rs_command_list *list, cudaGraphExec_t *exec,
                  rs_error *err) {
    rs_graph *oldest = cache->graphs;
    for (rs_graph *graph = oldest; graph < cache->graphs + RS_COUNT_OF(cache->graphs); graph++) {
        if (same_kernels(&graph->list, list)) {
            graph->last_use = ++cache->uses;
            const bool ok = (graph->exec ? update : build)(graph, list, err);
            if (!ok) forget(graph);
            *exec = graph->exec;
            return ok;
        }
        if (graph->last_use < oldest->last_use) oldest = graph;
    }
    forget(oldest);
    memcpy(oldest->list.commands, list->commands, list->count * sizeof *list->commands);
    oldest->list.count = list->count;
    oldest->last_use = ++cache->uses;
    *exec = NULL;
    return true;
}

void rs_graph_cache_destroy(rs_graph_cache *cache) {
    for (size_t i = 0; i < RS_COUNT_OF(cache->graphs); i++) forget(&cache->graphs[i]);
}
