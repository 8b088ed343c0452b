/* Where on the screen a convex shape can show through a lens. What is small, and where the lens is
 * smooth, lies near the box around its projected corners. All else is tested against the cones. */
#ifndef RS_GEOMETRY_LENS_BOUNDS_H
#define RS_GEOMETRY_LENS_BOUNDS_H

#include "kernels/core/rays.h"

/* A corner on the screen, from the whole image's centre. Its x is NaN unless the lens is smooth
 * there. */
RS_SHARED rs_vec2 rs_project_smoothly(const rs_optics *optics, rs_vec3 point) {
    const rs_vec2 at = rs_optics_project(optics, point);
    return rs_v2(rs_lens_is_smooth(&optics->lens, rs_near_unit(point)) ? at.x : NAN, at.y);
}

/* The box around projected corners. */
typedef struct rs_hull {
    rs_vec2 low, high;
    float sum; /* of their x, which keeps any NaN */
} rs_hull;

RS_SHARED rs_hull rs_hull_of(rs_vec2 corner) {
    const rs_hull hull = {corner, corner, corner.x};
    return hull;
}

RS_SHARED rs_hull rs_extend_hull(rs_hull hull, rs_vec2 corner) {
    const rs_hull extended = {{rs_min(corner.x, hull.low.x), rs_min(corner.y, hull.low.y)},
                              {rs_max(corner.x, hull.high.x), rs_max(corner.y, hull.high.y)},
                              hull.sum + corner.x};
    return extended;
}

/* The image's part of a box around the shape, and all within `reach` of it. False if the corners
 * do not tell. An arc of curvature k over a chord L strays under k L^2 / 6, while k L is at most 1.
 */
RS_SHARED bool rs_bound_hull(const rs_target *target, const rs_optics *optics, rs_hull hull,
                             float reach, rs_rect *box) {
    const float width = hull.high.x - hull.low.x, height = hull.high.y - hull.low.y;
    const float curvature = optics->curvature;
    const float bend = fmaf(width, width, height * height) * curvature;
    /* Away from a pixel's centre, rays are extrapolated. */
    const float drift = target->samples > 1 ? RS_PIXEL * RS_PIXEL : 0;
    const float margin = fmaf(bend, 1 / 6.0F, fmaf(drift, curvature, optics->slack + reach));
    const float x = (float)rs_center_x(target), y = (float)rs_center_y(target);
    const float right = (float)(target->width * RS_PIXEL),
                bottom = (float)(target->height * RS_PIXEL);
    box->left = (int32_t)rs_clamp(hull.low.x - margin + x, 0, right);
    box->top = (int32_t)rs_clamp(hull.low.y - margin + y, 0, bottom);
    box->right = (int32_t)rs_clamp(hull.high.x + margin + x, 0, right);
    box->bottom = (int32_t)rs_clamp(hull.high.y + margin + y, 0, bottom);
    return (bend * curvature <= 1) & (fabsf(hull.sum) < 1e30F);
}

/* The directions in which a shape lies: within a cone, and between planes through the eye. */
typedef struct rs_silhouette {
    rs_vec3 axis;
    float radius;       /* as a cone's */
    rs_vec3 normals[3]; /* zero where there is no plane */
    float lengths[3];   /* of those */
    int32_t side;       /* of all the planes on which it lies; 0 if that is in doubt */
    float growth;       /* of cones, for a stroke's width */
} rs_silhouette;

#define RS_EVERY_DIRECTION 4.0F /* as a radius */

RS_SHARED rs_silhouette rs_round_silhouette(rs_vec3 axis, float radius, float growth) {
    const rs_silhouette round = {axis,      radius, {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}},
                                 {0, 0, 0}, 0,      growth};
    return round;
}

/* For a stroke that reaches so far on the screen. */
RS_SHARED float rs_growth_for(const rs_target *target, uint32_t view, float reach) {
    return reach * (1.5F / RS_PIXEL) * rs_bits_float(rs_lens_table_of(target, view)->widest_pixel);
}

/* Of a triangle, or of a line, whose last two corners are the same. */
RS_SHARED rs_silhouette rs_silhouette_between(const rs_vec3 corners[3], float growth) {
    rs_vec3 units[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) units[i] = rs_normalize_or(rs_near_unit(corners[i]), rs_splat(0));
    const rs_vec3 axis = rs_normalize_or(rs_add(rs_add(units[0], units[1]), units[2]), rs_splat(0));
    rs_silhouette silhouette = rs_round_silhouette(axis, 0, growth);
    float squared = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const rs_vec3 offset = rs_sub(units[i], axis);
        squared = rs_max(rs_dot(offset, offset), squared);
        silhouette.normals[i] = rs_cross(units[i], rs_sub(units[(i + 1) % 3], units[i]));
        silhouette.lengths[i] = rs_length(silhouette.normals[i]);
    }
    /* A cone that is wider than a hemisphere is not convex. */
    silhouette.radius = squared < 0.98F ? sqrtf(squared) + 2e-6F : RS_EVERY_DIRECTION;
    const rs_vec3 first = rs_sub(units[1], units[0]), second = rs_sub(units[2], units[0]);
    const float volume = rs_dot(rs_cross(first, second), units[0]);
    const float doubt = fmaf(2e-6F, rs_largest(rs_abs(first)) + rs_largest(rs_abs(second)), 1e-12F);
    silhouette.side = (volume > doubt) - (volume < -doubt);
    return silhouette;
}

/* False if no ray of the cone can meet the shape. */
RS_SHARED bool rs_meets_cone(const rs_silhouette *silhouette, rs_vec4 cone) {
    const float radius = cone.w + silhouette->growth, both = radius + silhouette->radius;
    const rs_vec3 offset = rs_sub(rs_xyz(cone), silhouette->axis);
    if (cone.w < 0 || rs_dot(offset, offset) > both * both) return false;
    bool below = silhouette->side<0, above = silhouette->side> 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const float height = rs_dot(silhouette->normals[i], rs_xyz(cone));
        const float doubt = fmaf(radius, silhouette->lengths[i], 1e-6F);
        below |= height < -doubt;
        above |= height > doubt;
    }
    return !(below & above);
}

/* Whether it meets any of a level's cones over some pixels. */
RS_SHARED bool rs_meets_pixels(const rs_target *target, const rs_silhouette *silhouette,
                               uint32_t view, int level, rs_rect pixels) {
    pixels = rs_rect_within(pixels, target->width, target->height);
    if (rs_rect_is_empty(pixels)) return false;
    const rs_rect blocks = rs_blocks_touched(level, pixels);
    const rs_vec4 *cones = rs_cones_of(target, view, level);
    RS_ROLLED
    for (int32_t y = blocks.top; y < blocks.bottom; y++) {
        RS_ROLLED
        for (int32_t x = blocks.left; x < blocks.right; x++)
            if (rs_meets_cone(silhouette, cones[y * rs_cones_across(target, level) + x]))
                return true;
    }
    return false;
}

/* The box, on the screen, around the sectors that it meets. */
RS_BULKY rs_rect rs_bound_silhouette(const rs_target *target, const rs_silhouette *silhouette,
                                     uint32_t view) {
    const rs_rect none = {0, 0, 0, 0};
    if (!rs_meets_cone(silhouette, *rs_cones_of(target, view, RS_CONE_OF_IMAGE))) return none;
    const int level = RS_CONES_OF_SECTORS;
    const rs_vec4 *cones = rs_cones_of(target, view, level);
    const int32_t count = (int32_t)rs_cones_in_level(target, level);
    rs_rect met = {INT32_MAX, INT32_MAX, -1, -1};
    RS_ROLLED
    for (int32_t i = 0, x = 0, y = 0; i < count; i++) {
        if (rs_meets_cone(silhouette, cones[i])) {
            met.left = rs_imin(met.left, x), met.right = rs_imax(met.right, x);
            met.top = rs_imin(met.top, y), met.bottom = y;
        }
        if (++x == rs_cones_across(target, level)) x = 0, y++;
    }
    if (met.right < 0) return none;
    const rs_rect first = rs_pixels_of_block(target, level, met.left, met.top);
    const rs_rect last = rs_pixels_of_block(target, level, met.right, met.bottom);
    const rs_rect box = {first.left * RS_PIXEL, first.top * RS_PIXEL, last.right * RS_PIXEL,
                         last.bottom * RS_PIXEL};
    return box;
}

/* A bound on a coordinate over a divisor that lies between two, which are given as reciprocals. */
RS_SHARED float rs_highest_ratio(float highest, float per_nearest, float per_farthest) {
    return fmaf(highest, highest > 0 ? per_nearest : per_farthest, 1e-6F);
}

/* Projects the four edges of a pyramid that holds the box, around the axis that is closest to it.
 */
RS_SHARED rs_hull rs_hull_of_box(const rs_optics *optics, rs_vec3 center, rs_vec3 extent) {
    const float distance = rs_largest(rs_abs(center));
    const int axis = fabsf(center.z) == distance ? 2 : fabsf(center.y) == distance ? 1 : 0;
    const float half = axis == 2 ? extent.z : axis == 1 ? extent.y : extent.x;
    rs_hull hull = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, half < 0.9F * distance ? 0 : NAN};
    const float per_nearest = 1 / (distance - half), per_farthest = 1 / (distance + half);
    const float centers[3] = {center.x, center.y, center.z},
                extents[3] = {extent.x, extent.y, extent.z};
    float low[3], high[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const float side = copysignf(1, centers[i]);
        low[i] = i == axis ? side
                           : -rs_highest_ratio(extents[i] - centers[i], per_nearest, per_farthest);
        high[i] =
            i == axis ? side : rs_highest_ratio(extents[i] + centers[i], per_nearest, per_farthest);
    }
    RS_ROLLED
    for (int i = 0; i < 4 && !isnan(hull.sum); i++) {
        const rs_vec3 edge =
            rs_v3(i & 1 ? high[0] : low[0], i & (axis == 0 ? 1 : 2) ? high[1] : low[1],
                  i & 2 ? high[2] : low[2]);
        hull = rs_extend_hull(hull, rs_project_smoothly(optics, edge));
    }
    return hull;
}

/* The same for an axis-aligned box of view space, as tightly as it can be had. */
RS_SHARED rs_rect rs_bound_view_box(const rs_target *target, uint32_t view, rs_vec3 center,
                                    rs_vec3 extent, float reach) {
    const float scale = rs_inverse_binade(rs_largest(rs_abs(center)));
    const float sine = rs_length(rs_scale(extent, scale)) / rs_length(rs_scale(center, scale));
    rs_rect box = {0, 0, target->width * RS_PIXEL, target->height * RS_PIXEL};
    if (!(sine < 0.99F)) return box;

    const rs_optics *optics = rs_optics_in(target, view);
    const rs_hull hull = rs_hull_of_box(optics, rs_scale(center, scale), rs_scale(extent, scale));
    if (rs_bound_hull(target, optics, hull, reach, &box)) return box;
    /* The radius bounds the chord of the angle that has this sine. A point's square can cover
     * pixels that its ray is far from, but only where the lens is not smooth. */
    const rs_silhouette round = rs_round_silhouette(
        rs_normalize_or(rs_scale(center, scale), rs_splat(0)),
        fmaf(0.42F * sine * sine, sine, sine + 2e-6F), rs_growth_for(target, view, reach));
    /* A wide box has children that settle the matter sooner than a search of the sectors would. */
    const rs_rect whole = {0, 0, target->width * RS_PIXEL, target->height * RS_PIXEL};
    if (sine > 0.05F && rs_meets_cone(&round, *rs_cones_of(target, view, RS_CONE_OF_IMAGE)))
        return whole;
    return rs_bound_silhouette(target, &round, view);
}

#endif
