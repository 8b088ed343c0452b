/* The steps of walking the cluster trees, in one pass or two. A pass is named by its opaque layer.
 *
 * With occlusion culling, the first puts off what it guesses to be hidden, and all that is not
 * opaque. What it draws makes the pyramid, against which the late pass tests the rest. A wrong
 * guess so costs time, and never a pixel. */
#ifndef RS_GEOMETRY_TRAVERSE_H
#define RS_GEOMETRY_TRAVERSE_H

#include "kernels/geometry/cull.h"
#include "kernels/geometry/hiz.h"

/* The loose instances' seeds in all views, which come before the first pass's queue. */
RS_SHARED uint32_t rs_fixed_roots(const rs_frame *frame, rs_render_pass pass) {
    return pass == RS_PASS_LATE ? 0 : frame->scene.root_count * frame->views;
}

RS_SHARED uint32_t rs_root_count(const rs_frame *frame, rs_render_pass pass) {
    const bool queued = pass == RS_PASS_LATE || frame->scene.group_count;
    return rs_fixed_roots(frame, pass) +
           (queued ? rs_queue_length(frame, pass, RS_QUEUE_ROOTS) : 0);
}

RS_SHARED rs_subtree rs_nth_root(const rs_frame *frame, rs_render_pass pass, uint32_t index) {
    const uint32_t fixed = rs_fixed_roots(frame, pass);
    if (index >= fixed) return frame->roots[pass][index - fixed];
    rs_subtree root = frame->scene.roots[index % frame->scene.root_count];
    root.view_instance += index / frame->scene.root_count * frame->scene.instance_count;
    return root;
}

RS_SHARED bool rs_seems_hidden(const rs_frame *frame, rs_render_pass pass,
                               const rs_view_instance *view_instance, rs_screen_box outline) {
    const uint32_t view = rs_view_of(frame, view_instance->first_id);
    if (pass != RS_PASS_LATE) {
        if (view_instance->pass != RS_PASS_OPAQUE) return true;
        if (frame->guess == RS_PREDICT_BY_DEPTH)
            return outline.depth < rs_camera_of(frame, view)->predicted_depth;
        outline.depth *= frame->to_last_depth;
    }
    const rs_rect lines = outline.lines;
    const int32_t bits = frame->sample_bits;
    const rs_rect pixels = {lines.left >> bits, lines.top >> bits, ((lines.right - 1) >> bits) + 1,
                            ((lines.bottom - 1) >> bits) + 1};
    return !rs_rect_is_empty(lines) && rs_hiz_occludes(frame, view, pixels, outline.depth);
}

/* Of the top node. In the first pass, a hidden one is to be put off. */
RS_SHARED rs_cull_result rs_cull_subtree(const rs_frame *frame, rs_render_pass pass,
                                         const rs_view_instance *view_instance, rs_subtree root) {
    if (view_instance->pass == RS_RENDER_PASSES) return RS_CULLED_FRUSTUM;
    const rs_node node = *rs_bvh_node(root.bvh, root.level, root.index);
    rs_screen_box outline;
    const rs_cull_result result = rs_cull_node(frame, view_instance, &node, &outline);
    return result == RS_VISIBLE && frame->guess &&
                   rs_seems_hidden(frame, pass, view_instance, outline)
               ? RS_CULLED_OCCLUDED
               : result;
}

/* For rs_counters.hidden. Other tests would have dropped most of a subtree. */
RS_SHARED uint32_t rs_estimate_clusters(rs_subtree root) {
    return 1U << 3 * root.level;
}

RS_SHARED rs_cluster_ref rs_cluster_of(rs_subtree leaf) {
    const rs_cluster_ref ref = {leaf.bvh->clusters + leaf.index, leaf.view_instance, 0};
    return ref;
}

RS_SHARED void rs_queue_cluster(const rs_frame *frame, rs_render_pass pass,
                                const rs_view_instance *view_instance, rs_subtree leaf) {
    const rs_render_pass own =
        view_instance->pass == RS_PASS_OPAQUE ? pass : (rs_render_pass)view_instance->pass;
    rs_cluster_ref ref = rs_cluster_of(leaf);
    /* One branch to a queue: the lanes that claim places together must agree on the queue. */
    RS_UNROLL
    for (int layer = 0; layer < RS_RENDER_PASSES; layer++) {
        uint32_t place;
        if (layer != (int)own) continue;
        if (view_instance->primitive == RS_PRIMITIVE_TRIANGLE) {
            if (rs_queue_claim(frame, (rs_render_pass)layer, RS_QUEUE_CLUSTERS, &place))
                frame->clusters[layer][place] = ref;
        } else if (rs_queue_claim(frame, (rs_render_pass)layer, RS_QUEUE_STROKES, &place)) {
            const uint32_t *before = leaf.bvh->triangles_before + leaf.index;
            ref.slot = before[1] - before[0];
            frame->strokes[layer][place] = ref;
        }
    }
}

#endif
