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
enum { RS_STATISTICS_ITEMS = 1 << 16 };

typedef struct rs_statistics {
    uint64_t clusters[RS_CULL_RESULTS], triangles[RS_CULL_RESULTS];
    uint64_t sizes[RS_SIZE_TINY + 1], clipped;
    uint64_t pixels, fragments;
} rs_statistics;

RS_SHARED void rs_census_add(const rs_frame *frame, const rs_statistics *part) {
    for (size_t i = 0; i < sizeof *part / sizeof(uint64_t); i++) {
        const uint64_t amount = ((const uint64_t *)part)[i];
        if (amount) rs_atomic_add((uint64_t *)frame->statistics + i, amount);
    }
}

RS_SHARED void rs_count_clusters(const rs_cluster_bvh *bvh, uint64_t first, uint64_t end,
                                 rs_cull_result result, rs_statistics *part) {
    part->clusters[result] += end - first;
    part->triangles[result] += bvh->triangles_before[end] - bvh->triangles_before[first];
}

/* The clusters and triangles of a subtree. Those that are kept count as hidden, until they are
 * found in a queue. */
RS_SHARED void rs_count_subtree(const rs_frame *frame, const rs_view_instance *view_instance,
                                rs_subtree root, rs_statistics *part) {
    const rs_cluster_bvh *bvh = root.bvh;
    const uint64_t total = rs_bvh_level_size(bvh, 0),
                   span = (uint64_t)1 << RS_BVH_FANOUT_BITS * root.level;
    const uint64_t last = (root.index + 1) * span < total ? (root.index + 1) * span : total;
    uint32_t level = root.level;
    for (uint64_t first = root.index * span; first < last;) {
        const uint32_t bits = RS_BVH_FANOUT_BITS * level;
        rs_screen_box outline;
        const rs_cull_result result = rs_cull_node(
            frame, view_instance, rs_bvh_node(bvh, level, (uint32_t)(first >> bits)), &outline);
        if (result == RS_VISIBLE && level > 0) {
            level--;
            continue;
        }
        const uint64_t next = first + ((uint64_t)1 << bits);
        rs_count_clusters(bvh, first, next < total ? next : total,
                          result == RS_VISIBLE ? RS_CULLED_OCCLUDED : result, part);
        first = next;
        while (level < root.level && (first >> RS_BVH_FANOUT_BITS * level) % RS_BVH_FANOUT == 0)
            level++;
    }
}

/* An item is a fixed seed, and after those a member of a group. */
RS_SHARED void rs_count_seed(const rs_frame *frame, uint32_t item) {
    const rs_scene_tables *scene = &frame->scene;
    const uint32_t fixed = rs_fixed_roots(frame, RS_PASS_OPAQUE);
    rs_statistics part;
    memset(&part, 0, sizeof part);
    rs_subtree root;
    uint32_t roots = 1;
    if (item < fixed) {
        root = rs_nth_root(frame, RS_PASS_OPAQUE, item);
    } else {
        const uint32_t view = (item - fixed) / scene->member_count,
                       member = (item - fixed) % scene->member_count;
        const rs_cull_result result =
            rs_cull_group(frame, view * scene->group_count + member / RS_GROUP);
        root = rs_member_root(frame, view, scene->members[member]);
        roots = result == RS_VISIBLE ? rs_bvh_level_size(root.bvh, root.level) : 0;
        if (!roots) rs_count_clusters(root.bvh, 0, rs_bvh_level_size(root.bvh, 0), result, &part);
    }
    for (; roots; roots--, root.index++)
        rs_count_subtree(frame, &frame->view_instances[root.view_instance], root, &part);
    rs_census_add(frame, &part);
}

/* One slot of a cluster that was queued. Points and lines go with their cluster, and count as tiny.
 */
RS_SHARED void rs_count_slot(const rs_frame *frame, rs_cluster_ref ref, uint32_t slot,
                             rs_statistics *part) {
    const rs_view_instance *view_instance = &frame->view_instances[ref.view_instance];
    const rs_cluster_bvh *bvh =
        &frame->scene.instances[ref.view_instance % frame->scene.instance_count].mesh->bvh;
    const uint32_t *before = bvh->triangles_before + (ref.cluster - bvh->clusters);
    if (slot >= before[1] - before[0]) return;
    part->clusters[RS_CULLED_OCCLUDED] -= slot == 0;
    part->clusters[RS_VISIBLE] += slot == 0;
    part->triangles[RS_CULLED_OCCLUDED]--;
    if (view_instance->primitive != RS_PRIMITIVE_TRIANGLE) {
        part->triangles[RS_VISIBLE]++;
        part->sizes[RS_SIZE_TINY]++;
        return;
    }
    rs_vertex v[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        v[i] = rs_snap_vertex(frame, rs_project_corner(view_instance, ref.cluster, slot, i));
    rs_triangle triangle;
    rs_size size = RS_SIZE_TINY;
    const bool whole = v[0].inside && v[1].inside && v[2].inside;
    const rs_cull_result result = whole
                                      ? rs_set_up(frame, v[0], v[1], v[2], view_instance->mirrored,
                                                  view_instance->two_sided, 0, &triangle, &size)
                                      : RS_VISIBLE;
    part->triangles[result]++;
    if (result == RS_VISIBLE) ++*(whole ? &part->sizes[size] : &part->clipped);
}

RS_SHARED void rs_count_share(const rs_frame *frame, uint32_t item) {
    rs_statistics part;
    memset(&part, 0, sizeof part);
    for (int pass = 0; pass < RS_RENDER_PASSES; pass++) {
        const uint32_t clusters = rs_queue_length(frame, (rs_render_pass)pass, RS_QUEUE_CLUSTERS);
        const uint32_t length =
            clusters + rs_queue_length(frame, (rs_render_pass)pass, RS_QUEUE_STROKES);
        for (uint32_t place = item / RS_CLUSTER_TRIANGLES; place < length;
             place += RS_STATISTICS_ITEMS / RS_CLUSTER_TRIANGLES)
            rs_count_slot(frame,
                          place < clusters ? frame->clusters[pass][place]
                                           : frame->strokes[pass][place - clusters],
                          item % RS_CLUSTER_TRIANGLES, &part);
    }
    for (uint32_t i = item; rs_has_color(frame) && i < rs_pixel_count(frame);
         i += RS_STATISTICS_ITEMS) {
        rs_pixel_ids pixel = rs_load_pixel_ids(frame, rs_nth_pixel(frame, i));
        part.pixels += pixel.covered || (frame->first_veils && frame->first_veils[i]);
        while (rs_take_fragment(&pixel)) part.fragments++;
    }
    rs_census_add(frame, &part);
}

#endif
