/* A frame's first kernel: it clears what the others add to, and places instances and lights. */
#include "geometry/place.h"
#include "kernel.cuh"

enum { THREADS = 256 };

static __global__ void __launch_bounds__(THREADS) begin_kernel(RS_FRAME frame) {
    const uint32_t first = rs_thread_in_grid(), stride = rs_threads_in_grid();
    if (first < sizeof(rs_counters) / sizeof(uint64_t)) ((uint64_t *)frame.counters)[first] = 0;
    for (uint32_t i = first; i < rs_tile_count(&frame); i += stride) frame.bin_lengths[i] = {};
    for (uint32_t i = first; i < frame.scene.instance_count * frame.views; i += stride)
        rs_place_instance(&frame, i);
    for (uint32_t i = first; i < frame.scene.light_count * frame.views; i += stride)
        rs_place_light(&frame, i);

    for (uint32_t i = first; frame.first_veils && i < rs_pixel_count(&frame); i += stride)
        frame.first_veils[i] = 0;
    const uint32_t per_view = rs_image_area(&frame) * frame.samples, last = frame.views - 1;
    for (uint32_t i = first; i < (per_view * frame.views + 1) / 2; i += stride)
        ((ulonglong2 *)frame.keys)[i] =
            make_ulonglong2(rs_empty_key(&frame, last ? 2 * i / per_view : 0),
                            rs_empty_key(&frame, last ? min((2 * i + 1) / per_view, last) : 0));
}

rs_launch rs_begin_launch(void) {
    return {(const void *)begin_kernel, THREADS, {}};
}
