#include "render/light/shadow_plan.h"

enum {
    MARGIN = 6,       /* texels around a base, for the filter, the fade and rounding to texels */
    WIDEST_SPOT = 60, /* degrees from the axis, past which one map would waste most of its texels */
    ZOOM = 4,         /* from one level of detail to the next */
    LEVELS = 7,       /* with the base; a float cannot address finer texels */
    BLURRIEST = 4,    /* pixels that a texel may span before a finer level is wanted */
    STEPS = 8,        /* a detail moves by this fraction of its width */
    QUORUM = 200      /* a level is drawn if one in so many sightings wants it */
};

bool rs_shadow_is_cube(const rs_light_desc *light) {
    return light->type == RS_LIGHT_POINT ||
           (light->type == RS_LIGHT_SPOT && light->outer_degrees > WIDEST_SPOT);
}

static rs_dvec3 on_plane(const rs_shadow_window *window, rs_dvec3 local) {
    const double w = window->perspective ? fmax(local.z, 1e-100) : 1;
    return (rs_dvec3){local.x / w, local.y / w, local.z};
}

/* The scene's extent on a window's plane. What is beside the light projects to a huge number. */
static rs_box outline(const rs_shadow_window *window, const rs_box *bounds) {
    rs_box local = RS_EMPTY_BOX, flat = RS_EMPTY_BOX;
    for (int i = 0; i < 8; i++) {
        const rs_dvec3 corner = rs_shadow_local(window, rs_box_corner(bounds, i));
        rs_box_add(&local, corner);
        rs_box_add(&flat, on_plane(window, corner));
    }
    /* Corners bound a box that crosses the light's own plane only if its edges follow the axes. */
    for (int i = 0; i < 8 && window->perspective && local.low[2] <= 0; i++)
        rs_box_add(&flat, on_plane(window, rs_box_corner(&local, i)));
    return flat;
}

static uint32_t texels_across(double extent, double texel, uint32_t side) {
    const double step = (double)side / STEPS;
    return (uint32_t)fmin(ceil((extent / texel + 2 * MARGIN) / step) * step, side);
}

/* Fits a window to the scene, up to `limit` from the axis. Texels come in four sizes to an octave
 * and keep to one grid, so that shadows hold still while animation changes the scene's box. */
static rs_shadow_window fit_base(const rs_light_desc *light, rs_dvec3 direction, double limit,
                                 const rs_box *bounds, uint32_t side) {
    rs_camera camera = {.up = {0, 1, 0}};
    rs_dvec3_store(camera.target, rs_dnormalize(direction));
    rs_shadow_window window = {.axes = rs_camera_axes_of(&camera),
                               .perspective = light->type != RS_LIGHT_DIRECTIONAL};
    if (window.perspective) window.origin = rs_dvec3_load(light->position);

    const rs_box flat = outline(&window, bounds);
    const double left = fmax(flat.low[0], -limit), right = fmin(flat.high[0], limit);
    const double top = fmax(flat.low[1], -limit), bottom = fmin(flat.high[1], limit);
    const double extent = fmax(right - left, bottom - top);
    if (left > right || top > bottom || !(extent > 0) || (window.perspective && flat.high[2] <= 0))
        return (rs_shadow_window){0};

    const double whole = window.perspective ? 2 * limit : 1;
    window.texel = whole * exp2(ceil(4 * log2(extent / whole)) / 4) / (side - 2 * MARGIN);
    window.center_x = round((left + right) / 2 / window.texel);
    window.center_y = round((top + bottom) / 2 / window.texel);
    /* Only a sun's is cropped, since a GPU keeps a graph for each shape of frame. */
    window.width = window.perspective ? side : texels_across(right - left, window.texel, side);
    window.height = window.perspective ? side : texels_across(bottom - top, window.texel, side);
    return window;
}

rs_shadow_plan rs_shadow_plan_bases(const rs_light_desc *light, const rs_box *bounds,
                                    uint32_t side) {
    /* Downwards first, where most of a lamp's light lands. */
    static const rs_dvec3 faces[RS_SHADOW_BASES] = {{0, -1, 0}, {1, 0, 0},  {-1, 0, 0},
                                                    {0, 0, 1},  {0, 0, -1}, {0, 1, 0}};
    rs_shadow_plan plan = {0};
    if (rs_shadow_is_cube(light)) {
        for (int i = 0; i < RS_SHADOW_BASES; i++)
            plan.bases[i] = fit_base(light, faces[i], 1, bounds, side / 2);
    } else {
        const double limit =
            light->type == RS_LIGHT_SPOT ? tan(rs_radians(light->outer_degrees)) : INFINITY;
        plan.bases[0] = fit_base(light, rs_dvec3_load(light->direction), limit, bounds, side);
    }
    return plan;
}

/* For each level of a base, the sightings that want it. Extents also hold those of finer levels. */
typedef struct poll {
    size_t votes[LEVELS];
    rs_box extents[LEVELS];
} poll;

static bool shows_in(const rs_shadow_window *window, rs_dvec3 flat) {
    return (!window->perspective || flat.z > 0) &&
           2 * fabs(flat.x / window->texel - window->center_x) < window->width &&
           2 * fabs(flat.y / window->texel - window->center_y) < window->height;
}

static poll take_poll(const rs_shadow_window *base, double range,
                      const rs_receiver_sample *receivers, size_t count) {
    poll result = {0};
    for (int level = 0; level < LEVELS; level++) result.extents[level] = RS_EMPTY_BOX;
    for (size_t i = 0; i < count && base->width; i++) {
        const rs_dvec3 flat = on_plane(base, rs_shadow_local(base, receivers[i].point));
        if (!shows_in(base, flat) || (base->perspective && range > 0 && flat.z > range)) continue;
        double texel = base->texel * (base->perspective ? flat.z : 1);
        int level = 0;
        while (level + 1 < LEVELS && texel > BLURRIEST * receivers[i].pixel) {
            texel /= ZOOM;
            rs_box_add(&result.extents[++level], flat);
        }
        result.votes[level]++;
    }
    return result;
}

static rs_shadow_window magnify(const rs_shadow_window *base, uint32_t level, const rs_box *extent,
                                uint32_t side) {
    rs_shadow_window detail = *base;
    detail.texel /= pow(ZOOM, level);
    detail.width = detail.height = side;
    const double step = (double)side / STEPS;
    const rs_dvec3 center = rs_box_center(extent);
    detail.center_x = round(center.x / detail.texel / step) * step;
    detail.center_y = round(center.y / detail.texel / step) * step;
    return detail;
}

/* The details are the successive levels of one base that most sightings want. */
void rs_shadow_plan_details(rs_shadow_plan *plan, const rs_light_desc *light, uint32_t side,
                            uint32_t slots, const rs_receiver_sample *receivers, size_t count) {
    size_t most = 0;
    for (int base = 0; base < RS_SHADOW_BASES && slots; base++) {
        const poll result = take_poll(&plan->bases[base], light->range, receivers, count);
        for (uint32_t first = 1; first + slots <= LEVELS; first++) {
            size_t votes = 0;
            for (uint32_t level = first; level < first + slots; level++)
                votes += result.votes[level];
            if (votes <= most) continue;
            most = votes;
            for (uint32_t level = first; level < first + slots; level++)
                plan->details[level % slots] =
                    result.votes[level] * QUORUM >= count
                        ? magnify(&plan->bases[base], level, &result.extents[level], side)
                        : (rs_shadow_window){0};
        }
    }
}
