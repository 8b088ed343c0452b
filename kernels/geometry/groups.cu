/* A lane tests each group, and the warp then admits the members of those that are in view. */
#include "kernels/core/queue_writer.cuh"
#include "kernels/geometry/group.h"
#include "kernels/geometry/group_jobs.h"

enum { THREADS = 128 };

static __global__ void __launch_bounds__(THREADS) groups_kernel(RS_FRAME frame) {
    __shared__ rs_subtree held[THREADS / RS_WARP][RS_WRITER_SIZE];
    rs_queue_writer<rs_subtree> roots = {held[threadIdx.x / RS_WARP], frame.roots[RS_PASS_OPAQUE],
                                         &frame.counters->lengths[RS_PASS_OPAQUE][RS_QUEUE_ROOTS],
                                         frame.capacities[RS_QUEUE_ROOTS], 0};
    const uint32_t total = frame.scene.group_count * frame.views, warps = rs_warps_in_grid();
    for (uint32_t first = rs_warp_in_grid(); first < total; first += RS_WARP * warps) {
        const uint32_t item = first + rs_lane() * warps;
        const bool kept = item < total && rs_cull_group(&frame, item) == RS_VISIBLE;
        for (uint32_t lanes = __ballot_sync(RS_ALL_LANES, kept); lanes; lanes &= lanes - 1) {
            rs_subtree root = {};
            const uint32_t count =
                rs_admit_member(&frame, first + rs_lowest_bit(lanes) * warps, rs_lane(), &root);
            for (const uint32_t most = rs_warp_max(count); root.index < most; root.index++)
                rs_post(&roots, root.index < count, root);
        }
    }
    rs_flush(&roots);
}

rs_launch rs_groups_launch(void) {
    return {(const void *)groups_kernel, THREADS, {}};
}
