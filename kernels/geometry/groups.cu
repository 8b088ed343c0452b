/* A lane tests each group, and the warp then sets up the members of those that are in view. */
#include "kernels/core/queue_writer.cuh"
#include "kernels/geometry/group.h"

enum { THREADS = 128 };

static __global__ void __launch_bounds__(THREADS) groups_kernel(RS_ARGS rs_cull_args cull) {
    __shared__ rs_subtree held[THREADS / RS_WARP][RS_WRITER_SIZE];
    rs_queue_writer<rs_subtree> roots = {held[threadIdx.x / RS_WARP], &cull.roots, 0};
    const uint32_t total = cull.draw.scene.group_count * cull.draw.target.views;
    const uint32_t warps = rs_warps_in_grid();
    for (uint32_t first = rs_warp_in_grid(); first < total; first += RS_WARP * warps) {
        const uint32_t item = first + rs_lane() * warps;
        const bool visible = item < total && rs_test_group(&cull, item);
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, visible); lanes; lanes &= lanes - 1) {
            rs_subtree root = {};
            const uint32_t count =
                rs_set_up_member(&cull, first + rs_lowest_bit(lanes) * warps, rs_lane(), &root);
            for (const uint32_t most = rs_warp_max(count); root.index < most; root.index++)
                rs_push(&roots, root.index < count, root);
        }
    }
    rs_flush(&roots);
}

rs_launch RS_VARIANT_LAUNCH(groups)(const void *) {
    return {(const void *)groups_kernel, THREADS, {}};
}
