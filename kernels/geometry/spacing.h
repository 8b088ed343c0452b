/* The spacing of a point cloud: the median, over a sample of its points, of the distance to the
 * fourth nearest. The search is exact, so the result does not depend on the clusters, which a cloud
 * keeps when it takes new vertices. Points that coincide count as one. */
#ifndef RS_GEOMETRY_SPACING_H
#define RS_GEOMETRY_SPACING_H

#include "kernels/geometry/fit.h"

enum { RS_SPACING_NEIGHBOURS = 4, RS_SPACING_SAMPLES = 255 };

/* The nearest so far come first. Each has its squared distance, as scaled, in `w`. */
typedef struct rs_neighbours {
    rs_vec4 points[RS_SPACING_NEIGHBOURS];
} rs_neighbours;

/* The steps below run in their order. An item is a sample, or for the search a slice of one. */
typedef struct rs_spacing_pass {
    const rs_cluster_bvh *bvh;
    const rs_vec3 *positions;
    const uint32_t *vertices; /* of the samples */
    uint32_t samples, slices; /* the slices share the nodes above the clusters */
    rs_neighbours *found;     /* [1 + slices][sample], with the first guesses first */
    float *distances;         /* of each sample; 0 if it does not count */
    float *spacing;
} rs_spacing_pass;

typedef struct rs_neighbour_search {
    rs_vec3 from;
    float scale; /* a power of two that keeps the squares of distances in a float's range */
} rs_neighbour_search;

RS_SHARED rs_neighbour_search rs_search_around(const rs_spacing_pass *pass, uint32_t sample) {
    const float *extent = rs_bvh_root(pass->bvh)->extent;
    int exponent;
    (void)frexpf(rs_max(rs_largest(rs_v3(extent[0], extent[1], extent[2])), 1e-30F), &exponent);
    const rs_neighbour_search search = {pass->positions[pass->vertices[sample]],
                                        ldexpf(1, -exponent)};
    return search;
}

RS_SHARED bool rs_is_same_point(rs_vec3 a, rs_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

RS_SHARED float rs_squared_to_point(rs_neighbour_search search, const rs_cluster *cluster,
                                    uint32_t i) {
    const rs_vec3 offset = rs_scale(
        rs_sub(rs_v3(cluster->x[i], cluster->y[i], cluster->z[i]), search.from), search.scale);
    return rs_plain_dot(offset, offset);
}

/* It is no more than that to any of the node's points, however either rounds. */
RS_SHARED float rs_squared_to_node(rs_neighbour_search search, const rs_node *node) {
    const float from[3] = {search.from.x, search.from.y, search.from.z};
    float gaps[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        gaps[i] = rs_max(fabsf(from[i] - node->center[i]) * (1 - 0x1p-22F) - node->extent[i], 0);
    const rs_vec3 gap = rs_scale(rs_v3(gaps[0], gaps[1], gaps[2]), search.scale);
    return rs_plain_dot(gap, gap);
}

RS_SHARED float rs_squared_to_last(const rs_neighbours *nearest) {
    return nearest->points[RS_SPACING_NEIGHBOURS - 1].w;
}

RS_SHARED void rs_offer_neighbour(rs_neighbours *nearest, rs_vec4 point) {
    if (point.w == 0 || point.w >= rs_squared_to_last(nearest)) return;
    RS_UNROLL
    for (int i = 0; i < RS_SPACING_NEIGHBOURS; i++)
        if (nearest->points[i].w == point.w &&
            rs_is_same_point(rs_xyz(nearest->points[i]), rs_xyz(point)))
            return;
    RS_UNROLL
    for (int i = 0; i < RS_SPACING_NEIGHBOURS; i++) {
        const rs_vec4 held = nearest->points[i];
        if (held.w <= point.w) continue;
        nearest->points[i] = point;
        point = held;
    }
}

/* The first loop has no branches, and most clusters need no more. */
RS_SHARED void rs_offer_cluster(rs_neighbours *nearest, rs_neighbour_search search,
                                const rs_cluster *cluster) {
    const float limit = rs_squared_to_last(nearest);
    int nearer = 0;
    for (uint32_t i = 0; i < RS_CLUSTER_VERTICES; i++) {
        const float squared = rs_squared_to_point(search, cluster, i);
        nearer += (squared > 0) & (squared < limit);
    }
    for (uint32_t i = 0; nearer && i < RS_CLUSTER_VERTICES; i++)
        rs_offer_neighbour(nearest, rs_v4(cluster->x[i], cluster->y[i], cluster->z[i],
                                          rs_squared_to_point(search, cluster, i)));
}

/* Descends by the nearest boxes. */
RS_SHARED uint32_t rs_likeliest_cluster(const rs_cluster_bvh *bvh, rs_neighbour_search search) {
    uint32_t index = 0;
    for (uint32_t level = bvh->levels - 1; level > 0; level--) {
        const uint32_t first = index * RS_BVH_FANOUT,
                       end = first + rs_bvh_child_count(bvh, level, index);
        float least = INFINITY;
        index = first;
        for (uint32_t i = first; i < end; i++) {
            const float squared = rs_squared_to_node(search, rs_bvh_node(bvh, level - 1, i));
            if (squared < least) least = squared, index = i;
        }
    }
    return index;
}

/* A sample that repeats an earlier one starts with distances of zero, which nothing betters. */
RS_SHARED void rs_guess_neighbours(const rs_spacing_pass *pass, uint32_t sample) {
    const rs_neighbour_search search = rs_search_around(pass, sample);
    bool repeats = false;
    for (uint32_t i = 0; i < sample; i++)
        repeats |= rs_is_same_point(pass->positions[pass->vertices[i]], search.from);
    rs_neighbours nearest;
    RS_UNROLL
    for (int i = 0; i < RS_SPACING_NEIGHBOURS; i++)
        nearest.points[i] = rs_v4(0, 0, 0, repeats ? 0 : INFINITY);
    rs_offer_cluster(&nearest, search,
                     &pass->bvh->clusters[rs_likeliest_cluster(pass->bvh, search)]);
    pass->found[sample] = nearest;
}

RS_SHARED void rs_search_neighbours(const rs_spacing_pass *pass, uint32_t item) {
    const rs_cluster_bvh *bvh = pass->bvh;
    const rs_neighbour_search search = rs_search_around(pass, item % pass->samples);
    rs_neighbours nearest = pass->found[item % pass->samples];
    for (uint32_t parent = item / pass->samples; parent < rs_bvh_level_size(bvh, 1);
         parent += pass->slices) {
        if (rs_squared_to_node(search, rs_bvh_node(bvh, 1, parent)) >= rs_squared_to_last(&nearest))
            continue;
        const uint32_t first = parent * RS_BVH_FANOUT,
                       end = first + rs_bvh_child_count(bvh, 1, parent);
        for (uint32_t i = first; i < end; i++)
            if (rs_squared_to_node(search, rs_bvh_node(bvh, 0, i)) < rs_squared_to_last(&nearest))
                rs_offer_cluster(&nearest, search, &bvh->clusters[i]);
    }
    pass->found[pass->samples + item] = nearest;
}

/* With fewer neighbours, the distance is to the farthest. */
RS_SHARED void rs_merge_neighbours(const rs_spacing_pass *pass, uint32_t sample) {
    rs_neighbours nearest = pass->found[sample];
    for (uint32_t slice = 1; slice <= pass->slices; slice++)
        for (int i = 0; i < RS_SPACING_NEIGHBOURS; i++)
            rs_offer_neighbour(&nearest, pass->found[slice * pass->samples + sample].points[i]);
    float squared = 0;
    RS_UNROLL
    for (int i = 0; i < RS_SPACING_NEIGHBOURS; i++)
        if (nearest.points[i].w < INFINITY) squared = nearest.points[i].w;
    pass->distances[sample] =
        rs_min(sqrtf(squared) / rs_search_around(pass, sample).scale, 0x1p127F);
}

/* The one sample that has the median's rank writes it. */
RS_SHARED void rs_choose_spacing(const rs_spacing_pass *pass, uint32_t sample) {
    const float own = pass->distances[sample];
    uint32_t zeros = 0, rank = 0;
    for (uint32_t i = 0; i < pass->samples; i++) {
        const float other = pass->distances[i];
        zeros += other == 0;
        rank += (other < own) | ((other == own) & (i < sample));
    }
    if (rank == rs_umin((zeros + pass->samples) / 2, pass->samples - 1)) *pass->spacing = own;
}

#endif
