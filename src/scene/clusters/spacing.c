/* A cluster holds near points, so a sample of points is measured within their own clusters. */
#include "scene/clusters/spacing.h"

#include <float.h>
#include <stdlib.h>

enum { NEIGHBOURS = 4, SAMPLES = 255, SAMPLES_PER_CLUSTER = 15 };

static double squared_distance(const rs_cluster *cluster, uint32_t a, uint32_t b) {
    const double x = (double)cluster->x[a] - cluster->x[b],
                 y = (double)cluster->y[a] - cluster->y[b],
                 z = (double)cluster->z[a] - cluster->z[b];
    return x * x + y * y + z * z;
}

static bool repeats_earlier(const rs_cluster *cluster, uint32_t point) {
    for (uint32_t i = 0; i < point; i++)
        if (squared_distance(cluster, i, point) == 0) return true;
    return false;
}

/* With fewer neighbours, to the farthest. */
static double distance_to_fourth(const rs_cluster *cluster, uint32_t count, uint32_t point) {
    double nearest[NEIGHBOURS + 1];
    int found = 0;
    for (uint32_t other = 0; other < count; other++) {
        const double squared = squared_distance(cluster, point, other);
        if (squared == 0 || (found == NEIGHBOURS && squared >= nearest[found - 1]) ||
            repeats_earlier(cluster, other))
            continue;
        int place = found;
        for (; place > 0 && nearest[place - 1] > squared; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = squared;
        found += found < NEIGHBOURS;
    }
    return found ? sqrt(nearest[found - 1]) : 0;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

float rs_cloud_spacing(const rs_cluster_bvh *bvh) {
    const uint32_t clusters = rs_bvh_level_size(bvh, 0);
    const uint32_t samples =
        clusters > SAMPLES / SAMPLES_PER_CLUSTER ? SAMPLES : clusters * SAMPLES_PER_CLUSTER;
    double distances[SAMPLES];
    size_t measured = 0;
    for (uint32_t i = 0; i < samples; i++) {
        const size_t index = (size_t)i * clusters / samples;
        const uint32_t count = bvh->triangles_before[index + 1] - bvh->triangles_before[index];
        distances[measured] = distance_to_fourth(&bvh->clusters[index], count, i * 101 % count);
        measured += distances[measured] > 0;
    }
    qsort(distances, measured, sizeof *distances, by_value);
    return measured ? (float)fmin(distances[measured / 2], FLT_MAX) : 0;
}
