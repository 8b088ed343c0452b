/* The profiler's counters. These jobs go over a finished frame and put the stages' own questions
 * again, so the stages themselves count nothing and lose no time. */
#ifndef RS_PROFILE_STATISTICS_H
#define RS_PROFILE_STATISTICS_H

#include "kernels/geometry/group.h"
#include "kernels/geometry/traverse.h"
#include "kernels/raster/setup.h"
#include "kernels/shade/pixel_ids.h"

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

RS_SHARED void rs_count_clusters(const rs_cluster_tree *tree, uint64_t first, uint64_t end,
                                 rs_fate fate, rs_census *part) {
    part->clusters[fate] += end - first;
    part->triangles[fate] += tree->triangles_before[end] - tree->triangles_before[first];
}

/* The clusters and triangles of a subtree. Those that are kept count as hidden, until they are
 * found in a queue. */
RS_SHARED void rs_count_subtree(const rs_frame *frame, const rs_placement *placement, rs_seed seed,
                                rs_census *part) {
    const rs_cluster_tree *tree = seed.tree;
    const uint64_t total = rs_tree_level_size(tree, 0),
                   span = (uint64_t)1 << RS_TREE_FANOUT_BITS * seed.level;
    const uint64_t last = (seed.index + 1) * span < total ? (seed.index + 1) * span : total;
    uint32_t level = seed.level;
    for (uint64_t first = seed.index * span; first < last;) {
        const uint32_t bits = RS_TREE_FANOUT_BITS * level;
        rs_screen_box outline;
        const rs_fate fate = rs_node_fate(
            frame, placement, rs_tree_node(tree, level, (uint32_t)(first >> bits)), &outline);
        if (fate == RS_FATE_KEPT && level > 0) {
            level--;
            continue;
        }
        const uint64_t next = first + ((uint64_t)1 << bits);
        rs_count_clusters(tree, first, next < total ? next : total,
                          fate == RS_FATE_KEPT ? RS_FATE_HIDDEN : fate, part);
        first = next;
        while (level < seed.level && (first >> RS_TREE_FANOUT_BITS * level) % RS_TREE_FANOUT == 0)
            level++;
    }
}

/* An item is a fixed seed, and after those a member of a group. */
RS_SHARED void rs_count_seed(const rs_frame *frame, uint32_t item) {
    const rs_scene_tables *scene = &frame->scene;
    const uint32_t fixed = rs_fixed_seeds(frame, RS_LAYER_OPAQUE);
    rs_census part;
    memset(&part, 0, sizeof part);
    rs_seed seed;
    uint32_t seeds = 1;
    if (item < fixed) {
        seed = rs_nth_seed(frame, RS_LAYER_OPAQUE, item);
    } else {
        const uint32_t view = (item - fixed) / scene->member_count,
                       member = (item - fixed) % scene->member_count;
        const rs_fate fate = rs_group_fate(frame, view * scene->group_count + member / RS_GROUP);
        seed = rs_member_seed(frame, view, scene->members[member]);
        seeds = fate == RS_FATE_KEPT ? rs_tree_level_size(seed.tree, seed.level) : 0;
        if (!seeds) rs_count_clusters(seed.tree, 0, rs_tree_level_size(seed.tree, 0), fate, &part);
    }
    for (; seeds; seeds--, seed.index++)
        rs_count_subtree(frame, &frame->placements[seed.placement], seed, &part);
    rs_census_add(frame, &part);
}

/* One slot of a cluster that was queued. Points and lines go with their cluster, and count as tiny.
 */
RS_SHARED void rs_count_slot(const rs_frame *frame, rs_cluster_ref ref, uint32_t slot,
                             rs_census *part) {
    const rs_placement *placement = &frame->placements[ref.placement];
    const rs_cluster_tree *tree =
        &frame->scene.instances[ref.placement % frame->scene.instance_count].mesh->tree;
    const uint32_t *before = tree->triangles_before + (ref.cluster - tree->clusters);
    if (slot >= before[1] - before[0]) return;
    part->clusters[RS_FATE_HIDDEN] -= slot == 0;
    part->clusters[RS_FATE_KEPT] += slot == 0;
    part->triangles[RS_FATE_HIDDEN]--;
    if (placement->primitive != RS_PRIMITIVE_TRIANGLE) {
        part->triangles[RS_FATE_KEPT]++;
        part->sizes[RS_SIZE_TINY]++;
        return;
    }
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
        const uint32_t clusters = rs_queue_length(frame, (rs_layer)layer, RS_QUEUE_CLUSTERS);
        const uint32_t length =
            clusters + rs_queue_length(frame, (rs_layer)layer, RS_QUEUE_STROKES);
        for (uint32_t place = item / RS_CLUSTER_TRIANGLES; place < length;
             place += RS_CENSUS_ITEMS / RS_CLUSTER_TRIANGLES)
            rs_count_slot(frame,
                          place < clusters ? frame->clusters[layer][place]
                                           : frame->strokes[layer][place - clusters],
                          item % RS_CLUSTER_TRIANGLES, &part);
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
