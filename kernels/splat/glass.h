/* Splats in the transmission buffer. They are not exposed or tone mapped, but what glass shows is,
 * so the buffer gets the light that maps to their picture. */
#ifndef RS_SPLAT_GLASS_H
#define RS_SPLAT_GLASS_H

#include "kernels/rop/resolve.h"
#include "kernels/shade/inspect.h"

/* As for a background: white would take a light so strong that no tint could colour it. */
#define RS_BRIGHTEST_BEHIND_GLASS 2.0F

/* The operator draws bright colours towards white. One that is too saturated for that to be undone
 * is dimmed, which keeps its hue. */
RS_SHARED rs_vec3 rs_invert_neutral(rs_vec3 color) {
    const float knee = 0.76F, room = 1 - knee, peak = rs_largest(color);
    if (peak > knee) {
        const float least = rs_smallest(color);
        const float most_lost = least / (0.15F * rs_max(peak - least, 1e-3F));
        const float most_above = 0.5F * (most_lost + sqrtf(most_lost * (most_lost + 4 * room)));
        const float above = rs_min(room * (peak - knee) / rs_max(1 - peak, 1e-3F),
                                   rs_min(most_above, RS_BRIGHTEST_BEHIND_GLASS - knee));
        const float whitening = 0.15F * above * above / (above + room);
        color = rs_scale(rs_add_scaled(rs_splat(-whitening), color, (1 + whitening) / peak),
                         knee + above);
    }
    const float darkest = rs_max(rs_smallest(color), 0);
    return rs_add(color, rs_splat(darkest < 0.04F ? 0.4F * sqrtf(darkest) - darkest : 0.04F));
}

RS_SHARED float rs_invert_aces(float value) {
    const float a = 2.51F - 2.43F * value, b = 0.03F - 0.59F * value;
    return rs_min((sqrtf(fmaf(b, b, 0.56F * a * value)) - b) / (1.2F * a),
                  RS_BRIGHTEST_BEHIND_GLASS);
}

/* The light that shows as an sRGB colour. Both have premultiplied alpha. */
RS_RARE rs_vec3 rs_light_of_display(rs_tonemap_operator tonemap, float exposure, rs_vec4 shown) {
    const rs_vec3 code = rs_scale(rs_xyz(shown), shown.w > 0 ? 1 / shown.w : 0);
    rs_vec3 light = rs_from_display(rs_clamp3(code, 0, 1));
    if (tonemap == RS_OPERATOR_NEUTRAL) light = rs_invert_neutral(light);
    if (tonemap == RS_OPERATOR_ACES)
        light = rs_v3(rs_invert_aces(light.x), rs_invert_aces(light.y), rs_invert_aces(light.z));
    return rs_scale(light, shown.w / exposure);
}

/* `shown` is the whole pixel, and `rest` all of it but the splats, which have the given `weight`.
 * What the rest has beyond white is added again, so that a lamp stays as bright behind a haze. */
RS_SHARED rs_vec4 rs_light_for_glass(const rs_resolve_args *resolve, rs_pixel at, rs_vec4 shown,
                                     const rs_pixel_sum *rest, float weight) {
    const rs_display *display = &resolve->display;
    rs_vec3 light = rs_xyz(rest->radiance);
    if (rs_shows_environment(resolve, at))
        light = rs_add_scaled(light, rs_environment_behind(resolve, at),
                              rs_max(1 - weight - rest->radiance.w, 0));
    const rs_vec3 lost =
        rs_sub(light, rs_light_of_display(display->tonemap, display->exposure, rest->display));
    return rs_extend(rs_add(rs_light_of_display(display->tonemap, display->exposure, shown),
                            rs_clamp3(lost, 0, 1e9F)),
                     shown.w);
}

#endif
