/* Boxes and normal cones for the cluster tree. Every rounding widens them. */
#include "scene/clusters.h"

#include "scene/bounds.h"

static void set_box(rs_node *node, const rs_box *box) {
    for (int axis = 0; axis < 3; axis++) {
        const float center = (float)((box->low[axis] + box->high[axis]) / 2);
        const double extent = fmax(box->high[axis] - center, center - box->low[axis]);
        const float rounded = (float)extent;
        node->center[axis] = center;
        node->extent[axis] = rounded < extent ? nextafterf(rounded, INFINITY) : rounded;
    }
}

static rs_dvec3 cone_axis(const rs_node *node) {
    return rs_dnormalize((rs_dvec3){node->cone_axis[0], node->cone_axis[1], node->cone_axis[2]});
}

/* Aims the cone at the middle of the directions' box, which is near the narrowest cone's axis. */
static rs_dvec3 aim_cone(rs_node *node, const rs_dvec3 *directions, uint32_t count) {
    rs_box box = RS_EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) rs_box_add(&box, directions[i]);
    double axis[3] = {0};
    if (count) rs_dvec3_store(axis, rs_dnormalize(rs_box_center(&box)));
    for (int i = 0; i < 3; i++) node->cone_axis[i] = (int16_t)lrint(axis[i] * RS_CONE_ONE);
    return cone_axis(node);
}

static void open_cone(rs_node *node, double half_angle) {
    /* The spare steps cover the stored axis's length, which is not quite one. */
    const double sine = ceil(sin(fmin(half_angle, M_PI / 2)) * RS_CONE_ONE) + 2;
    node->cone_sine = (int16_t)fmin(sine, RS_CONE_ONE);
}

rs_node rs_cluster_node(const rs_cluster *cluster, uint32_t triangle_count) {
    rs_dvec3 vertices[RS_CLUSTER_VERTICES], normals[RS_CLUSTER_TRIANGLES];
    rs_box box = RS_EMPTY_BOX;
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
        vertices[i] = (rs_dvec3){cluster->x[i], cluster->y[i], cluster->z[i]};
        rs_box_add(&box, vertices[i]);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < triangle_count; i++) {
        const rs_dvec3 a = vertices[cluster->corners[0][i]];
        const rs_dvec3 normal = rs_dcross(rs_dsub(vertices[cluster->corners[1][i]], a),
                                          rs_dsub(vertices[cluster->corners[2][i]], a));
        if (rs_ddot(normal, normal) > 0) normals[count++] = rs_dnormalize(normal);
    }
    rs_node node;
    set_box(&node, &box);
    const rs_dvec3 axis = aim_cone(&node, normals, count);
    double cosine = count ? 1 : 0;
    for (uint32_t i = 0; i < count; i++) {
        const double along = rs_ddot(axis, normals[i]);
        cosine = along < cosine ? along : cosine;
    }
    open_cone(&node, acos(fmax(cosine, 0)));
    return node;
}

rs_node rs_parent_node(const rs_node *children, uint32_t count) {
    rs_dvec3 axes[RS_TREE_FANOUT];
    rs_box box = RS_EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) {
        const float *c = children[i].center, *e = children[i].extent;
        const rs_dvec3 center = {c[0], c[1], c[2]}, extent = {e[0], e[1], e[2]};
        rs_box_add(&box, rs_dsub(center, extent));
        rs_box_add(&box, rs_dadd(center, extent));
        axes[i] = cone_axis(&children[i]);
    }
    rs_node node;
    set_box(&node, &box);
    const rs_dvec3 axis = aim_cone(&node, axes, count);
    double half_angle = 0;
    for (uint32_t i = 0; i < count; i++)
        half_angle = fmax(half_angle, acos(fmax(fmin(rs_ddot(axis, axes[i]), 1), 0)) +
                                          asin((double)children[i].cone_sine / RS_CONE_ONE));
    open_cone(&node, half_angle);
    return node;
}
