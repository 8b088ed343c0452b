/* A thread to each triangle that must be clipped. They are few, and their doubles and polygons
 * would cost the cluster kernel half its occupancy. */
#include "kernels/core/kernel.cuh"
#include "kernels/raster/clip.h"

enum { THREADS = 128 };

template <rs_render_pass LAYER>
static __global__ void __launch_bounds__(THREADS) clip_kernel(RS_FRAME frame) {
    const uint32_t length = rs_queue_length(&frame, LAYER, RS_QUEUE_CLIP);
    /* Each takes a path of its own, so they are dealt to different warps. */
    const uint32_t first = rs_warp_in_grid() + rs_lane() * rs_warps_in_grid();
    for (uint32_t i = first; i < length; i += rs_threads_in_grid())
        rs_clip(&frame, LAYER, frame.to_clip[i]);
}

rs_launch rs_clip_launch(rs_render_pass pass) {
    return {RS_FOR_LAYER(clip_kernel, pass), THREADS, {}};
}
