/* A light's base maps, which cover all of the scene that it reaches. It calls no function that
 * rounds differently on a GPU. */
#ifndef RS_LIGHT_SHADOW_BASES_H
#define RS_LIGHT_SHADOW_BASES_H

#include "kernels/light/shadow_cascades.h"

/* Texels around a base map, for the filter, the fade and rounding to texels. */
enum { RS_SHADOW_MARGIN = 6 };

/* The scene's extent on a frustum's plane. What is beside the light projects to a huge number. */
RS_SHARED rs_box rs_shadow_outline(const rs_shadow_frustum *frustum, const rs_box *bounds) {
    rs_box local = rs_empty_box(), flat = rs_empty_box();
    RS_ROLLED
    for (int i = 0; i < 8; i++) {
        const rs_dvec3 corner = rs_shadow_local(frustum, rs_box_corner(bounds, i));
        rs_box_add(&local, corner);
        rs_box_add(&flat, rs_shadow_on_plane(frustum, corner));
    }
    /* Corners bound a box that crosses the light's own plane only if its edges follow the axes. */
    RS_ROLLED
    for (int i = 0; i < 8 && frustum->perspective && local.low[2] <= 0; i++)
        rs_box_add(&flat, rs_shadow_on_plane(frustum, rs_box_corner(&local, i)));
    return flat;
}

RS_SHARED uint32_t rs_texels_across(double extent, double texel, uint32_t side) {
    const double step = (double)side / RS_SHADOW_STEPS;
    return (uint32_t)fmin(ceil((extent / texel + 2 * RS_SHADOW_MARGIN) / step) * step,
                          (double)side);
}

/* The least whole power of the fourth root of 2 that is no less than a positive value. */
RS_SHARED double rs_round_up_to_quarter_octave(double value) {
    const double steps[] = {0.5, 0x1.306fe0a31b715p-1, 0x1.6a09e667f3bcdp-1, 0x1.ae89f995ad3adp-1,
                            1};
    int exponent, i = 0;
    const double fraction = frexp(value, &exponent);
    while (i < 4 && steps[i] < fraction) i++;
    return ldexp(steps[i], exponent);
}

/* Fits a frustum to the scene, up to `limit` from the axis. Texels come in four sizes to an octave
 * and keep to one grid, so that shadows hold still while animation changes the scene's box. Its
 * width is 0 if it holds none of the scene. */
RS_SHARED rs_shadow_frustum rs_fit_base(const rs_light_record *light, rs_dvec3 direction,
                                        double limit, const rs_box *bounds, uint32_t side) {
    rs_shadow_frustum frustum;
    memset(&frustum, 0, sizeof frustum);
    frustum.axes = rs_axes_towards(direction, rs_dv3(0, 1, 0));
    frustum.perspective = !light->directional;
    if (frustum.perspective) frustum.origin = rs_dvec3_load(light->position);

    const rs_box flat = rs_shadow_outline(&frustum, bounds);
    const double left = fmax(flat.low[0], -limit), right = fmin(flat.high[0], limit);
    const double top = fmax(flat.low[1], -limit), bottom = fmin(flat.high[1], limit);
    const double extent = fmax(right - left, bottom - top);
    if (left > right || top > bottom || !(extent > 0) || (frustum.perspective && flat.high[2] <= 0))
        return frustum;

    const double whole = frustum.perspective ? 2 * limit : 1;
    frustum.texel =
        whole * rs_round_up_to_quarter_octave(extent / whole) / (side - 2 * RS_SHADOW_MARGIN);
    frustum.center_x = round((left + right) / 2 / frustum.texel);
    frustum.center_y = round((top + bottom) / 2 / frustum.texel);
    /* Only a sun's is cropped: a lamp's field of view would change with its height. */
    frustum.width =
        frustum.perspective ? side : rs_texels_across(right - left, frustum.texel, side);
    frustum.height =
        frustum.perspective ? side : rs_texels_across(bottom - top, frustum.texel, side);
    return frustum;
}

RS_SHARED void rs_fit_bases(const rs_shadow_plan *plan, const rs_light_record *light,
                            const rs_box *bounds, rs_shadow_light *fitted) {
    /* The downward face is first, since most of a lamp's light lands there. */
    const rs_dvec3 faces[RS_SHADOW_BASES] = {{0, -1, 0}, {1, 0, 0},  {-1, 0, 0},
                                             {0, 0, 1},  {0, 0, -1}, {0, 1, 0}};
    uint32_t count = 0;
    RS_ROLLED
    for (uint32_t i = 0; i < plan->bases.count; i++) {
        const rs_dvec3 direction =
            plan->bases.count > 1 ? faces[i] : rs_dvec3_load(light->precise_direction);
        fitted->bases[count] = rs_fit_base(light, direction, plan->limit, bounds, plan->bases.side);
        count += fitted->bases[count].width > 0;
    }
    fitted->range = plan->range;
    fitted->base_count = count;
    fitted->cascade_count = count ? plan->cascades.count : 0;
}

#endif
