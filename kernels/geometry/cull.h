/* Frustum, back-face and small-primitive culling of BVH nodes. */
#ifndef RS_GEOMETRY_CULL_H
#define RS_GEOMETRY_CULL_H

#include "kernels/geometry/geometry.h"
#include "kernels/geometry/lens/bounds.h"
#include "kernels/raster/setup.h"

/* Where a visible node can show. */
typedef struct rs_screen_box {
    rs_rect lines; /* of the lattice; empty if it crosses the near plane */
    float depth;   /* the box's nearest depth, for the Hi-Z test */
} rs_screen_box;

/* The pixels in which it can show: all of them if it crosses the near plane. */
RS_SHARED rs_rect rs_pixels_of_box(const rs_target *target, const rs_screen_box *box) {
    const rs_rect all = {0, 0, target->width, target->height};
    return rs_rect_is_empty(box->lines) ? all : rs_pixels_of_lines(target, box->lines);
}

/* True only if it lies beyond the near plane, and in the square that rs_off_center tests. */
RS_SHARED bool rs_is_central(const rs_target *target, const rs_screen_box *box) {
    const rs_rect lines = box->lines;
    return (rs_imax(target->width, target->whole_height) <=
            1 << (RS_CENTRAL_BITS - RS_SUBPIXEL_BITS)) &
           (box->depth < 1) & (rs_imin(lines.left, lines.top) > 0) &
           (lines.right < target->width << target->lattice_bits) &
           (lines.bottom < target->height << target->lattice_bits);
}

/* Every normal of the cone points away from the eye at every point of the box. */
RS_SHARED bool rs_faces_away(const rs_node *node, rs_vec3 center, rs_vec3 extent, rs_vec4 eye) {
    const rs_vec3 axis = rs_v3(node->cone_axis[0], node->cone_axis[1], node->cone_axis[2]);
    const rs_vec3 sight = rs_sub(rs_scale(center, eye.w), rs_xyz(eye));
    const float least_along = rs_dot(axis, sight) - eye.w * rs_dot(rs_abs(axis), extent);
    const float longest = rs_length(sight) + eye.w * rs_length(extent);
    /* A length whose square underflowed would pass anything. */
    return node->cone_sine < RS_CONE_ONE && longest > 1e-18F &&
           least_along > (float)node->cone_sine * longest;
}

/* How far `row - slope * w` strays from its value at a box's centre. */
RS_SHARED float rs_spread(rs_vec4 row, float slope, rs_vec4 w, rs_vec3 extent) {
    return rs_dot(rs_abs(rs_add_scaled(rs_xyz(row), rs_xyz(w), -slope)), extent);
}

/* A box as one screen axis sees it. */
typedef struct rs_box_view {
    rs_vec3 center, extent;
    rs_vec4 w_row;
    float w, slack, slack_w;
    float per_w, per_nearest_w;
    float reach; /* of a stroke, beyond its vertices */
} rs_box_view;

/* For a box that crosses the near plane, and so has no projection. */
RS_SHARED bool rs_beyond_side(const rs_box_view *box, rs_vec4 row, float outwards, int32_t side) {
    const float slope = fmaf(outwards, box->reach, (float)side);
    const float past = outwards * fmaf(-slope, box->w, rs_affine(row, box->center));
    return past - rs_spread(row, slope, box->w_row, box->extent) >
           fmaf(fabsf(slope), box->slack_w, box->slack);
}

RS_SHARED bool rs_beyond_sides(const rs_box_view *box, rs_vec4 row, int32_t center,
                               int32_t pixels) {
    return rs_beyond_side(box, row, -1, -center) ||
           rs_beyond_side(box, row, 1, pixels * RS_PIXEL - center);
}

/* Also finds the lattice lines from `first` to before `end` that the box holds. */
RS_SHARED rs_cull_result rs_cull_along_axis(const rs_target *target, const rs_box_view *box,
                                            rs_vec4 row, int32_t center, int32_t pixels,
                                            int32_t *first, int32_t *end) {
    const float middle = rs_affine(row, box->center) * box->per_w;
    const float error = fmaf(fabsf(middle), box->slack_w, box->slack);
    const float spread =
        (rs_spread(row, middle, box->w_row, box->extent) + error) * box->per_nearest_w;
    /* Snapping keeps order, so the ends need room only for rounding here. Any more would keep
     * several times the clusters where they are a few units wide. */
    const float radius = fmaf(fabsf(middle) + spread, 0x1p-21F, spread + box->reach);
    const float low = (float)-center, high = (float)(pixels * RS_PIXEL - center);
    if (middle - radius > high || middle + radius < low) return RS_CULLED_FRUSTUM;
    *first = rs_lattice_line(target, rs_snap(rs_max(middle - radius, low), 1, center));
    *end = rs_lattice_line(target, rs_snap(rs_min(middle + radius, high), 1, center));
    return *first == *end ? RS_CULLED_NO_SAMPLE : RS_VISIBLE;
}

/* How far a stroke can show beyond its vertices. */
RS_SHARED float rs_stroke_reach(const rs_draw_state *state, const rs_view_instance *instance) {
    return instance->primitive == RS_PRIMITIVE_TRIANGLE
               ? 0
               : (float)rs_imax(state->point_reach, state->line_reach) + 1;
}

/* It goes by the box around the node's in view space. */
RS_BULKY rs_cull_result rs_cull_through_lens(const rs_cull_args *cull,
                                             const rs_view_instance *instance, const rs_node *node,
                                             rs_screen_box *outline) {
    const rs_target *target = &cull->draw.target;
    const uint32_t view = rs_view_of(&target->layout, instance->first_id);
    const rs_vec3 middle = rs_v3(node->center[0], node->center[1], node->center[2]);
    const rs_vec3 half = rs_v3(node->extent[0], node->extent[1], node->extent[2]);
    const rs_vec3 center = rs_project(instance, middle);
    const rs_vec3 extent = rs_v3(rs_dot(rs_abs(rs_xyz(instance->x)), half) + instance->slack_xy,
                                 rs_dot(rs_abs(rs_xyz(instance->y)), half) + instance->slack_xy,
                                 rs_dot(rs_abs(rs_xyz(instance->d)), half) + instance->slack_d);
    float nearest = center.z - extent.z, farthest = center.z + extent.z;
    if (rs_optics_in(target, view)->spherical) {
        nearest = rs_length(rs_clamp3(rs_sub(rs_abs(center), extent), 0, 1e18F));
        farthest = rs_length(rs_add(rs_abs(center), extent));
    }
    nearest *= 1 - 2e-6F; /* for the rounding of a hit's depth */
    if (farthest < 1 - 2e-6F || nearest > rs_camera_of(&cull->draw, view)->far_d)
        return RS_CULLED_FRUSTUM;
    if (!instance->two_sided && rs_faces_away(node, middle, half, instance->eye))
        return RS_CULLED_BACKFACE;
    const rs_rect box =
        rs_bound_view_box(target, view, center, extent, rs_stroke_reach(&cull->state, instance));
    outline->lines = rs_lattice_lines(target, box);
    outline->depth = rs_depth_of(true, rs_max(nearest, 1));
    if (rs_rect_is_empty(box)) return RS_CULLED_FRUSTUM;
    return rs_rect_is_empty(outline->lines) ? RS_CULLED_NO_SAMPLE : RS_VISIBLE;
}

RS_SHARED rs_cull_result rs_cull_node(const rs_cull_args *cull, const rs_view_instance *instance,
                                      const rs_node *node, rs_screen_box *outline) {
    const rs_target *target = &cull->draw.target;
    if (rs_has_lens(target)) return rs_cull_through_lens(cull, instance, node, outline);
    const bool perspective = target->perspective;
    rs_box_view box;
    box.center = rs_v3(node->center[0], node->center[1], node->center[2]);
    box.extent = rs_v3(node->extent[0], node->extent[1], node->extent[2]);
    const float d = rs_affine(instance->d, box.center);
    const float d_radius = rs_dot(rs_abs(rs_xyz(instance->d)), box.extent) + instance->slack_d;
    const float far_d =
        rs_camera_of(&cull->draw, rs_view_of(&target->layout, instance->first_id))->far_d;
    if (d + d_radius < 1 || d - d_radius > far_d) return RS_CULLED_FRUSTUM;
    if (!instance->two_sided && rs_faces_away(node, box.center, box.extent, instance->eye))
        return RS_CULLED_BACKFACE;

    box.w_row = perspective ? instance->d : rs_v4(0, 0, 0, 1);
    box.w = perspective ? d : 1;

    box.slack = instance->slack_xy;
    box.reach = rs_stroke_reach(&cull->state, instance);
    box.slack_w = perspective ? instance->slack_d : 0;
    const rs_rect none = {0, 0, 0, 0};
    outline->lines = none;
    outline->depth = rs_depth_of(perspective, rs_max(d - d_radius, 1));
    if (perspective && !(d - d_radius >= 1 && d < 0x1p125F)) {
        const bool outside =
            rs_beyond_sides(&box, instance->x, rs_center_x(target), target->width) ||
            rs_beyond_sides(&box, instance->y, rs_center_y(target), target->height);
        return outside ? RS_CULLED_FRUSTUM : RS_VISIBLE;
    }
    box.per_w = perspective ? rs_reciprocal(d) : 1;
    box.per_nearest_w = perspective ? outline->depth : 1;
    const rs_cull_result across =
        rs_cull_along_axis(target, &box, instance->x, rs_center_x(target), target->width,
                           &outline->lines.left, &outline->lines.right);
    const rs_cull_result down =
        rs_cull_along_axis(target, &box, instance->y, rs_center_y(target), target->height,
                           &outline->lines.top, &outline->lines.bottom);
    return across == RS_VISIBLE || down == RS_CULLED_FRUSTUM ? down : across;
}

#endif
