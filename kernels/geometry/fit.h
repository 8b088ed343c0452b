/* Boxes and normal cones for the cluster tree, on the host as a mesh is built and on the device as
 * it deforms. Every rounding widens them. */
#ifndef RS_GEOMETRY_FIT_H
#define RS_GEOMETRY_FIT_H

#include "kernels/core/vector.h"
#include "kernels/scene/cluster.h"

RS_SHARED void rs_fit_span(rs_node *node, int axis, double low, double high) {
    const float center = (float)((low + high) / 2);
    const double extent = high - center > center - low ? high - center : center - low;
    const float rounded = (float)extent;
    node->center[axis] = center;
    node->extent[axis] = rounded < extent ? nextafterf(rounded, INFINITY) : rounded;
}

/* Unlike rs_dot it has no fmaf, which is a call in the host's plain code. */
RS_SHARED float rs_plain_dot(rs_vec3 a, rs_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Zero stays zero. */
RS_SHARED rs_vec3 rs_unit_of(double x, double y, double z) {
    const double squared = x * x + y * y + z * z, scale = squared > 0 ? 1 / sqrt(squared) : 0;
    return rs_v3((float)(x * scale), (float)(y * scale), (float)(z * scale));
}

RS_SHARED rs_vec3 rs_cone_axis(const rs_node *node) {
    return rs_unit_of(node->cone_axis[0], node->cone_axis[1], node->cone_axis[2]);
}

/* A box around directions. It starts inside out, with zero for its middle. */
typedef struct rs_fan {
    rs_vec3 low, high;
} rs_fan;

RS_SHARED void rs_fan_add(rs_fan *fan, rs_vec3 v) {
    fan->low = rs_v3(rs_min(v.x, fan->low.x), rs_min(v.y, fan->low.y), rs_min(v.z, fan->low.z));
    fan->high = rs_v3(rs_max(v.x, fan->high.x), rs_max(v.y, fan->high.y), rs_max(v.z, fan->high.z));
}

/* Aims the cone at the middle of that box, which is near the narrowest cone's axis. */
RS_SHARED rs_vec3 rs_aim_cone(rs_node *node, rs_fan fan) {
    const rs_vec3 low = fan.low, high = fan.high;
    const rs_vec3 axis = rs_unit_of(low.x + high.x, low.y + high.y, low.z + high.z);
    node->cone_axis[0] = (int16_t)rintf(axis.x * (float)RS_CONE_ONE);
    node->cone_axis[1] = (int16_t)rintf(axis.y * (float)RS_CONE_ONE);
    node->cone_axis[2] = (int16_t)rintf(axis.z * (float)RS_CONE_ONE);
    return rs_cone_axis(node);
}

RS_SHARED void rs_open_cone(rs_node *node, float sine) {
    /* The spare steps cover the stored axis's length, which is not quite one. */
    node->cone_sine = (int16_t)rs_min(ceilf(sine * (float)RS_CONE_ONE) + 2, (float)RS_CONE_ONE);
}

/* In doubles, in which the edges of a sliver are still exact. */
RS_SHARED rs_vec3 rs_cluster_normal(const rs_cluster *cluster, uint32_t triangle) {
    const uint8_t a = cluster->corners[0][triangle], b = cluster->corners[1][triangle],
                  c = cluster->corners[2][triangle];
    const double x = cluster->x[a], y = cluster->y[a], z = cluster->z[a];
    const double u[3] = {cluster->x[b] - x, cluster->y[b] - y, cluster->z[b] - z};
    const double v[3] = {cluster->x[c] - x, cluster->y[c] - y, cluster->z[c] - z};
    return rs_unit_of(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                      u[0] * v[1] - u[1] * v[0]);
}

/* A job has RS_FIT_ITEMS items for each cluster. On a GPU they are a warp, which shares the work;
 * on the CPU the first does it all. */
#ifdef __CUDACC__
enum { RS_FIT_ITEMS = 32, RS_FIT_LANES = RS_FIT_ITEMS };
#else
enum { RS_FIT_ITEMS = 32, RS_FIT_LANES = 1 };
#endif

RS_SHARED float rs_max_of_lanes(float value) {
#ifdef __CUDACC__
    RS_UNROLL
    for (int i = 1; i < RS_FIT_LANES; i *= 2) value = rs_max(__shfl_xor_sync(~0U, value, i), value);
#endif
    return value;
}

RS_SHARED rs_vec3 rs_max3_of_lanes(rs_vec3 v) {
    return rs_v3(rs_max_of_lanes(v.x), rs_max_of_lanes(v.y), rs_max_of_lanes(v.z));
}

RS_SHARED void rs_fit_coordinates(rs_node *node, int axis, const float *values, uint32_t lane) {
    float low = values[0], high = values[0];
    for (uint32_t i = lane; i < RS_CLUSTER_VERTICES; i += RS_FIT_LANES) {
        low = rs_min(values[i], low);
        high = rs_max(values[i], high);
    }
    rs_fit_span(node, axis, -rs_max_of_lanes(-low), rs_max_of_lanes(high));
}

/* Writes the node of a cluster's first `triangle_count` triangles. `lane` is the item's number
 * among the cluster's. */
RS_SHARED void rs_fit_cluster_node(const rs_cluster *cluster, uint32_t triangle_count,
                                   uint32_t lane, rs_node *result) {
    if (lane >= RS_FIT_LANES) return;
    rs_node node;
    rs_fit_coordinates(&node, 0, cluster->x, lane);
    rs_fit_coordinates(&node, 1, cluster->y, lane);
    rs_fit_coordinates(&node, 2, cluster->z, lane);

    rs_vec3 normals[RS_CLUSTER_TRIANGLES / RS_FIT_LANES];
    rs_fan fan = {{1, 1, 1}, {-1, -1, -1}};
    RS_UNROLL
    for (uint32_t i = 0; i < RS_CLUSTER_TRIANGLES / RS_FIT_LANES; i++) {
        const uint32_t triangle = i * RS_FIT_LANES + lane;
        normals[i] = triangle < triangle_count ? rs_cluster_normal(cluster, triangle) : rs_splat(0);
        if (rs_plain_dot(normals[i], normals[i]) > 0) rs_fan_add(&fan, normals[i]);
    }
    fan.low = rs_scale(rs_max3_of_lanes(rs_scale(fan.low, -1)), -1);
    fan.high = rs_max3_of_lanes(fan.high);
    const rs_vec3 axis = rs_aim_cone(&node, fan);
    float squared_sine = rs_plain_dot(axis, axis) > 0 ? 0.0F : 1.0F;
    RS_UNROLL
    for (uint32_t i = 0; i < RS_CLUSTER_TRIANGLES / RS_FIT_LANES; i++) {
        const rs_vec3 across = rs_cross(axis, normals[i]);
        const bool behind = rs_plain_dot(axis, normals[i]) < 0;
        squared_sine = rs_max(behind ? 1 : rs_plain_dot(across, across), squared_sine);
    }
    rs_open_cone(&node, sqrtf(rs_max_of_lanes(squared_sine)));
    if (lane == 0) *result = node;
}

/* The sine of the widest angle between `axis` and a child's cone, or 1 from a right angle on. */
RS_SHARED float rs_sine_to_hold(rs_vec3 axis, const rs_node *child) {
    const rs_vec3 child_axis = rs_cone_axis(child), across = rs_cross(axis, child_axis);
    const float sin_a = sqrtf(rs_plain_dot(across, across)), cos_a = rs_plain_dot(axis, child_axis);
    const float sin_b = (float)child->cone_sine / (float)RS_CONE_ONE;
    const float cos_b = sqrtf((1 - sin_b) * (1 + sin_b));
    return cos_a * cos_b > sin_a * sin_b ? sin_a * cos_b + cos_a * sin_b : 1;
}

RS_SHARED rs_node rs_parent_node(const rs_node *children, uint32_t count) {
    rs_node node;
    RS_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            const double center = children[i].center[axis], extent = children[i].extent[axis];
            low = center - extent < low ? center - extent : low;
            high = center + extent > high ? center + extent : high;
        }
        rs_fit_span(&node, axis, low, high);
    }
    rs_fan fan = {{1, 1, 1}, {-1, -1, -1}};
    for (uint32_t i = 0; i < count; i++) rs_fan_add(&fan, rs_cone_axis(&children[i]));
    const rs_vec3 axis = rs_aim_cone(&node, fan);
    float sine = 0;
    for (uint32_t i = 0; i < count; i++) sine = rs_max(rs_sine_to_hold(axis, &children[i]), sine);
    rs_open_cone(&node, sine);
    return node;
}

#endif
