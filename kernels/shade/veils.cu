/* A thread to each veil. Those of one triangle lie together, so a warp has mostly one material. */
#include "kernels/core/kernel.cuh"
#include "kernels/shade/fragment.h"

enum { THREADS = 128 };

template <rs_shader SHADER>
static __global__ void __launch_bounds__(THREADS, SHADER == RS_SHADER_PLAIN ? 6 : 4)
    shade_veils_kernel(RS_FRAME frame) {
    const uint32_t length = rs_queue_length(&frame, RS_PASS_BLENDED, RS_QUEUE_VEILS);
    for (uint32_t i = rs_thread_in_grid(); i < length; i += rs_threads_in_grid())
        rs_shade_veil(&frame, SHADER, i);
}

rs_launch rs_shade_veils_launch(const rs_frame *frame) {
    const bool plain = rs_shader_of(frame) == RS_SHADER_PLAIN;
    return {plain ? (const void *)shade_veils_kernel<RS_SHADER_PLAIN>
                  : (const void *)shade_veils_kernel<RS_SHADER_EXTENDED>,
            THREADS,
            {}};
}
