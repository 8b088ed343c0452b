/* A quick test for the clusters of a subtree that is far smaller than a pixel for each, so that
 * most lie between the samples. It passes all that rs_cull_node would, at a fraction of the cost,
 * since it bounds the projection once for the whole subtree. For pinholes only. */
#ifndef RS_GEOMETRY_SAMPLE_FILTER_H
#define RS_GEOMETRY_SAMPLE_FILTER_H

#include "kernels/geometry/cull.h"

/* With fewer, so many pass that the test saves nothing. */
enum { RS_FILTERED_CLUSTERS_PER_SAMPLE = 16 };

/* Lengths are in lines of the lattice. */
typedef struct rs_axis_filter {
    rs_vec3 per_extent; /* a box's half width on the screen, at most */
    float margin;
} rs_axis_filter;

typedef struct rs_sample_filter {
    rs_axis_filter across, down;
    float samples; /* in the subtree's box; infinite if the filter is not valid */
} rs_sample_filter;

RS_SHARED float rs_lines_per_unit(const rs_target *target) {
    return (float)target->samples * (1.0F / RS_PIXEL);
}

/* Each term bounds its like in rs_cull_along_axis, for any box within `box`. Returns the lines that
 * `box` spans. */
RS_SHARED float rs_fit_axis_filter(const rs_target *target, const rs_box_view *box, rs_vec4 row,
                                   rs_axis_filter *filter) {
    const float middle = rs_affine(row, box->center) * box->per_w;
    const float error = fmaf(fabsf(middle), box->slack_w, box->slack);
    const float width =
        2 * (rs_spread(row, middle, box->w_row, box->extent) + error) * box->per_nearest_w;
    const float farthest = fabsf(middle) + width, lines = rs_lines_per_unit(target);
    const float scale = 1.001F * box->per_nearest_w * lines;
    const rs_vec3 slopes = rs_abs(rs_add_scaled(rs_xyz(row), rs_xyz(box->w_row), -middle));
    filter->per_extent = rs_scale(rs_add_scaled(slopes, rs_abs(rs_xyz(box->w_row)), width), scale);
    filter->margin =
        fmaf(farthest, box->slack_w, box->slack) * scale +
        (fmaf(farthest, 0x1p-19F, box->reach) + 0.75F) * lines; /* snapping takes 0.5 */
    return fmaf(width, lines, 1);
}

RS_SHARED rs_sample_filter rs_sample_filter_for(const rs_cull_args *cull,
                                                const rs_view_instance *instance,
                                                const rs_node *top) {
    const rs_target *target = &cull->draw.target;
    const bool perspective = target->perspective;
    rs_box_view box;
    box.center = rs_v3(top->center[0], top->center[1], top->center[2]);
    box.extent = rs_v3(top->extent[0], top->extent[1], top->extent[2]);
    box.w_row = perspective ? instance->d : rs_v4(0, 0, 0, 1);
    box.w = rs_affine(box.w_row, box.center);
    box.slack = instance->slack_xy;
    box.slack_w = perspective ? instance->slack_d : 0;
    box.reach = rs_stroke_reach(&cull->state, instance);
    const float nearest_w =
        box.w - 1.001F * rs_dot(rs_abs(rs_xyz(box.w_row)), box.extent) - 4 * box.slack_w;
    box.per_w = 1 / box.w;
    box.per_nearest_w = 1 / nearest_w;
    rs_sample_filter filter;
    filter.samples = rs_fit_axis_filter(target, &box, instance->x, &filter.across) *
                     rs_fit_axis_filter(target, &box, instance->y, &filter.down);
    if (!(nearest_w >= 1 && box.w < 0x1p120F)) filter.samples = INFINITY;
    return filter;
}

/* `middle` is from the image's centre, which is at `center`. */
RS_SHARED bool rs_is_between_lines(const rs_target *target, const rs_axis_filter *filter,
                                   float middle, int32_t center, rs_vec3 extent) {
    const float lines = rs_lines_per_unit(target), magic = 0x1.8p23F;
    const float place = fmaf(middle, lines, fmaf((float)(center % RS_PIXEL), lines, -0.5F));
    const float nearest_line = place + magic - magic;
    return fabsf(place - nearest_line) >
           rs_affine(rs_extend(filter->per_extent, filter->margin), extent);
}

RS_SHARED bool rs_may_hold_sample(const rs_target *target, const rs_sample_filter *filter,
                                  const rs_view_instance *instance, const rs_node *node) {
    const rs_vec3 at =
        rs_project(instance, rs_v3(node->center[0], node->center[1], node->center[2]));
    const rs_vec3 extent = rs_v3(node->extent[0], node->extent[1], node->extent[2]);
    const float per_w = target->perspective ? rs_reciprocal(at.z) : 1;
    const bool across =
        rs_is_between_lines(target, &filter->across, at.x * per_w, rs_center_x(target), extent);
    const bool down =
        rs_is_between_lines(target, &filter->down, at.y * per_w, rs_center_y(target), extent);
    return !(across | down);
}

#endif
