/* Whether a node of a cluster tree can add to the picture. */
#ifndef RS_GEOMETRY_CULL_H
#define RS_GEOMETRY_CULL_H

#include "atomics.h"
#include "geometry/lattice.h"

/* What becomes of a node or a triangle. */
typedef enum rs_fate {
    RS_FATE_KEPT,
    RS_FATE_OUTSIDE,
    RS_FATE_FACES_AWAY,
    RS_FATE_NO_SAMPLE,
    RS_FATE_COUNT
} rs_fate;

/* Seeds are numbered through all views. The result's `instance` is its placement. */
RS_SHARED rs_seed rs_nth_seed(const rs_frame *frame, uint32_t index) {
    rs_seed seed = frame->scene.seeds[index % frame->scene.seed_count];
    seed.instance += index / frame->scene.seed_count * frame->scene.instance_count;
    return seed;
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
    float w, nearest_w, slack, slack_w;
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

RS_SHARED rs_fate rs_projected_fate(const rs_frame *frame, const rs_box_view *box, rs_vec4 row,
                                    int32_t center, int32_t pixels) {
    const float middle = rs_affine(row, box->center) / box->w;
    const float error = fmaf(fabsf(middle), box->slack_w, box->slack);
    /* Snapping moves a vertex by half a unit, and the conversions below round inwards. */
    const float radius =
        (rs_spread(row, middle, box->w_row, box->extent) + error) / box->nearest_w + box->reach + 2;
    const float start = (float)-center, end = (float)(pixels * RS_PIXEL - center);
    if (middle - radius > end || middle + radius < start) return RS_FATE_OUTSIDE;
    const int32_t low = (int32_t)rs_max(middle - radius, start) + center;
    const int32_t high = (int32_t)rs_min(middle + radius, end) + center;
    return rs_lattice_line(frame, low) == rs_lattice_line(frame, high) ? RS_FATE_NO_SAMPLE
                                                                       : RS_FATE_KEPT;
}

RS_SHARED rs_fate rs_node_fate(const rs_frame *frame, const rs_placement *placement,
                               const rs_node *node) {
    const bool perspective = frame->perspective;
    rs_box_view box;
    box.center = rs_v3(node->center[0], node->center[1], node->center[2]);
    box.extent = rs_v3(node->extent[0], node->extent[1], node->extent[2]);
    const float d = rs_affine(placement->d, box.center);
    const float d_radius = rs_dot(rs_abs(rs_xyz(placement->d)), box.extent) + placement->slack_d;
    const float far_d = rs_camera_of(frame, rs_view_of(frame, placement->first_id))->far_d;
    if (d + d_radius < 1 || d - d_radius > far_d) return RS_FATE_OUTSIDE;
    if (!placement->two_sided && rs_faces_away(node, box.center, box.extent, placement->eye))
        return RS_FATE_FACES_AWAY;

    box.w_row = perspective ? placement->d : rs_v4(0, 0, 0, 1);
    box.w = perspective ? d : 1;
    box.nearest_w = perspective ? d - d_radius : 1;
    box.slack = placement->slack_xy;
    box.reach = placement->primitive == RS_PRIMITIVE_TRIANGLE
                    ? 0
                    : (float)rs_imax(frame->point_reach, frame->line_reach);
    box.slack_w = perspective ? placement->slack_d : 0;
    if (box.nearest_w < 1) {
        const bool outside =
            rs_beyond_sides(&box, placement->x, rs_center_x(frame), frame->width) ||
            rs_beyond_sides(&box, placement->y, rs_center_y(frame), frame->height);
        return outside ? RS_FATE_OUTSIDE : RS_FATE_KEPT;
    }
    const rs_fate across =
        rs_projected_fate(frame, &box, placement->x, rs_center_x(frame), frame->width);
    const rs_fate down =
        rs_projected_fate(frame, &box, placement->y, rs_center_y(frame), frame->height);
    return across == RS_FATE_KEPT || down == RS_FATE_OUTSIDE ? down : across;
}

RS_SHARED void rs_queue_cluster(const rs_frame *frame, const rs_placement *placement,
                                const rs_seed *seed, uint32_t index) {
    const rs_layer layer = (rs_layer)placement->layer;
    const bool strokes = placement->primitive != RS_PRIMITIVE_TRIANGLE;
    const uint32_t *before = seed->tree->triangles_before + index;
    const rs_cluster_ref ref = {seed->tree->clusters + index, seed->instance,
                                strokes ? before[1] - before[0] : 0};
    uint32_t place;
    if (rs_queue_claim(frame, layer, strokes ? RS_QUEUE_STROKES : RS_QUEUE_CLUSTERS, &place))
        (strokes ? frame->strokes : frame->clusters)[layer][place] = ref;
}

#endif
