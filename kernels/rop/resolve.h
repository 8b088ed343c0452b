/* A pixel's fragments to its bytes. Samples are averaged after tone mapping and encoding, so that
 * a very bright surface still has a smooth edge. */
#ifndef RS_ROP_RESOLVE_H
#define RS_ROP_RESOLVE_H

#include "rop/tonemap.h"
#include "shade/color.h"

RS_SHARED rs_vec3 rs_display_color(const rs_frame *frame, rs_vec3 light) {
    const rs_vec3 mapped = rs_apply_curve(frame->curve, rs_scale(light, frame->exposure));
    return rs_v3(rs_srgb_encode(mapped.x), rs_srgb_encode(mapped.y), rs_srgb_encode(mapped.z));
}

RS_SHARED uint32_t rs_to_byte(float value) {
    return (uint32_t)fmaf(value, 255, 0.5F);
}

RS_SHARED void rs_resolve_pixel(const rs_frame *frame, int32_t x, int32_t y) {
    rs_vec4 sum = rs_v4(0, 0, 0, 0), radiance = sum;
    for (int32_t place = 0;; place++) {
        const rs_fragment fragment = frame->fragments[rs_sample_index(frame, x, y, place)];
        if (fragment.samples)
            sum = rs_add_scaled4(sum, rs_extend(rs_display_color(frame, fragment.light), 1),
                                 (float)rs_bit_count(fragment.samples));
        radiance = rs_add_scaled4(radiance, rs_extend(fragment.light, 1),
                                  (float)rs_bit_count(fragment.samples) / (float)frame->samples);
        if (!fragment.later_samples) break;
    }
    if (frame->radiance) frame->radiance[rs_sample_index(frame, x, y, 0)] = radiance;
    if (!frame->color) return;
    const float samples = (float)frame->samples;
    sum = rs_add_scaled4(sum, frame->background, (samples - sum.w) * frame->background.w);
    const rs_vec3 straight = rs_scale(rs_xyz(sum), sum.w > 0 ? 1 / sum.w : 0);
    frame->color[rs_sample_index(frame, x, y, 0)] =
        rs_to_byte(straight.x) | rs_to_byte(straight.y) << 8 | rs_to_byte(straight.z) << 16 |
        rs_to_byte(sum.w / samples) << 24;
}

#endif
