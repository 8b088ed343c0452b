/* Whether a node of a cluster tree can add to the picture. */
#ifndef RS_GEOMETRY_CULL_H
#define RS_GEOMETRY_CULL_H

#include "kernels/core/atomics.h"
#include "kernels/core/rect.h"
#include "kernels/raster/snap.h"

/* What becomes of a node or a triangle. */
typedef enum rs_cull_result {
    RS_VISIBLE,
    RS_CULLED_FRUSTUM,
    RS_CULLED_BACKFACE,
    RS_CULLED_NO_SAMPLE,
    RS_CULLED_OCCLUDED,
    RS_CULL_RESULTS
} rs_cull_result;

/* Where a node that is kept can show. */
typedef struct rs_screen_box {
    rs_rect lines; /* of the lattice; empty if it crosses the near plane */
    float depth;   /* that none of it passes */
} rs_screen_box;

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
RS_SHARED rs_cull_result rs_cull_along_axis(const rs_frame *frame, const rs_box_view *box,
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
    *first = rs_lattice_line(frame, rs_snap(rs_max(middle - radius, low), 1, center));
    *end = rs_lattice_line(frame, rs_snap(rs_min(middle + radius, high), 1, center));
    return *first == *end ? RS_CULLED_NO_SAMPLE : RS_VISIBLE;
}

RS_SHARED rs_cull_result rs_cull_node(const rs_frame *frame, const rs_view_instance *view_instance,
                                      const rs_node *node, rs_screen_box *outline) {
    const bool perspective = frame->perspective;
    rs_box_view box;
    box.center = rs_v3(node->center[0], node->center[1], node->center[2]);
    box.extent = rs_v3(node->extent[0], node->extent[1], node->extent[2]);
    const float d = rs_affine(view_instance->d, box.center);
    const float d_radius =
        rs_dot(rs_abs(rs_xyz(view_instance->d)), box.extent) + view_instance->slack_d;
    const float far_d = rs_camera_of(frame, rs_view_of(frame, view_instance->first_id))->far_d;
    if (d + d_radius < 1 || d - d_radius > far_d) return RS_CULLED_FRUSTUM;
    if (!view_instance->two_sided &&
        rs_faces_away(node, box.center, box.extent, view_instance->eye))
        return RS_CULLED_BACKFACE;

    box.w_row = perspective ? view_instance->d : rs_v4(0, 0, 0, 1);
    box.w = perspective ? d : 1;

    box.slack = view_instance->slack_xy;
    box.reach = view_instance->primitive == RS_PRIMITIVE_TRIANGLE
                    ? 0
                    : (float)rs_imax(frame->point_reach, frame->line_reach) + 1;
    box.slack_w = perspective ? view_instance->slack_d : 0;
    const rs_rect none = {0, 0, 0, 0};
    outline->lines = none;
    outline->depth = rs_depth_of(perspective, rs_max(d - d_radius, 1));
    if (perspective && !(d - d_radius >= 1 && d < 0x1p125F)) {
        const bool outside =
            rs_beyond_sides(&box, view_instance->x, rs_center_x(frame), frame->width) ||
            rs_beyond_sides(&box, view_instance->y, rs_center_y(frame), frame->height);
        return outside ? RS_CULLED_FRUSTUM : RS_VISIBLE;
    }
    box.per_w = perspective ? rs_reciprocal(d) : 1;
    box.per_nearest_w = perspective ? outline->depth : 1;
    const rs_cull_result across =
        rs_cull_along_axis(frame, &box, view_instance->x, rs_center_x(frame), frame->width,
                           &outline->lines.left, &outline->lines.right);
    const rs_cull_result down =
        rs_cull_along_axis(frame, &box, view_instance->y, rs_center_y(frame), frame->height,
                           &outline->lines.top, &outline->lines.bottom);
    return across == RS_VISIBLE || down == RS_CULLED_FRUSTUM ? down : across;
}

RS_SHARED void rs_queue_seed(const rs_frame *frame, rs_render_pass pass, rs_subtree root) {
    uint32_t place;
    if (rs_queue_claim(frame, pass, RS_QUEUE_ROOTS, &place)) frame->roots[pass][place] = root;
}

#endif
