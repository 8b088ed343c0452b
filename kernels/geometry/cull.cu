/* A warp walks each seed's subtree depth first, a lane to a child, and queues the clusters that
 * are left. Seeds lie low enough in the trees to fill the device, so one kernel does all levels. */
#include "geometry/cull.h"
#include "kernel.cuh"

enum { THREADS = 128 };

RS_SHARED void walk(const rs_frame *frame, const rs_seed seed) {
    const rs_placement placement = frame->placements[seed.instance];
    if (placement.layer == RS_LAYER_COUNT) return;
    const uint32_t lane = rs_lane();
    uint32_t level = seed.level, index = seed.index;
    uint32_t unvisited = 0; /* the stack: lane n has the children still to visit at level n */
    for (;;) {
        const uint32_t child = index * RS_TREE_FANOUT + lane;
        bool kept = false;
        if (child < rs_tree_level_size(seed.tree, level - 1)) {
            const rs_node node = *rs_tree_node(seed.tree, level - 1, child);
            kept = rs_node_fate(frame, &placement, &node) == RS_FATE_KEPT;
        }
        uint32_t children = __ballot_sync(RS_ALL_LANES, kept);
        if (level == 1) {
            if (kept) rs_queue_cluster(frame, &placement, &seed, child);
            children = 0;
        }
        while (!children) {
            if (level == seed.level) return;
            index /= RS_TREE_FANOUT;
            children = __shfl_sync(RS_ALL_LANES, unvisited, ++level);
        }
        if (lane == level) unvisited = children & (children - 1);
        index = index * RS_TREE_FANOUT + rs_lowest_bit(children);
        level--;
    }
}

static __global__ void __launch_bounds__(THREADS) cull_kernel(RS_FRAME frame) {
    const uint32_t seed = rs_thread_in_grid() / RS_WARP;
    if (seed < frame.scene.seed_count * frame.views) walk(&frame, rs_nth_seed(&frame, seed));
}

rs_launch rs_cull_launch(const rs_frame *frame) {
    return {(const void *)cull_kernel,
            THREADS,
            {rs_blocks_for(frame->scene.seed_count * frame->views, THREADS / RS_WARP), 1, 1}};
}
