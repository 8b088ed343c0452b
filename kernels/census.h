/* The profiler's counters. These jobs go over a finished frame and put the stages' own questions
 * again, so the stages themselves count nothing and lose no time. */
#ifndef RS_CENSUS_H
#define RS_CENSUS_H

#include "geometry/setup.h"
#include "shade/pixel_ids.h"

/* Triangles and pixels are dealt out among this many items: enough to fill a GPU, and few enough
 * that adding up their counts is quick. */
enum { RS_CENSUS_ITEMS = 1 << 16 };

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
    const rs_seed seed = rs_nth_seed(frame, item);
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

/* One slot of a cluster that was kept. */
RS_SHARED void rs_count_slot(const rs_frame *frame, rs_cluster_ref ref, uint32_t slot,
                             rs_census *part) {
    const rs_placement *placement = &frame->placements[ref.placement];
    const rs_cluster_tree *tree =
        &frame->scene.instances[ref.placement % frame->scene.instance_count].mesh->tree;
    const uint32_t *before = tree->triangles_before + (ref.cluster - tree->clusters);
    if (slot >= before[1] - before[0]) return;
    rs_vertex v[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        v[i] = rs_snap_vertex(frame, rs_project_corner(placement, ref.cluster, slot, i));
    rs_triangle triangle;
    rs_size size = RS_SIZE_TINY;
    const bool whole = v[0].inside && v[1].inside && v[2].inside;
    const rs_fate fate = whole ? rs_set_up(frame, v[0], v[1], v[2], placement->mirrored,
                                           placement->two_sided, 0, &triangle, &size)
                               : RS_FATE_KEPT;
    part->triangles[fate]++;
    if (fate == RS_FATE_KEPT) ++*(whole ? &part->sizes[size] : &part->clipped);
}

RS_SHARED void rs_count_share(const rs_frame *frame, uint32_t item) {
    rs_census part;
    memset(&part, 0, sizeof part);
    for (int layer = 0; layer < RS_LAYER_COUNT; layer++) {
        const uint32_t length = rs_queue_length(frame, (rs_layer)layer, RS_QUEUE_CLUSTERS);
        for (uint32_t place = item / RS_CLUSTER_TRIANGLES; place < length;
             place += RS_CENSUS_ITEMS / RS_CLUSTER_TRIANGLES)
            rs_count_slot(frame, frame->clusters[layer][place], item % RS_CLUSTER_TRIANGLES, &part);
    }
    for (uint32_t i = item; rs_has_color(frame) && i < rs_pixel_count(frame);
         i += RS_CENSUS_ITEMS) {
        rs_pixel_ids pixel = rs_load_pixel_ids(frame, rs_nth_pixel(frame, i));
        part.pixels += pixel.covered || (frame->first_veils && frame->first_veils[i]);
        while (rs_take_fragment(&pixel)) part.fragments++;
    }
    rs_census_add(frame, &part);
}

#endif
