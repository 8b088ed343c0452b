/* A warp to a cluster. It snaps each vertex once, sifts out the triangles whose box holds no
 * sample, and packs the rest so that setting them up keeps as many lanes busy as it can. */
#include "geometry/assemble.h"
#include "kernel.cuh"

enum {
    THREADS = 128,
    RESIDENT_BLOCKS = 8, /* 64 registers; with 10 it spills, and is a tenth slower */
    VERTICES_PER_LANE = RS_CLUSTER_VERTICES / RS_WARP,
    TRIANGLES_PER_LANE = RS_CLUSTER_TRIANGLES / RS_WARP
};

struct warp_scratch {
    rs_vertex vertices[RS_CLUSTER_VERTICES];
    uint32_t cells[RS_CLUSTER_VERTICES];
    uint8_t survivors[RS_CLUSTER_TRIANGLES];
};

/* Returns whether the cells describe every vertex. */
RS_SHARED bool snap_vertices(const rs_frame *frame, const rs_placement *placement,
                             const rs_cluster *cluster, warp_scratch *scratch) {
    rs_vec3 positions[VERTICES_PER_LANE];
    RS_UNROLL
    for (int i = 0; i < VERTICES_PER_LANE; i++)
        positions[i] = rs_cluster_position(cluster, i * RS_WARP + rs_lane());
    bool cells_fit = true;
    RS_UNROLL
    for (int i = 0; i < VERTICES_PER_LANE; i++) {
        const rs_vertex vertex = rs_snap_vertex(frame, rs_project(placement, positions[i]));
        scratch->vertices[i * RS_WARP + rs_lane()] = vertex;
        scratch->cells[i * RS_WARP + rs_lane()] = rs_vertex_cell(frame, &vertex, &cells_fit);
    }
    __syncwarp();
    return __all_sync(RS_ALL_LANES, cells_fit);
}

/* One instruction, where a shift and a mask are two. */
RS_SHARED uint32_t byte_of(uint32_t word, int index) {
    return __byte_perm(word, 0, 0x4440 + index);
}

/* `corners` has a byte for each of this lane's triangles. Returns the number of survivors. */
RS_SHARED uint32_t sift_triangles(const uint32_t corners[3], bool cells_fit,
                                  warp_scratch *scratch) {
    uint32_t count = 0;
    RS_UNROLL
    for (int i = 0; i < TRIANGLES_PER_LANE; i++) {
        const bool survives =
            !cells_fit | rs_cells_may_hold_sample(scratch->cells[byte_of(corners[0], i)],
                                                  scratch->cells[byte_of(corners[1], i)],
                                                  scratch->cells[byte_of(corners[2], i)]);
        const uint32_t lanes = __ballot_sync(RS_ALL_LANES, survives);
        if (survives)
            scratch->survivors[count + rs_rank_among(lanes)] = rs_lane() * TRIANGLES_PER_LANE + i;
        count += __popc(lanes);
    }
    __syncwarp();
    return count;
}

template <rs_layer LAYER>
RS_SHARED void draw_cluster(const rs_frame *frame, rs_cluster_ref ref, warp_scratch *scratch) {
    __builtin_assume(__isGlobal(ref.cluster));
    const rs_placement placement = frame->placements[ref.placement];
    uint32_t corners[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) corners[i] = ((const uint32_t *)ref.cluster->corners[i])[rs_lane()];

    const bool cells_fit = snap_vertices(frame, &placement, ref.cluster, scratch);
    const uint32_t count = sift_triangles(corners, cells_fit, scratch);
    for (uint32_t first = 0; first < count; first += RS_WARP) {
        if (first + rs_lane() < count) {
            ref.slot = scratch->survivors[first + rs_lane()];
            rs_assemble(frame, LAYER, &placement, ref, scratch->vertices);
        }
        __syncwarp();
    }
}

template <rs_layer LAYER>
static __global__ void __launch_bounds__(THREADS, LAYER == RS_LAYER_MASKED ? 4 : RESIDENT_BLOCKS)
    clusters_kernel(RS_FRAME frame) {
    __shared__ warp_scratch scratch[THREADS / RS_WARP];
    const uint32_t length = rs_queue_length(&frame, LAYER, RS_QUEUE_CLUSTERS);
    uint32_t place = rs_warp_in_grid();
    if (place >= length) return;
    /* The next entry is on its way while this one is drawn. */
    for (rs_cluster_ref next = frame.clusters[LAYER][place]; place < length;) {
        const rs_cluster_ref ref = next;
        place += rs_warps_in_grid();
        if (place < length) next = frame.clusters[LAYER][place];
        draw_cluster<LAYER>(&frame, ref, &scratch[threadIdx.x / RS_WARP]);
    }
}

rs_launch rs_clusters_launch(rs_layer layer) {
    return {RS_FOR_LAYER(clusters_kernel, layer), THREADS, {}};
}
