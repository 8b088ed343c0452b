/* The ROP stage on the CPU. Most pixels are all background or all one fragment, and those are done
 * in bulk; the rest go through the stage maths one by one. */
#include "device/cpu/packet.h"
#include "kernels/rop/blend.h"

/* The colours that pixels have if their first fragment covers them. */
RS_SHARED void encode_whole(const rs_frame *frame, const rs_fragment *fragments, int32_t count,
                            uint32_t *restrict colors) {
    rs_lanes3 light = {0};
    for (int lane = 0; lane < count; lane++) rs_put3(&light, lane, fragments[lane].light);
    RS_EACH_LANE(lane) {
        const rs_vec3 shown = rs_encode(rs_tone_map(frame, rs_get3(&light, lane)));
        colors[lane] = rs_to_byte(shown.x) | rs_to_byte(shown.y) << 8 | rs_to_byte(shown.z) << 16 |
                       0xFF000000U;
    }
}

RS_BULKY void resolve_any(const rs_frame *frame, rs_pixel at) {
    uint64_t ranks[RS_WINDOW];
    rs_resolve_pixel(frame, at);
    rs_blend_pixel(frame, (rs_window){ranks, 1}, at);
}

/* For a frame with no radiance. `background` is the index of
 * a finished pixel of nothing else, or -1. */
RS_SHARED void resolve_stretch(const rs_frame *frame, rs_pixel at, int64_t *background) {
    const int32_t count = rs_imin(RS_PACKET, frame->width - at.x);
    const rs_fragment *fragments = &frame->fragments[rs_sample_index(frame, at, 0)];
    const uint32_t all = (1U << frame->samples) - 1;
    uint32_t *colors = frame->color, whole[RS_PACKET];
    bool encoded = false;
    for (int32_t lane = 0; lane < count; lane++, at.x++) {
        const uint32_t samples = fragments[lane].samples, pixel = rs_pixel_index(frame, at);
        const bool bare = !rs_first_veil(frame, at);
        const bool empty = bare && !samples && !frame->shows_environment;
        if (bare && samples == all) {
            if (!encoded) encode_whole(frame, fragments, count, whole);
            encoded = true;
            colors[pixel] = whole[lane];
        } else if (empty && *background >= 0) {
            colors[pixel] = colors[*background];
        } else {
            resolve_any(frame, at);
            if (empty) *background = pixel;
        }
    }
}

RS_CPU_HOT static void resolve_row(const rs_frame *frame, uint32_t row) {
    rs_pixel at = rs_cpu_row_start(frame, row);
    if (frame->radiance) {
        for (; at.x < frame->width; at.x++) resolve_any(frame, at);
        return;
    }
    int64_t background = -1;
    for (; at.x < frame->width; at.x += RS_PACKET) resolve_stretch(frame, at, &background);
}

void rs_cpu_resolve(const void *run, uint32_t first, uint32_t end) {
    for (uint32_t row = first; row < end; row++) resolve_row(((const rs_cpu_run *)run)->frame, row);
}
