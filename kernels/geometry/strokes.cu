/* A warp to each cluster of points or lines, and a lane to each of those. */
#include "kernels/geometry/stroke.h"
#include "kernels/geometry/variants.cuh"

enum { THREADS = 128, CACHE_LINE = 128 };

template <rs_render_pass PASS>
static __global__ void __launch_bounds__(THREADS, PASS == RS_PASS_MASKED ? 3 : 6)
    strokes_kernel(RS_ARGS rs_assembly_args assembly) {
    const uint32_t length = rs_queue_length(&assembly.strokes);
    for (uint32_t index = rs_warp_in_grid(); index < length; index += rs_warps_in_grid()) {
        const rs_cluster_ref ref = ((const rs_cluster_ref *)assembly.strokes.entries)[index];
        __builtin_assume(__isGlobal(ref.cluster));
        /* The loads below depend on each other, and so would wait several times. */
        if (rs_lane() < sizeof(rs_cluster) / CACHE_LINE)
            rs_prefetch((const char *)ref.cluster + CACHE_LINE * rs_lane());
        const rs_view_instance instance = assembly.draw.view_instances[ref.view_instance];
        RS_ROLLED
        for (uint32_t slot = rs_lane(); slot < ref.slot; slot += RS_WARP)
            rs_draw_stroke(&assembly, PASS, &instance, ref.cluster, slot);
        __syncwarp();
    }
}

rs_launch rs_strokes_launch(const void *arguments) {
    const rs_render_pass pass = ((const rs_assembly_args *)arguments)->pass;
    return {RS_FOR_RENDER_PASS(strokes_kernel, pass), THREADS, {}};
}
