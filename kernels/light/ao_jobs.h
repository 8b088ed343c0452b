/* Ground-truth ambient occlusion (Jimenez et al., Practical Real-Time Strategies for Accurate
 * Indirect Occlusion, 2016), from the depths of the visibility buffer.
 *
 * Nothing is random. Each of 4x4 cells looks along other slices, and the filter weighs all sixteen
 * equally, which leaves no pattern. An item is RS_LANES cells that share their taps. */
#ifndef RS_LIGHT_AO_JOBS_H
#define RS_LIGHT_AO_JOBS_H

#include "kernels/core/job.h"
#include "kernels/light/ao_tables.h"
#include "kernels/scene/screen_space.h"

#define RS_AO_FAR 1e18F /* where an empty cell lies; its square is finite */
/* The sine of the elevation under which a tap counts as part of the surface. The facets of a
 * smooth-shaded mesh would show without it. */
#define RS_AO_BIAS 0.1F
/* How far away a tap still hides anything, in radii. It is over 1 so that a tall block, seen from
 * above, shades the floor around it. */
#define RS_AO_RANGE 4.0F

typedef struct rs_ao_args {
    rs_draw draw;
    rs_ao_map map;
    rs_ao_cells cells;
    rs_ao_taps taps;
} rs_ao_args;

/* Cell (x, y) of a pinhole lies at first + (x, y) * step, times z if it has perspective. */
typedef struct rs_ao_rays {
    rs_vec2 first, step;
    float perspective; /* 1 or 0 */
} rs_ao_rays;

/* An orthographic view has the height of a screen unit as its unit. Skew is left out: it changes
 * angles a little, and keeps planes flat. */
RS_SHARED rs_ao_rays rs_ao_rays_of(const rs_ao_args *args, uint32_t view) {
    const rs_target *target = &args->draw.target;
    const rs_projection *camera = rs_camera_of(&args->draw, view);
    const float per_world = rs_screen_per_world(camera);
    const float down = target->perspective ? 1 / (per_world * camera->distance_per_d) : 1;
    const float across = down * per_world / rs_dot(rs_xyz(camera->screen_x), camera->right);
    const int32_t cell = RS_PIXEL << args->map.cell_bits, border = args->map.border * cell;
    const int32_t left = rs_sample_x(target, 0) - border - rs_center_x(target);
    const int32_t top = rs_sample_y(target, 0) - border - target->whole_height * (RS_PIXEL / 2);
    const float perspective = target->perspective ? 1.0F : 0.0F;
    const rs_ao_rays rays = {
        {fmaf((float)left, across, perspective * rs_dot(camera->ray, camera->right)),
         fmaf((float)top, down, -perspective * rs_dot(camera->ray, camera->up))},
        {across * (float)cell, down * (float)cell},
        perspective};
    return rays;
}

/* ---- Gathering depths ----------------------------------------------------------------------- */

/* Returns the position, and the width of a pixel there in w. */
RS_SHARED rs_vec4 rs_ao_locate(const rs_draw *draw, rs_pixel at, float depth) {
    const rs_target *target = &draw->target;
    if (!target->perspective) {
        const float per_depth = RS_PIXEL / rs_depth_per_pixel(draw, at, depth);
        return rs_v4(0, 0, rs_min(-depth * per_depth, RS_AO_FAR), RS_PIXEL);
    }
    const float distance = rs_min(1 / depth, 0.1F * RS_AO_FAR);
    const float width = distance * rs_depth_per_pixel(draw, at, 1);
    if (!rs_has_lens(target)) return rs_v4(0, 0, distance, width);
    const rs_pixel_ray pixel = rs_ray_of_pixel(target, at);
    const rs_vec3 ray = rs_ray_within(&pixel, rs_sample_x(target, 0), rs_sample_y(target, 0));
    const float along = rs_optics_in(target, at.view)->spherical ? rs_length(ray) : ray.z;
    return rs_extend(rs_scale(ray, distance / along), width / along);
}

/* A cell takes the first sample of its first pixel. A band fills the cells of its own rows, and
 * the border above or below the image if it lies next to that. An item is one cell. */
RS_SHARED void rs_ao_gather(const rs_ao_args *args, uint32_t item) {
    const rs_target *target = &args->draw.target;
    const rs_ao_map *map = &args->map;
    const uint32_t columns = 4 * (uint32_t)map->quarter, line = item / columns;
    const uint32_t view = line / (uint32_t)map->rows;
    const int32_t x = (int32_t)(item % columns), y = (int32_t)(line % (uint32_t)map->rows);
    const int32_t cell = 1 << map->cell_bits, row = (y - map->border) * cell;
    const int32_t nearest_row = rs_imin(rs_imax(row, 0), target->whole_height - 1);
    rs_pixel at = rs_pixel_at(view, (x - map->border) * cell, nearest_row - rs_first_row(target));
    if (at.y < 0 || at.y >= target->height) return;
    if (rs_has_lens(target) && rs_maps_all_directions(&rs_optics_in(target, view)->lens))
        at.x = (at.x % target->width + target->width) % target->width;

    const bool inside = row == nearest_row && at.x >= 0 && at.x < target->width;
    const uint64_t key = inside ? *rs_key_slot(target, at, 0) : 0;
    rs_ao_texel texel = {0, RS_AO_FAR, 1};
    rs_vec4 place = rs_v4(0, 0, RS_AO_FAR, 1);
    if (rs_key_id(&target->layout, key)) {
        texel.depth = rs_key_depth(&target->layout, key);
        texel.per_depth = 1 / ((float)cell * rs_depth_per_pixel(&args->draw, at, texel.depth));
        place = rs_ao_locate(&args->draw, at, texel.depth);
    }
    const rs_ao_cells *cells = &args->cells;
    const int32_t index = rs_ao_index(map, view, x, y);
    map->texels[index] = texel;
    if (cells->x) cells->x[index] = place.x, cells->y[index] = place.y;
    cells->z[index] = place.z;
    cells->width[index] = place.w * (float)cell;
    cells->occlusion[index] = 0;
}

/* ---- Cells in lanes ------------------------------------------------------------------------- */

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define RS_EACH_CELL(lane) RS_IN_LANES for (int lane = 0; lane < RS_LANES; lane++)

typedef struct rs_ao_vectors {
    float x[RS_LANES], y[RS_LANES], z[RS_LANES];
} rs_ao_vectors;

RS_SHARED rs_vec3 rs_ao_get(const rs_ao_vectors *vectors, int lane) {
    return rs_v3(vectors->x[lane], vectors->y[lane], vectors->z[lane]);
}

RS_SHARED void rs_ao_put(rs_ao_vectors *vectors, int lane, rs_vec3 value) {
    vectors->x[lane] = value.x, vectors->y[lane] = value.y, vectors->z[lane] = value.z;
}

/* The cells (x + 4 * lane, y) of a view. */
typedef struct rs_ao_item {
    uint32_t view;
    int32_t x, y, index;
    rs_ao_rays rays;
    rs_ao_vectors position;
} rs_ao_item;

/* False if all its cells are empty. */
RS_SHARED bool rs_ao_find_item(const rs_ao_args *args, uint32_t number, rs_ao_item *item) {
    const uint32_t groups = (uint32_t)args->cells.inner_quarter / RS_LANES,
                   quarter = number / groups;
    const uint32_t line = quarter / 4, rows = (uint32_t)args->cells.inner_rows;
    item->view = line / rows;
    item->x =
        args->map.border - RS_AO_MARGIN + (int32_t)(number % groups * 4 * RS_LANES + quarter % 4);
    item->y = args->map.border + (int32_t)(line % rows);
    item->index = rs_ao_index(&args->map, item->view, item->x, item->y);
    bool drawn = false;
    for (int lane = 0; lane < RS_LANES; lane++)
        drawn |= args->cells.z[item->index + lane] < RS_AO_FAR;
    return drawn;
}

/* The cells that are (dx, dy) from an item's. */
typedef struct rs_ao_tap {
    int32_t index;
    rs_vec2 ray;
} rs_ao_tap;

RS_SHARED rs_ao_tap rs_ao_tap_at(const rs_ao_args *args, const rs_ao_item *item, int32_t dx,
                                 int32_t dy) {
    const int32_t x = item->x + dx, y = item->y + dy;
    const rs_ao_tap tap = {rs_ao_index(&args->map, item->view, x, y),
                           {fmaf((float)x, item->rays.step.x, item->rays.first.x),
                            fmaf((float)y, item->rays.step.y, item->rays.first.y)}};
    return tap;
}

/* `lens` is a constant, here and below. */
RS_SHARED rs_vec3 rs_ao_position(const rs_ao_args *args, bool lens, const rs_ao_item *item,
                                 rs_ao_tap tap, int lane) {
    const float z = (args->cells.z + tap.index)[lane];
    if (lens) return rs_v3((args->cells.x + tap.index)[lane], (args->cells.y + tap.index)[lane], z);
    const float spread = fmaf(z, item->rays.perspective, 1 - item->rays.perspective);
    const float x = lane ? fmaf((float)(4 * lane), item->rays.step.x, tap.ray.x) : tap.ray.x;
    return rs_v3(x * spread, tap.ray.y * spread, z);
}

RS_SHARED rs_vec3 rs_ao_offset(const rs_ao_args *args, bool lens, const rs_ao_item *item,
                               rs_ao_tap tap, int lane) {
    return rs_sub(rs_ao_position(args, lens, item, tap, lane), rs_ao_get(&item->position, lane));
}

RS_SHARED void rs_ao_load_item(const rs_ao_args *args, bool lens, rs_ao_item *item) {
    memset(&item->rays, 0, sizeof item->rays);
    if (!lens) item->rays = rs_ao_rays_of(args, item->view);
    const rs_ao_tap own = rs_ao_tap_at(args, item, 0, 0);
    RS_EACH_CELL(lane)
    rs_ao_put(&item->position, lane, rs_ao_position(args, lens, item, own, lane));
}

/* ---- Horizons ------------------------------------------------------------------------------- */

/* The surface's step to the next cell along (dx, dy), in widths of a cell. It is taken on the side
 * where the surface runs straighter, so that a cell beside a crease has its own face's (Wu,
 * Accurate Normal Reconstruction from Depth Buffer, 2020). */
RS_SHARED void rs_ao_find_tangents(const rs_ao_args *args, bool lens, const rs_ao_item *item,
                                   int32_t dx, int32_t dy, rs_ao_vectors *tangents) {
    const rs_ao_tap taps[4] = {
        rs_ao_tap_at(args, item, dx, dy), rs_ao_tap_at(args, item, 2 * dx, 2 * dy),
        rs_ao_tap_at(args, item, -dx, -dy), rs_ao_tap_at(args, item, -2 * dx, -2 * dy)};
    RS_EACH_CELL(lane) {
        const rs_vec3 after = rs_ao_offset(args, lens, item, taps[0], lane);
        const rs_vec3 before = rs_ao_offset(args, lens, item, taps[2], lane);
        const rs_vec3 bend_after =
            rs_add_scaled(rs_ao_offset(args, lens, item, taps[1], lane), after, -2);
        const rs_vec3 bend_before =
            rs_add_scaled(rs_ao_offset(args, lens, item, taps[3], lane), before, -2);
        /* Where both sides end within two cells, the nearer neighbour decides. */
        const float cost_after = rs_min(rs_dot(bend_after, bend_after), rs_dot(after, after));
        const float cost_before = rs_min(rs_dot(bend_before, bend_before), rs_dot(before, before));
        const float scale = 1 / (args->cells.width + item->index)[lane];
        const float forward = cost_after <= cost_before ? scale : 0;
        const rs_vec3 tangent = rs_add_scaled(rs_scale(after, forward), before, forward - scale);
        rs_ao_put(tangents, lane, rs_clamp3(tangent, -1e6F, 1e6F));
    }
}

RS_SHARED rs_vec3 rs_ao_unit(rs_vec3 v) {
    return rs_scale(v, 1 / sqrtf(rs_max(rs_dot(v, v), 1e-30F)));
}

/* Raises each lane's `horizon`, the sine of its elevation over the surface, to a tap. A tap fades
 * with its distance, so that an object leaves no halo on what is far behind it. */
RS_SHARED void rs_ao_raise(const rs_ao_args *args, bool lens, const rs_ao_item *item, rs_ao_tap tap,
                           const rs_ao_vectors *normals, const float *falloff, float *horizon) {
    RS_EACH_CELL(lane) {
        const rs_vec3 offset = rs_ao_offset(args, lens, item, tap, lane);
        const float squared = rs_dot(offset, offset);
        const float sine = rs_dot(rs_ao_get(normals, lane), offset) * (1 / sqrtf(squared));
        const float far = squared * falloff[lane], weight = rs_saturate(fmaf(-far, far, 1));
        horizon[lane] = rs_max((sine - RS_AO_BIAS) * weight, horizon[lane]);
    }
}

/* The integral of sin(t) sin(a - t) from the surface up to the horizon, where a is the angle from
 * the eye to the surface's tangent: GTAO's inner integral, for the part that is hidden. The arcsine
 * is Abramowitz and Stegun's 4.4.45. */
RS_SHARED float rs_ao_hidden_arc(float horizon, float cos_a, float sin_a) {
    const float sine = rs_min(horizon, cos_a > 0 ? sin_a : 1);
    const float series =
        fmaf(fmaf(fmaf(-0.0187293F, sine, 0.074261F), sine, -0.2121144F), sine, RS_PI / 2);
    const float root = sqrtf(1 - sine), angle = fmaf(-root, series, RS_PI / 2);
    return 0.5F * (sin_a * sine * sine - cos_a * (angle - sine * root * sqrtf(1 + sine)));
}

RS_SHARED void rs_ao_search(const rs_ao_args *args, bool lens, rs_ao_item *item) {
    rs_ao_vectors across, down, normals, to_eye;
    float falloff[RS_LANES], hidden[RS_LANES];
    rs_ao_load_item(args, lens, item);
    rs_ao_find_tangents(args, lens, item, 1, 0, &across);
    rs_ao_find_tangents(args, lens, item, 0, 1, &down);
    const float perspective = lens ? 1 : item->rays.perspective;
    RS_EACH_CELL(lane) {
        const rs_vec3 away = rs_add_scaled(rs_v3(0, 0, 1 - perspective),
                                           rs_ao_get(&item->position, lane), perspective);
        rs_ao_put(&to_eye, lane, rs_ao_unit(rs_scale(away, -1)));
        rs_ao_put(&normals, lane,
                  rs_ao_unit(rs_cross(rs_ao_get(&down, lane), rs_ao_get(&across, lane))));
        const float radius = (args->cells.width + item->index)[lane] * (float)args->taps.radius;
        falloff[lane] = 1 / (RS_AO_RANGE * RS_AO_RANGE * radius * radius);
        hidden[lane] = 0;
    }
    RS_ROLLED
    for (int slice = 0; slice < RS_AO_SLICES; slice++) {
        const rs_ao_step *steps = args->taps.steps[(item->y & 3) * 4 + (item->x & 3)][slice];
        float ahead[RS_LANES] = {0}, behind[RS_LANES] = {0};
        RS_UNROLL
        for (int i = 0; i < RS_AO_STEPS; i++) {
            const rs_ao_step step = steps[i];
            rs_ao_raise(args, lens, item, rs_ao_tap_at(args, item, step.x, step.y), &normals,
                        falloff, ahead);
            rs_ao_raise(args, lens, item, rs_ao_tap_at(args, item, -step.x, -step.y), &normals,
                        falloff, behind);
        }
        const float dx = (float)steps[RS_AO_STEPS - 1].x, dy = (float)steps[RS_AO_STEPS - 1].y;
        RS_EACH_CELL(lane) {
            const rs_vec3 v = rs_ao_get(&to_eye, lane);
            const rs_vec3 tangent = rs_ao_unit(
                rs_add_scaled(rs_scale(rs_ao_get(&across, lane), dx), rs_ao_get(&down, lane), dy));
            const float cos_a = rs_dot(tangent, v), sin_a = sqrtf(rs_max(1 - cos_a * cos_a, 1e-6F));
            /* The length of the normal's projection on the slice. */
            const float length = rs_clamp(rs_dot(rs_ao_get(&normals, lane), v) / sin_a, 1e-3F, 1);
            const float to_slice = 1 / ((1 - RS_AO_BIAS) * length);
            hidden[lane] += length * (rs_ao_hidden_arc(ahead[lane] * to_slice, cos_a, sin_a) +
                                      rs_ao_hidden_arc(behind[lane] * to_slice, -cos_a, sin_a));
        }
    }
    RS_EACH_CELL(lane) {
        (args->cells.occlusion + item->index)[lane] =
            rs_clamp(hidden[lane] * (1.0F / RS_AO_SLICES), 0, 2);
        (args->cells.normal[0] + item->index)[lane] = normals.x[lane];
        (args->cells.normal[1] + item->index)[lane] = normals.y[lane];
        (args->cells.normal[2] + item->index)[lane] = normals.z[lane];
    }
}

RS_SHARED void rs_ao_horizons(const rs_ao_args *args, uint32_t number) {
    rs_ao_item item;
    if (!rs_ao_find_item(args, number, &item)) return;
    if (args->cells.x) {
        rs_ao_search(args, true, &item);
    } else {
        rs_ao_search(args, false, &item);
    }
}

/* ---- The filter ----------------------------------------------------------------------------- */

/* A box of 4x4 cells, as 5x5 with half of the weight at its sides. Cells under the plane of the
 * middle one are left out, which keeps a step sharp. Those over it fade slowly, or the cells would
 * show as stairs along a crease. */
RS_SHARED void rs_ao_average(const rs_ao_args *args, bool lens, rs_ao_item *item) {
    const rs_ao_cells *cells = &args->cells;
    rs_ao_vectors planes;
    float sum[RS_LANES] = {0}, total[RS_LANES] = {0};
    rs_ao_load_item(args, lens, item);
    RS_EACH_CELL(lane) {
        const rs_vec3 normal =
            rs_v3((cells->normal[0] + item->index)[lane], (cells->normal[1] + item->index)[lane],
                  (cells->normal[2] + item->index)[lane]);
        rs_ao_put(&planes, lane, rs_scale(normal, 1 / (cells->width + item->index)[lane]));
    }
    RS_ROLLED
    for (int dy = -2; dy <= 2; dy++) {
        RS_UNROLL
        for (int dx = -2; dx <= 2; dx++) {
            const rs_ao_tap tap = rs_ao_tap_at(args, item, dx, dy);
            const float share = (dx * dx == 4 ? 0.5F : 1) * (dy * dy == 4 ? 0.5F : 1);
            RS_EACH_CELL(lane) {
                const float height =
                    rs_dot(rs_ao_get(&planes, lane), rs_ao_offset(args, lens, item, tap, lane));
                const float weight =
                    share * rs_saturate(rs_min(1.5F + height, fmaf(height, -0.2F, 1.4F)));
                sum[lane] = fmaf(weight, (cells->occlusion + tap.index)[lane], sum[lane]);
                total[lane] += weight;
            }
        }
    }
    for (int lane = 0; lane < RS_LANES; lane++) {
        /* The power of 1.5 makes up for the occluders that no pixel shows. */
        const float open = rs_saturate(1 - sum[lane] / rs_max(total[lane], 1));
        if (cells->z[item->index + lane] < RS_AO_FAR)
            args->map.texels[item->index + lane].visibility = open * sqrtf(open);
    }
}

RS_SHARED void rs_ao_filter(const rs_ao_args *args, uint32_t number) {
    rs_ao_item item;
    if (!rs_ao_find_item(args, number, &item)) return;
    if (args->cells.x) {
        rs_ao_average(args, true, &item);
    } else {
        rs_ao_average(args, false, &item);
    }
}

RS_JOB(ao_gather, rs_ao_args)
RS_LEAN_JOB(ao_horizons, rs_ao_args, 64)
RS_JOB(ao_filter, rs_ao_args)

#endif
