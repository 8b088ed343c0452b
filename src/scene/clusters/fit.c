#include "scene/clusters/fit.h"

#include "kernels/geometry/fit.h"

enum { LANES = 4 };

typedef struct interval {
    float low, high;
} interval;

/* Each axis of some vectors, in a row of its own. */
typedef struct normal_rows {
    float xyz[3][RS_CLUSTER_TRIANGLES];
    uint32_t count; /* a multiple of LANES */
} normal_rows;

static interval interval_of(const float *values, uint32_t count) {
    float low[LANES], high[LANES];
    for (int lane = 0; lane < LANES; lane++) low[lane] = high[lane] = values[lane];
    for (const float *next = values + LANES; next < values + count; next += LANES) {
#pragma GCC unroll 1 /* unrolled, it would not become vector code */
        for (int lane = 0; lane < LANES; lane++) {
            low[lane] = rs_min(next[lane], low[lane]);
            high[lane] = rs_max(next[lane], high[lane]);
        }
    }
    return (interval){rs_min(rs_min(low[0], low[1]), rs_min(low[2], low[3])),
                      rs_max(rs_max(high[0], high[1]), rs_max(high[2], high[3]))};
}

/* Of the triangles that have an area. The last is repeated to fill a vector. */
static void find_normals(const rs_cluster *cluster, uint32_t triangle_count, normal_rows *normals) {
    double points[RS_CLUSTER_VERTICES][3], cross[3][RS_CLUSTER_TRIANGLES];
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
        points[i][0] = cluster->x[i];
        points[i][1] = cluster->y[i];
        points[i][2] = cluster->z[i];
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < triangle_count; i++) {
        const double *a = points[cluster->corners[0][i]], *b = points[cluster->corners[1][i]],
                     *c = points[cluster->corners[2][i]];
        const double u[3] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
        const double v[3] = {c[0] - a[0], c[1] - a[1], c[2] - a[2]};
        const double x = cross[0][count] = u[1] * v[2] - u[2] * v[1];
        const double y = cross[1][count] = u[2] * v[0] - u[0] * v[2];
        const double z = cross[2][count] = u[0] * v[1] - u[1] * v[0];
        if (x != 0 || y != 0 || z != 0) count++;
    }
    for (; count % LANES; count++)
        for (int axis = 0; axis < 3; axis++) cross[axis][count] = cross[axis][count - 1];
    for (uint32_t i = 0; i < count; i++) {
        const double x = cross[0][i], y = cross[1][i], z = cross[2][i];
        const double scale = 1 / sqrt(x * x + y * y + z * z);
        for (int axis = 0; axis < 3; axis++)
            normals->xyz[axis][i] = (float)(cross[axis][i] * scale);
    }
    normals->count = count;
}

static float sine_to_hold(rs_vec3 axis, const normal_rows *normals) {
    float cosines[RS_CLUSTER_TRIANGLES], squared_sines[RS_CLUSTER_TRIANGLES];
    for (uint32_t i = 0; i < normals->count; i++) {
        const rs_vec3 normal = rs_v3(normals->xyz[0][i], normals->xyz[1][i], normals->xyz[2][i]);
        const rs_vec3 across = rs_cross(axis, normal);
        cosines[i] = rs_plain_dot(axis, normal);
        squared_sines[i] = rs_plain_dot(across, across);
    }
    if (rs_plain_dot(axis, axis) == 0 || interval_of(cosines, normals->count).low < 0) return 1;
    return sqrtf(interval_of(squared_sines, normals->count).high);
}

rs_node rs_fit_cluster(const rs_cluster *cluster, uint32_t triangle_count) {
    rs_node node = {.cone_sine = RS_CONE_ONE};
    const float *const rows[3] = {cluster->x, cluster->y, cluster->z};
    for (int axis = 0; axis < 3; axis++) {
        const interval extent = interval_of(rows[axis], RS_CLUSTER_VERTICES);
        rs_fit_span(&node, axis, extent.low, extent.high);
    }
    normal_rows normals;
    find_normals(cluster, triangle_count, &normals);
    if (!normals.count) return node;
    interval box[3];
    for (int axis = 0; axis < 3; axis++) box[axis] = interval_of(normals.xyz[axis], normals.count);
    const rs_fan fan = {{box[0].low, box[1].low, box[2].low},
                        {box[0].high, box[1].high, box[2].high}};
    rs_open_cone(&node, sine_to_hold(rs_aim_cone(&node, fan), &normals));
    return node;
}
