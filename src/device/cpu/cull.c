/* Placing and culling on the CPU. */
#include "device/cpu/queue_writer.h"
#include "device/cpu/steps.h"
#include "kernels/geometry/group.h"
#include "kernels/geometry/traverse.h"

void rs_cpu_place(const void *run, uint32_t first, uint32_t end) {
    const rs_frame *frame = ((const rs_cpu_run *)run)->frame;
    for (uint32_t i = first; i < end; i++) {
        if (i < frame->scene.loose_count * frame->views) rs_set_up_ungrouped(frame, i);
        if (i < frame->scene.light_count * frame->views) rs_transform_light(frame, i);
    }
}

RS_CPU_HOT static void admit_group(rs_queue_writer *box, uint32_t group) {
    if (rs_cull_group(&box->frame, group) != RS_VISIBLE) return;
    for (uint32_t member = 0; member < RS_GROUP; member++) {
        rs_subtree root = {0};
        for (const uint32_t count = rs_admit_member(&box->frame, group, member, &root);
             root.index < count; root.index++)
            rs_queue_seed(&box->frame, RS_PASS_OPAQUE, root);
        rs_queue_writer_make_room(box);
    }
}

void rs_cpu_groups(const void *run, uint32_t first, uint32_t end) {
    rs_queue_writer box;
    rs_queue_writer_open(&box, ((const rs_cpu_run *)run)->frame, RS_WRITER_NODES);
    for (uint32_t group = first; group < end; group++) admit_group(&box, group);
    rs_queue_writer_post(&box);
}

/* Deals with `count` neighbouring nodes. Returns those whose children must be visited, as a mask.
 */
RS_CPU_HOT static uint32_t visit(rs_queue_writer *box, rs_render_pass pass, rs_subtree node,
                                 uint32_t count) {
    const rs_frame *frame = &box->frame;
    const rs_view_instance *view_instance = &frame->view_instances[node.view_instance];
    uint32_t opened = 0, hidden = 0;
    for (uint32_t i = 0; i < count; i++, node.index++) {
        const rs_cull_result result = rs_cull_subtree(frame, pass, view_instance, node);
        if (result == RS_CULLED_OCCLUDED && pass == RS_PASS_LATE)
            hidden += rs_estimate_clusters(node);
        if (result == RS_CULLED_OCCLUDED && pass != RS_PASS_LATE)
            rs_queue_seed(frame, RS_PASS_LATE, node);
        if (result == RS_VISIBLE && node.level == 0)
            rs_queue_cluster(frame, pass, view_instance, node);
        if (result == RS_VISIBLE && node.level > 0) opened |= 1U << i;
    }
    box->counters.hidden += hidden;
    rs_queue_writer_make_room(box);
    return opened;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the bvh
static void descend(rs_queue_writer *box, rs_render_pass pass, rs_subtree first, uint32_t count) {
    for (uint32_t opened = visit(box, pass, first, count); opened; opened &= opened - 1) {
        const uint32_t index = first.index + (uint32_t)rs_lowest_bit(opened);
        const rs_subtree child = {first.bvh, first.view_instance, first.level - 1,
                                  index * RS_BVH_FANOUT};
        descend(box, pass, child, rs_bvh_child_count(first.bvh, first.level, index));
    }
}

void rs_cpu_cull(const void *run, uint32_t first, uint32_t end) {
    const rs_cpu_run *step = run;
    rs_queue_writer box;
    rs_queue_writer_open(&box, step->frame, RS_WRITER_NODES);
    for (uint32_t root = first; root < end; root++)
        descend(&box, step->pass, rs_nth_root(step->frame, step->pass, root), 1);
    rs_queue_writer_post(&box);
}

RS_CPU_HOT static void fill_pyramid(const rs_frame *frame, uint32_t tile) {
    const int32_t column = (int32_t)tile % frame->tiles_x, row = (int32_t)tile / frame->tiles_x;
    for (int32_t level = 0; level < RS_HIZ_LEVELS; level++) {
        const int32_t side = rs_hiz_side(level);
        for (int32_t y = 0; y < side; y++)
            for (int32_t x = 0; x < side; x++)
                rs_fill_hiz(frame, level,
                            rs_pixel_at((uint32_t)(row / frame->tiles_y), column * side + x,
                                        row % frame->tiles_y * side + y));
    }
}

void rs_cpu_pyramid(const void *run, uint32_t first, uint32_t end) {
    const rs_frame frame = *((const rs_cpu_run *)run)->frame;
    for (uint32_t tile = first; tile < end; tile++) fill_pyramid(&frame, tile);
}
