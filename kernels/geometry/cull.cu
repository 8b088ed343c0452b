/* A lane tests each traversal root. The warp then walks the subtrees of the visible ones, depth
 * first and a lane to a child. Roots lie low enough in the BVHs to fill the device, so one kernel
 * does all levels. */
#include "kernels/core/queue_writer.cuh"
#include "kernels/geometry/traverse.h"

enum { THREADS = 128, WARPS = THREADS / RS_WARP, RESIDENT_BLOCKS = 8, CLEARED_SPAN = 1024 };

struct results {
    rs_queue_writer<rs_cluster_ref> clusters; /* of opaque triangles; others are queued directly */
    rs_queue_writer<rs_subtree> deferred;
    uint32_t occluded;
};

/* Each lane for which `node` exists culls it. Returns the lanes whose children must be visited. */
template <rs_render_pass PASS>
RS_SHARED uint32_t visit(const rs_cull_args *cull, const rs_view_instance *instance,
                         rs_subtree node, bool exists, results *found) {
    rs_screen_box outline;
    const rs_cull_result result =
        exists ? rs_cull_subtree(cull, PASS, instance, node, &outline) : RS_CULLED_FRUSTUM;
    if (PASS == RS_PASS_LATE) {
        found->occluded += result == RS_CULLED_OCCLUDED ? rs_estimate_clusters(node) : 0;
    } else if (cull->occlusion.predictor) {
        rs_push(&found->deferred, result == RS_CULLED_OCCLUDED, node);
    }
    const bool drawn = result == RS_VISIBLE && node.level == 0;
    const bool plain =
        instance->pass == RS_PASS_OPAQUE && instance->primitive == RS_PRIMITIVE_TRIANGLE;
    if (drawn && !plain) rs_queue_cluster(cull, PASS, instance, node);
    rs_push(&found->clusters, drawn && plain, rs_cluster_of(node));
    return __ballot_sync(RS_ALL_LANES, result == RS_VISIBLE && node.level > 0);
}

template <rs_render_pass PASS>
RS_SHARED void descend(const rs_cull_args *cull, const rs_subtree top, results *found) {
    const rs_view_instance instance = cull->draw.view_instances[top.view_instance];
    const uint32_t lane = rs_lane();
    uint32_t level = top.level, index = top.index;
    uint32_t unvisited = 0; /* the stack: lane n has the children still to visit at level n */
    for (;;) {
        const rs_subtree child = {top.bvh, top.view_instance, level - 1,
                                  index * RS_BVH_FANOUT + lane};
        uint32_t children = visit<PASS>(cull, &instance, child,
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

/* A warp to each span of a view, so that an idle view costs a few warps one load. */
RS_SHARED void clear_each_view(const rs_cull_args *cull, uint32_t per_view) {
    const rs_target *target = &cull->draw.target;
    const uint32_t spans = (per_view + CLEARED_SPAN - 1) / CLEARED_SPAN;
    for (uint32_t span = rs_warp_in_grid(); span < spans * target->views;
         span += rs_warps_in_grid()) {
        const uint32_t view = span / spans, first = span % spans * CLEARED_SPAN;
        if (rs_camera_of(&cull->draw, view)->idle) continue;
        const uint64_t empty = rs_empty_key(cull, view);
        uint64_t *keys = target->keys + (size_t)view * per_view;
        const uint32_t end = min(first + CLEARED_SPAN, per_view);
        if (per_view % 2) {
            for (uint32_t i = first + rs_lane(); i < end; i += RS_WARP) keys[i] = empty;
        } else {
            for (uint32_t i = first / 2 + rs_lane(); i < end / 2; i += RS_WARP)
                ((ulonglong2 *)keys)[i] = make_ulonglong2(empty, empty);
        }
    }
}

/* Traversal mostly waits for memory, so the keys are cleared here at no cost, and not before. */
RS_SHARED void clear_keys(const rs_cull_args *cull) {
    const rs_target *target = &cull->draw.target;
    const uint32_t per_view = rs_image_area(target) * target->samples;
    if (cull->far_planes_differ) return clear_each_view(cull, per_view);
    const uint64_t empty = rs_empty_key(cull, 0);
    for (uint32_t i = rs_thread_in_grid(); i < (per_view * target->views + 1) / 2;
         i += rs_threads_in_grid())
        ((ulonglong2 *)target->keys)[i] = make_ulonglong2(empty, empty);
}

template <rs_render_pass PASS>
static __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    cull_kernel(RS_ARGS rs_cull_args cull) {
    __shared__ rs_cluster_ref clusters[WARPS][RS_WRITER_SIZE];
    __shared__ rs_subtree deferred[WARPS][RS_WRITER_SIZE], roots[WARPS][RS_WARP];
    const uint32_t warp = threadIdx.x / RS_WARP, warps = rs_warps_in_grid();
    results found = {
        {clusters[warp], &cull.clusters[PASS], 0}, {deferred[warp], &cull.deferred, 0}, 0};

    /* Neighbouring roots cost alike, so they go to different warps. */
    const uint32_t total = rs_root_count(&cull, PASS);
    for (uint32_t first = rs_warp_in_grid(); first < total; first += RS_WARP * warps) {
        const uint32_t item = first + rs_lane() * warps;
        const rs_subtree root = rs_nth_root(&cull, PASS, item < total ? item : first);
        const rs_view_instance instance = cull.draw.view_instances[root.view_instance];
        roots[warp][rs_lane()] = root;
        __syncwarp();
        for (uint32_t lanes = visit<PASS>(&cull, &instance, root, item < total, &found); lanes;
             lanes &= lanes - 1)
            descend<PASS>(&cull, roots[warp][rs_lowest_bit(lanes)], &found);
        __syncwarp();
    }
    rs_flush(&found.clusters);
    rs_flush(&found.deferred);
    if (PASS != RS_PASS_LATE && cull.clears_keys) clear_keys(&cull);
    const uint32_t occluded = PASS == RS_PASS_LATE ? rs_warp_sum(found.occluded) : 0;
    if (occluded && rs_lane() == 0) rs_atomic_add(cull.occluded, occluded);
}

rs_launch RS_VARIANT_LAUNCH(cull)(const void *arguments) {
    const bool late = ((const rs_cull_args *)arguments)->pass == RS_PASS_LATE;
    return {late ? (const void *)cull_kernel<RS_PASS_LATE>
                 : (const void *)cull_kernel<RS_PASS_OPAQUE>,
            THREADS,
            {}};
}
