/* Submitting a command list. One whose kernels have come before in the same order runs as a CUDA
 * graph, in which only the nodes whose arguments changed are updated. */
#ifndef RS_DEVICE_CUDA_GRAPH_H
#define RS_DEVICE_CUDA_GRAPH_H

#include "device/cuda/commands.h"

typedef struct rs_graph {
    rs_command_list list; /* as its nodes have it now */
    cudaGraph_t graph;
    cudaGraphExec_t exec; /* NULL until the list has come twice */
    cudaGraphNode_t nodes[RS_MAX_COMMANDS];
    uint64_t last_use;
} rs_graph;

/* It starts zeroed. */
typedef struct rs_graph_cache {
    rs_graph graphs[12];
    uint64_t uses;
} rs_graph_cache;

/* Gives the list's graph, ready to launch, or NULL in `exec` if it has none yet. */
bool rs_graph_for(rs_graph_cache *cache, const rs_command_list *list, cudaGraphExec_t *exec,
                  rs_error *err);
void rs_graph_cache_destroy(rs_graph_cache *cache);

#endif
