/* The resolve pass on the CPU. Most pixels are all background or all one fragment, and those are
 * done in bulk; the rest go through rs_resolve_pixel one by one. */
#include "kernels/rop/resolve.h"
#include "device/cpu/packet.h"

#define RS_PACKET RS_CPU_PACKET
#include "kernels/shade/lanes.h"

/* The colours that pixels have if their first fragment covers them. */
RS_SHARED void encode_covered(const rs_resolve_args *resolve, const rs_fragment *fragments,
                              int32_t count, uint32_t *restrict colors) {
    rs_lanes3 light = {0};
    for (int lane = 0; lane < count; lane++) rs_put3(&light, lane, fragments[lane].light);
    RS_EACH_LANE(lane) {
        const rs_vec3 shown = rs_encode(rs_tone_map(resolve, rs_get3(&light, lane)));
        colors[lane] = rs_to_byte(shown.x) | rs_to_byte(shown.y) << 8 | rs_to_byte(shown.z) << 16 |
                       0xFF000000U;
    }
}

RS_BULKY void resolve_pixel(const rs_resolve_args *resolve, rs_pixel at) {
    rs_resolve_pixel(resolve, true, at);
}

/* For a frame with no radiance output. `background` is the index of a resolved pixel that shows
 * only the background, or -1. */
RS_SHARED void resolve_span(const rs_resolve_args *resolve, rs_pixel at, int64_t *background) {
    const int32_t count = rs_imin(RS_PACKET, resolve->draw.target.width - at.x);
    const rs_fragment *fragments =
        &resolve->fragments[rs_sample_index(&resolve->draw.target, at, 0)];
    const uint32_t all = (1U << resolve->draw.target.samples) - 1;
    uint32_t *colors = resolve->outputs.color, covered[RS_PACKET];
    bool encoded = false;
    for (int32_t lane = 0; lane < count; lane++, at.x++) {
        const uint32_t samples = fragments[lane].samples,
                       pixel = rs_pixel_index(&resolve->draw.target, at);

        const bool empty =
            !samples && !resolve->display.shows_environment && !resolve->display.backdrop &&
            !(resolve->display.ground_shadow && resolve->display.ground_shadow[pixel] > 0);
        if (samples == all && !fragments[lane].transparency) {
            if (!encoded) encode_covered(resolve, fragments, count, covered);
            encoded = true;
            colors[pixel] = covered[lane];
        } else if (empty && *background >= 0) {
            colors[pixel] = colors[*background];
        } else {
            resolve_pixel(resolve, at);
            if (empty) *background = pixel;
        }
    }
}

RS_CPU_HOT static void resolve_row(const rs_resolve_args *resolve, uint32_t row) {
    rs_pixel at = rs_row_start(&resolve->draw.target, row);
    if (at.y < resolve->outputs.first_row) return;
    if (resolve->outputs.radiance) {
        for (; at.x < resolve->draw.target.width; at.x++) resolve_pixel(resolve, at);
        return;
    }
    int64_t background = -1;
    for (; at.x < resolve->draw.target.width; at.x += RS_PACKET)
        resolve_span(resolve, at, &background);
}

static void resolve_rows(const void *resolve, uint32_t first, uint32_t end) {
    for (uint32_t row = first; row < end; row++) resolve_row(resolve, row);
}

void rs_cpu_resolve(rs_cpu_threads *threads, const void *arguments) {
    const rs_resolve_args *resolve = arguments;
    rs_cpu_for(threads, resolve_rows, resolve, rs_row_count(&resolve->draw.target), 1);
}
