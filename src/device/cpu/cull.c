/* Placing and culling on the CPU. */
#include "device/cpu/queue_writer.h"
#include "device/cpu/steps.h"
#include "kernels/geometry/group.h"
#include "kernels/geometry/traverse.h"

void rs_cpu_place(const void *run, uint32_t first, uint32_t end) {
    const rs_frame *frame = ((const rs_cpu_run *)run)->frame;
    for (uint32_t i = first; i < end; i++) {
        if (i < frame->scene.loose_count * frame->views) rs_place_loose(frame, i);
        if (i < frame->scene.light_count * frame->views) rs_place_light(frame, i);
    }
}

RS_CPU_HOT static void admit_group(rs_outbox *box, uint32_t group) {
    if (rs_group_fate(&box->frame, group) != RS_FATE_KEPT) return;
    for (uint32_t member = 0; member < RS_GROUP; member++) {
        rs_seed seed = {0};
        for (const uint32_t count = rs_admit_member(&box->frame, group, member, &seed);
             seed.index < count; seed.index++)
            rs_queue_seed(&box->frame, RS_LAYER_OPAQUE, seed);
        rs_outbox_make_room(box);
    }
}

void rs_cpu_groups(const void *run, uint32_t first, uint32_t end) {
    rs_outbox box;
    rs_outbox_open(&box, ((const rs_cpu_run *)run)->frame, RS_OUTBOX_NODES);
    for (uint32_t group = first; group < end; group++) admit_group(&box, group);
    rs_outbox_post(&box);
}

/* Deals with `count` neighbouring nodes. Returns those whose children must be visited, as a mask.
 */
RS_CPU_HOT static uint32_t visit(rs_outbox *box, rs_layer pass, rs_seed node, uint32_t count) {
    const rs_frame *frame = &box->frame;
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
    box->counters.hidden += hidden;
    rs_outbox_make_room(box);
    return opened;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static void descend(rs_outbox *box, rs_layer pass, rs_seed first, uint32_t count) {
    for (uint32_t opened = visit(box, pass, first, count); opened; opened &= opened - 1) {
        const uint32_t index = first.index + (uint32_t)rs_lowest_bit(opened);
        const rs_seed child = {first.tree, first.placement, first.level - 1,
                               index * RS_TREE_FANOUT};
        descend(box, pass, child, rs_tree_child_count(first.tree, first.level, index));
    }
}

void rs_cpu_cull(const void *run, uint32_t first, uint32_t end) {
    const rs_cpu_run *step = run;
    rs_outbox box;
    rs_outbox_open(&box, step->frame, RS_OUTBOX_NODES);
    for (uint32_t seed = first; seed < end; seed++)
        descend(&box, step->layer, rs_nth_seed(step->frame, step->layer, seed), 1);
    rs_outbox_post(&box);
}

RS_CPU_HOT static void fill_pyramid(const rs_frame *frame, uint32_t tile) {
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

void rs_cpu_pyramid(const void *run, uint32_t first, uint32_t end) {
    const rs_frame frame = *((const rs_cpu_run *)run)->frame;
    for (uint32_t tile = first; tile < end; tile++) fill_pyramid(&frame, tile);
}
