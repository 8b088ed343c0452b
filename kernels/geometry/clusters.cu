/* A warp to a cluster. It snaps each vertex once, and culls the triangles whose box holds no
 * sample. Few are left of a dense mesh, so each lane holds on to one, through as many clusters as
 * it takes, until nearly all lanes can set theirs up together. */
#include "kernels/geometry/assemble.h"
#include "kernels/geometry/variants.cuh"
#include "kernels/raster/tiny.cuh"

enum {
    THREADS = 128,
    RESIDENT_BLOCKS = 6, /* 80 registers; 7 is a twentieth slower, and 8 spills */
    ENOUGH_FACES = 24,   /* filling the last lanes would cost more than they save */
    PREFETCHED_BYTES = 64,
    VERTICES_PER_LANE = RS_CLUSTER_VERTICES / RS_WARP,
    TRIANGLES_PER_LANE = RS_CLUSTER_TRIANGLES / RS_WARP
};

struct warp_scratch {
    rs_vertex vertices[RS_CLUSTER_VERTICES];
    uint32_t cells[RS_CLUSTER_VERTICES];
    uint8_t survivors[RS_CLUSTER_TRIANGLES];
};

/* For a cluster that is central, as nearly all are. Returns false if it turns out not to be. */
RS_SHARED bool snap_central(const rs_target *target, bool perspective,
                            const rs_vec3 projected[VERTICES_PER_LANE], warp_scratch *scratch) {
    uint32_t off_center = 0;
    bool in_front = true;
    RS_UNROLL
    for (int i = 0; i < VERTICES_PER_LANE; i++) {
        rs_vertex vertex = rs_snap_in(target, perspective, projected[i]);
        vertex.inside = true;
        scratch->vertices[i * RS_WARP + rs_lane()] = vertex;
        scratch->cells[i * RS_WARP + rs_lane()] = rs_vertex_cell(target, &vertex);
        off_center |= rs_off_center(target, &vertex);
        in_front &= projected[i].z >= 1;
    }
    return __all_sync(RS_ALL_LANES, in_front & (off_center >> RS_CENTRAL_BITS == 0));
}

RS_SHARED void snap_vertices(const rs_target *target, const rs_view_instance view_instance,
                             const rs_cluster *cluster, warp_scratch *scratch) {
    rs_vec3 projected[VERTICES_PER_LANE];
    RS_UNROLL
    for (int i = 0; i < VERTICES_PER_LANE; i++)
        projected[i] =
            rs_project(&view_instance, rs_cluster_position(cluster, i * RS_WARP + rs_lane()));
    if (!(target->perspective ? snap_central(target, true, projected, scratch)
                              : snap_central(target, false, projected, scratch))) {
        RS_UNROLL
        for (int i = 0; i < VERTICES_PER_LANE; i++) {
            const uint32_t vertex = i * RS_WARP + rs_lane();
            scratch->vertices[vertex] = rs_snap_vertex(target, projected[i]);
            scratch->cells[vertex] =
                vertex * 0x10001; /* which culls no triangle but the spare ones */
        }
    }
    __syncwarp();
}

/* Byte `index` of `corners` names the vertex. A dot product turns it into an address at once. */
RS_SHARED uint32_t cell_of(const warp_scratch *scratch, uint32_t corners, int index) {
    const uint32_t address =
        __dp4a(corners, 4U << 8 * index, (uint32_t)__cvta_generic_to_shared(scratch->cells));
    return *(const uint32_t *)__cvta_shared_to_generic(address);
}

/* `corners` has a byte for each of this lane's triangles. Returns the number of survivors. */
RS_SHARED uint32_t cull_triangles(const uint32_t corners[3], warp_scratch *scratch) {
    bool survives[TRIANGLES_PER_LANE];
    RS_UNROLL
    for (int i = 0; i < TRIANGLES_PER_LANE; i++)
        survives[i] = rs_cells_may_hold_sample(cell_of(scratch, corners[0], i),
                                               cell_of(scratch, corners[1], i),
                                               cell_of(scratch, corners[2], i));
    uint32_t count = 0;
    RS_UNROLL
    for (int i = 0; i < TRIANGLES_PER_LANE; i++) {
        const uint32_t lanes = __ballot_sync(RS_ALL_LANES, survives[i]);
        if (survives[i])
            scratch->survivors[count + rs_rank_among(lanes)] = rs_lane() * TRIANGLES_PER_LANE + i;
        count += __popc(lanes);
    }
    __syncwarp();
    return count;
}

/* Returns the number of survivors among the triangles of the lanes that are `included`. */
RS_SHARED uint32_t open_cluster(const rs_assembly_args *assembly, rs_cluster_ref ref, bool included,
                                warp_scratch *scratch) {
    uint32_t corners[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        corners[i] = included ? ((const uint32_t *)ref.cluster->corners[i])[rs_lane()] : 0;
    snap_vertices(&assembly->raster.target, assembly->draw.view_instances[ref.view_instance],
                  ref.cluster, scratch);
    return cull_triangles(corners, scratch);
}

/* The face that a lane holds. Its id is fetched only when it is sent, so nothing waits for it. */
struct held_face {
    rs_vertex a, b, c;
    const uint32_t *number; /* in its mesh */
    uint32_t view_instance;
};

RS_SHARED bool pick_up(const rs_assembly_args *assembly, rs_cluster_ref ref,
                       const warp_scratch *scratch, held_face *held) {
    rs_face face;
    const bool kept = rs_pick_face(assembly, &assembly->draw.view_instances[ref.view_instance], ref,
                                   scratch->vertices, &face);
    *held = {face.a, face.b, face.c, &ref.cluster->triangles[ref.slot], ref.view_instance};
    rs_prefetch(held->number);
    return kept;
}

RS_SHARED void send_held(const rs_assembly_args *assembly, rs_render_pass pass, bool holds,
                         const held_face *held) {
    const rs_view_instance *view_instance = &assembly->draw.view_instances[held->view_instance];

    const rs_face face = {held->a, held->b, held->c,
                          view_instance->first_id + (holds ? __ldg(held->number) : 0),
                          view_instance->mirrored};

    const rs_raster_args *raster = &assembly->raster;
    const rs_rect bounds = rs_face_bounds(&face);
    const bool tiny = holds & !raster->queues_tiny & (pass == RS_PASS_OPAQUE) &
                      rs_is_tiny(raster, rs_lattice_lines(&raster->target, bounds));
    rs_triangle triangle;
    rs_size size;
    if (holds && !tiny && rs_set_up_face(raster, &face, &triangle, &size) == RS_VISIBLE)
        (pass == RS_PASS_OPAQUE) ? (void)rs_queue_triangle(raster, size, &triangle)
                                 : rs_send_triangle(assembly, pass, size, &triangle);
    if (__any_sync(RS_ALL_LANES, tiny)) rs_draw_tiny(&raster->target, tiny, &face, bounds);
}

/* How the warps share the queue. In a last round that would leave most of them idle, two or
 * four share each cluster. */
struct schedule {
    uint32_t whole, turns; /* the clusters before that round; and those with the shares in it */
    uint32_t share_bits;
};

RS_SHARED schedule schedule_for(uint32_t length) {
    const uint32_t warps = rs_warps_in_grid(), rest = length % warps;
    const uint32_t bits = (4 * rest <= warps) + (2 * rest <= warps);
    return {length - rest, length - rest + (rest << bits), bits};
}

RS_SHARED uint32_t index_in_queue(schedule plan, uint32_t turn) {
    return turn < plan.whole ? turn : plan.whole + ((turn - plan.whole) >> plan.share_bits);
}

RS_SHARED bool includes_lane(schedule plan, uint32_t turn) {
    return turn < plan.whole || ((turn ^ rs_lane()) & ((1U << plan.share_bits) - 1)) == 0;
}

template <rs_render_pass PASS, bool ONE_SAMPLE = false>
static __global__ void __launch_bounds__(THREADS, PASS == RS_PASS_MASKED ? 4 : RESIDENT_BLOCKS)
    clusters_kernel(RS_ARGS rs_assembly_args given) {
    rs_assembly_args assembly = given; /* no real copy: it lets the compiler see constants */
    if (ONE_SAMPLE) rs_target_set_samples(&assembly.raster.target, 1);
    __shared__ warp_scratch scratches[THREADS / RS_WARP];
    warp_scratch *scratch = &scratches[rs_warp_in_block()];
    const schedule plan = schedule_for(rs_queue_length(&assembly.clusters));
    const rs_cluster_ref *queue = (const rs_cluster_ref *)assembly.clusters.entries;
    uint32_t turn = rs_warp_in_grid();
    if (turn >= plan.turns) return;
    held_face held = {};
    bool holds = false;
    /* The next entry, and then its cluster, are on their way while this one is drawn. */
    for (rs_cluster_ref next = queue[index_in_queue(plan, turn)]; turn < plan.turns;) {
        rs_cluster_ref ref = next;
        const bool included = includes_lane(plan, turn);
        turn += rs_warps_in_grid();
        if (turn < plan.turns) next = queue[index_in_queue(plan, turn)];
        __builtin_assume(__isGlobal(ref.cluster));
        int32_t waiting = open_cluster(&assembly, ref, included, scratch);
        if (rs_lane() < offsetof(rs_cluster, triangles) / PREFETCHED_BYTES)
            rs_prefetch((const char *)next.cluster + rs_lane() * PREFETCHED_BYTES);
        while (waiting > 0) {
            const uint32_t idle = __ballot_sync(RS_ALL_LANES, !holds);
            const int32_t survivor = waiting - 1 - rs_rank_among(idle);
            waiting -= __popc(idle);
            if (!holds && survivor >= 0) {
                ref.slot = scratch->survivors[survivor];
                holds = pick_up(&assembly, ref, scratch, &held);
            }
            __syncwarp();
            if (__popc(__ballot_sync(RS_ALL_LANES, holds)) < ENOUGH_FACES) continue;
            send_held(&assembly, PASS, holds, &held);
            holds = false;
        }
    }
    send_held(&assembly, PASS, holds, &held);
}

rs_launch rs_clusters_launch(const void *arguments) {
    const rs_assembly_args *assembly = (const rs_assembly_args *)arguments;
    const bool one_sample = assembly->pass <= RS_PASS_LATE && assembly->raster.target.samples == 1;
    return {one_sample ? (const void *)clusters_kernel<RS_PASS_OPAQUE, true>
                       : RS_FOR_RENDER_PASS(clusters_kernel, assembly->pass),
            THREADS,
            {}};
}
