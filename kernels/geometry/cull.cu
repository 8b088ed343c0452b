/* A lane tests each traversal root. The warp then walks the subtrees of the visible ones, depth
 * first and a lane to a child. Roots lie low enough in the BVHs to fill the device, so one kernel
 * does all levels. */
#include "kernels/core/queue_writer.cuh"
#include "kernels/geometry/sample_filter.h"
#include "kernels/geometry/traverse.h"

enum { THREADS = 128, WARPS = THREADS / RS_WARP, RESIDENT_BLOCKS = 8, CLEARED_SPAN = 1024 };

enum {
    FILTERED_AT_ONCE = 2, /* nodes' children, so that their loads overlap */
    FILTERING_BLOCKS = 5, /* 96 registers; with 64 it spills, and is a seventh slower */
    MOST_CANDIDATES = (FILTERED_AT_ONCE + 1) * RS_WARP
};

struct results {
    rs_queue_writer<rs_cluster_ref> clusters; /* of opaque triangles; others are queued directly */
    rs_queue_writer<rs_subtree> deferred;
    uint32_t occluded;
};

/* Each lane for which `node` exists culls it. Returns the lanes whose children must be visited. */
template <rs_render_pass PASS>
RS_SHARED uint32_t visit(const rs_cull_args *cull, const rs_view_instance *instance,
                         rs_subtree node, bool exists, results *found) {
    rs_screen_box outline = {};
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
    rs_cluster_ref ref = drawn && plain ? rs_cluster_of(node) : rs_cluster_ref{};
    ref.central = rs_is_central(&cull->draw.target, &outline);
    rs_push(&found->clusters, drawn && plain, ref);
    return __ballot_sync(RS_ALL_LANES, result == RS_VISIBLE && node.level > 0);
}

/* Clusters that passed the sample filter. They wait until all lanes have one to test in full. */
struct candidates {
    uint32_t *clusters; /* MOST_CANDIDATES of them */
    uint32_t count;
};

template <rs_render_pass PASS>
RS_SHARED void visit_candidates(const rs_cull_args *cull, const rs_view_instance *instance,
                                rs_subtree top, uint32_t fewest, candidates *held, results *found) {
    while (held->count >= fewest) {
        const bool exists = rs_lane() < held->count;
        held->count -= min(held->count, RS_WARP);
        __syncwarp();
        const uint32_t index = exists ? held->clusters[held->count + rs_lane()] : 0;
        __syncwarp();
        visit<PASS>(cull, instance, {top.bvh, top.view_instance, 0, index}, exists, found);
    }
}

/* Filters the clusters of the nodes of level 1 that are `first` plus a bit of `parents`. */
template <rs_render_pass PASS>
RS_SHARED void filter_clusters(const rs_cull_args *cull, const rs_view_instance *instance,
                               const rs_sample_filter *filter, rs_subtree top, uint32_t first,
                               uint32_t parents, candidates *held, results *found) {
    const rs_node *leaves = rs_bvh_node(top.bvh, 0, 0);
    const uint32_t count = rs_bvh_level_size(top.bvh, 0);
    __builtin_assume(__isGlobal(leaves));
    while (parents) {
        uint32_t indices[FILTERED_AT_ONCE];
        rs_node nodes[FILTERED_AT_ONCE];
        RS_UNROLL
        for (int i = 0; i < FILTERED_AT_ONCE; i++, parents &= parents - 1) {
            indices[i] =
                parents ? (first + rs_lowest_bit(parents)) * RS_BVH_FANOUT + rs_lane() : count;
            nodes[i] = leaves[min(indices[i], count - 1)];
        }
        RS_UNROLL
        for (int i = 0; i < FILTERED_AT_ONCE; i++) {
            const bool passes = (indices[i] < count) &
                                rs_may_hold_sample(&cull->draw.target, filter, instance, &nodes[i]);
            const uint32_t lanes = __ballot_sync(RS_ALL_LANES, passes);
            if (passes) held->clusters[held->count + rs_rank_among(lanes)] = indices[i];
            held->count += __popc(lanes);
        }
        visit_candidates<PASS>(cull, instance, top, RS_WARP, held, found);
    }
}

/* In place of `visit`, for nodes whose clusters get the other tests anyway. */
RS_SHARED uint32_t filter_nodes(const rs_cull_args *cull, const rs_view_instance *instance,
                                const rs_sample_filter *filter, rs_subtree subtree, bool exists) {
    const rs_node node = *rs_bvh_node(subtree.bvh, subtree.level, exists ? subtree.index : 0);
    const rs_vec3 center = rs_v3(node.center[0], node.center[1], node.center[2]);
    const rs_vec3 extent = rs_v3(node.extent[0], node.extent[1], node.extent[2]);
    const bool passes =
        exists && rs_may_hold_sample(&cull->draw.target, filter, instance, &node) &&
        (instance->two_sided || !rs_faces_away(&node, center, extent, instance->eye));
    return __ballot_sync(RS_ALL_LANES, passes);
}

RS_SHARED bool filter_pays(const rs_sample_filter *filter, rs_subtree top) {
    const uint32_t clusters =
        min(1U << RS_BVH_FANOUT_BITS * top.level, rs_bvh_level_size(top.bvh, 0));
    return filter->samples * RS_FILTERED_CLUSTERS_PER_SAMPLE <= (float)clusters;
}

template <rs_render_pass PASS, bool FILTERS>
RS_SHARED void descend(const rs_cull_args *cull, const rs_subtree top, candidates held,
                       results *found) {
    const rs_view_instance instance = cull->draw.view_instances[top.view_instance];
    const rs_sample_filter filter =
        rs_sample_filter_for(cull, &instance, rs_bvh_node(top.bvh, top.level, top.index));
    const bool filters = FILTERS && filter_pays(&filter, top);
    const uint32_t lane = rs_lane();
    uint32_t level = top.level, index = top.index;
    uint32_t unvisited = 0; /* the stack: lane n has the children still to visit at level n */
    for (;;) {
        const rs_subtree child = {top.bvh, top.view_instance, level - 1,
                                  index * RS_BVH_FANOUT + lane};
        const bool exists = child.index < rs_bvh_level_size(top.bvh, level - 1);
        uint32_t children = filters && child.level == 1
                                ? filter_nodes(cull, &instance, &filter, child, exists)
                                : visit<PASS>(cull, &instance, child, exists, found);
        if (filters && child.level == 1) {
            filter_clusters<PASS>(cull, &instance, &filter, top, index * RS_BVH_FANOUT, children,
                                  &held, found);
            children = 0;
        }
        while (!children) {
            if (level == top.level) {
                if (filters) visit_candidates<PASS>(cull, &instance, top, 1, &held, found);
                return;
            }
            index /= RS_BVH_FANOUT;
            children = __shfl_sync(RS_ALL_LANES, unvisited, ++level);
        }
        if (lane == level) unvisited = children & (children - 1);
        index = index * RS_BVH_FANOUT + rs_lowest_bit(children);
        level--;
    }
}

/* A warp to each span of an image, so that an idle view costs a few warps one load. */
RS_SHARED void clear_each_view(const rs_cull_args *cull) {
    const rs_target *target = &cull->draw.target;
    const uint32_t area = rs_image_area(target), spans = (area + CLEARED_SPAN - 1) / CLEARED_SPAN;
    for (uint32_t span = rs_warp_in_grid(); span < spans * target->views * target->positions;
         span += rs_warps_in_grid()) {
        const uint32_t image = span / spans, view = image % target->views;
        const uint32_t first = span % spans * CLEARED_SPAN;
        if (rs_camera_of(&cull->draw, view)->idle) continue;
        const uint64_t empty = rs_empty_key(cull, view);
        uint64_t *keys = target->keys + (size_t)image * area;
        const uint32_t end = min(first + CLEARED_SPAN, area);
        if (area % 2) {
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
    if (cull->far_planes_differ) return clear_each_view(cull);
    const uint64_t empty = rs_empty_key(cull, 0);
    for (uint32_t i = rs_thread_in_grid(); i < (rs_pixel_count(target) * target->positions + 1) / 2;
         i += rs_threads_in_grid())
        ((ulonglong2 *)target->keys)[i] = make_ulonglong2(empty, empty);
}

template <rs_render_pass PASS, bool FILTERS>
static __global__ void __launch_bounds__(THREADS, FILTERS ? FILTERING_BLOCKS : RESIDENT_BLOCKS)
    cull_kernel(RS_ARGS rs_cull_args cull) {
    __shared__ rs_cluster_ref clusters[WARPS][RS_WRITER_SIZE];
    __shared__ rs_subtree deferred[WARPS][RS_WRITER_SIZE], roots[WARPS][RS_WARP];
    __shared__ uint32_t held[WARPS][FILTERS ? MOST_CANDIDATES : 1];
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
            descend<PASS, FILTERS>(&cull, roots[warp][rs_lowest_bit(lanes)], {held[warp], 0},
                                   &found);
        __syncwarp();
    }
    rs_flush(&found.clusters);
    rs_flush(&found.deferred);
    if (PASS != RS_PASS_LATE && cull.clears_keys) clear_keys(&cull);
    const uint32_t occluded = PASS == RS_PASS_LATE ? rs_warp_sum(found.occluded) : 0;
    if (occluded && rs_lane() == 0) rs_atomic_add(cull.occluded, occluded);
}

template <bool FILTERS>
static const void *kernel_for(rs_render_pass pass) {
    return pass == RS_PASS_LATE ? (const void *)cull_kernel<RS_PASS_LATE, FILTERS>
                                : (const void *)cull_kernel<RS_PASS_OPAQUE, FILTERS>;
}

/* The sample filter takes registers, so only a scene that is dense enough gets a kernel with it.
 * It does not know the lattice that has the centre. */
rs_launch RS_VARIANT_LAUNCH(cull)(const void *arguments) {
    const rs_cull_args *cull = (const rs_cull_args *)arguments;
    const rs_target *target = &cull->draw.target;
    const uint64_t samples = (uint64_t)rs_image_area(target) * target->samples;
    const bool dense = cull->draw.scene.last_id / RS_CLUSTER_TRIANGLES >=
                           RS_FILTERED_CLUSTERS_PER_SAMPLE * samples &&
                       target->positions == target->samples;
    return {dense ? kernel_for<RS_CAMERAS == RS_PINHOLES>(cull->pass)
                  : kernel_for<false>(cull->pass),
            THREADS,
            {}};
}
