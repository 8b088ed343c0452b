/* The steps of traversing the cluster BVHs, in one pass or two.
 *
 * With occlusion culling (Haar and Aaltonen 2015), the first pass defers what it predicts to be
 * occluded, and all that is not opaque. What it draws makes the Hi-Z buffer, against which the late
 * pass tests the rest. A wrong prediction so costs time, and never a pixel. */
#ifndef RS_GEOMETRY_TRAVERSE_H
#define RS_GEOMETRY_TRAVERSE_H

#include "kernels/geometry/cull.h"
#include "kernels/geometry/hiz.h"

/* The ungrouped instances' roots in all views, which come before those of the first pass's queue.
 */
RS_EVERYWHERE uint32_t rs_fixed_roots(const rs_draw *draw, rs_render_pass pass) {
    return pass == RS_PASS_LATE ? 0 : draw->scene.root_count * draw->target.views;
}

RS_SHARED uint32_t rs_root_count(const rs_cull_args *cull, rs_render_pass pass) {
    const bool queued = pass == RS_PASS_LATE || cull->draw.scene.group_count;
    return rs_fixed_roots(&cull->draw, pass) + (queued ? rs_queue_length(&cull->roots) : 0);
}

RS_SHARED rs_subtree rs_fixed_root(const rs_draw *draw, uint32_t view, uint32_t index) {
    const rs_scene_tables *scene = &draw->scene;
    rs_subtree root = scene->roots[index];
    if (scene->worlds.has_meshes)
        root.bvh = &rs_instance_in(draw, view, root.view_instance)->mesh->bvh;
    root.view_instance += view * scene->instance_count;
    return root;
}

RS_SHARED rs_subtree rs_nth_root(const rs_cull_args *cull, rs_render_pass pass, uint32_t index) {
    const rs_scene_tables *scene = &cull->draw.scene;
    const uint32_t fixed = rs_fixed_roots(&cull->draw, pass);
    if (index >= fixed) return ((const rs_subtree *)cull->roots.entries)[index - fixed];
    return rs_fixed_root(&cull->draw, index / scene->root_count, index % scene->root_count);
}

/* In the first pass this is only a prediction. */
RS_SHARED bool rs_is_occluded(const rs_cull_args *cull, rs_render_pass pass,
                              const rs_view_instance *instance, rs_screen_box outline) {
    const rs_target *target = &cull->draw.target;
    const uint32_t view = rs_view_of(&target->layout, instance->first_id);
    if (pass != RS_PASS_LATE) {
        if (instance->pass != RS_PASS_OPAQUE) return true;
        if (cull->occlusion.predictor == RS_PREDICT_BY_DEPTH)
            return outline.depth < rs_camera_of(&cull->draw, view)->predicted_depth;
        outline.depth *= cull->occlusion.to_last_depth;
    }
    return !rs_rect_is_empty(outline.lines) &&
           rs_hiz_occludes(target, cull->occlusion.hiz, view, rs_pixels_of_box(target, &outline),
                           outline.depth);
}

/* Culls a subtree's root. The first pass defers an occluded one to the late pass. */
RS_SHARED rs_cull_result rs_cull_subtree(const rs_cull_args *cull, rs_render_pass pass,
                                         const rs_view_instance *instance, rs_subtree root,
                                         rs_screen_box *outline) {
    if (instance->pass == RS_RENDER_PASSES) return RS_CULLED_FRUSTUM;
    const rs_node node = *rs_bvh_node(root.bvh, root.level, root.index);
    const rs_cull_result result = rs_cull_node(cull, instance, &node, outline);
    const bool occluded = result == RS_VISIBLE && cull->occlusion.predictor &&
                          rs_is_occluded(cull, pass, instance, *outline);
    return occluded ? RS_CULLED_OCCLUDED : result;
}

/* The clusters that culling a subtree saves. Other tests would have dropped most of its own. */
RS_SHARED uint32_t rs_estimate_clusters(rs_subtree root) {
    return 1U << 3 * root.level;
}

RS_SHARED rs_cluster_ref rs_cluster_of(rs_subtree leaf) {
    const rs_cluster_ref ref = {rs_bvh_cluster(leaf.bvh, leaf.index), leaf.view_instance, {0}};
    return ref;
}

RS_SHARED uint32_t rs_slots_in_use(rs_subtree leaf) {
    const uint32_t *before = leaf.bvh->triangles_before + leaf.index;
    return before[1] - before[0];
}

RS_SHARED void rs_queue_cluster(const rs_cull_args *cull, rs_render_pass pass,
                                const rs_view_instance *instance, rs_subtree leaf) {
    const int own = instance->pass == RS_PASS_OPAQUE ? (int)pass : instance->pass;
    rs_cluster_ref ref = rs_cluster_of(leaf);
    /* One branch to a queue: the lanes that claim entries together must agree on the queue. */
    RS_UNROLL
    for (int i = 0; i < RS_RENDER_PASSES; i++) {
        uint32_t index;
        if (i != own) continue;
        if (instance->primitive == RS_PRIMITIVE_TRIANGLE) {
            if (rs_queue_claim(&cull->clusters[i], &index))
                ((rs_cluster_ref *)cull->clusters[i].entries)[index] = ref;
        } else if (rs_queue_claim(&cull->strokes[i], &index)) {
            ref.slot = rs_slots_in_use(leaf);
            ((rs_cluster_ref *)cull->strokes[i].entries)[index] = ref;
        }
    }
}

/* Steps a depth-first traversal of `root`'s subtree: to `node`'s first child if it `descends`, and
 * otherwise past its subtree. False at the end. It needs no stack, so one thread can run it. */
RS_SHARED bool rs_next_node(rs_subtree root, bool descends, rs_subtree *node) {
    if (descends) {
        node->level--;
        node->index *= RS_BVH_FANOUT;
        return true;
    }
    for (; node->level < root.level; node->level++, node->index /= RS_BVH_FANOUT) {
        const uint32_t next = node->index + 1U;
        if (next % RS_BVH_FANOUT != 0 && next < rs_bvh_level_size(node->bvh, node->level)) {
            node->index = next;
            return true;
        }
    }
    return false;
}

#endif
