/* Pipeline statistics, for the profiler. These jobs repeat the stages' tests over a finished run,
 * so the stages themselves count nothing and lose no time. */
#ifndef RS_PROFILE_STATISTICS_H
#define RS_PROFILE_STATISTICS_H

#include "kernels/geometry/group.h"
#include "kernels/geometry/lens/assemble.h"
#include "kernels/geometry/traverse.h"
#include "kernels/shade/pixel_ids.h"

/* Triangles and pixels are shared among this many items: enough to fill a GPU, and few enough
 * that adding up their counts is quick. */
enum { RS_STATISTICS_ITEMS = 1 << 16 };

typedef struct rs_statistics {
    uint64_t clusters[RS_CULL_RESULTS], triangles[RS_CULL_RESULTS];
    uint64_t sizes[RS_SIZE_TINY + 1], clipped;
    uint64_t strokes[RS_PRIMITIVE_POINT + 1], kept_strokes[RS_PRIMITIVE_POINT + 1];
    uint64_t pixels, fragments;
} rs_statistics;

typedef struct rs_statistics_args {
    rs_cull_args cull;
    rs_raster_args raster;
    bool shades;
    rs_statistics *totals;
} rs_statistics_args;

RS_SHARED void rs_add_statistics(rs_statistics *totals, const rs_statistics *part) {
    for (size_t i = 0; i < sizeof *part / sizeof(uint64_t); i++) {
        const uint64_t amount = ((const uint64_t *)part)[i];
        if (amount) rs_atomic_add((uint64_t *)totals + i, amount);
    }
}

RS_SHARED void rs_count_clusters(const rs_cluster_bvh *bvh, uint8_t primitive, uint64_t first,
                                 uint64_t end, rs_cull_result result, rs_statistics *part) {
    part->clusters[result] += end - first;
    const uint32_t slots = bvh->triangles_before[end] - bvh->triangles_before[first];
    if (primitive == RS_PRIMITIVE_TRIANGLE)
        part->triangles[result] += slots;
    else
        part->strokes[primitive] += slots;
}

/* The clusters and triangles of a subtree. Visible ones count as occluded, until they are found in
 * a queue. */
RS_SHARED void rs_count_subtree(const rs_cull_args *cull, rs_subtree root, rs_statistics *part) {
    const rs_view_instance *instance = &cull->draw.view_instances[root.view_instance];
    if (instance->pass == RS_RENDER_PASSES) return; /* it is hidden */
    const uint64_t total = rs_bvh_level_size(root.bvh, 0);
    const uint8_t primitive = instance->primitive;
    rs_subtree node = root;
    bool descends;
    do {
        rs_screen_box outline;
        const rs_cull_result result =
            rs_cull_node(cull, instance, rs_bvh_node(node.bvh, node.level, node.index), &outline);
        descends = result == RS_VISIBLE && node.level > 0;
        const uint64_t span = (uint64_t)1 << RS_BVH_FANOUT_BITS * node.level,
                       first = node.index * span;
        if (!descends)
            rs_count_clusters(node.bvh, primitive, first,
                              first + span < total ? first + span : total,
                              result == RS_VISIBLE ? RS_CULLED_OCCLUDED : result, part);
    } while (rs_next_node(root, descends, &node));
}

/* An item is a fixed root, and after those a member of a group. */
RS_SHARED void rs_count_root(const rs_statistics_args *count, uint32_t item) {
    const rs_cull_args *cull = &count->cull;
    const rs_scene_tables *scene = &cull->draw.scene;
    const uint32_t fixed = rs_fixed_roots(&cull->draw, RS_PASS_OPAQUE);
    rs_statistics part;
    memset(&part, 0, sizeof part);
    rs_subtree root;
    uint32_t roots = 1;
    if (item < fixed) {
        root = rs_nth_root(cull, RS_PASS_OPAQUE, item);
    } else {
        const uint32_t view = (item - fixed) / scene->member_count,
                       member = (item - fixed) % scene->member_count;
        rs_screen_box outline;
        const rs_cull_result result =
            rs_cull_group(cull, view * scene->group_count + member / RS_GROUP, &outline);
        root = rs_member_root(&cull->draw, view, scene->members[member]);
        roots = result == RS_VISIBLE ? rs_bvh_level_size(root.bvh, root.level) : 0;
        if (!roots)
            rs_count_clusters(root.bvh,
                              rs_instance_in(&cull->draw, view, scene->members[member])->primitive,
                              0, rs_bvh_level_size(root.bvh, 0), result, &part);
    }
    for (; roots; roots--, root.index++) rs_count_subtree(cull, root, &part);
    rs_add_statistics(count->totals, &part);
}

/* One slot of a queued cluster. Points and lines go with their cluster. */
RS_SHARED void rs_count_slot(const rs_statistics_args *count, rs_cluster_ref ref, uint32_t slot,
                             rs_statistics *part) {
    const rs_draw *draw = &count->cull.draw;
    const rs_view_instance *instance = &draw->view_instances[ref.view_instance];
    const uint32_t instances = draw->scene.instance_count;
    const rs_cluster_bvh *bvh =
        &rs_instance_in(draw, ref.view_instance / instances, ref.view_instance % instances)
             ->mesh->bvh;
    if (slot >= rs_triangles_in_cluster(bvh, ref.cluster)) return;
    part->clusters[RS_CULLED_OCCLUDED] -= slot == 0;
    part->clusters[RS_VISIBLE] += slot == 0;
    if (instance->primitive != RS_PRIMITIVE_TRIANGLE) {
        part->kept_strokes[instance->primitive]++;
        return;
    }
    part->triangles[RS_CULLED_OCCLUDED]--;
    rs_size size = RS_SIZE_TINY;
    if (rs_has_lens(&draw->target)) {
        rs_view_shape shape;
        ref.slot = slot;
        const rs_cull_result result =
            rs_set_up_slot(&count->raster, &count->cull.state, instance, ref, &shape, &size);
        part->triangles[result]++;
        part->sizes[size] += result == RS_VISIBLE;
        return;
    }
    rs_vertex v[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        v[i] = rs_snap_vertex(&draw->target, rs_project_corner(instance, ref.cluster, slot, i));
    const rs_face face = {v[0], v[1], v[2], 0, instance->mirrored};
    rs_triangle triangle;
    const bool whole = v[0].inside && v[1].inside && v[2].inside;
    const rs_cull_result result =
        whole ? rs_set_up(&count->raster, &face, instance->two_sided, &triangle, &size)
              : RS_VISIBLE;
    part->triangles[result]++;
    if (result == RS_VISIBLE) ++*(whole ? &part->sizes[size] : &part->clipped);
}

RS_SHARED void rs_count_share(const rs_statistics_args *count, uint32_t item) {
    const rs_cull_args *cull = &count->cull;
    rs_statistics part;
    memset(&part, 0, sizeof part);
    for (int i = 0; i < 2 * RS_RENDER_PASSES; i++) {
        const rs_queue *queue = i % 2 ? &cull->strokes[i / 2] : &cull->clusters[i / 2];
        const uint32_t length = rs_queue_length(queue);
        for (uint32_t index = item / RS_CLUSTER_TRIANGLES; index < length;
             index += RS_STATISTICS_ITEMS / RS_CLUSTER_TRIANGLES)
            rs_count_slot(count, ((const rs_cluster_ref *)queue->entries)[index],
                          item % RS_CLUSTER_TRIANGLES, &part);
    }
    const rs_target *target = &cull->draw.target;
    for (uint32_t i = item; count->shades && i < rs_pixel_count(target); i += RS_STATISTICS_ITEMS) {
        rs_pixel_ids pixel = rs_load_pixel_ids(target, rs_nth_pixel(target, i));
        part.pixels += pixel.covered != 0;
        while (rs_take_fragment(&pixel)) part.fragments++;
    }
    rs_add_statistics(count->totals, &part);
}

#endif
