/* A thread to each triangle that must be clipped. They are few, and their doubles and polygons
 * would cost the cluster kernel half its occupancy. */
#include "kernels/core/kernel.cuh"
#include "kernels/geometry/assemble.h"

enum { THREADS = 128 };

static __global__ void __launch_bounds__(THREADS) clip_kernel(RS_ARGS rs_assembly_args assembly) {
    const uint32_t length = rs_queue_length(&assembly.to_clip);
    /* Each takes a path of its own, so neighbours go to different warps. */
    const uint32_t first = rs_warp_in_grid() + rs_lane() * rs_warps_in_grid();
    for (uint32_t i = first; i < length; i += rs_threads_in_grid())
        rs_clip(&assembly, ((const rs_cluster_ref *)assembly.to_clip.entries)[i]);
}

rs_launch rs_clip_launch(const void *) {
    return {(const void *)clip_kernel, THREADS, {}};
}
