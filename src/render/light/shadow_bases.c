#include "render/light/shadow_bases.h"

enum {
    MARGIN = 6,      /* texels around a base map, for the filter, the fade and rounding to texels */
    WIDEST_SPOT = 60 /* degrees from the axis, past which one map would waste most of its texels */
};

bool rs_shadow_is_cube(const rs_light_desc *light) {
    return light->type == RS_LIGHT_POINT ||
           (light->type == RS_LIGHT_SPOT && light->outer_degrees > WIDEST_SPOT);
}

/* The scene's extent on a frustum's plane. What is beside the light projects to a huge number. */
static rs_box outline(const rs_shadow_frustum *frustum, const rs_box *bounds) {
    rs_box local = RS_EMPTY_BOX, flat = RS_EMPTY_BOX;
    for (int i = 0; i < 8; i++) {
        const rs_dvec3 corner = rs_shadow_local(frustum, rs_box_corner(bounds, i));
        rs_box_add(&local, corner);
        rs_box_add(&flat, rs_shadow_on_plane(frustum, corner));
    }
    /* Corners bound a box that crosses the light's own plane only if its edges follow the axes. */
    for (int i = 0; i < 8 && frustum->perspective && local.low[2] <= 0; i++)
        rs_box_add(&flat, rs_shadow_on_plane(frustum, rs_box_corner(&local, i)));
    return flat;
}

static uint32_t texels_across(double extent, double texel, uint32_t side) {
    const double step = (double)side / RS_SHADOW_STEPS;
    return (uint32_t)fmin(ceil((extent / texel + 2 * MARGIN) / step) * step, side);
}

/* Fits a frustum to the scene, up to `limit` from the axis. Texels come in four sizes to an octave
 * and keep to one grid, so that shadows hold still while animation changes the scene's box. */
static rs_shadow_frustum fit_base(const rs_light_desc *light, rs_dvec3 direction, double limit,
                                  const rs_box *bounds, uint32_t side) {
    rs_shadow_frustum frustum = {.axes = rs_axes_towards(rs_dnormalize(direction), rs_dv3(0, 1, 0)),
                                 .perspective = light->type != RS_LIGHT_DIRECTIONAL};
    if (frustum.perspective) frustum.origin = rs_dvec3_load(light->position);

    const rs_box flat = outline(&frustum, bounds);
    const double left = fmax(flat.low[0], -limit), right = fmin(flat.high[0], limit);
    const double top = fmax(flat.low[1], -limit), bottom = fmin(flat.high[1], limit);
    const double extent = fmax(right - left, bottom - top);
    if (left > right || top > bottom || !(extent > 0) || (frustum.perspective && flat.high[2] <= 0))
        return (rs_shadow_frustum){0};

    const double whole = frustum.perspective ? 2 * limit : 1;
    frustum.texel = whole * exp2(ceil(4 * log2(extent / whole)) / 4) / (side - 2 * MARGIN);
    frustum.center_x = round((left + right) / 2 / frustum.texel);
    frustum.center_y = round((top + bottom) / 2 / frustum.texel);
    /* Only a sun's is cropped: a lamp's field of view would change with its height. */
    frustum.width = frustum.perspective ? side : texels_across(right - left, frustum.texel, side);
    frustum.height = frustum.perspective ? side : texels_across(bottom - top, frustum.texel, side);
    return frustum;
}

/* The field of view is taken through degrees, as that of any rs_camera is. */
static double tan_half_fov(double height) {
    const double degrees = 2 * atan(height / 2) / rs_radians(1);
    return tan(rs_radians(degrees) / 2);
}

static void add_base(rs_shadow_light *light, rs_shadow_frustum base, uint32_t side) {
    if (base.width == 0) return;
    const uint32_t index = light->base_count++;
    light->bases[index] = base;
    if (!base.perspective) return;
    light->tan_half_fov[index][0] = tan_half_fov(base.height * base.texel);
    for (uint32_t level = 1; level < RS_SHADOW_LEVELS && light->cascade_count; level++)
        light->tan_half_fov[index][level] =
            tan_half_fov(side * rs_texel_at_level(base.texel, level));
}

rs_shadow_light rs_shadow_fit_bases(const rs_light_desc *light, const rs_box *bounds, uint32_t side,
                                    uint32_t cascades) {
    /* The downward face is first, since most of a lamp's light lands there. */
    static const rs_dvec3 faces[RS_SHADOW_BASES] = {{0, -1, 0}, {1, 0, 0},  {-1, 0, 0},
                                                    {0, 0, 1},  {0, 0, -1}, {0, 1, 0}};
    rs_shadow_light result = {.range = light->range, .cascade_count = cascades};
    if (rs_shadow_is_cube(light)) {
        for (int i = 0; i < RS_SHADOW_BASES; i++)
            add_base(&result, fit_base(light, faces[i], 1, bounds, side / 2), side);
    } else {
        const double limit =
            light->type == RS_LIGHT_SPOT ? tan(rs_radians(light->outer_degrees)) : INFINITY;
        add_base(&result, fit_base(light, rs_dvec3_load(light->direction), limit, bounds, side),
                 side);
    }
    if (result.base_count == 0) result.cascade_count = 0;
    return result;
}
