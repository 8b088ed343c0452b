/* The profiler's counters. These jobs go over a finished frame and put the stages' own questions
 * again, so the stages themselves count nothing and lose no time. */
#ifndef RS_CENSUS_H
#define RS_CENSUS_H

#include "geometry/setup.h"
#include "shade/pixel_ids.h"

typedef struct rs_census {
    uint64_t clusters[RS_FATE_COUNT], triangles[RS_FATE_COUNT];
    uint64_t sizes[RS_SIZE_TINY + 1], clipped;
    uint64_t pixels, fragments;
} rs_census;

RS_SHARED void rs_census_add(const rs_frame *frame, const rs_census *part) {
    for (size_t i = 0; i < sizeof *part / sizeof(uint64_t); i++) {
        const uint64_t amount = ((const uint64_t *)part)[i];
        if (amount) rs_accumulate((uint64_t *)frame->census + i, amount);
    }
}

/* The clusters of one seed, and the triangles of those that are culled. Points and lines go with
 * their cluster, and count as tiny. */
RS_SHARED void rs_count_seed(const rs_frame *frame, uint32_t item) {
    const rs_seed seed = frame->scene.seeds[item];
    const rs_cluster_tree *tree = seed.tree;
    const uint64_t total = rs_tree_level_size(tree, 0);
    rs_census part;
    memset(&part, 0, sizeof part);
    uint64_t first = (uint64_t)seed.index << RS_TREE_FANOUT_BITS * seed.level;
    for (uint32_t level = seed.level - 1; level < seed.level && first < total;) {
        const uint32_t bits = RS_TREE_FANOUT_BITS * level;
        const rs_fate fate = rs_node_fate(frame, &frame->placements[seed.instance],
                                          rs_tree_node(tree, level, (uint32_t)(first >> bits)));
        if (fate == RS_FATE_KEPT && level > 0) {
            level--;
            continue;
        }
        const uint64_t next = first + ((uint64_t)1 << bits), end = next < total ? next : total;
        part.clusters[fate] += end - first;
        const uint32_t held = tree->triangles_before[end] - tree->triangles_before[first];
        const bool strokes = frame->placements[seed.instance].primitive != RS_PRIMITIVE_TRIANGLE;
        if (fate != RS_FATE_KEPT || strokes) part.triangles[fate] += held;
        if (fate == RS_FATE_KEPT && strokes) part.sizes[RS_SIZE_TINY] += held;
        first = next;
        while (level < seed.level && (first >> RS_TREE_FANOUT_BITS * level) % RS_TREE_FANOUT == 0)
            level++;
    }
    rs_census_add(frame, &part);
}

/* The triangles of one cluster that was kept. Items run through each layer's queue in turn. */
RS_SHARED void rs_count_cluster(const rs_frame *frame, uint32_t item) {
    int layer = 0;
    while (item >= rs_queue_length(frame, (rs_layer)layer, RS_QUEUE_CLUSTERS))
        item -= rs_queue_length(frame, (rs_layer)layer++, RS_QUEUE_CLUSTERS);
    const rs_cluster_ref ref = frame->clusters[layer][item];
    const rs_placement *placement = &frame->placements[ref.instance];
    const rs_cluster_tree *tree = &frame->scene.instances[ref.instance].mesh->tree;
    const uint32_t *before = tree->triangles_before + (ref.cluster - tree->clusters);
    rs_census part;
    memset(&part, 0, sizeof part);
    for (uint32_t slot = 0; slot < before[1] - before[0]; slot++) {
        rs_vertex v[3];
        for (int i = 0; i < 3; i++)
            v[i] = rs_snap_vertex(frame, rs_project_corner(placement, ref.cluster, slot, i));
        rs_triangle triangle;
        rs_size size = RS_SIZE_TINY;
        const bool whole = v[0].inside && v[1].inside && v[2].inside;
        const rs_fate fate = whole ? rs_set_up(frame, v[0], v[1], v[2], placement->mirrored,
                                               placement->two_sided, 0, &triangle, &size)
                                   : RS_FATE_KEPT;
        part.triangles[fate]++;
        if (fate == RS_FATE_KEPT) ++*(whole ? &part.sizes[size] : &part.clipped);
    }
    rs_census_add(frame, &part);
}

RS_SHARED void rs_count_row(const rs_frame *frame, uint32_t y) {
    rs_census part;
    memset(&part, 0, sizeof part);
    for (int32_t x = 0; x < frame->width; x++) {
        rs_pixel_ids pixel = rs_load_pixel_ids(frame, x, (int32_t)y);
        part.pixels += pixel.covered != 0;
        while (rs_take_fragment(&pixel)) part.fragments++;
    }
    rs_census_add(frame, &part);
}

#endif
