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
RS_SHARED uint32_t rs_fixed_seeds(const rs_frame *frame, rs_layer pass) {
    return pass == RS_LAYER_LATE ? 0 : frame->scene.seed_count * frame->views;
}

RS_SHARED uint32_t rs_seed_count(const rs_frame *frame, rs_layer pass) {
    const bool queued = pass == RS_LAYER_LATE || frame->scene.group_count;
    return rs_fixed_seeds(frame, pass) +
           (queued ? rs_queue_length(frame, pass, RS_QUEUE_SEEDS) : 0);
}

RS_SHARED rs_seed rs_nth_seed(const rs_frame *frame, rs_layer pass, uint32_t index) {
    const uint32_t fixed = rs_fixed_seeds(frame, pass);
    if (index >= fixed) return frame->seeds[pass][index - fixed];
    rs_seed seed = frame->scene.seeds[index % frame->scene.seed_count];
    seed.placement += index / frame->scene.seed_count * frame->scene.instance_count;
    return seed;
}

RS_SHARED bool rs_seems_hidden(const rs_frame *frame, rs_layer pass, const rs_placement *placement,
                               rs_screen_box outline) {
    const uint32_t view = rs_view_of(frame, placement->first_id);
    if (pass != RS_LAYER_LATE) {
        if (placement->layer != RS_LAYER_OPAQUE) return true;
        if (frame->guess == RS_GUESS_FLAT)
            return outline.depth < rs_camera_of(frame, view)->guessed_depth;
        outline.depth *= frame->depth_as_before;
    }
    const rs_rect lines = outline.lines;
    const int32_t bits = frame->sample_bits;
    const rs_rect pixels = {lines.left >> bits, lines.top >> bits, ((lines.right - 1) >> bits) + 1,
                            ((lines.bottom - 1) >> bits) + 1};
    return !rs_rect_is_empty(lines) && rs_pyramid_hides(frame, view, pixels, outline.depth);
}

/* Of the top node. In the first pass, a hidden one is to be put off. */
RS_SHARED rs_fate rs_seed_fate(const rs_frame *frame, rs_layer pass, const rs_placement *placement,
                               rs_seed seed) {
    if (placement->layer == RS_LAYER_COUNT) return RS_FATE_OUTSIDE;
    const rs_node node = *rs_tree_node(seed.tree, seed.level, seed.index);
    rs_screen_box outline;
    const rs_fate fate = rs_node_fate(frame, placement, &node, &outline);
    return fate == RS_FATE_KEPT && frame->guess && rs_seems_hidden(frame, pass, placement, outline)
               ? RS_FATE_HIDDEN
               : fate;
}

/* For rs_counters.hidden. Other tests would have dropped most of a subtree. */
RS_SHARED uint32_t rs_seed_worth(rs_seed seed) {
    return 1U << 3 * seed.level;
}

RS_SHARED rs_cluster_ref rs_cluster_of(rs_seed leaf) {
    const rs_cluster_ref ref = {leaf.tree->clusters + leaf.index, leaf.placement, 0};
    return ref;
}

RS_SHARED void rs_queue_cluster(const rs_frame *frame, rs_layer pass, const rs_placement *placement,
                                rs_seed leaf) {
    const rs_layer own = placement->layer == RS_LAYER_OPAQUE ? pass : (rs_layer)placement->layer;
    rs_cluster_ref ref = rs_cluster_of(leaf);
    /* One branch to a queue: the lanes that claim places together must agree on the queue. */
    RS_UNROLL
    for (int layer = 0; layer < RS_LAYER_COUNT; layer++) {
        uint32_t place;
        if (layer != (int)own) continue;
        if (placement->primitive == RS_PRIMITIVE_TRIANGLE) {
            if (rs_queue_claim(frame, (rs_layer)layer, RS_QUEUE_CLUSTERS, &place))
                frame->clusters[layer][place] = ref;
        } else if (rs_queue_claim(frame, (rs_layer)layer, RS_QUEUE_STROKES, &place)) {
            const uint32_t *before = leaf.tree->triangles_before + leaf.index;
            ref.slot = before[1] - before[0];
            frame->strokes[layer][place] = ref;
        }
    }
}

#endif
