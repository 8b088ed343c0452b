/* A warp to each cluster of points or lines, and a lane to each of those. */
#include "kernels/core/kernel.cuh"
#include "kernels/geometry/stroke.h"

enum { THREADS = 128 };

template <rs_render_pass LAYER>
static __global__ void __launch_bounds__(THREADS, LAYER == RS_PASS_MASKED ? 3 : 6)
    strokes_kernel(RS_FRAME frame) {
    const uint32_t length = rs_queue_length(&frame, LAYER, RS_QUEUE_STROKES);
    for (uint32_t place = rs_warp_in_grid(); place < length; place += rs_warps_in_grid()) {
        const rs_cluster_ref ref = frame.strokes[LAYER][place];
        __builtin_assume(__isGlobal(ref.cluster));
        /* A line of cache to a lane, so that the loads which depend on each other wait only once.
         */
        if (rs_lane() < sizeof(rs_cluster) / 128)
            rs_prefetch((const char *)ref.cluster + 128 * rs_lane());
        const rs_view_instance view_instance = frame.view_instances[ref.view_instance];
        RS_ROLLED
        for (uint32_t slot = rs_lane(); slot < ref.slot; slot += RS_WARP)
            rs_draw_stroke(&frame, LAYER, &view_instance, ref.cluster, slot);
        __syncwarp();
    }
}

rs_launch rs_strokes_launch(rs_render_pass pass) {
    return {RS_FOR_LAYER(strokes_kernel, pass), THREADS, {}};
}
