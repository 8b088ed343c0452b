/* Placing and culling on the CPU. */
#include "cpu/steps.h"
#include "geometry/group.h"
#include "geometry/walk.h"

void rs_cpu_place(void *run, size_t batch) {
    const rs_frame *frame = ((const rs_cpu_run *)run)->frame;
    for (size_t i = batch * RS_CPU_BATCH; i < rs_cpu_batch_end(run, batch); i++) {
        if (i < (size_t)frame->scene.loose_count * frame->views) rs_place_loose(frame, (uint32_t)i);
        if (i < (size_t)frame->scene.light_count * frame->views) rs_place_light(frame, (uint32_t)i);
    }
}

void rs_cpu_groups(void *run, size_t group) {
    const rs_frame *frame = ((const rs_cpu_run *)run)->frame;
    if (rs_group_fate(frame, (uint32_t)group) != RS_FATE_KEPT) return;
    for (uint32_t member = 0; member < RS_GROUP; member++)
        rs_admit_member(frame, (uint32_t)group, member);
}

/* Deals with `count` neighbouring nodes. Returns those whose children must be visited, as a mask.
 */
RS_CPU_HOT static uint32_t visit(const rs_frame *frame, rs_layer pass, rs_seed node,
                                 uint32_t count) {
    const rs_placement *placement = &frame->placements[node.placement];
    uint32_t opened = 0, hidden = 0;
    for (uint32_t i = 0; i < count; i++, node.index++) {
        const rs_fate fate = rs_seed_fate(frame, pass, placement, node);
        if (fate == RS_FATE_HIDDEN && pass == RS_LAYER_LATE) hidden += rs_seed_worth(node);
        if (fate == RS_FATE_HIDDEN && pass != RS_LAYER_LATE)
            rs_queue_seed(frame, RS_LAYER_LATE, node);
        if (fate == RS_FATE_KEPT && node.level == 0) rs_queue_cluster(frame, pass, placement, node);
        if (fate == RS_FATE_KEPT && node.level > 0) opened |= 1U << i;
    }
    if (hidden) rs_accumulate(&frame->counters->hidden, hidden);
    return opened;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static void descend(const rs_frame *frame, rs_layer pass, rs_seed first, uint32_t count) {
    for (uint32_t opened = visit(frame, pass, first, count); opened; opened &= opened - 1) {
        const uint32_t index = first.index + (uint32_t)rs_lowest_bit(opened);
        const rs_seed child = {first.tree, first.placement, first.level - 1,
                               index * RS_TREE_FANOUT};
        descend(frame, pass, child, rs_tree_child_count(first.tree, first.level, index));
    }
}

void rs_cpu_cull(void *run, size_t seed) {
    const rs_cpu_run *step = run;
    descend(step->frame, step->layer, rs_nth_seed(step->frame, step->layer, (uint32_t)seed), 1);
}

void rs_cpu_pyramid(void *run, size_t tile) {
    const rs_frame *frame = ((const rs_cpu_run *)run)->frame;
    const int32_t column = (int32_t)tile % frame->tiles_x, row = (int32_t)tile / frame->tiles_x;
    for (int32_t level = 0; level < RS_PYRAMID_LEVELS; level++) {
        const int32_t side = rs_pyramid_side(level);
        for (int32_t y = 0; y < side; y++)
            for (int32_t x = 0; x < side; x++)
                rs_fill_pyramid(frame, level,
                                rs_pixel_at((uint32_t)(row / frame->tiles_y), column * side + x,
                                            row % frame->tiles_y * side + y));
    }
}
