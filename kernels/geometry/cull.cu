/* A lane tests each seed. The warp then walks the subtrees of those that are kept, depth first and
 * a lane to a child. Seeds lie low enough in the trees to fill the device, so one kernel does all
 * levels. */
#include "kernels/core/queue_writer.cuh"
#include "kernels/geometry/traverse.h"

enum { THREADS = 128, WARPS = THREADS / RS_WARP, RESIDENT_BLOCKS = 8 };

struct findings {
    rs_queue_writer<rs_cluster_ref>
        clusters; /* of opaque triangles; the others are queued directly */
    rs_queue_writer<rs_subtree> put_off;
    uint32_t hidden;
};

/* Each lane for which `node` exists deals with it. Returns those whose children must be visited. */
template <rs_render_pass PASS>
RS_SHARED uint32_t visit(const rs_frame *frame, const rs_view_instance *view_instance,
                         rs_subtree node, bool exists, findings *found) {
    const rs_cull_result result =
        exists ? rs_cull_subtree(frame, PASS, view_instance, node) : RS_CULLED_FRUSTUM;
    if (PASS == RS_PASS_LATE) {
        found->hidden += result == RS_CULLED_OCCLUDED ? rs_estimate_clusters(node) : 0;
    } else if (frame->guess) {
        rs_post(&found->put_off, result == RS_CULLED_OCCLUDED, node);
    }
    const bool drawn = result == RS_VISIBLE && node.level == 0;
    const bool plain =
        view_instance->pass == RS_PASS_OPAQUE && view_instance->primitive == RS_PRIMITIVE_TRIANGLE;
    if (drawn && !plain) rs_queue_cluster(frame, PASS, view_instance, node);
    rs_post(&found->clusters, drawn && plain, rs_cluster_of(node));
    return __ballot_sync(RS_ALL_LANES, result == RS_VISIBLE && node.level > 0);
}

template <rs_render_pass PASS>
RS_SHARED void descend(const rs_frame *frame, const rs_subtree top, findings *found) {
    const rs_view_instance view_instance = frame->view_instances[top.view_instance];
    const uint32_t lane = rs_lane();
    uint32_t level = top.level, index = top.index;
    uint32_t unvisited = 0; /* the stack: lane n has the children still to visit at level n */
    for (;;) {
        const rs_subtree child = {top.bvh, top.view_instance, level - 1,
                                  index * RS_BVH_FANOUT + lane};
        uint32_t children = visit<PASS>(frame, &view_instance, child,
                                        child.index < rs_bvh_level_size(top.bvh, level - 1), found);
        while (!children) {
            if (level == top.level) return;
            index /= RS_BVH_FANOUT;
            children = __shfl_sync(RS_ALL_LANES, unvisited, ++level);
        }
        if (lane == level) unvisited = children & (children - 1);
        index = index * RS_BVH_FANOUT + rs_lowest_bit(children);
        level--;
    }
}

/* Walking is mostly waiting, so the keys are cleared here at no cost, and not before. */
RS_SHARED void clear_keys(const rs_frame *frame) {
    const uint32_t first = rs_thread_in_grid(), stride = rs_threads_in_grid();
    for (uint32_t i = first; frame->first_veils && i < rs_pixel_count(frame); i += stride)
        frame->first_veils[i] = 0;
    const uint32_t per_view = rs_image_area(frame) * frame->samples,
                   total = frame->tiles_clear ? 0 : per_view * frame->views;
    const uint64_t empty = rs_empty_key(frame, 0);
    if (frame->far_planes_differ) {
        for (uint32_t i = first; i < total; i += stride)
            frame->keys[i] = rs_empty_key(frame, i / per_view);
    } else {
        for (uint32_t i = first; i < (total + 1) / 2; i += stride)
            ((ulonglong2 *)frame->keys)[i] = make_ulonglong2(empty, empty);
    }
}

template <rs_render_pass PASS>
static __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS) cull_kernel(RS_FRAME frame) {
    __shared__ rs_cluster_ref clusters[WARPS][RS_WRITER_SIZE];
    __shared__ rs_subtree put_off[WARPS][RS_WRITER_SIZE], roots[WARPS][RS_WARP];
    const uint32_t warp = threadIdx.x / RS_WARP, warps = rs_warps_in_grid();
    findings found = {{clusters[warp], frame.clusters[PASS],
                       &frame.counters->lengths[PASS][RS_QUEUE_CLUSTERS],
                       frame.capacities[RS_QUEUE_CLUSTERS], 0},
                      {put_off[warp], frame.roots[RS_PASS_LATE],
                       &frame.counters->lengths[RS_PASS_LATE][RS_QUEUE_ROOTS],
                       frame.capacities[RS_QUEUE_ROOTS], 0},
                      0};

    /* Neighbouring seeds cost alike, so they are dealt to different warps. */
    const uint32_t total = rs_root_count(&frame, PASS);
    for (uint32_t first = rs_warp_in_grid(); first < total; first += RS_WARP * warps) {
        const uint32_t item = first + rs_lane() * warps;
        const rs_subtree root = rs_nth_root(&frame, PASS, item < total ? item : first);
        const rs_view_instance view_instance = frame.view_instances[root.view_instance];
        roots[warp][rs_lane()] = root;
        __syncwarp();
        for (uint32_t lanes = visit<PASS>(&frame, &view_instance, root, item < total, &found);
             lanes; lanes &= lanes - 1)
            descend<PASS>(&frame, roots[warp][rs_lowest_bit(lanes)], &found);
        __syncwarp();
    }
    rs_flush(&found.clusters);
    rs_flush(&found.put_off);
    if (PASS != RS_PASS_LATE) clear_keys(&frame);
    const uint32_t hidden = PASS == RS_PASS_LATE ? rs_warp_sum(found.hidden) : 0;
    if (hidden && rs_lane() == 0) rs_atomic_add(&frame.counters->hidden, hidden);
}

rs_launch rs_cull_launch(rs_render_pass pass) {
    return {pass == RS_PASS_LATE ? (const void *)cull_kernel<RS_PASS_LATE>
                                 : (const void *)cull_kernel<RS_PASS_OPAQUE>,
            THREADS,
            {}};
}
